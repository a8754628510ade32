"""One tab's file: its arrival over the socket, its preview, and what comes of it.

It uses the socket because another request could reach another process. Nothing is written to disk.
"""

import io
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from math import inf
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from playground import frames
from playground.analysis.tuning import tuned
from playground.data.own import OwnData
from playground.data.tables.choices import (
    Choices,
    Progress,
    SheetError,
    TableLimits,
    digest_of,
)
from playground.errors import InputError
from playground.experiment.run import Run
from playground.formats.importers import is_model_file
from playground.formats.snapshot import is_snapshot
from playground.frames import packet
from playground.lessons.catalogue import LESSON_SUFFIXES
from playground.live.background import BackgroundTask
from playground.live.host import NO_TABLES, FullError, Host
from playground.live.outbox import Outbox
from playground.live.protocol import Announce
from playground.live.tab import Tab

if TYPE_CHECKING:
    from playground.views.preview import Preview

_READER = "playground.views.preview"
_PROGRESS_SECONDS = 0.1
_COPIES_OF_A_MODEL = 14


class _Answers(NamedTuple):
    text: bytes
    notes: list[str]


class _Tuning(NamedTuple):
    kept: dict[str, Any]
    task: BackgroundTask[OwnData]


class _Claim:
    """The memory for one file. A reader that outlives the file is stopped when it next asks."""

    def __init__(self, host: Host) -> None:
        self._host: Host | None = host
        self._parts: dict[str, int] = {}

    def reserve(self, part: str, size: int) -> None:
        if not (host := self._host):
            raise InputError("Cancelled.")
        parts = self._parts | {part: max(size, self._parts.get(part, 0))}
        try:
            host.reserve("upload", sum(parts.values()))
        except FullError as error:  # To the reader, it is one more limit on the file.
            raise InputError(str(error)) from None
        self._parts = parts

    def keep_only(self, *parts: str) -> None:
        self._parts = {part: self._parts.get(part, 0) for part in parts}
        self.reserve(parts[0], 0)

    def end(self) -> None:
        if host := self._host:
            self._host = None
            host.reserve("upload", 0)


