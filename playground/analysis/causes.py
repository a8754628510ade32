"""Why a run may be failing. Each cause looks for its evidence, and proposes remedies to try."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from playground.data.builtin.catalogue import DATA_CHOICES
from playground.experiment.commands import Command, Insert, Reset, Resize, Set
from playground.experiment.presets import usual, usual_rate
from playground.experiment.run import Run
from playground.experiment.settings import Settings

_RESET = Reset(to_seed=True)


class Remedy(NamedTuple):
    label: str
    commands: Sequence[Command]
    is_long: bool = False
    """It may need as many epochs as the run itself did."""


class Suspect(NamedTuple):
    cause: str
    sentence: str
    remedies: list[Remedy]
    units: Sequence[tuple[int, int]] = ()
    """Hidden units that are the evidence, as (layer, unit)."""
    control: str = ""
    """The address key of a control that is."""


class Diagnosis(NamedTuple):
    suspect: Suspect
    remedy: Remedy | None
    is_stuck: bool = False


def _setting(label: str, **values: Any) -> list[Remedy]:
    """Keeping the weights if that works, and otherwise starting again."""
    return [
        Remedy(label, [Set(values=values)]),
        Remedy(f"{label} and restart", [Set(values=values), _RESET]),
    ]


def _layer(run: Run, layer: int) -> list[tuple[int, int]]:
    return [(layer, unit) for unit in range(run.settings.hidden[layer])]


def _widenings(run: Run) -> list[Remedy]:
    hidden, remedies = run.settings.hidden, []
    for size in 4, 8, 16, 32:
        wider = [Resize(layer=layer, size=size) for layer, old in enumerate(hidden) if old < size]
        if wider:
            remedies += [
                Remedy(f"Widen to {size} units", wider),
                Remedy(f"Restart with {size} units", [*wider, _RESET]),
            ]
    return remedies


def _contradiction(run: Run) -> Iterator[Suspect]:
    if run.settings.data != "draw":  # Nowhere else can one input come twice.
        return
    inputs, targets = run.dataset.train
    latest = {row.tobytes(): target.tobytes() for row, target in zip(inputs, targets, strict=True)}
    agrees = [
        latest[row.tobytes()] == target.tobytes()
        for row, target in zip(inputs, targets, strict=True)
    ]
    if not all(agrees):
        kept = "".join(run.settings.points[3 * at : 3 * at + 3] for at in np.flatnonzero(agrees))
        x, y = run.dataset.plot.raw[agrees.index(False)]
        sentence = f"The rows contradict each other: {x:.3g}, {y:.3g} has two different answers."
        yield Suspect(
            "contradiction",
            sentence,
            [Remedy("Keep the latest answers", [Set(values={"points": kept})])],
        )


def _symmetry(run: Run) -> Iterator[Suspect]:
    for layer, weights in enumerate(run.model.weights[:-1]):
        if (
            weights.shape[1] > 1
            and (weights == weights[:, :1]).all()
            and run.settings.init == "zeros"
        ):
            sentence = "The units started with identical weights, so all learn the same thing."
            fresh = [
                Set(values={"init": "auto", "seed": run.settings.seed + step}) for step in range(3)
            ]
            yield Suspect(
                "symmetry",
                sentence,
                [Remedy("Start from random weights", [each]) for each in fresh],
                _layer(run, layer),
                "init",
            )
            return


def _regularization(run: Run) -> Iterator[Suspect]:
    settings = run.settings
    if settings.l1 or settings.l2:
        size = np.concatenate([each.ravel() for each in run.model.weights]).std(dtype=np.float64)
        sentence = f"The penalty is too strong: it holds the weights down to about {size:.1g}."
        yield Suspect(
            "penalty",
            sentence,
            _setting("Remove the penalty", l1=0, l2=0),
            control="l1" if settings.l1 else "l2",
        )
    if settings.dropout:
        yield Suspect(
            "dropout",
            "Dropout silences too many units for the rest to learn.",
            _setting("Turn dropout off", dropout=0),
            control="dropout",
        )
    if not settings.biases:
        sentence = "Without biases, every unit's boundary has to pass through the origin."
        yield Suspect("biases", sentence, _setting("Turn biases on", biases=True), control="biases")


def _straight_line(run: Run) -> Iterator[Suspect]:
    if not run.settings.hidden:
        sentence = (
            "With no hidden layer only a straight line is possible, and no line fits this data."
        )
        layers = [Insert(layer=0, size=size) for size in (4, 8, 32)]
        remedies = [
            Remedy("Add a hidden layer", [each, *more])
            for each in layers
            for more in ([], [_RESET])
        ]
        yield Suspect("line", sentence, remedies)
    elif set(run.settings.activations) == {"linear"}:
        sentence = "Linear units only ever add up to a straight line, and no line fits this data."
        remedies = _setting("Use tanh", activation="tanh") + _setting("Use ReLU", activation="relu")
        yield Suspect("line", sentence, remedies, control="activation")


def _rate(run: Run) -> Iterator[Suspect]:
    rate, suited = run.settings.learning_rate, usual_rate(run.settings, run.dataset)
    remedies = _setting(f"Use a rate of {suited:g}", learning_rate=suited)
    if rate > 5 * suited:
        yield Suspect(
            "rate-high",
            f"The learning rate is too high: at {rate:g}, each step overshoots.",
            remedies,
            control="rate",
        )
    if rate < suited / 15:
        yield Suspect(
            "rate-low",
            f"The learning rate is too low: at {rate:g}, the loss hardly moves.",
            remedies,
            control="rate",
        )


def _silent_units(run: Run) -> Iterator[Suspect]:
    _, layers = run.layer_numbers()
    names, hidden = run.settings.activations, layers[1:-1]
    dead = [
        (layer, int(unit))
        for layer, each in enumerate(hidden)
        if names[layer] == "relu"
        for unit in np.flatnonzero(~each.outputs.any(axis=0))
    ]
    if any(
        3 * sum(at == layer for at, _ in dead) >= size
        for layer, size in enumerate(run.settings.hidden)
    ):
        count = "One ReLU is" if len(dead) == 1 else f"{len(dead)} ReLUs are"
        sentence = f"{count} dead: at 0 for every row, with no gradient to learn by."
        remedies = _setting("Use leaky ReLU", activation="leaky-relu")[:1] + _widenings(run)[:3]
        yield Suspect(
            "dead", sentence, remedies + _setting("Use tanh", activation="tanh", start_bias=0), dead
        )
    if not hidden or not set(names) & {"sigmoid", "tanh"}:
        return
    first, last = (float(np.abs(each.deltas).mean()) for each in (layers[1], layers[-1]))
    is_flat = np.mean(np.concatenate([each.derivatives.ravel() for each in hidden]) < 0.02) > 0.8
    gentle = {"activation": "tanh", "init": "auto", "start_bias": 0}
    with_adam = gentle | {"optimizer": "adam", "learning_rate": 0.01}
    remedies = [
        Remedy("Restart with tanh", [Set(values=gentle), _RESET]),
        Remedy("Restart with tanh and Adam", [Set(values=with_adam), _RESET]),
    ]
    if is_flat and (
        run.settings.init != "auto" or run.settings.start_bias or run.weights_from == "edited"
    ):
        sentence = (
            "The units are saturated: their sums are so large that their derivatives are almost 0."
        )
        yield Suspect("vanishing", sentence, remedies, _layer(run, 0))
    elif len(hidden) >= 3 and first < last / 100:
        sentence = f"The gradient vanishes: {last:.1g} at the output, but {first:.1g} in layer 1."
        yield Suspect("vanishing", sentence, remedies, _layer(run, 0))


def suspects(run: Run) -> Iterator[Suspect]:
    """Those with evidence of their own, the most telling first."""
    for look in _contradiction, _symmetry, _regularization, _straight_line, _rate, _silent_units:
        for suspect in look(run):
            yield suspect._replace(remedies=suspect.remedies + _at_a_fair_rate(run, suspect))


def _at_a_fair_rate(run: Run, suspect: Suspect) -> list[Remedy]:
    """At a slow rate, a sound remedy would seem not to work."""
    suited = usual_rate(run.settings, run.dataset)
    if run.settings.learning_rate >= suited or suspect.control == "rate":
        return []
    faster = Set(values={"learning_rate": suited})
    return [
        Remedy(f"{each.label}, at a rate of {suited:g}", [*each.commands, faster])
        for each in suspect.remedies[:3]
    ]


def long_plateau(run: Run, end: int) -> Suspect:
    rate = run.settings.learning_rate
    sentence = f"This is a plateau, not a dead end: left alone, it learns near epoch {end:,}."
    remedies = [
        _setting(f"Use a rate of {times * rate:g}", learning_rate=times * rate)[0]
        for times in (10, 30)
    ]
    return Suspect("rate-low", sentence, remedies, control="rate")


def other_seeds(run: Run) -> list[Remedy]:
    seeds = [(run.settings.seed + step) % 2**32 for step in range(1, 9)]
    return [
        Remedy(f"Restart from seed {seed}", [Set(values={"seed": seed})], is_long=True)
        for seed in seeds
    ]


def local_minimum(run: Run, lucky: Remedy) -> Suspect:
    sentence = (
        "This start is caught in a local minimum: no small step helps, though other starts learn."
    )
    return Suspect("minimum", sentence, [*_widenings(run)[:3:2], lucky])


def too_few_units(run: Run) -> Suspect:
    hidden, data = run.settings.hidden, run.settings.data
    narrowest = int(np.argmin(hidden)) if hidden else 0
    own = vars(usual(Settings, {"data": data}))
    names = "hidden", "activation", "optimizer", "learning_rate", "batch_size"
    # A new seed makes sure that it starts again.
    values = {name: own[name] for name in names} | {"seed": (run.settings.seed + 1) % 2**32}
    preset = Remedy(f"Use the settings for {DATA_CHOICES[data].subject}", [Set(values=values)])
    sentence = "There are too few units to draw a shape that fits this data."
    return Suspect(
        "few-units", sentence, [*_widenings(run), preset], _layer(run, narrowest) if hidden else ()
    )


def overfitting(run: Run, test: float, best: float) -> Suspect:
    sentence = f"It is overfitting: the test loss has risen from {best:.2g} to {test:.2g}."
    remedies = [
        each
        for l2 in (0.01, 0.03, 0.1)
        for each in _setting(f"Add an L2 penalty of {l2:g}", l2=l2)[:1]
    ]
    return Suspect(
        "overfitting",
        sentence,
        [*remedies, *_setting("Use more points", samples=2000, split=70)],
        control="l2",
    )


def divergence(run: Run) -> Suspect:
    rate, suited = run.settings.learning_rate, usual_rate(run.settings, run.dataset)
    rates = [each for each in (suited, suited / 10, suited / 100) if each < rate]
    remedies = [_setting(f"Use a rate of {each:g}", learning_rate=each)[1] for each in rates]
    if run.settings.l2:
        remedies.insert(0, _setting("Remove the penalty", l2=0)[1])
    return Suspect("rate-high", "", remedies, control="rate")
