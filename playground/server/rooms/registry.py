"""Rooms: one page presents, and any number watch the frames that were built for it.

Each process keeps its own copy of a room, fed by events: a *frame* from the presenter, a
*headcount* from each process that has viewers, a *hand-in* from a fork, and the presenter's
*receipt* for that. A relay carries them between processes. Nothing is stored, so a room comes back
with its presenter after any restart, and a hand-in is sent again until its receipt comes.
"""

import secrets
from collections.abc import Callable, Sequence
from math import inf
from threading import Lock
from time import monotonic, time
from typing import Any

from playground.errors import InputError
from playground.live.host import Delivery, Presence
from playground.server.keys import is_id, public_id

type Event = dict[str, Any]
type Wake = Callable[[], None]

FRAME_SECONDS = 1 / 30
_HEARTBEAT_SECONDS = 1.0
_SILENCE_SECONDS = 4.0
_RESEND_SECONDS = 2.0
_MOST_INBOX_BYTES, _MOST_IN_INBOX = 400_000, 400
_GONE_SECONDS = 15.0  # Long enough for a presenter to reload, or for the server to restart.


class Room:
    def __init__(self, id_: str) -> None:
        self.id = id_
        self.members = 0
        self.viewers = 0
        self.packets: dict[str, bytes] = {}
        self.waiting: set[Wake] = set()
        self.claim = 0.0
        """When the presenter began. The latest wins, since an older tab may be dead."""
        self.serial = 0
        self.is_whole = self.ended = self.resend = False
        self.heard_at = self.counted_at = -inf
        self.elsewhere: dict[str, tuple[int, float]] = {}
        self.presenters = 0
        self.inbox: dict[str, tuple[str, bytes]] = {}
        self.unconfirmed: dict[str, Wake] = {}
        """The hand-ins that were sent from this process, by id."""

    @property
    def audience(self) -> int:
        recent = monotonic() - _SILENCE_SECONDS
        return self.viewers + sum(n for n, at in list(self.elsewhere.values()) if at > recent)

    @property
    def presence(self) -> Presence:
        """A closed tab cannot say so. Its room ends after a silence, unless it comes back."""
        silence = monotonic() - self.heard_at
        if self.ended or silence > _GONE_SECONDS:
            return "ended"
        return "live" if silence < _SILENCE_SECONDS else "away"

    def hear(self, event: Event) -> None:
        if "viewers" in event:
            self.elsewhere[event["process"]] = event["viewers"], monotonic()
            self.resend |= event["resend"]
        elif "hand_in" in event:
            file, held = event["packets"]["file"], list(self.inbox.values())
            size = len(file) + sum(len(each) for _, each in held)
            if self.presenters and size <= _MOST_INBOX_BYTES and len(held) < _MOST_IN_INBOX:
                self.inbox[event["hand_in"]] = event["lesson"], file
        elif "receipts" in event:
            for id_ in event["receipts"]:
                self.inbox.pop(id_, None)
                if sender := self.unconfirmed.pop(id_, None):
                    sender()
        elif event["claim"] >= self.claim:
            follows = (event["claim"], event["serial"]) == (self.claim, self.serial + 1)
            self.is_whole = event["whole"] or (self.is_whole and follows)
            if self.is_whole:
                self.packets = self.packets | event["packets"]
            self.claim, self.serial, self.ended = event["claim"], event["serial"], event["ended"]
            self.heard_at = monotonic()
            waiting, self.waiting = self.waiting, set()
            for wake in list(waiting):
                wake()


class Rooms:
    def __init__(self) -> None:
        self.relay: Callable[[Event], None] = lambda _event: None
        self.process = secrets.token_hex(8)
        self._rooms: dict[str, Room] = {}
        self._lock = Lock()

    def present(self, key: str) -> Presenter:
        return Presenter(self, public_id(key))

    def watch(self, id_: str, wake: Wake, *, is_counted: bool = True) -> Viewer:
        if not is_id(id_):
            raise InputError("This room's link is cut short or has been altered. Ask for it again.")
        return Viewer(self, id_, wake, 1 if is_counted else 0)

    def enter(self, id_: str, viewers: int) -> Room:
        with self._lock:
            room = self._rooms.setdefault(id_, Room(id_))
            room.members += 1
            room.viewers += viewers
        return room

    def leave(self, room: Room, viewers: int) -> None:
        with self._lock:
            room.members -= 1
            room.viewers -= viewers
            if room.members == 0:
                del self._rooms[room.id]

    def send(self, room: Room, **event: Any) -> None:
        self.relay({"room": room.id, "process": self.process, **event})

    def tell(self, room: Room, **event: Any) -> None:
        """As `send`, for an event that this process needs to hear too."""
        room.hear(event)
        self.send(room, **event)

    def hear(self, event: Event) -> None:
        """An event from the relay, which also echoes this process's own."""
        if event["process"] != self.process and (room := self._rooms.get(event["room"])):
            room.hear(event)


