"""Putting a page before a Python user: in their notebook, or else in their browser."""

import html
import sys
import tempfile
import webbrowser
from pathlib import Path


def show(page: bytes) -> Path | None:
    """Returns the file that the browser was given."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        frame = (
            f'<iframe srcdoc="{html.escape(page.decode())}" title="A recording of the training" '
            'sandbox="allow-scripts" style="width: 100%; height: 680px; border: 0"></iframe>'
        )
        ipython.display.display({"text/html": frame}, raw=True)
        return None
    with tempfile.NamedTemporaryFile(prefix="network-", suffix=".html", delete=False) as file:
        file.write(page)
    if not webbrowser.open(Path(file.name).as_uri()):
        print(f"There is no browser to open. The recording is at {file.name}", file=sys.stderr)
    return Path(file.name)
