"""Step by step: the present stage in words and numbers, and what it lays over the diagram."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.analysis import working
from playground.analysis.equations import Equation, number, typeset
from playground.analysis.explain import NextUpdate, Place, Stage
from playground.experiment.run import Run
from playground.nn.losses import SQUARED
from playground.views.view import View

_MOST_ROWS_OFFERED = 64
_LONGEST_ROW_NAME = 9
_LARGEST_BATCH = 2000
_BLOWN_UP = (
    "The numbers have grown too large to follow. Lower the learning rate, and then press Reset."
)


class _Moment(NamedTuple):
    """Where a page has got to in the next update."""

    update: NextUpdate
    at: int
    row: int

    @property
    def stage(self) -> Stage:
        return self.update.stages[self.at]


def can_explain(run: Run) -> bool:
    return 0 < min(run.hyper.batch_size, len(run.dataset.train.inputs)) <= _LARGEST_BATCH


def _moment(run: Run, view: View) -> _Moment:
    update = run.once(NextUpdate)
    row = update.fullest_row if view.row is None else min(view.row, len(update.rows) - 1)
    return _Moment(update, min(view.stage, len(update.stages) - 1), row)


def _row_names(inputs: NDArray[Any]) -> list[str]:
    """Each row's number and, if they are all short, its inputs."""
    texts = [typeset(", ".join(f"{it:.3g}" for it in row[:_LONGEST_ROW_NAME])) for row in inputs]
    are_short = max(map(len, texts)) <= _LONGEST_ROW_NAME
    return [f"{at}: {text}" if are_short else str(at) for at, text in enumerate(texts, 1)]


def _unit_name(run: Run, column: int, unit: int) -> str:
    if column == 0:
        return f"input {run.dataset.input_names[unit]}"
    if column < len(run.model.weights):
        return f"unit {unit + 1} of hidden layer {column}"
    names = run.dataset.plot.output_names
    return f"output {names[unit]}" if len(names) > 1 else "the output"


def _place(run: Run, view: View, stage: Stage) -> Place:
    """What someone has picked, if this stage is about it. Otherwise the stage's first unit."""
    sizes = run.model.sizes
    picked = usual = Place(len(sizes) - 2, 0, 0)
    if view.target:
        picked = Place(*view.target)
    fits = picked.layer + 1 < len(sizes) and picked.unit < sizes[picked.layer + 1]
    if not (fits and (picked.source or 0) < sizes[picked.layer]):
        picked = usual
    if stage.phase == "update":
        return picked
    if picked.layer + 1 == stage.column:
        return Place(picked.layer, picked.unit)
    return Place(stage.column - 1, (picked.source or 0) if picked.layer == stage.column else 0)


def _given(moment: _Moment) -> list[Equation]:
    dataset, inputs = moment.update.run.dataset, moment.update.layers[0].outputs[moment.row]
    names = dataset.plot.output_names
    targets = [f"target for {name}" for name in names] if len(names) > 1 else ["target"]
    sides = (dataset.input_names, inputs.tolist()), (targets, moment.update.targets(moment.row))
    return [
        Equation(name, "", "", value)
        for side in sides
        for name, value in list(zip(*side, strict=True))[: working.MOST_TERMS]
    ]


def _about_delta(run: Run) -> str:
    if run.model.output == "step":
        return "A step has no slope, so the perceptron rule uses the error itself as the delta."
    if run.hyper.loss == SQUARED:
        return "A unit's delta says how fast the loss would rise if its sum rose."
    return (
        "A unit's delta says how fast the loss would rise if its sum rose. With this loss, "
        "cross-entropy, it is simply the error."
    )


