"""A run's past: a few of its states, from which the moments in between are trained again.

Training repeats exactly, so a checkpoint is needed only after a change, or after enough work
that a replay would be slow. Each checkpoint names the one before it. Together they form a tree,
since a reset or a branch leaves an older line of them for Undo to return to.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.experiment.status import RunStatus

MOST_CHECKPOINTS = 400
MOST_MARKS = 40

_LEAST_WORK_BETWEEN = 30_000_000  # About 5 ms.
_PER_DOUBLING = 24
_MOST_REPLAY_WORK = 200_000_000
_MOST_RECOVERY_WORK = 1_000_000_000

Mark = tuple[int, str]
"""The epoch at which something was changed, and words for it if the timeline is to show it."""


class Checkpoint(NamedTuple):
    parent: int | None
    state: RunState
    """Kept without its data or each epoch's own loss. `_run_from` puts both back."""
    rows_checksum: int
    """For one's own data: a replay is true only with the very rows that followed this moment."""
    marks: tuple[Mark, ...] = ()
    """The changes since its parent. A replay from the parent is true up to the first of them."""


def _checksum(run: Run) -> int:
    return run.own_data.quick_checksum if run.own_data else 0


def _joined(earlier: tuple[Mark, ...], later: tuple[Mark, ...]) -> tuple[Mark, ...]:
    marks = earlier + later
    return marks[:1] + marks[1:][-MOST_MARKS:]


def _least_gap(epoch: int) -> int:
    return 1 + epoch // _PER_DOUBLING


def _train_to(run: Run, epoch: int) -> None:
    while run.epoch < epoch and not run.status.halt:
        run.train(epoch - run.epoch, _MOST_REPLAY_WORK)


