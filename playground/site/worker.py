"""What carries a session in a browser's worker. `static/site/worker.js` calls it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from playground.errors import InputError
from playground.live.host import Host, Site
from playground.live.session import Session
from playground.reach import reach_of

STORED = Path(__file__).with_name("opening")
"""The build may leave one link here: the saved network that the site opens with.

The file's name is the link's id. It never changes, so a bookmark outlives a new build.
"""


class _OwnLinks:
    promise = ""

    def put(self, key: str, body: bytes, title: str, description: str) -> tuple[str, str]:
        raise InputError("This run is too large for a link. Send it as a file instead.")

    def get(self, id_: str) -> bytes:
        if id_ == STORED.name and STORED.exists():
            return STORED.read_bytes()
        raise InputError("This site does not hold that link. Open it where it was made.")

    def delete(self, key: str) -> None:
        raise InputError("That link is stored on a server, and only that server can delete it.")


@dataclass(frozen=True)
class SiteHost(Host):
    reads_tables: bool = False
    stores_links: bool = False

    @property
    def links(self) -> _OwnLinks:
        return _OwnLinks()


class Worker:
    def __init__(self, url: str, post: Callable[[bytes], None]) -> None:
        host = SiteHost(perf_counter, Site(url, reach_of(url)))
        self._session, self._post = Session(host), post

    def receive(self, message: str) -> None:
        self._session.receive(message)

    def receive_bytes(self, chunk: memoryview) -> None:
        self._session.receive(bytes(chunk))

    def catch_up(self, epoch: int) -> None:
        """Train to exactly the epoch at which the opening's recording stands, and show that."""
        player = self._session.tab.active_player
        player.pacer.catch_up(epoch)
        while player.run.epoch < epoch and player.run.is_training:
            self._session.work()
        self._send()

    def turn(self) -> float:
        """Returns the seconds until the next turn is due."""
        wait = self._session.work()
        self._send()
        return wait

    def _send(self) -> None:
        for message in self._session.next_messages():
            self._post(message)
