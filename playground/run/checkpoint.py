"""Checkpoints: the least that it takes to make a run as it was at one epoch."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.dataset import Dataset
from playground.engine.memory import Floats
from playground.run.commands import Act
from playground.run.flow import Flow
from playground.run.run import Admit, Run, admit_any
from playground.run.settings import Settings

MOST_REPLAY_WORK = 1_000_000_000
"""About a fifth of a second."""

_BYTES_BESIDES_ARRAYS = 500


class Checkpoint(NamedTuple):
    epoch: int
    settings: Settings
    parameters: Floats
    moments: Floats | None
    position: dict[str, int]
    origin: str
    off: list[tuple[int, int]]

    @classmethod
    def of(cls, run: Run) -> "Checkpoint":
        trainer = run.trainer
        first_right = -1 if trainer.first_right is None else trainer.first_right
        return cls(
            run.epoch,
            run.settings,
            run.model.memory.parameters.copy(),
            None if run.settings.optimizer == "sgd" else trainer.moments.copy(),
            {"row": trainer.row, "update": trainer.update, "first_right": first_right},
            run.flow.origin,
            run.flow.off,
        )

    @property
    def size(self) -> int:
        return self.parameters.nbytes * (1 if self.moments is None else 3) + _BYTES_BESIDES_ARRAYS

    def to_run(self, dataset: Dataset, admit: Admit = admit_any) -> Run:
        """With no curve. `dataset` is for settings that name no built-in data."""
        run = Run(self.settings, dataset, admit)
        run.flow = Flow.model_validate({"origin": self.origin, "off": self.off})
        run.model.switch_off(self.off)
        run.model.memory.parameters[:] = run.trainer.last_finite[:] = self.parameters
        if self.moments is not None:
            run.trainer.moments[:] = self.moments
        run.trainer.move_to(epoch=self.epoch, **self.position)
        return run


def thin(checkpoints: list[Checkpoint], budget: int) -> int:
    """Every other one goes, so that the rest still cover the whole run. Returns their bytes."""
    while (size := sum(each.size for each in checkpoints)) > budget and len(checkpoints) > 1:
        earlier = checkpoints[:-1:2] if len(checkpoints) > 2 else []
        checkpoints[:] = [*earlier, checkpoints[-1]]
    return size


def _between(
    first: Checkpoint, last: Checkpoint, epochs: Sequence[int], dataset: Dataset
) -> Iterator[Checkpoint]:
    """Runs repeat, so a short stretch is trained again. It counts only if it ends as it did."""
    run, found = first.to_run(dataset), []
    work = (last.epoch - first.epoch) * run.model.work_per_row * len(run.dataset.train.inputs)
    if 0 < work <= MOST_REPLAY_WORK // 10:
        run.flow.stop_from = None
        run.apply(Act(type="play"))
        for epoch in *epochs, last.epoch:
            while run.is_training and run.epoch < epoch:
                run.advance(epoch - run.epoch)
            found.append(Checkpoint.of(run))
        if np.array_equal(found[-1].parameters, last.parameters):
            yield from found[:-1]


def _wanted_epochs(checkpoints: list[Checkpoint], count: int) -> NDArray[np.int64]:
    """Denser early on, when more happens."""
    start, end = checkpoints[0].epoch, checkpoints[-1].epoch
    return np.unique(np.rint(start + (end - start) * np.linspace(0, 1, count) ** 2).astype(int))


def evenly(checkpoints: list[Checkpoint], count: int) -> list[Checkpoint]:
    """At most `count` of them, from the first epoch to the last."""
    epochs = [each.epoch for each in checkpoints]
    places = np.searchsorted(epochs, _wanted_epochs(checkpoints, count), side="right") - 1
    return [checkpoints[at] for at in np.unique(places)]


def spread_out(checkpoints: list[Checkpoint], dataset: Dataset, count: int) -> list[Checkpoint]:
    """As `evenly`, after filling the gaps that can be filled."""
    wanted, known = _wanted_epochs(checkpoints, count), checkpoints[:1]
    for first, last in pairwise(checkpoints):
        inside = wanted[(wanted > first.epoch) & (wanted < last.epoch)].tolist()
        known += [*(_between(first, last, inside, dataset) if inside else ()), last]
    return evenly(known, count)
