"""Diagnosis by experiment. Runs are cheap and repeat, so nothing here is guessed.

If a run is doing poorly, a copy trains on unchanged: if that gets there, all is well. Otherwise a
copy starts again with settings that do learn the data. The run's own settings are then put back one
by one, as long as it still learns. Those that cannot go back are the cause, and the last trial that
worked is the remedy. Real data, such as one's own or pictures, goes to `checkup.py` instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playground.analysis import Job, causes
from playground.analysis.causes import Diagnosis, Difference, Remedy, Suspect, Values
from playground.analysis.checkup import check_up
from playground.analysis.standard import (
    CURED,
    GOOD_ENOUGH,
    LARGE,
    TRIAL_WORK,
    Outcome,
    Standard,
    least_error,
    restarted,
    train_to,
    usual_settings,
)
from playground.data.dataset import TruthTable
from playground.errors import all_of
from playground.experiment.curve import NO_LOSS
from playground.experiment.data_settings import next_seed
from playground.experiment.presets import usual_rate
from playground.experiment.run import Run

FIRST_LOOK = 200
"""Epochs after the start or a change. Later looks come each time that has tripled."""

_PATIENCE_FOR_POINTS, _PATIENCE_FOR_TABLES = 800, 6000
_LONGEST_PLATEAU = 60_000
_SEEDS_TRIED = 4


@dataclass
class Findings:
    """What earlier looks at a run have learned, so that no trial is made twice."""

    least_error: float | None = None
    is_settled: bool = False
    """A search for the cause has ended, and `diagnosis` is what it found."""
    diagnosis: Diagnosis | None = None


def _patience(run: Run) -> int:
    return _PATIENCE_FOR_TABLES if isinstance(run.dataset, TruthTable) else _PATIENCE_FOR_POINTS


def _other_seeds(run: Run) -> list[Difference]:
    steps = range(1, _SEEDS_TRIED + 1)
    return [causes.other_seed(run, next_seed(run.settings.seed, step)) for step in steps]


def _values(run: Run, changes: Sequence[Difference]) -> Values:
    """The rate is always given, or another optimiser would bring its own."""
    values: Values = {"learning_rate": run.settings.learning_rate}
    for change in sorted(changes, key=lambda each: "optimizer" in each.values):
        values |= change.values
    return values


def _sound_starts(run: Run) -> Iterator[list[Difference]]:
    """Sets of changes that should each make it learn."""
    usual = usual_settings(run.settings)
    changes, (second, third, *_) = causes.differences(run, usual), _other_seeds(run)
    rate = run.settings.learning_rate
    if run.status.halt == "diverged" and rate <= usual_rate(run.settings, run.dataset):
        # Typed rows can be so large that even the usual rate is too high.
        yield from ([causes.other_rate(run, float(f"{rate / 10**n:.1g}"))] for n in range(1, 7))
    if run.state.typed_start is not None:
        yield [each for each in changes if not {"hidden", "init"} & set(each.values)]
    yield from (changes, [*changes, second], [*changes, third])
    yield causes.differences(run, usual.changed(LARGE))


def _needed_changes(run: Run, standard: Standard) -> Job[list[Difference] | None]:
    """The fewest changes with which a fresh start learns, the one that matters most first."""
    tried: dict[str, Outcome] = {}

    def attempt(changes: Sequence[Difference]) -> Job[Outcome]:
        values = _values(run, changes)
        if (key := str(sorted(values.items()))) not in tried:
            tried[key] = yield from standard.trial(restarted(run, values), _patience(run), CURED)
        return tried[key]

    for needed in _sound_starts(run):
        if (yield from attempt(needed)).succeeded:
            break
    else:
        return None
    # A change that was needed beside another may not be once that has gone, hence two rounds.
    harm: dict[str, float] = {}
    for _ in range(2):
        for change in reversed(needed):
            outcome = yield from attempt(fewer := [each for each in needed if each is not change])
            needed, harm[change.cure] = fewer if outcome.succeeded else needed, outcome.error
    if needed and run.settings.hidden and not any(each.is_telling for each in needed):
        for seed in _other_seeds(run):
            if (yield from attempt([seed])).succeeded:
                return [seed]
    worst = min(1, max((harm[each.cure] for each in needed), default=0))
    return sorted(needed, key=lambda each: harm[each.cure] < 0.8 * worst)


def _verdict(run: Run, needed: list[Difference]) -> Diagnosis:
    if run.off and not any(each.is_telling for each in needed):
        needed = [causes.switched_off(run), *needed]
    if not needed:
        return causes.own_weights(run)
    suspect, cures = needed[0].suspect, all_of(*(each.cure for each in needed))
    label = f"Restart with {cures}"
    if len(needed) > 1:
        suspect = suspect._replace(sentence=f"{suspect.sentence} It learns with {cures}.")
        label = f"Restart with these {len(needed)} changes"
    return Diagnosis(suspect, Remedy(label, _values(run, needed)))


def _with_words(found: Diagnosis, before: str = "", after: str = "") -> Diagnosis:
    sentence = f"{before} {found.suspect.sentence} {after}".strip()
    return found._replace(suspect=found.suspect._replace(sentence=sentence))


def _poor_fit(run: Run, findings: Findings) -> Job[Diagnosis | None]:
    has_diverged, waits = run.status.halt == "diverged", run.settings.stop == "learned"
    if not (has_diverged or waits) and Standard().is_met(run):
        return None
    if findings.least_error is None:
        findings.least_error = yield from least_error(run)
    answers = Standard(findings.least_error)
    # With noise, a network is sure of every point only if it has learned the noise.
    has_goal = waits and not findings.least_error and run.status.stop_from is not None
    standard = answers._replace(needs_goal=has_goal)
    if not (has_diverged or has_goal) and answers.is_met(run):
        return None
    if findings.is_settled:
        return findings.diagnosis

    left_alone, outcome = Run(run.state), None
    if not has_diverged:
        more = _patience(run) - FIRST_LOOK
        outcome = yield from standard.trial(left_alone, more, GOOD_ENOUGH, 3 * TRIAL_WORK)
        if outcome.succeeded:
            return None
    is_right = not has_diverged and answers.is_met(left_alone) and answers.is_met(run)
    needed = yield from _needed_changes(run, standard)
    if needed is None and has_goal and not is_right:
        needed = yield from _needed_changes(run, answers)
    if needed and has_diverged:  # Whatever else is wrong, it is large updates that overflow.
        needed.sort(key=lambda each: each.suspect.cause not in ("rate-high", "gradients"))
    found = None if needed is None else _verdict(run, needed)
    if found and is_right:
        found = _with_words(found, "Its answers are right, but too unsure to count as learned.")
    elif found and outcome:
        later = yield from standard.trial(left_alone, _LONGEST_PLATEAU, GOOD_ENOUGH)
        if later.succeeded:
            epoch = int(float(f"{left_alone.epoch:.2g}"))
            found = _with_words(found, after=f"Left alone, it would need about {epoch:,} epochs.")
        gains = later.error < 0.9 * outcome.error or answers.is_met(left_alone)
        is_stuck = not (later.succeeded or gains)
        found = found._replace(is_stuck=is_stuck and found.suspect.cause != "rate-low")
    elif found:
        found = found._replace(is_stuck=True)
    findings.is_settled, findings.diagnosis = True, found
    return found


def _overfitting(run: Run) -> Job[Diagnosis | None]:
    tests = run.curves()[1].spans().mean
    if isinstance(run.dataset, TruthTable) or not (run.dataset.test and (tests > NO_LOSS).any()):
        return None
    test = run.score(run.dataset.test).loss
    best, recent = float(tests[tests > NO_LOSS].min()), float(np.median(tests[-5:]))
    if min(test, recent) < max(1.5 * best, best + 0.15, 2 * run.score().loss):
        return None
    sentence = (
        f"It is overfitting: it has learned the training points by heart, and its test loss has "
        f"risen from {best:.2g} to {test:.2g}."
    )
    remedies = [
        *(Remedy(f"Restart with an L2 of {l2:g}", {"l2": l2}) for l2 in (0.01, 0.03, 0.1)),
        Remedy("Restart with more points", {"samples": 2000, "split": 70}),
    ]
    for remedy in remedies:
        if (copy := restarted(run, remedy.values)) and copy.dataset.test:
            yield from train_to(copy, max(150, min(1000, TRIAL_WORK // copy.work_per_epoch)))
            loss = copy.score(copy.dataset.test).loss
            if loss < min((test + best) / 2, 1.25 * best + 0.05) and not copy.status.halt:
                return Diagnosis(Suspect("overfitting", sentence, control="l2"), remedy)
    return None


def _divergence_on_own_data(run: Run) -> Job[Diagnosis | None]:
    suited = usual_rate(run.settings, run.dataset)
    rates = [it for it in (suited, suited / 10, suited / 100) if it < run.settings.learning_rate]
    remedies = [Remedy(f"Restart with a rate of {it:g}", {"learning_rate": it}) for it in rates]
    if run.settings.l2:
        remedies.insert(0, Remedy("Restart with no penalty", {"l2": 0}))
    for remedy in remedies:
        if copy := restarted(run, remedy.values):
            yield from train_to(copy, max(3, min(500, TRIAL_WORK // copy.work_per_epoch)))
            if not copy.status.halt:
                what = "L2 penalty" if "l2" in remedy.values else "learning rate"
                suspect = Suspect("rate-high", f"The {what} is too high.", control="rate")
                return Diagnosis(suspect, remedy, is_stuck=True)
    return None


def diagnose(run: Run, findings: Findings) -> Job[Diagnosis | None]:
    """A job that works on copies, so the run itself may go on meanwhile."""
    run = Run(run.state)
    if run.dataset.is_real:
        is_diverged = run.status.halt == "diverged"
        return (yield from (_divergence_on_own_data if is_diverged else check_up)(run))
    if found := causes.contradiction(run):
        return found
    return (yield from _poor_fit(run, findings)) or (yield from _overfitting(run))
