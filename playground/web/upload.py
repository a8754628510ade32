"""One tab's file: its arrival over the socket, its preview, and what comes of it.

It uses the socket because another request could reach another process. Nothing is written to disk.
"""

import io
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from math import inf
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from playground.data.dataset import Dataset
from playground.data.tables.choices import (
    GZIP,
    PARQUET,
    Choices,
    Progress,
    SheetError,
    TableLimits,
    digest_of,
)
from playground.errors import InputError
from playground.formats.subject import Subject
from playground.frames.framer import packet
from playground.insight.tuning import tuned
from playground.run.run import Run
from playground.run.snapshot import is_snapshot
from playground.web.errand import Errand
from playground.web.messages import Announce
from playground.web.outbox import Outbox
from playground.web.seats import FullError, Seat
from playground.web.services import Services
from playground.web.tab import Tab

if TYPE_CHECKING:
    from playground.frames.preview import Preview

_READER = "playground.frames.preview"
_MEMORY_PER_BYTE = 12
_USUAL_COMPRESSION = 10
_PROGRESS_SECONDS = 0.1


class _Answers(NamedTuple):
    text: bytes
    notes: list[str]


class _Tuning(NamedTuple):
    kept: dict[str, Any]
    errand: Errand[Dataset]


class Upload:
    def __init__(self, services: Services, seat: Seat, tab: Tab, outbox: Outbox) -> None:
        self._services, self._seat, self._tab, self._outbox = services, seat, tab, outbox
        self._limits = TableLimits(services.hosting.limits.table_mb)
        self._errand: Errand[Preview | _Answers] | None = None
        self._preview: Preview | None = None
        self._tuning: _Tuning | None = None
        self._file = Announce(type="upload", name="", size=0)
        self.discard()

    @property
    def is_arriving(self) -> bool:
        return self._state == "arriving"

    def discard(self) -> None:
        if self._errand:
            self._errand.cancel()
        self._errand, self._preview = None, None
        self._stop_tuning()
        self._chunks = io.BytesIO()
        self._received, self._data, self._is_wanted = 0, b"", False
        self._seat.hold("upload", 0)
        self._show("idle")

    def begin(self, file: Announce) -> None:
        self.discard()
        self._file = file
        try:
            _ = self._tab.own_driver
            self._limits.check_size(file.size)
            self._choices = Choices.checked(file.choices)
            self._seat.hold("upload", _MEMORY_PER_BYTE * file.size)
        except (InputError, FullError) as error:
            self._show("failed", problem=str(error))
            return
        if _READER not in sys.modules:  # It loads while the file is on its way.
            self._services.processor.later(partial(import_module, _READER))
        self.receive(b"")

    def receive(self, chunk: bytes) -> None:
        self._received += len(chunk)
        if self._received > self._file.size:
            self.discard()
            raise InputError(f"The file is longer than the {self._file.size:,} bytes announced.")
        self._chunks.write(chunk)
        self._show("arriving")
        if self._received == self._file.size:
            self._data, self._chunks = self._chunks.getvalue(), io.BytesIO()
            self._attempt(self._arrived)

    def choose(self, values: dict[str, Any]) -> None:
        if not self._data:
            raise InputError("There is no file to read. Send it first.")
        self._choices = Choices.checked(values)
        self._attempt(self._read)

    def adopt(self, *, keep_network: bool) -> None:
        preview = self._preview if self._state == "ready" else None
        dataset = preview and (preview.again if keep_network else preview.dataset)
        if not dataset:
            raise InputError("There is no table that is ready to train on.")
        if not keep_network:
            dataset = self._tune(dataset).result()
        self._tab.use_table(dataset, keep_network=keep_network, plays=not self._is_wanted)
        digest = preview and preview.table.digest
        notes = preview.warnings if preview and keep_network else ()
        self.discard()
        self._show("used", digest=digest, notes=notes)

    def tend(self) -> float:
        """Take in what the thread has done, and return the seconds until it is worth a look."""
        if not (errand := self._errand):
            return inf
        if not errand.is_done:
            self._show("reading", share=round(errand.share, 2))
            return _PROGRESS_SECONDS
        self._errand, self._outbox.reply_due = None, True
        self._attempt(lambda: self._finish(errand.result()))
        return inf

    def _tune(self, dataset: Dataset) -> Errand[Dataset]:
        """Its settings are tried out while the person reads the preview."""
        kept = self._tab.own_driver.kept_for_next_table()
        if not (self._tuning and self._tuning.kept == kept):
            self._stop_tuning()
            work = partial(tuned, dataset, kept)
            self._tuning = _Tuning(kept, Errand(work, self._services.processor, self._seat.wake))
        return self._tuning.errand

    def _stop_tuning(self) -> None:
        if self._tuning:
            self._tuning.errand.cancel()
        self._tuning = None

    def _show(self, state: str, **more: Any) -> None:
        self._state, file = state, self._file
        fields = {"state": state, "ticket": file.ticket, "name": file.name, "size": file.size}
        more |= {"received": self._received, "purpose": file.purpose}
        self.packet = packet("upload", fields | more)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except (InputError, FullError) as error:
            sheets = error.sheets if isinstance(error, SheetError) else []
            self._show("failed", problem=str(error), sheets=sheets)

    def _arrived(self) -> None:
        if is_snapshot(self._data) and self._file.purpose == "open":
            self._outbox.problems += self._tab.open_saved(self._data)
            self.discard()
            self._show("used")
            return
        if self._data.startswith((GZIP, PARQUET)):
            stated = int.from_bytes(self._data[-4:], "little") if self._data[:2] == GZIP else 0
            unpacked = max(stated, _USUAL_COMPRESSION * len(self._data))
            unpacked = min(unpacked, int(self._limits.megabytes * 1e6))
            self._seat.hold("upload", _MEMORY_PER_BYTE * unpacked)
        waiting = self._waiting()
        encoding = waiting and waiting.dataset.table_encoding
        if encoding and encoding.origin and self._file.purpose == "open":
            self._is_wanted = encoding.origin.digest == digest_of(self._data)
            self._choices = encoding.origin.choices if self._is_wanted else self._choices
        self._read()

    def _waiting(self) -> Run | None:
        """The run on screen, if it has come without its rows."""
        run = self._tab.own_driver.run
        return run if run.dataset.encoding and not run.dataset.has_rows else None

    def _read(self) -> None:
        if self._errand:
            self._errand.cancel()
        self._stop_tuning()
        if self._file.purpose == "predict":
            run = Subject.of(self._tab.own_driver.run, []).run
            work = partial(_predict, run, self._data, self._choices, self._limits)
        else:
            given = self._data, self._file.name, self._choices, self._limits
            waiting = self._waiting()  # A copy, since the reading thread scores rows with it.
            waiting = waiting and Subject.of(waiting, []).run
            work = partial(_look_over, self._preview, waiting, *given)
        self._errand = Errand(work, self._services.processor, self._seat.wake)
        self._show("reading", share=0)

    def _finish(self, result: "Preview | _Answers") -> None:
        if isinstance(result, _Answers):
            name = f"{PurePath(self._file.name).stem}-predictions.csv"
            self._outbox.add_download(name, result.text)
            self.discard()
            self._show("used", notes=result.notes)
            return
        self._preview = result
        self._show("ready", **result.fields)
        if self._is_wanted and result.again:
            self.adopt(keep_network=True)
        elif result.dataset:
            self._tune(result.dataset)


# These import the reader themselves, so that Polars loads on their thread, and only if it is used.


def _look_over(
    earlier: "Preview | None",
    waiting: Run | None,
    data: bytes,
    name: str,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
) -> "Preview | _Answers":
    from playground.data.tables.table import read_table
    from playground.frames.preview import preview

    if earlier and earlier.table.asked == choices.reading:
        return preview(earlier.table, choices, waiting)
    origin = waiting and waiting.dataset.origin
    is_its_own = origin and origin.digest == digest_of(data)
    code_page = origin.code_page if origin and is_its_own else None
    return preview(read_table(data, name, choices, limits, progress, code_page), choices, waiting)


def _predict(
    run: Run, data: bytes, choices: Choices, limits: TableLimits, progress: Progress
) -> "Preview | _Answers":
    from playground.formats.predictions import predictions

    return _Answers(*predictions(run, data, choices, limits, progress))
