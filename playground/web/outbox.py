"""What one page has been sent, and what it may be sent next."""

import numpy as np

from playground.frames.framer import packet
from playground.web.messages import MOST_FRAMES_OWED


class Outbox:
    def __init__(self) -> None:
        self._sent: dict[str, bytes] = {}
        self._frames_owed = 0
        self._once: list[bytes] = []
        self.applied = 0
        self.problems: list[str] = []
        self.reply_due = False

    @property
    def has_room(self) -> bool:
        return self._frames_owed > 0 or self.reply_due

    def pulled(self, frames: int) -> None:
        self._frames_owed = min(self._frames_owed + frames, MOST_FRAMES_OWED)

    def add_to_reply(self, data: bytes) -> None:
        self._once.append(data)

    def add_download(self, name: str, data: bytes) -> None:
        self.add_to_reply(
            packet("download", {"name": name, "bytes": np.frombuffer(data, np.uint8)})
        )
        self.reply_due = True

    def take(self, packets: dict[str, bytes]) -> list[bytes]:
        """The messages that bring the page up to date: a snapshot, if that is new, and a frame."""
        news = {name: data for name, data in packets.items() if data != self._sent.get(name)}
        self._sent = packets
        snapshot = news.pop("snapshot", b"")
        frame = list(news.values())
        if self.reply_due:
            reply = packet("reply", {"applied": self.applied, "problems": self.problems[:3]})
            frame += [*self._once, reply]
            self.reply_due, self.problems, self._once = False, [], []
        elif frame:
            self._frames_owed -= 1
        return [message for message in (snapshot, b"".join(frame)) if message]