def _story(moment: _Moment, place: Place) -> tuple[str, str, list[Equation]]:
    """The stage's heading, a sentence about it, and its working."""
    (update, _, row), (phase, column) = moment, moment.stage
    run = update.run
    if phase == "inputs":
        sentence = "The row's inputs go in on the left. A target is the answer that we want."
        return "Take one row", sentence, _given(moment)
    if phase == "loss":
        sentence = "The loss is one number that says how wrong the network is about this row."
        return "Measure the loss", sentence, list(working.loss(update, row))
    name = _unit_name(run, place.layer + 1, place.unit)
    if phase == "forward":
        sentence = "A unit adds up what reaches it, and its activation turns that into its output."
        return f"Forward to {name}", sentence, list(working.forward(update, row, place))
    if phase == "backward":
        sentence = "A hidden unit takes its share of the blame from the units that it feeds."
        sentence = _about_delta(run) if column == len(run.model.weights) else sentence
        return f"Backward to {name}", sentence, list(working.backward(update, row, place))
    heading = f"Update the bias of {name}"
    if place.source is not None:
        heading = f"Update the weight from {_unit_name(run, place.layer, place.source)} to {name}"
    before, after = (number(each.score().loss) for each in (run, update.after))
    sentence = (
        "Every weight takes a small step against its gradient. Together, those steps take the "
        f"training loss from {typeset(before)} to {typeset(after)}."
    )
    return heading, sentence, list(working.change(update, row, place))


def _line(equation: Equation) -> frames.Equation:
    name, rule, numbers, value = equation
    is_trivial = numbers.strip("()") == number(value)
    return {
        "name": name,
        "rule": typeset(rule),
        "numbers": "" if is_trivial else typeset(numbers),
        "value": typeset(number(value)),
    }


def fields(run: Run, view: View) -> frames.Study:
    if not can_explain(run):
        return {"summary": f"To follow an update, choose a batch of up to {_LARGEST_BATCH:,} rows."}
    moment = _moment(run, view)
    update, stage = moment.update, moment.stage
    if update.has_blown_up:
        return {"summary": _BLOWN_UP}
    place = _place(run, view, stage)
    subject, summary, equations = _story(moment, place)
    inputs = update.layers[0].outputs[:_MOST_ROWS_OFFERED]
    return {
        "stage": moment.at,
        "stages": update.stages,
        "row": moment.row,
        "rows": _row_names(inputs),
        "subject": subject,
        "summary": summary,
        "working": [_line(each) for each in equations],
        "place": None if stage.phase in ("inputs", "loss") else place,
    }


def scaled(arrays: list[NDArray[Any]], to: float) -> list[NDArray[Any]]:
    """One scale for all layers, so that they can be compared."""
    finite = [np.nan_to_num(each).astype(np.float64) for each in arrays]
    most = max(float(np.abs(each).max(initial=0)) for each in finite)
    return [each * (to / most if most else 0) for each in finite]


def overlay(run: Run, view: View) -> tuple[frames.Overlay, list[NDArray[Any]]] | None:
    moment = _moment(run, view)
    (update, _, row), (phase, reached), weights = moment, moment.stage, run.model.weights
    if update.has_blown_up:
        return None
    if phase == "update":
        pairs = zip(update.after.model.weights, weights, strict=True)
        return {"lineMeans": "change"}, scaled([new - old for new, old in pairs], 4)
    outputs = [each.outputs[row] for each in update.layers]
    lines: list[NDArray[Any]] = [np.zeros_like(each) for each in weights]
    if phase == "backward":
        deltas = [each.deltas[row] for each in update.layers]
        values = [*outputs[:reached], *deltas[reached:]]
        shades = [*(each.clip(-1, 1) for each in outputs[:reached]), *scaled(deltas[reached:], 1)]
        for layer in range(reached - 1, len(weights)):
            lines[layer] = np.outer(outputs[layer], deltas[layer + 1])
        lines = scaled(lines, 4)
    else:
        values = outputs[: reached + 1]
        shades = [each.clip(-1, 1) for each in values]
        for layer in range(reached):
            lines[layer] = outputs[layer][:, None] * weights[layer]
    return {
        "lineMeans": "gradient" if phase == "backward" else "signal",
        "values": np.concatenate(values),
        "shades": np.rint(127 * np.concatenate(shades)).astype(np.int8),
    }, lines