class Presenter:
    def __init__(self, rooms: Rooms, id_: str) -> None:
        self._rooms, self.room = rooms, rooms.enter(id_, viewers=0)
        self._claim = max(time(), self.room.claim + 0.001)
        self._serial = 0
        self.room.presenters += 1
        self._sent: dict[str, bytes] = {}
        self._sent_at = -inf

    @property
    def is_replaced(self) -> bool:
        return self.room.claim > self._claim

    @property
    def inbox(self) -> dict[str, tuple[str, bytes]]:
        return self.room.inbox.copy()  # Other threads add to it.

    def confirm(self, ids: Sequence[str]) -> None:
        self._rooms.tell(self.room, receipts=list(ids))

    def publish(self, packets: Callable[[], dict[str, bytes]] | None) -> float:
        """Send what has changed if that is due, and return the seconds until it next is.

        Without `packets`, only say that the presenter is still here.
        """
        interval = FRAME_SECONDS if packets and self.room.audience else _HEARTBEAT_SECONDS
        wait = self._sent_at + interval - monotonic()
        if wait > 0:
            return wait
        if self.room.resend:
            self.room.resend, self._sent = False, {}
        current = packets() if packets and self.room.audience else self._sent
        news = {name: data for name, data in current.items() if data != self._sent.get(name)}
        if news or monotonic() - self._sent_at >= _HEARTBEAT_SECONDS:
            self._send(news, whole=bool(news) and not self._sent)
            self._sent = current
        return interval

    def end(self, packets: dict[str, bytes]) -> None:
        """Viewers keep this last frame."""
        self._send(packets, whole=True, ended=True)
        self.leave()

    def leave(self) -> None:
        self.room.presenters -= 1
        self._rooms.leave(self.room, viewers=0)

    def _send(self, packets: dict[str, bytes], *, whole: bool = False, ended: bool = False) -> None:
        self._serial, self._sent_at = self._serial + 1, monotonic()
        event = {"claim": self._claim, "serial": self._serial, "whole": whole, "ended": ended}
        self._rooms.tell(self.room, packets=packets, **event)


class Viewer:
    def __init__(self, rooms: Rooms, id_: str, wake: Wake, viewers: int = 1) -> None:
        self._rooms, self._wake, self._viewers = rooms, wake, viewers
        self.room = rooms.enter(id_, viewers)
        self._hand_in: Event = {}
        self._sent_at = -inf
        self.count()

    @property
    def delivery(self) -> Delivery | None:
        if not self._hand_in:
            return None
        return "sending" if self._hand_in["hand_in"] in self.room.unconfirmed else "received"

    def hand_in(self, lesson: str, file: bytes) -> None:
        """It takes the place of any earlier one that has not arrived."""
        self._forget_hand_in()
        self._hand_in = {
            "hand_in": secrets.token_hex(8),
            "lesson": lesson,
            "packets": {"file": file},
        }
        self.room.unconfirmed[self._hand_in["hand_in"]], self._sent_at = self._wake, -inf
        self.deliver()

    def deliver(self) -> None:
        if self.delivery == "sending" and monotonic() - self._sent_at >= _RESEND_SECONDS:
            self._sent_at = monotonic()
            self._rooms.tell(self.room, **self._hand_in)

    def _forget_hand_in(self) -> None:
        self.room.unconfirmed.pop(self._hand_in.get("hand_in", ""), None)

    def count(self) -> None:
        """Tell the presenter's process how many watch here, and whether they missed a frame."""
        room = self.room
        if room.viewers == 0 or monotonic() - room.counted_at >= _HEARTBEAT_SECONDS:
            room.counted_at = monotonic()
            self._rooms.send(room, viewers=room.viewers, resend=not room.is_whole)

    def wait_for_news(self) -> None:
        self.room.waiting.add(self._wake)

    def leave(self) -> None:
        self._forget_hand_in()
        self.room.waiting.discard(self._wake)
        self._rooms.leave(self.room, self._viewers)
        self.count()
