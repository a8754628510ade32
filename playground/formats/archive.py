"""A history as its page keeps it, so that a reload or another server can bring it back.

An archive is a set of named records: an index, a state and a node for each checkpoint, and each
earlier table. The page is sent only the records that have changed, so a long history does not
make each command's answer larger.
"""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from playground.data.builtin.catalogue import FILE
from playground.data.own import OwnData
from playground.experiment.checkpoints import MOST_CHECKPOINTS, Checkpoint, CheckpointLog
from playground.experiment.history import MOST_STEPS, Budget, History, UndoStep
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.experiment.status import Count
from playground.formats.snapshot import data_fields, read_data, read_state, reading, state_fields
from playground.packing import pack, unpack

_BYTES_BESIDES_ARRAYS = 4000  # The settings, both curves, and its node.

_Text = Annotated[str, Field(max_length=500)]


class _Node(NamedTuple):
    """A checkpoint's place in the history."""

    parent: Count | None
    marks: Annotated[tuple[tuple[Count, _Text], ...], Field(max_length=100)]
    label: _Text = ""
    """If it is an undo step, what that is called."""
    table: _Text | None = None
    """The record of that step's own data, unless it is the present run's."""


class _Index(BaseModel):
    version: Literal[1]
    present: _Node
    """The run in the snapshot, which needs no record."""
    undo: Annotated[list[Count], Field(max_length=MOST_STEPS)]
    redo: Annotated[list[Count], Field(max_length=MOST_STEPS)]
    lost_steps: Count = 0
    is_thinned: bool = False


_NODE = TypeAdapter(_Node)
_NUMBERS = TypeAdapter(Annotated[list[Count], Field(max_length=MOST_CHECKPOINTS + MOST_STEPS)])


class _Extras(BaseModel):
    widths: tuple[Annotated[int, Field(ge=1, le=10_000)], Annotated[int, Field(ge=1, le=10_000)]]
    checksum: Count


def _size_of(state: RunState) -> int:
    return state.array_bytes + state.settings.drawn_length + _BYTES_BESIDES_ARRAYS


def _state_record(checkpoint: Checkpoint) -> bytes:
    state, widths = checkpoint.state, (1, 1)
    if state.trainer:
        widths = state.trainer.sizes[0], state.trainer.sizes[-1]
    elif state.spare_biases is not None:
        widths = 1, len(state.spare_biases) - sum(state.settings.hidden)
    extras = {"widths": widths, "checksum": checkpoint.rows_checksum}
    return pack(state_fields(state) | extras)


class Changes(NamedTuple):
    is_whole: bool
    """The page must forget all the records that it had."""
    records: dict[str, bytes]
    dropped: list[str]


