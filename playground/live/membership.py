"""A tab's part in a room: presenting, watching, or having forked. It decides what a room sees."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from playground.errors import InputError
from playground.formats.snapshot import MAX_ROW_BYTES, reveals_rows
from playground.frames import Arrivals, Packets, packet
from playground.live.framer import Framer
from playground.live.host import Delivery, Host, Presenter, Viewer
from playground.live.player import Player
from playground.views.view import View

MAX_HAND_IN_BYTES = 100_000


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
        self.news = ""
        """What has happened to its room, if the page has not been told yet."""
        self._is_holding_back = False
        self._framer: Framer | None = None
        self._framed_for: object = None
        self._arrived: tuple[list[str], Packets] = [], {}

    @property
    def audience(self) -> int:
        return self.presenter.room.audience if self.presenter else 0

    @property
    def class_size(self) -> int:
        """For a presenter: the pages here that belong to its room, with those that have forked."""
        return self.presenter.room.members if self.presenter else 0

    @property
    def is_in_class(self) -> bool:
        return self.viewer.room.presence == "live" if self.viewer else self.audience > 0

    @property
    def delivery(self) -> Delivery | None:
        return self.forker.delivery if self.forker else None

    def hand_in(self, lesson: str, file: bytes) -> None:
        if not self.forker or self.forker.room.presence == "ended":
            raise InputError(
                "There is no room to send it to. Hand in the link or the file instead."
            )
        if len(file) > MAX_HAND_IN_BYTES:
            raise InputError("This network is too large to send to the room. Hand in the file.")
        self.forker.hand_in(lesson, file)

    def arrivals(self) -> Packets:
        inbox = self.presenter.inbox if self.presenter else {}
        if list(inbox) != self._arrived[0]:
            rows = [
                (id_, lesson, base64.b64encode(file).decode())
                for id_, (lesson, file) in inbox.items()
            ]
            self._arrived = list(inbox), {"arrivals": packet("arrivals", Arrivals(handIns=rows))}
        return self._arrived[1]

    def confirm(self, ids: Sequence[str]) -> None:
        if self.presenter:
            self.presenter.confirm(ids)

    def shows_rows(self, player: Player) -> bool:
        dataset = player.run.dataset
        may_match = self.rows_of is not None and 0 < dataset.row_bytes <= MAX_ROW_BYTES
        return may_match and self.rows_of == dataset.fingerprint

    def holds_back(self, player: Player) -> bool:
        """Whether the room has to stay on its last frame, to keep the rows private."""
        must = reveals_rows(player.run) and not self.shows_rows(player)
        if must and not self._is_holding_back:
            self.news = (
                "The room cannot see this network, because its redrawings would show your "
                "pictures. To allow that, press Invite and tick the box."
            )
        self._is_holding_back = must
        return must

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
        if self.forker:
            self.forker.deliver()
        if self.presenter and self.presenter.is_replaced:
            self.leave()
            self.news = "Another tab has taken over presenting to your room."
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
