"""A tab's part in a room: presenting, watching, or having forked. It decides what a room sees."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from playground.errors import InputError
from playground.formats.snapshot import MAX_ROW_BYTES
from playground.frames import Packets
from playground.live.framer import Framer
from playground.live.host import Host, Presenter, Viewer
from playground.live.player import Player
from playground.views.view import View


class Membership:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.viewer: Viewer | None = None
        self.forker: Viewer | None = None
        """A fork follows its room from outside, to know whether there is one to go back to."""
        self.presenter: Presenter | None = None
        self.key: str | None = None
        self.rows_of: str | None = None
        """The fingerprint of the only rows that the room may see. Any change to them ends that."""
        self.was_replaced = False
        """Another tab has taken over its room, and the page has not been told yet."""
        self._framer: Framer | None = None
        self._framed_for: object = None

    @property
    def audience(self) -> int:
        return self.presenter.room.audience if self.presenter else 0

    @property
    def is_in_class(self) -> bool:
        return self.viewer.room.presence == "live" if self.viewer else self.audience > 0

    def shows_rows(self, player: Player) -> bool:
        dataset = player.run.dataset
        may_match = self.rows_of is not None and 0 < dataset.row_bytes <= MAX_ROW_BYTES
        return may_match and self.rows_of == dataset.fingerprint

    def present(self, key: str | None, shown: Callable[[], Packets]) -> None:
        """Open the room that this key owns; with None, end it on a last frame that has no rows."""
        if self.presenter and key != self.key:
            self.rows_of = None
            self.presenter.end(shown())
        elif self.presenter:
            self.presenter.leave()
        self.key, self.presenter = key, self._host.rooms.present(key) if key else None

    def watch(self, id_: str) -> None:
        if self.presenter:
            raise InputError("This tab is presenting. To watch a room, open it in another tab.")
        viewer = self._host.rooms.watch(id_, self._host.wake)
        self.stop_watching()
        self.viewer = viewer

    def stop_watching(self, forked_from: str | None = None) -> None:
        forker = None
        if forked_from:
            forker = self._host.rooms.watch(forked_from, self._host.wake, is_counted=False)
        for member in filter(None, (self.viewer, self.forker)):
            member.leave()
        self.viewer, self.forker = None, forker

    def leave(self) -> None:
        """The room stays open, for a presenter who is only reloading."""
        self.stop_watching()
        if self.presenter:
            self.presenter.leave()
        self.presenter = self.key = self.rows_of = None

    def update(self, shown: Callable[[], Packets] | None) -> float:
        """Keep the room up to date, and return the seconds until that is next due."""
        if self.viewer:
            self.viewer.count()
        if self.presenter and self.presenter.is_replaced:
            self.leave()
            self.was_replaced = True
        return self.presenter.publish(shown) if self.presenter else inf

    def frame_of(self, player: Player) -> Packets:
        """A room usually gets the presenter's own frame. Two things need one that is built apart.

        One's own rows must not slip into it. And while the presenter is rewound, the room's
        snapshot has to be of the moment on screen, which is what a fork copies.
        """
        run = player.run
        if not (run.own_data or player.history.is_rewound):
            self._framer = None
            return player.packets()
        view = replace(player.view, carries_rows=True, saves_moment=True)
        if run.own_data and not self.shows_rows(player):
            view = View(view.playback, diagnosis=view.diagnosis, hides_rows=True, saves_moment=True)
        if not self._framer or self._framer.view.hides_rows != view.hides_rows:
            self._framer = Framer(run, self._host.now)
        self._framer.show(run, player.history.latest)
        if self._framed_for is not player.setup:
            self._framed_for = player.setup
            self._framer.note_command()
        self._framer.look(view)
        return player.packets(self._framer)