class CheckpointLog:
    def __init__(self) -> None:
        self.checkpoints: dict[int, Checkpoint] = {}
        self.head: int | None = None
        """The number of the latest checkpoint on the present line."""
        self.next_number = 0
        self.due = 0
        """The epoch at which the next checkpoint should be added."""
        self.nbytes = 0
        self._tried_recovery: int | None = None
        self._since_head: tuple[Mark, ...] = ()

    def copy(self) -> Self:
        other = copy(self)
        other.checkpoints = dict(self.checkpoints)
        return other

    def __deepcopy__(self, _memo: object) -> Self:
        return self.copy()  # Checkpoints never change.

    def note_change(self, epoch: int) -> None:
        """For changes too frequent to get a checkpoint each. It brings the next one nearer."""
        if self.head is None:
            self.due = epoch
        elif not self._since_head:
            self._since_head = ((epoch, ""),)
            self.due = min(self.due, self.checkpoints[self.head].state.epoch + _least_gap(epoch))

    def add(self, run: Run, mark: str | None = None, state: RunState | None = None) -> int:
        """Keep the run's state, or an earlier `state` of it. A `mark` says that it has changed."""
        state = state or run.state
        parent, marks = self.parent_for(state.position, mark)
        curve, test_curve = state.curve.without_exact, state.test_curve.without_exact
        light = state._replace(own_data=None, curve=curve, test_curve=test_curve)
        light = light._replace(validation_curve=state.validation_curve.without_exact)
        self.head, self.next_number = self.next_number, self.next_number + 1
        self.checkpoints[self.head] = Checkpoint(parent, light, _checksum(run), marks)
        self.nbytes += light.nbytes
        gap = max(_least_gap(state.epoch), _LEAST_WORK_BETWEEN // run.work_per_epoch)
        self.due, self._since_head = state.epoch + gap, ()
        return self.head

    def parent_for(
        self, position: tuple[int, int], mark: str | None = None
    ) -> tuple[int | None, tuple[Mark, ...]]:
        """The parent and the marks that a new checkpoint at this position would have."""
        if position == (0, 0):
            return None, ()
        parent = self.head
        marks = self._since_head + (() if mark is None else ((position[0], mark),))
        # It takes the place of a checkpoint of the same moment, or of one that divergence undid.
        while parent is not None and (last := self.checkpoints[parent]).state.position >= position:
            parent, marks = last.parent, _joined(last.marks, marks)
        return parent, marks

    def leading_to(self, ends: Iterable[int | None]) -> dict[int, Checkpoint]:
        """These checkpoints, and all that come before any of them."""
        found: dict[int, Checkpoint] = {}
        for number in ends:
            while number is not None and number not in found:
                found[number] = self.checkpoints[number]
                number = found[number].parent
        return found

    def line(self, head: int | None) -> list[int]:
        """The numbers of the checkpoints that lead up to `head`, the earliest first."""
        numbers = []
        while head is not None:
            numbers.append(head)
            head = self.checkpoints[head].parent
        return numbers[::-1]

    def check(self) -> None:
        """For a log that was stored: raises ValueError or KeyError unless it is a tree in time."""
        for number, (parent, state, *_) in self.checkpoints.items():
            if parent is not None and self.checkpoints[parent].state.position >= state.position:
                raise ValueError(f"Checkpoint {number} is no later than the one before it.")

    @property
    def marks(self) -> list[Mark]:
        """The last change at each epoch of the present line."""
        found: dict[int, str] = {}
        number = self.head
        while number is not None and len(found) < MOST_MARKS:
            number, _, _, marks = self.checkpoints[number]
            for epoch, text in reversed(marks):
                if text:
                    found.setdefault(epoch, text)
        return list(found.items())[:MOST_MARKS][::-1]

    # Looking back.

    def moment_at(self, epoch: int, latest: Run) -> tuple[Run, int] | None:
        """The run as near to that epoch as it can be made, and the checkpoint that it came from.

        Returns None if the latest run is nearer than any of those.
        """
        found = [
            (min(max(epoch, first), last), number)
            for number, first, last in reversed(list(self._replay_ranges(latest)))
        ]
        # Of several moments in one epoch, the one that has learned from the fewest rows is meant.
        reached, number = min(
            found,
            key=lambda each: (abs(each[0] - epoch), self._position_at(*each)),
        )
        is_before = self._position_at(reached, number) < latest.position
        if (
            not is_before
            or abs(latest.epoch - epoch) < abs(reached - epoch)
            or epoch > latest.epoch
        ):
            return None
        run = self._run_from(number, latest)
        _train_to(run, reached)
        return run, number

    def moments(self, latest: Run, count: int) -> Iterator[RunState]:
        """Up to `count` earlier states, in order. They are closer together early on."""
        ranges = list(self._replay_ranges(latest))
        begin = ranges[0][1] if ranges else latest.epoch
        steps = np.linspace(0, 1, count, endpoint=False) ** 2
        wanted = np.unique(np.rint(begin + (latest.epoch - begin) * steps).astype(int))
        ends = [first for _, first, _ in ranges[1:]] + [latest.epoch]
        for (number, first, last), end in zip(ranges, ends, strict=False):
            inside = wanted[(wanted >= first) & (wanted < end)]
            if len(inside) and last - first <= first // 10:  # The checkpoint itself is near enough.
                yield self._run_from(number, latest).state
            elif len(inside):
                run = self._run_from(number, latest)
                for epoch in np.unique(np.minimum(inside, last)).tolist():
                    _train_to(run, epoch)
                    yield run.state

    def earliest_epoch(self, latest: Run) -> int:
        """How far back the run can be rewound, as far as is known without trying."""
        first = self.line(self.head)[0]
        return 0 if self._may_recover(first, latest) else self.checkpoints[first].state.epoch

    def recover(self, latest: Run) -> None:
        """A run from a link has no past. If its settings alone repeat it, train it again."""
        present, line = (self.head, self.due, self._since_head), self.line(self.head)
        if not (line and self._may_recover(first := line[0], latest)):
            return
        self._tried_recovery, known = first, self.checkpoints[first].state
        run = Run(RunState(known.settings, latest.own_data, known.chosen, known.scales_arrays))
        while run.epoch < known.epoch and not run.status.halt:
            self.add(run)
            _train_to(run, min(self.due, known.epoch))
        while known.position > run.position and not run.status.halt:
            run.train(1, work=0)
        if known.trainer and np.array_equal(run.model.memory.parameters, known.trainer.parameters):
            self.checkpoints[first] = self.checkpoints[first]._replace(parent=self.head)
        self.head, self.due, self._since_head = present

    def _may_recover(self, first: int, latest: Run) -> bool:
        state = self.checkpoints[first].state
        is_quick = 0 < state.epoch * latest.work_per_epoch <= _MOST_RECOVERY_WORK
        is_plain = state.weights_from == "seed" and latest.dataset.has_rows
        return is_quick and is_plain and first != self._tried_recovery

    def _replay_ranges(self, latest: Run) -> Iterator[tuple[int, int, int]]:
        """Each checkpoint on the line, with the first and last epoch that it can be trained to."""
        line = self.line(self.head)
        for number, following in zip(line, [*line[1:], None], strict=False):
            _, state, checksum, _ = self.checkpoints[number]
            first, last = state.epoch, self._since_head[0][0] if self._since_head else latest.epoch
            if following is not None:
                after = self.checkpoints[following]
                last = after.marks[0][0] if after.marks else after.state.epoch
            size = len(state.trainer.parameters) + 200 if state.trainer else 0
            work = max(latest.work_per_epoch, size * len(latest.dataset.train.inputs))
            reach = _MOST_REPLAY_WORK // work if checksum == _checksum(latest) else 0
            if first <= latest.epoch:
                yield number, first, max(first, min(last, latest.epoch, first + reach))

    def _position_at(self, epoch: int, number: int) -> tuple[int, int]:
        return max((epoch, 0), self.checkpoints[number].state.position)

    def _run_from(self, number: int, latest: Run) -> Run:
        state, (curve, test_curve) = self.checkpoints[number].state, latest.curves()
        return Run(
            state._replace(
                own_data=latest.own_data,
                status=RunStatus(stop_from=state.status.stop_from),
                curve=state.curve.with_exact_from(curve),
                test_curve=state.test_curve.with_exact_from(test_curve),
            )
        )

    # Staying within a budget.

    def is_over(self, budget: int) -> bool:
        return self.nbytes > budget or len(self.checkpoints) > MOST_CHECKPOINTS

    def keep_within(self, budget: int, kept: Collection[int | None] = ()) -> bool:
        """As `thin`, but only when needed, and with room to spare so that it seldom is."""
        return self.is_over(budget) and self.thin(budget * 4 // 5, kept)

    def thin(
        self,
        budget: int,
        kept: Collection[int | None] = (),
        size_of: Callable[[RunState], int] = lambda state: state.nbytes,
    ) -> bool:
        """Drop the checkpoints that will be missed least, until the rest fit in `budget` bytes.

        The head and those in `kept` stay, and are not counted. Returns whether any went that
        something led back to.
        """
        pinned, present = {self.head, *kept}, set(self.line(self.head))
        self.checkpoints = dict(sorted(self.leading_to(pinned).items()))
        sizes = {at: size_of(it.state) for at, it in self.checkpoints.items() if at not in pinned}
        count, most = len(sizes), MOST_CHECKPOINTS * 3 // 4 - len(kept)
        self.nbytes = sum(sizes.values())
        while sizes and (self.nbytes > budget or len(sizes) > most):
            children = self._children()
            cheapest = sorted(sizes, key=lambda at: self._cost(at, children[at], at in present))
            neighbours: set[int | None] = set()
            for number in cheapest[: 1 + len(cheapest) // 5]:
                if number not in neighbours and (self.nbytes > budget or len(sizes) > most):
                    neighbours |= {self.checkpoints[number].parent, *children[number]}
                    self._drop(number, children[number])
                    self.nbytes -= sizes.pop(number)
        return len(sizes) < count

    def drop(self, numbers: Collection[int]) -> None:
        for number in numbers:
            self._drop(number, [at for at, it in self.checkpoints.items() if it.parent == number])

    def _children(self) -> dict[int | None, list[int]]:
        children: dict[int | None, list[int]] = {number: [] for number in (None, *self.checkpoints)}
        for number, each in self.checkpoints.items():
            children[each.parent].append(number)
        return children

    def _cost(self, number: int, children: list[int], is_present: bool) -> float:
        """The gap that it would leave, compared with its epoch, since more happens early on."""
        parent, state, _, marks = self.checkpoints[number]
        cost = 100.0
        if parent is not None:
            end = max(self.checkpoints[child].state.epoch for child in children)
            cost = (end - self.checkpoints[parent].state.epoch) / (state.epoch + 20)
        return cost * (3 if marks else 1) * (1000 if is_present else 1)

    def _drop(self, number: int, children: list[int]) -> None:
        gone = self.checkpoints.pop(number)
        for at in children:
            child = self.checkpoints[at]
            marks = _joined(gone.marks, child.marks)
            self.checkpoints[at] = child._replace(parent=gone.parent, marks=marks)
