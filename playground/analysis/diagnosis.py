"""Diagnosis by experiment. Runs are cheap and repeat, so nothing here is guessed.

When the curve flattens, a copy of the run trains on, unchanged: if it gets there, all is well.
Otherwise each suspected cause's remedies are tried on copies, and the first that works is offered.
If none works, as at a noise floor, nothing is said. One's own data goes to `checkup.py` instead.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playground.analysis import JOB_SLICE_WORK, Job, causes
from playground.analysis.causes import Diagnosis, Suspect
from playground.analysis.checkup import check_up
from playground.data.dataset import BuiltinData, TruthTable
from playground.data.own import OwnData
from playground.errors import InputError
from playground.experiment.commands import Command, Play, Set
from playground.experiment.run import Run
from playground.experiment.status import RunStatus

FIRST_LOOK = 200
"""Epochs after the start or a change. Later looks come each time that has doubled."""

_LONG_PLATEAU = 15_000  # Five minutes, at the usual speed.
_TRIAL_WORK = 300_000_000
_FEWEST_EPOCHS, _MOST_EPOCHS, _MOST_REMEDY_EPOCHS = 150, 60_000, 5000


class _Outcome(NamedTuple):
    learned: bool
    epochs: int
    loss: float
    test_loss: float


def _test_loss(run: Run) -> float:
    has_test = run.dataset.test and not isinstance(run.dataset, TruthTable)
    return run.score(run.dataset.scored[-1]).loss if has_test else 0.0


def _trial(
    start: Run, commands: Sequence[Command], most: int, stop: str = "learned"
) -> Job[_Outcome]:
    run = Run(start.state)
    try:
        for command in *commands, Set(values={"stop": stop}), Play():
            command.apply(run)
    except InputError:
        return _Outcome(False, 0, np.inf, np.inf)
    run.set_status(run.status._replace(stop_from=0))
    first, affordable = run.epoch, _TRIAL_WORK // run.work_per_epoch
    fewest = (
        _FEWEST_EPOCHS if isinstance(run.dataset, BuiltinData) else 3
    )  # A table's epoch may take long.
    end, recent = first + min(most, max(fewest, affordable)), np.array([np.inf])
    while run.is_training and run.epoch < end:
        recent = np.concatenate([recent, run.advance(end - run.epoch, JOB_SLICE_WORK)])[-20:]
        yield
    loss = np.inf if run.status.halt == "diverged" else float(np.median(recent))
    return _Outcome(run.status.halt == "goal", run.epoch - first, loss, _test_loss(run))


def _is_learned(run: Run) -> bool:
    goal, score = RunStatus().limits("learned", 0, run.dataset)[1], run.score()
    return score.close >= goal.close or score.loss <= goal.loss


def diagnose(run: Run, tried_at: list[float]) -> Job[Diagnosis | None]:
    """A job that works on copies, so the run itself may go on meanwhile.

    `tried_at` gathers the losses at which no remedy helped, so that they are not tried twice.
    """
    start = run = Run(run.state)
    if run.status.halt == "diverged":
        suspect = causes.divergence(run)
        for remedy in suspect.remedies:
            if np.isfinite((yield from _trial(start, remedy.commands, 500)).loss):
                return Diagnosis(suspect, remedy, is_stuck=True)
        return None
    if isinstance(run.dataset, OwnData):
        return (yield from check_up(run))
    if found := (yield from _overfitting(run, start)):
        return found
    means = run.curves()[0].spans().mean
    half, end = (float(np.median(means[at - 3 : at or None])) for at in (len(means) // 2 + 3, 0))
    if _is_learned(run) or end < 0.7 * half or any(0.8 < end / each < 1.25 for each in tried_at):
        return None

    unchanged = yield from _trial(start, [], _MOST_EPOCHS)
    suspects = list(causes.suspects(run))
    if unchanged.learned or unchanged.loss < 0.6 * end:
        # It gets there, so only a needlessly slow pace is worth a word.
        is_slow = not unchanged.learned or unchanged.epochs > _MOST_REMEDY_EPOCHS // 2
        suspects = [each for each in suspects if each.cause == "rate-low" and is_slow]
        if not suspects and unchanged.learned and unchanged.epochs > _LONG_PLATEAU:
            suspects = [causes.long_plateau(run, round(run.epoch + unchanged.epochs, -3))]
        return (
            yield from _first_that_works(
                suspects, start, unchanged._replace(loss=end), is_stuck=False
            )
        )

    is_stuck = unchanged.loss > 0.95 * end
    if found := (yield from _first_that_works(suspects, start, unchanged, is_stuck)):
        return found._replace(is_stuck=is_stuck and found.suspect.cause != "rate-low")
    last = causes.too_few_units(run)
    for lucky in causes.other_seeds(run) if run.settings.hidden else ():
        if _is_better(
            (yield from _trial(start, lucky.commands, _MOST_EPOCHS // 3)), unchanged, strictly=True
        ):
            last = causes.local_minimum(run, lucky)
            break
    # Where no start and no width will do, the earlier suspects may need wider layers too.
    found = yield from _first_that_works([last], start, unchanged, is_stuck)
    if not found:
        tried_at.append(max(end, 1e-9))
    is_line = found and suspects and suspects[0].cause == "line"
    return found._replace(suspect=suspects[0]) if found and is_line else found


def _is_better(outcome: _Outcome, unchanged: _Outcome, *, strictly: bool = False) -> bool:
    """Fitting the noise is no remedy, so the test loss must fall too."""
    generalises = outcome.test_loss <= 0.75 * unchanged.test_loss
    return generalises and (
        outcome.learned or outcome.loss < (0.3 if strictly else 0.5) * unchanged.loss
    )


def _first_that_works(
    suspects: list[Suspect], start: Run, unchanged: _Outcome, is_stuck: bool
) -> Job[Diagnosis | None]:
    for suspect in suspects:
        helpful = None
        for remedy in suspect.remedies:
            is_restart = remedy.is_long
            outcome = yield from _trial(
                start, remedy.commands, _MOST_EPOCHS // 3 if is_restart else _MOST_REMEDY_EPOCHS
            )
            is_slow = suspect.cause == "rate-low" and outcome.learned
            if is_slow or _is_better(outcome, unchanged):
                helpful = helpful or remedy
                if outcome.learned:
                    return Diagnosis(suspect, remedy, is_stuck)
        if helpful:
            return Diagnosis(suspect, helpful, is_stuck)
    return None


def _overfitting(run: Run, start: Run) -> Job[Diagnosis | None]:
    test, tests = _test_loss(run), run.curves()[1].spans().mean
    if test == 0 or not (tests > 1e-19).any():
        return None
    best, recent = float(tests[tests > 1e-19].min()), float(np.median(tests[-5:]))
    if min(test, recent) < max(1.5 * best, best + 0.15, 2 * run.score().loss):
        return None
    suspect = causes.overfitting(run, test, best)
    for remedy in suspect.remedies:
        if (yield from _trial(start, remedy.commands, 1000, "never")).test_loss < (test + best) / 2:
            return Diagnosis(suspect, remedy, is_stuck=False)
    return None
