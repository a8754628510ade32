"""What one page has been sent, and what it may be sent next."""

import numpy as np

from playground.formats.archive import ArchiveWriter
from playground.frames import Download, Packets, Reply, SavedHistory, packet
from playground.live.protocol import MOST_FRAMES_OWED


class Outbox:
    def __init__(self) -> None:
        self._sent: Packets = {}
        self._frames_owed = 0
        self._once: list[bytes] = []
        self.applied = 0
        self.problems: list[str] = []
        self.reply_due = False

    @property
    def has_capacity(self) -> bool:
        return self._frames_owed > 0 or self.reply_due

    @property
    def has_reply_waiting(self) -> bool:
        return bool(self._once)

    def pulled(self, frames: int) -> None:
        self._frames_owed = min(self._frames_owed + frames, MOST_FRAMES_OWED)

    def add_to_reply(self, data: bytes) -> None:
        self._once.append(data)

    def add_download(self, name: str, data: bytes) -> None:
        self.add_to_reply(
            packet("download", Download(name=name, bytes=np.frombuffer(data, np.uint8)))
        )
        self.reply_due = True

    def take(
        self, packets: Packets, archive: ArchiveWriter | None, *, is_saved: bool
    ) -> list[bytes]:
        """The messages that bring the page up to date: a snapshot if that is new, and a frame.

        `is_saved` says that the snapshot holds the effect of every command so far.
        """
        news = {name: data for name, data in packets.items() if data != self._sent.get(name)}
        self._sent, saved = packets, b""
        is_new = news.pop("snapshot", None) is not None
        if archive and (is_new or archive.has_changes):
            is_whole, records, dropped = archive.take_changes()
            fields = SavedHistory(applied=self.applied, isWhole=is_whole, dropped=dropped)
            arrays = {name: np.frombuffer(record, np.uint8) for name, record in records.items()}
            saved = packets["snapshot"] + packet("history", {**fields, **arrays})
        frame = list(news.values())
        if self.reply_due:
            reply = Reply(applied=self.applied, problems=self.problems[:3], isSaved=is_saved)
            frame += [*self._once, packet("reply", reply)]
            self.reply_due, self.problems, self._once = False, [], []
        elif frame:
            self._frames_owed -= 1
        return [message for message in (saved, b"".join(frame)) if message]
