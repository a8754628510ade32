"""A tab's part in a room: presenting or watching. This decides all that a room is shown."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from playground.errors import InputError
from playground.frames.framer import Framer
from playground.frames.view import View
from playground.run.snapshot import MAX_ROW_BYTES
from playground.web.driver import Driver
from playground.web.keys import is_id, public_id
from playground.web.rooms import Presenter, Rooms, Viewer, Wake

Packets = dict[str, bytes]


class Attendance:
    def __init__(self, rooms: Rooms, wake: Wake) -> None:
        self._rooms, self._wake = rooms, wake
        self.viewer: Viewer | None = None
        self.presenter: Presenter | None = None
        self.key: str | None = None
        self.rows_of: str | None = None
        """The fingerprint of the only rows that the room may see. Any change to them ends that."""
        self._framer: Framer | None = None
        self._described: object = None

    @property
    def audience(self) -> int:
        return self.presenter.room.audience if self.presenter else 0

    @property
    def is_in_class(self) -> bool:
        return self.viewer.room.presence == "live" if self.viewer else self.audience > 0

    def shows_rows(self, driver: Driver) -> bool:
        dataset = driver.run.dataset
        may_match = self.rows_of is not None and 0 < dataset.row_bytes <= MAX_ROW_BYTES
        return may_match and self.rows_of == dataset.fingerprint

    def present(self, key: str | None, shown: Callable[[], Packets]) -> None:
        """Open the room that this key owns; with None, end it on a last frame that has no rows."""
        if self.presenter and key != self.key:
            self.rows_of = None
            self.presenter.end(shown())
        elif self.presenter:
            self.presenter.leave()
        self.key, self.presenter = key, Presenter(self._rooms, public_id(key)) if key else None

    def watch(self, id_: str) -> None:
        if not is_id(id_):
            raise InputError("This room's link is cut short or has been altered. Ask for it again.")
        if self.presenter:
            raise InputError("This tab is presenting. To watch a room, open it in another tab.")
        self.stop_watching()
        self.viewer = Viewer(self._rooms, id_, self._wake)

    def stop_watching(self) -> None:
        if self.viewer:
            self.viewer.leave()
        self.viewer = None

    def leave(self) -> None:
        """The room stays open, for a presenter who is only reloading."""
        self.stop_watching()
        if self.presenter:
            self.presenter.leave()
        self.presenter = self.key = self.rows_of = None

    def tend(self, shown: Callable[[], Packets] | None) -> float:
        """Keep the room up to date, and return the seconds until that is next due."""
        if self.viewer:
            self.viewer.count()
        if self.presenter and self.presenter.is_replaced:
            self.leave()
        return self.presenter.publish(shown) if self.presenter else inf

    def frame_of(self, driver: Driver) -> Packets:
        """One's own rows get a frame apart, so that none can slip from the presenter's into it."""
        if not driver.run.dataset.encoding:
            self._framer = None
            return driver.packets()
        view = replace(driver.view, carries_rows=True)
        if not self.shows_rows(driver):
            view = View(view.playback, diagnosis=view.diagnosis, hides_rows=True)
        if not self._framer or self._framer.view.hides_rows != view.hides_rows:
            self._framer = Framer(driver.run)
        self._framer.show(driver.run, driver.latest)
        if self._described is not driver.description:
            self._described = driver.description
            self._framer.note_command()
        self._framer.look(view)
        return driver.packets(self._framer)
