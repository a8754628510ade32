"""`Network.watch`: a private server for one network, and showing its page."""

import sys
import webbrowser
from contextlib import suppress
from time import monotonic, sleep
from typing import Self

from playground.python.sharing import Shared
from playground.screen import in_notebook, show_in_notebook
from playground.server.private import PrivateServer

_FRAME = (
    '<iframe src="{}" title="The network, live" allow="clipboard-write" '
    'style="width: 100%; height: 720px; border: 0"></iframe>'
)
_SECONDS_FOR_A_RELOAD = 3


class Watch:
    """A network's live page. It is served only on this computer, and only at a secret `url`."""

    def __init__(self, shared: Shared, port: int) -> None:
        self.shared, self.is_open = shared, True
        self._server = PrivateServer(shared, port)
        self.url = self._server.url

    def show(self) -> None:
        if in_notebook():
            show_in_notebook(_FRAME.format(self.url))
        else:
            print(f"The network's page is at {self.url}", file=sys.stderr, flush=True)
            webbrowser.open(self.url)

    def wait(self) -> None:
        """Until its page has been opened and then closed, or until Ctrl-C."""
        print("Close the page, or press Ctrl-C, to go on.", file=sys.stderr, flush=True)
        ends_at = float("inf")
        with suppress(KeyboardInterrupt):
            while monotonic() < ends_at:
                if self.shared.wakers:
                    ends_at = monotonic() + _SECONDS_FOR_A_RELOAD
                sleep(0.05)

    def close(self) -> None:
        """Stop serving the page. The network keeps what was done there."""
        if self.is_open:
            self.is_open = False
            self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ipython_display_(self) -> None:
        """The page has been shown already."""