class ArchiveWriter:
    """Keeps an archive up to date with one history."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._changes = Changes(True, {}, [])
        self._sizes: dict[str, int] = {}
        """Of each record in the archive."""
        self._nodes: dict[int, tuple[object, ...]] = {}
        self._tables: dict[OwnData, tuple[str, bytes]] = {}
        self._table_count = 0
        self._left_out: set[int] = set()
        self._written_for: object = None

    @property
    def has_changes(self) -> bool:
        return bool(self._changes.records)

    def take_changes(self) -> Changes:
        changes, self._changes = self._changes, Changes(False, {}, [])
        return changes

    def update(self, room: int) -> None:
        """Make the archive lead up to the run as it is now, in at most `room` bytes."""
        history, position = self._history, self._history.latest.position
        budget = min(room // 100_000 * 100_000, history.budget.saved)
        key = history.revision, history.log.parent_for(position), budget
        if key == self._written_for:
            return
        self._written_for = key
        checkpoints, tables = self._contents(history)
        new = checkpoints.keys() - self._nodes.keys()
        size = sum(self._sizes.values()) + sum(_size_of(checkpoints[at].state) for at in new)
        size += sum(len(record) for name, record in tables.values() if name not in self._sizes)
        if size > budget:
            history = self._thinned(budget)
            checkpoints, tables = self._contents(history)
        self._write(history, checkpoints, tables)

    def _contents(
        self, history: History
    ) -> tuple[dict[int, Checkpoint], dict[OwnData, tuple[str, bytes]]]:
        log, steps = history.log, history.steps
        ends = [log.parent_for(history.latest.position)[0], *(each.checkpoint for each in steps)]
        tables = {each.state.own_data for each in steps} - {history.latest.own_data}
        return log.leading_to(ends), {each: self._table(each) for each in tables if each}

    def _write(
        self,
        history: History,
        checkpoints: dict[int, Checkpoint],
        tables: dict[OwnData, tuple[str, bytes]],
    ) -> None:
        names: dict[OwnData | None, str] = {each: name for each, (name, _) in tables.items()}
        nodes: dict[int, tuple[object, ...]] = {
            at: (each.parent, each.marks) for at, each in checkpoints.items()
        }
        for label, state, at, _ in history.steps:
            nodes[at] += label, names.get(state.own_data)
        for at, node in nodes.items():
            if node != self._nodes.get(at):
                self._put(f"node {at}", to_json(node))
                if at not in self._nodes:
                    self._put(f"state {at}", _state_record(checkpoints[at]))
        for name, record in tables.values():
            if name not in self._sizes:
                self._put(name, record)
        index = {
            "version": 1,
            "present": history.log.parent_for(history.latest.position),
            "undo": [each.checkpoint for each in history.undo_steps],
            "redo": [each.checkpoint for each in history.redo_steps],
            "lost_steps": history.lost_steps,
            "is_thinned": history.is_thinned,
        }
        self._put("index", to_json(index))

        gone = [f"{kind} {at}" for at in self._nodes.keys() - nodes for kind in ("node", "state")]
        for name in gone + [name for each, (name, _) in self._tables.items() if each not in tables]:
            self._changes.records.pop(name, None)
            if self._sizes.pop(name, None):
                self._changes.dropped.append(name)
        self._nodes, self._tables = nodes, tables

    def _put(self, name: str, record: bytes) -> None:
        self._changes.records[name], self._sizes[name] = record, len(record)

    def _thinned(self, budget: int) -> History:
        """A thinner copy. Undo comes first, but leaves a quarter of the budget for rewinding."""
        kept = self._history.copy()
        log = kept.log
        log.add(kept.latest)
        size = kept.drop_steps(
            budget * 3 // 4, lambda it: _size_of(it.state), lambda it: len(self._table(it)[1]), 0
        )
        pinned = {each.checkpoint for each in kept.steps}
        # What was once left out stays out, or records would be sent and dropped again and again.
        log.drop((self._left_out & log.checkpoints.keys()) - pinned)
        kept.is_thinned |= log.thin(budget - size, pinned, _size_of) or bool(self._left_out)
        on_line = set(self._history.log.line(self._history.log.head)[:-1])
        self._left_out = on_line - log.checkpoints.keys()
        return kept

    def _table(self, dataset: OwnData) -> tuple[str, bytes]:
        if dataset not in self._tables:
            self._table_count += 1
            record = pack(data_fields(dataset, with_rows=dataset.is_embedded))
            self._tables[dataset] = f"table {self._table_count}", record
        return self._tables[dataset]


def read_archive(records: Mapping[str, bytes], run: Run, budget: Budget) -> History:
    """The history of `run`, which is the one in the page's snapshot; or an InputError."""
    with reading():
        index, log = _Index.model_validate_json(records["index"]), CheckpointLog()
        numbers = [name.removeprefix("node ") for name in records if name.startswith("node ")]
        nodes = {
            at: _NODE.validate_json(records[f"node {at}"])
            for at in sorted(_NUMBERS.validate_python(numbers))
        }
        for at, node in nodes.items():
            fields, _ = unpack(records[f"state {at}"])
            extras = _Extras.model_validate(fields)
            state = read_state(fields, extras.widths)
            log.checkpoints[at] = Checkpoint(node.parent, state, extras.checksum, node.marks)
        head = log.head = max(nodes, default=0) + 1
        log.checkpoints[head] = Checkpoint(index.present.parent, run.state, 0, index.present.marks)
        log.next_number, log.nbytes = head + 1, sum(map(len, records.values()))
        log.check()

        names = {nodes[at].table for at in index.undo + index.redo}
        tables = {name: read_data(unpack(records[name])[0]) for name in names if name}

        def read_step(at: int) -> UndoStep:
            state, (_, _, label, table) = log.checkpoints[at].state, nodes[at]
            own = tables[table] if table else run.own_data if state.settings.data == FILE else None
            return UndoStep(label, state._replace(own_data=own), at, state.nbytes)

        history = History(run, budget, log)
        history.undo_steps = list(map(read_step, index.undo))
        history.redo_steps = list(map(read_step, index.redo))
    history.lost_steps, history.is_thinned = index.lost_steps, index.is_thinned
    return history
