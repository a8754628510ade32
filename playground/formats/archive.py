"""A history as its page keeps it, so that a reload or another server can bring it back.

An archive is an index, in JSON, and named records: a packet for each checkpoint, and one for each
earlier table. A record never changes, so the page is sent each of them only once.
"""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from playground.data.builtin.catalogue import FILE
from playground.data.own import OwnData
from playground.experiment.checkpoints import MOST_CHECKPOINTS, Checkpoint, CheckpointLog
from playground.experiment.history import MOST_STEPS, Budget, History, UndoStep
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.experiment.status import Count
from playground.formats.snapshot import data_fields, read_data, read_state, reading, state_fields
from playground.packing import pack, unpack

_BYTES_BESIDES_ARRAYS = 4000  # The settings, both curves, and a share of the index.

_Text = Annotated[str, Field(max_length=500)]


class _Link(BaseModel):
    parent: Count | None = None
    marks: Annotated[tuple[tuple[Count, _Text], ...], Field(max_length=100)] = ()


class _Step(BaseModel):
    label: _Text
    checkpoint: Count
    data: _Text | None = None
    """The record of its own data, unless that is the present run's."""


class _Index(BaseModel):
    version: Literal[1]
    checkpoints: Annotated[dict[Count, _Link], Field(max_length=MOST_CHECKPOINTS)]
    present: _Link
    """The run in the snapshot, which needs no record."""
    undo: Annotated[list[_Step], Field(max_length=MOST_STEPS)]
    redo: Annotated[list[_Step], Field(max_length=MOST_STEPS)]
    lost_steps: Count = 0
    is_thinned: bool = False


class _Extras(BaseModel):
    widths: tuple[Annotated[int, Field(ge=1, le=10_000)], Annotated[int, Field(ge=1, le=10_000)]]
    checksum: Count


def _size_of(state: RunState) -> int:
    return state.array_bytes + len(state.settings.points) + _BYTES_BESIDES_ARRAYS


def _checkpoint_record(checkpoint: Checkpoint) -> bytes:
    numbers = checkpoint.state.trainer
    widths = (numbers.sizes[0], numbers.sizes[-1]) if numbers else (1, 1)
    extras = _Extras(widths=widths, checksum=checkpoint.rows_checksum)
    return pack(state_fields(checkpoint.state) | dict(extras))


class ArchiveWriter:
    """Keeps an archive up to date with one history."""

    def __init__(self, history: History) -> None:
        self._history = history
        self.index = ""
        self.names: list[str] = []
        self._unsent: dict[str, bytes] = {}
        self._tables: dict[OwnData, tuple[str, bytes]] = {}
        self._table_count = 0
        self._dropped: set[int] = set()
        self._written_for: object = None

    def update(self, room: int) -> None:
        """Make the archive lead up to the run as it is now, in at most `room` bytes."""
        history, latest = self._history, self._history.latest
        head = history.log.checkpoints[history.log.line(history.log.head)[-1]]
        is_at_head = head.state.position == (latest.epoch, latest.trainer.row)
        if self._written_for == (key := (history.revision, is_at_head, room // 100_000)):
            return
        self._written_for = key
        kept = self._within(min(room // 100_000 * 100_000, history.budget.saved))
        present = kept.log.checkpoints.pop(kept.log.line(kept.log.head)[-1])
        tables = {each.state.own_data for each in kept.steps}
        self._tables = {each: record for each, record in self._tables.items() if each in tables}
        self.index = _Index(
            version=1,
            checkpoints={
                number: _Link(parent=each.parent, marks=each.marks)
                for number, each in kept.log.checkpoints.items()
            },
            present=_Link(parent=present.parent, marks=present.marks),
            undo=list(map(self._step, kept.undo_steps)),
            redo=list(map(self._step, kept.redo_steps)),
            lost_steps=kept.lost_steps,
            is_thinned=kept.is_thinned,
        ).model_dump_json(exclude_defaults=True)

        known, by_name = set(self.names), {str(at): it for at, it in kept.log.checkpoints.items()}
        records = dict(self._tables.values())
        self.names = [*by_name, *records]
        self._unsent = {
            name: self._unsent.get(name) or records.get(name) or _checkpoint_record(by_name[name])
            for name in self.names
            if name not in known or name in self._unsent
        }

    def take_records(self) -> dict[str, bytes]:
        """The records that have been added since the last call."""
        records, self._unsent = self._unsent, {}
        return records

    def _within(self, budget: int) -> History:
        """A thinner copy. Undo comes first, but leaves a quarter of the budget for rewinding."""
        kept = self._history.copy()
        log = kept.log
        log.add(kept.latest)
        size = kept.drop_steps(budget * 3 // 4, _size_of, lambda it: len(self._table(it)[1]), 0)
        pinned = {each.checkpoint for each in kept.steps}
        # What was once left out stays out, or records would be sent and dropped again and again.
        log.drop((self._dropped & log.checkpoints.keys()) - pinned)
        kept.is_thinned |= log.thin(budget - size, pinned, _size_of) or bool(self._dropped)
        on_line = set(self._history.log.line(self._history.log.head)[:-1])
        self._dropped = on_line - log.checkpoints.keys()
        return kept

    def _table(self, dataset: OwnData) -> tuple[str, bytes]:
        if dataset not in self._tables:
            self._table_count += 1
            record = pack(data_fields(dataset, with_rows=dataset.is_embedded))
            self._tables[dataset] = f"table {self._table_count}", record
        return self._tables[dataset]

    def _step(self, step: UndoStep) -> _Step:
        own = step.state.own_data
        name = self._table(own)[0] if own and own is not self._history.latest.own_data else None
        return _Step(label=step.label, checkpoint=step.checkpoint, data=name)


def read_archive(index: str, records: Mapping[str, bytes], run: Run, budget: Budget) -> History:
    """The history of `run`, which is the one in the page's snapshot; or an InputError."""
    with reading():
        found, log = _Index.model_validate_json(index), CheckpointLog()
        for number, link in found.checkpoints.items():
            fields, _ = unpack(records[str(number)])
            extras = _Extras.model_validate(fields)
            state = read_state(fields, extras.widths)
            log.checkpoints[number] = Checkpoint(link.parent, state, extras.checksum, link.marks)
        head = log.head = max(log.checkpoints, default=0) + 1
        log.checkpoints[head] = Checkpoint(found.present.parent, run.state, 0, found.present.marks)
        log.next_number = head + 1
        log.check()

        names = {each.data for each in found.undo + found.redo if each.data}
        tables = {name: read_data(unpack(records[name])[0]) for name in names}

        def read_step(step: _Step) -> UndoStep:
            state, own = log.checkpoints[step.checkpoint].state, run.own_data
            own = tables[step.data] if step.data else own if state.settings.data == FILE else None
            return UndoStep(step.label, state._replace(own_data=own), step.checkpoint)

        history = History(run, budget, log)
        history.undo_steps = list(map(read_step, found.undo))
        history.redo_steps = list(map(read_step, found.redo))
    history.lost_steps, history.is_thinned = found.lost_steps, found.is_thinned
    return history