class Upload:
    def __init__(self, host: Host, tab: Tab, outbox: Outbox) -> None:
        self._host, self._tab, self._outbox, self._claim = host, tab, outbox, _Claim(host)
        self._task: BackgroundTask[Preview | _Answers] | None = None
        self._preview: Preview | None = None
        self._tuning: _Tuning | None = None
        self._file = Announce(type="upload", name="", size=0)
        self.discard()

    @property
    def is_arriving(self) -> bool:
        return self._state == "arriving"

    def discard(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self._preview = None, None
        self._stop_tuning()
        self._chunks = io.BytesIO()
        self._received, self._data, self._is_wanted = 0, b"", False
        self._claim.end()
        self._claim = _Claim(self._host)
        self._limits = replace(self._host.table_limits, reserve=self._claim.reserve)
        self._show("idle")

    def begin(self, file: Announce) -> None:
        self.discard()
        self._file = file
        try:
            _ = self._tab.active_player
            self._limits.check_size(file.size)
            self._choices = Choices.checked(file.choices)
            self._claim.reserve("file", 2 * file.size)
        except InputError as error:
            self._show("failed", problem=str(error))
            return
        # The reader loads while the file is on its way.
        if self._host.reads_tables and _READER not in sys.modules:
            self._host.submit(partial(import_module, _READER))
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
        self._claim.keep_only("file")  # The rows' own claim takes over.
        self._tab.use_table(dataset, keep_network=keep_network, plays=not self._is_wanted)
        digest = preview.table.digest if preview else ""
        notes = preview.warnings if preview and keep_network else ()
        self.discard()
        self._show("used", digest=digest, notes=notes)

    def update(self) -> float:
        """Take in what the background task has done, and return the seconds until the next look."""
        if not (task := self._task):
            return inf
        if not task.is_done:
            self._show("reading", fraction=round(task.fraction_done, 2))
            return _PROGRESS_SECONDS
        self._task, self._outbox.reply_due = None, True
        self._attempt(lambda: self._finish(task.result()))
        return inf

    def _tune(self, dataset: OwnData) -> BackgroundTask[OwnData]:
        """Its settings are tried out while the person reads the preview."""
        kept = self._tab.kept_for_next_table()
        if not (self._tuning and self._tuning.kept == kept):
            self._stop_tuning()
            work = partial(tuned, dataset, kept)
            self._tuning = _Tuning(kept, BackgroundTask(work, self._host))
        return self._tuning.task

    def _stop_tuning(self) -> None:
        if self._tuning:
            self._tuning.task.cancel()
        self._tuning = None

    def _show(self, state: frames.UploadState, **details: Unpack[frames.UploadDetails]) -> None:
        self._state, file = state, self._file
        fields: frames.Upload = {
            "state": state,
            "ticket": file.ticket,
            "name": file.name,
            "size": file.size,
            "received": self._received,
            "purpose": file.purpose,
            **details,
        }
        self.packet = packet("upload", fields)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except (InputError, FullError) as error:
            sheets = error.sheets if isinstance(error, SheetError) else []
            if not (self._preview or self._task):
                self._claim.keep_only("file")
            self._show("failed", problem=str(error), sheets=sheets, isFinal=not self._data)

    def _arrived(self) -> None:
        if self._file.purpose == "open" and self._open_unless_table():
            self.discard()
            self._show("used")
            return
        if not self._host.reads_tables:
            self._data = b""
            raise InputError(NO_TABLES)
        run = self._tab.active_player.run
        origin = run.dataset.origin
        if origin and self._file.purpose == "open" and origin.digest == digest_of(self._data):
            # The run's own file is read as it was then: for its rows, or to change a choice.
            self._is_wanted = not run.dataset.has_rows
            if self._is_wanted or not self._file.choices:
                self._choices = origin.choices
        self._read()

    def _open_unless_table(self) -> bool:
        data, name, self._data = self._data, self._file.name, b""
        if is_snapshot(data):
            self._outbox.problems += self._tab.open_saved(data)
        elif is_model_file(name):
            self._claim.reserve("model", _COPIES_OF_A_MODEL * len(data))
            self._outbox.problems += self._tab.open_model(data, name)
        elif name.lower().endswith(LESSON_SUFFIXES):
            self._tab.open_lesson_file(data)
        else:
            self._data = data
            return False
        return True

    def _waiting(self) -> Run | None:
        """A copy of the run on screen, if it has come without its rows."""
        run = self._tab.active_player.run
        return Run(run.state) if run.own_data and not run.dataset.has_rows else None

    def _read(self) -> None:
        if self._task:
            self._task.cancel()
        self._stop_tuning()
        if self._preview and self._preview.table.asked != self._choices.reading:
            self._preview = None  # Or two readings of the file would be held at once.
        if self._file.purpose == "predict":
            run = Run(self._tab.active_player.run.state)
            work = partial(_predict, run, self._data, self._file.name, self._choices, self._limits)
        else:
            given = self._data, self._file.name, self._choices, self._limits
            work = partial(_look_over, self._preview, self._waiting(), *given)
        self._task = BackgroundTask(work, self._host)
        self._show("reading", fraction=0)

    def _finish(self, result: Preview | _Answers) -> None:
        if isinstance(result, _Answers):
            name = f"{PurePath(self._file.name).stem}-predictions.csv"
            self.discard()
            self._host.reserve("export", 3 * len(result.text))
            self._outbox.add_download(name, result.text)
            self._show("used", notes=result.notes)
            return
        self._preview = result
        self._claim.keep_only("file", "columns", "encoded")
        self._show("ready", **result.fields)
        if self._is_wanted and result.again:
            self.adopt(keep_network=True)
        elif result.dataset:
            self._tune(result.dataset)


# These import the reader themselves, so that Polars loads in the background, if at all.


def _look_over(
    earlier: Preview | None,
    waiting: Run | None,
    data: bytes,
    name: str,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
) -> Preview | _Answers:
    from playground.data.tables.opening import open_data
    from playground.views.preview import preview

    if earlier:
        return preview(earlier.table, choices, waiting)
    origin = waiting and waiting.dataset.origin
    is_its_own = origin and origin.digest == digest_of(data)
    code_page = origin.code_page if origin and is_its_own else None
    return preview(open_data(data, name, choices, limits, progress, code_page), choices, waiting)


def _predict(
    run: Run, data: bytes, name: str, choices: Choices, limits: TableLimits, progress: Progress
) -> Preview | _Answers:
    from playground.formats.predictions import predictions

    return _Answers(*predictions(run, data, choices, limits, progress, name))
