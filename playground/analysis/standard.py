"""What counts as learning built-in data, and trials of whether a copy of a run does it."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from playground.analysis import JOB_SLICE_WORK, Job
from playground.analysis.causes import Values
from playground.data.dataset import TruthTable
from playground.errors import InputError
from playground.experiment.assembly import dataset_of
from playground.experiment.commands import Restart
from playground.experiment.data_settings import DataSettings, next_seed
from playground.experiment.presets import usual
from playground.experiment.run import Run, metrics_of
from playground.experiment.settings import Settings
from playground.experiment.status import RunStatus
from playground.nn.compiled.kernels import Rows
from playground.nn.trainer import NO_GOAL

LARGE: Values = {
    "hidden": (32, 32),
    "activation": "relu",
    "optimizer": "adam",
    "learning_rate": 0.01,
    "batch_size": 25,
}
"""Settings that can learn any of the data."""

GOOD_ENOUGH, CURED = 0.15, 0.08
"""The part of the way from the least error to a constant answer's that may be left."""
TRIAL_WORK = 400_000_000

_FEWEST_EPOCHS = 60
_CHECKS_IN_A_ROW = 4
_FRESH_POINTS = 1000


class Outcome(NamedTuple):
    succeeded: bool
    error: float = np.inf


def usual_settings(settings: Settings) -> Settings:
    """The same data, with the way of learning that comes with it."""
    kept = {*DataSettings.declared(), "seed", "stop"} - {"features"}
    return usual(Settings, {"data": settings.data}).changed(settings.model_dump(include=kept))


def restarted(run: Run, values: Values) -> Run | None:
    """A copy as a remedy would leave it, or None if the settings do not go together."""
    copy = Run(run.state)
    with suppress(InputError):
        Restart(values=values).apply(copy)
        return copy
    return None


def _error(run: Run, rows: Rows) -> float:
    """The share of rows that are wrong or, for quantities, of their variance that is left."""
    metrics = metrics_of(run.score(rows), run.dataset.spread(rows))
    if not (run.dataset.task.has_classes or metrics.spread):
        return metrics.loss / max(1e-9, float(np.square(rows.targets, dtype=np.float64).mean()))
    return 1 - run.dataset.task.score(metrics)


def _fresh_rows(run: Run) -> Rows:
    seed = next_seed(run.settings.data_seed)
    values = {"samples": _FRESH_POINTS, "split": 100, "data_seed": seed}
    return dataset_of(run.settings.changed(values), None).train


def _stretches(run: Run, most: int, work: int) -> list[int]:
    """The epochs at which to look at a trial. They spread out as it goes on."""
    last, ends = min(most, max(_FEWEST_EPOCHS, work // run.work_per_epoch)), [10]
    while ends[-1] < last:
        ends.append(min(last, ends[-1] + max(10, ends[-1] // 5)))
    return [run.epoch + each for each in ends]


def train_to(run: Run, epoch: int, *, stops: bool = False) -> Job[None]:
    """Or until it diverges or, if it `stops`, meets the goal of its `stop` setting."""
    has_goal = stops and run.settings.stop in ("learned", "right")
    goal = RunStatus().limits(run.settings.stop, 0, run.dataset)[1] if has_goal else NO_GOAL
    run.set_status(RunStatus())
    while run.epoch < epoch and not run.status.halt:
        run.train(epoch - run.epoch, JOB_SLICE_WORK, goal)
        yield


class Standard(NamedTuple):
    """Errors are compared, and not losses, because a trial may measure its loss another way."""

    least: float = 0
    """The least error that noise allows."""
    needs_goal: bool = False
    """Right answers are not enough: it has to meet the goal of its `stop` setting."""

    def _bound(self, run: Run, slack: float) -> float:
        dataset = run.dataset
        if isinstance(dataset, TruthTable) and dataset.task.has_classes:
            return 0
        constant = 1.0
        if dataset.task.has_classes:
            labels = dataset.task.decide(dataset.train.targets, run.model.output)
            constant -= np.bincount(labels).max() / len(labels)
        return self.least + max(0.03 * bool(self.least), slack * (constant - self.least))

    def is_met(self, run: Run, slack: float = GOOD_ENOUGH) -> bool:
        """Fitting the noise is no cure, so on noisy data a cure is judged on fresh points."""
        bound = self._bound(run, slack)
        if self.least and _error(run, _fresh_rows(run)) <= bound:
            return True
        return not (self.least and slack == CURED) and _error(run, run.dataset.train) <= bound

    def trial(
        self, run: Run | None, most: int, slack: float, work: int = TRIAL_WORK
    ) -> Job[Outcome]:
        """Train this copy until it has clearly met the standard, or for at most this long."""
        if run is None:
            return Outcome(succeeded=False)
        streak = 0
        for end in _stretches(run, most, work):
            yield from train_to(run, end, stops=True)
            if run.status.halt:
                return Outcome(succeeded=run.status.halt == "goal")
            streak = streak + 1 if not self.needs_goal and self.is_met(run, slack) else 0
            if streak == _CHECKS_IN_A_ROW:
                break
        return Outcome(streak > 1, _error(run, run.dataset.train))


def least_error(run: Run) -> Job[float]:
    """For noisy data, the best that a large network ever does on fresh points."""
    if not run.settings.is_noisy:
        return 0.0
    large, least = Run.start(usual_settings(run.settings).changed(LARGE)), 1.0
    for end in _stretches(large, 600, TRIAL_WORK // 2):
        yield from train_to(large, end)
        least = min(least, _error(large, _fresh_rows(large)))
    return max(least, 1e-6)
