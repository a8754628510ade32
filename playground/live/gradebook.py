"""A teacher's table of marks. The page keeps the files, and gives them again to a new session."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from math import inf

import numpy as np

from playground import frames
from playground.errors import InputError, check_index
from playground.experiment.run import Run
from playground.formats.snapshot import is_snapshot
from playground.frames import Packets, packet
from playground.lessons import marking
from playground.lessons.challenge import Challenge, Verdict
from playground.lessons.collecting import MOST_HAND_INS, Entry, entries_in
from playground.live.host import FullError, Host
from playground.live.protocol import GivenFile, MarkFiles
from playground.views import maps
from playground.views.view import View

_SURFACE_SIDE = 28
_SLICE_SECONDS = 0.03  # On a crowded server, its turn comes only a few times a second.
_SHARE_FOR_A_SLICE = 0.05  # With less of a core, a whole slice would take too long to pay for.
_REPORT_SECONDS, _WAIT_FOR_MEMORY = 0.4, 1.0
_COPIES_OF_A_FILE, _BYTES_PER_ROW = 3, 5000
_USUAL_VIEW = View()
_CUT = f"{marking.TOO_MANY} The rest are left out."


class Gradebook:
    def __init__(self, lesson: str, challenge: Challenge, host: Host) -> None:
        self.lesson, self._challenge, self._host = lesson, challenge, host
        self.files = self._file_bytes = 0
        self._waiting: deque[Iterator[tuple[int | None, Entry]]] = deque()
        """Each entry comes with the number of the list that it is from, if it is from one."""
        self._first_listed_in: dict[object, int] = {}
        self._entries: list[Entry] = []
        self._marks: list[marking.Mark] = []
        self._surfaces: list[bytes] = []
        self._reported_at, self._is_reported = -inf, False
        self._table, self._is_cut = b"", False

    @property
    def packets(self) -> Packets:
        if not self._is_reported and self._host.now() >= self._reported_at + _REPORT_SECONDS:
            self._reported_at, self._is_reported = self._host.now(), True
            self._table = packet("marks", self._fields())
        return {"marks": self._table}

    def add(self, request: MarkFiles) -> None:
        if request.start != self.files:
            raise InputError(f"The table has {self.files:,} files, and not {request.start:,}.")
        self._reserve(self._file_bytes + sum(len(each.data) for each in request.files))
        self._waiting.append(
            chain.from_iterable(map(self._entries_in, request.files, count(self.files)))
        )
        self.files, self._is_reported = self.files + len(request.files), False

    def work(self, cpu_share: float) -> float:
        """Mark a few, and return the seconds until there is more to do."""
        if self._waiting:
            self._is_reported = False
            try:
                self._reserve(self._file_bytes)
            except FullError:
                return _WAIT_FOR_MEMORY
            self._mark_some(_SLICE_SECONDS * min(1, cpu_share / _SHARE_FOR_A_SLICE))
        return 0 if self._waiting else inf if self._is_reported else _REPORT_SECONDS

    def network(self, row: int) -> Run:
        check_index("The row", row, len(self._entries))
        mark, run = marking.read(self._entries[row], self._challenge, self._host.check_size)
        if not run:
            raise InputError(mark.verdict.reason)
        return Run(run.state.paused(), self._host.admit)

    def as_csv(self) -> bytes:
        if self._waiting:
            raise InputError("Some hand-ins are still being marked. Try again in a moment.")
        return marking.as_csv(list(marking.results(self._marks, self._challenge).values()))

    def _reserve(self, file_bytes: int) -> None:
        self._host.reserve(
            "marks", _COPIES_OF_A_FILE * file_bytes + _BYTES_PER_ROW * len(self._marks)
        )
        self._file_bytes = file_bytes

    def _entries_in(self, file: GivenFile, number: int) -> list[tuple[int | None, Entry]]:
        size = max(file.size, len(file.data))
        entries = entries_in(file.name, size, file.data, lambda id_: self._host.links.get(id_))
        if is_snapshot(file.data):
            return [(None, each) for each in entries]
        return self._host.offload(lambda: [(number, each) for each in entries])

    def _is_repeated(self, mark: marking.Mark, run: Run | None, file: int | None) -> bool:
        """A teacher exports the form again for late work, and that holds the earlier rows too."""
        key = mark.name, mark.sender, mark.digest, mark.verdict, run and run.settings
        return file is not None and self._first_listed_in.setdefault(key, file) != file

    def _mark_some(self, seconds: float) -> None:
        end = self._host.now() + seconds
        while self._waiting:
            if not (found := next(self._waiting[0], None)):
                self._waiting.popleft()
                continue
            file, entry = found
            if len(self._marks) == MOST_HAND_INS:
                self._waiting.clear()
                self._is_cut = True
                return
            mark, run = marking.read(entry, self._challenge, self._host.check_size)
            if not self._is_repeated(mark, run, file):
                if run:
                    mark = mark._replace(verdict=self._host.score(run, partial(self._judge, run)))
                self._entries.append(entry)
                self._marks.append(mark)
            if self._host.now() >= end:
                return

    def _judge(self, run: Run) -> Verdict:
        shades = maps.surface(run, _USUAL_VIEW, _SURFACE_SIDE)
        self._surfaces.append(packet(f"surface {len(self._marks)}", shades))
        return self._challenge.judge(run)

    def _fields(self) -> frames.Marks:
        challenge, dataset = self._challenge, self._challenge.dataset
        table = marking.results(self._marks, challenge)
        rows: list[frames.MarkRow] = [
            {
                "id": at,
                "rank": each["rank"],
                "name": each["name"],
                "source": each["source"],
                "passed": each["passed"],
                "score": "" if each["score"] is None else challenge.score_text(each["score"]),
                "parameters": each["parameters"],
                "reason": each["reason"] or "",
                "canShow": bool(self._marks[at].digest),
            }
            for at, each in table.items()
        ]
        return {
            "lesson": self.lesson,
            "files": self.files,
            "summary": marking.summary(list(table.values())) + (f" {_CUT}" if self._is_cut else ""),
            "isBusy": bool(self._waiting),
            "scoreName": dataset.task.score_name,
            "outputRange": dataset.output_range(dataset.task.usual_output),
            "rows": rows,
            "packets": np.frombuffer(b"".join(self._surfaces), np.uint8),
        }
