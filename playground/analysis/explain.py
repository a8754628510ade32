"""The next update, taken apart: what each unit and weight does for one of its rows."""

from itertools import pairwise

import numpy as np

from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats
from playground.nn.losses import CROSS_ENTROPY

MOST_ROWS_LISTED = 12
_MOST_TERMS = 8


def _n(value: float) -> str:
    """Enough digits to check on a calculator."""
    value += 0.0  # Turns a negative zero into a plain one.
    text = f"{value:.4f}" if value == 0 or 0.01 <= abs(value) < 1e5 else f"{value:.4g}"
    return text.replace("-", "\N{MINUS SIGN}")


def listed(values: Floats) -> str:
    rest = ", …" if len(values) > _MOST_TERMS else ""
    return ", ".join(f"{each:.3g}" for each in values[:_MOST_TERMS]) + rest


def _in_brackets(value: float) -> str:
    return f"({_n(value)})" if value < 0 else _n(value)


def _products(lefts: list[float], rights: list[float]) -> str:
    terms = [
        f"{_in_brackets(a)} \N{MULTIPLICATION SIGN} {_in_brackets(b)}"
        for a, b in zip(lefts, rights, strict=True)
    ]
    if len(terms) > _MOST_TERMS:
        rest = np.dot(lefts[_MOST_TERMS:], rights[_MOST_TERMS:])
        terms[_MOST_TERMS:] = [f"{_in_brackets(rest)} from {len(terms) - _MOST_TERMS} more"]
    return " + ".join(terms)


class NextUpdate:
    """Every number here is read from the engine, in a dry run of the update."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.rows, self.layers = run.trainer.dry_run(run.hyper)
        after = Run(run.state)
        after.train(1, work=0)
        self.after = after.model

    @property
    def stages(self) -> list[tuple[str, int]]:
        """Each stage's phase, and the column that it has reached. The inputs are column 0."""
        last = len(self.layers) - 1
        forward = [("forward", layer) for layer in range(1, last + 1)]
        return [
            ("inputs", 0),
            *forward,
            *(("backward", layer) for _, layer in forward[::-1]),
            ("apply", 0),
        ]

    def name(self, layer: int) -> str:
        return "the output" if layer == len(self.layers) - 1 else f"layer {layer}"

    def summary(self, stage: int, row: int) -> str:
        phase, layer = self.stages[stage]
        if phase == "inputs":
            return f"Set the inputs to {listed(self.layers[0].outputs[row])}."
        if phase == "forward":
            return f"Forward to {self.name(layer)}: sum the weighted inputs, then activate."
        if phase == "backward" and layer == len(self.layers) - 1:
            targets = listed(self.run.dataset.train.targets[self.rows[row]])
            return f"Compare the output with the target, {targets}, to get its delta."
        if phase == "backward":
            return f"Back to {self.name(layer)}: each unit weighs the deltas that come back to it."
        rows = "this row" if len(self.rows) == 1 else f"all {len(self.rows)} rows"
        return f"Apply: each line shows its change from {rows}."

    def unit_lines(self, row: int, layer: int, unit: int) -> list[str]:
        """`layer` counts layers of weights from 0."""
        model, hyper, times = self.run.model, self.run.hyper, "\N{MULTIPLICATION SIGN}"
        before, own = self.layers[layer], self.layers[layer + 1]
        total, output, derivative, delta = (each[row, unit] for each in own)
        terms = _products(before.outputs[row].tolist(), model.weights[layer][:, unit].tolist())
        bias = f" + bias {_in_brackets(model.biases[layer][unit])}" if model.has_biases else ""
        is_last = layer == len(model.weights) - 1
        note = ", after dropout" if hyper.dropout and not is_last else ""
        lines = [
            f"sum = {terms}{bias} = {_n(total)}",
            f"output = {model.activations[layer]}({_n(total)}){note} = {_n(output)}",
        ]
        if not is_last:
            onward = _products(
                self.layers[layer + 2].deltas[row].tolist(), model.weights[layer + 1][unit].tolist()
            )
            return [
                *lines,
                f"delta = ({onward}) {times} derivative {_in_brackets(derivative)} = {_n(delta)}",
            ]
        target = self.run.dataset.train.targets[self.rows[row], unit]
        residual = f"{_n(output)} \N{MINUS SIGN} target {_in_brackets(target)}"
        if len(hyper.class_weights):
            residual = f"({residual}) {times} class weight {_n(self._class_weight(row, unit))}"
        if hyper.loss == CROSS_ENTROPY:
            return [
                *lines,
                f"delta = {residual} = {_n(delta)} (cross-entropy cancels the derivative)",
            ]
        through = (
            "the softmax's derivatives"
            if model.output == "softmax"
            else f"derivative {_in_brackets(derivative)}"
        )
        return [*lines, f"delta = ({residual}) {times} {through} = {_n(delta)}"]

    def _class_weight(self, row: int, unit: int) -> float:
        hyper, targets = self.run.hyper, self.run.dataset.train.targets[self.rows[row]]
        unit = int(targets.argmax()) if hyper.is_multiclass else unit
        return float(hyper.class_weights.reshape(2, -1)[int(targets[unit] > 0.5), unit])

    def gradients(self, layer: int, unit: int, source: int | None) -> list[float]:
        """Each row's gradient for one weight or, with no `source`, one bias."""
        deltas = self.layers[layer + 1].deltas[:, unit].astype(np.float64)
        return list(
            (deltas if source is None else deltas * self.layers[layer].outputs[:, source]).tolist()
        )

    def change_lines(self, row: int, layer: int, unit: int, source: int | None) -> list[str]:
        run, times, minus = self.run, "\N{MULTIPLICATION SIGN}", "\N{MINUS SIGN}"
        what = "bias" if source is None else "weight"
        old, new = (
            float(each.biases[layer][unit] if source is None else each.weights[layer][source, unit])
            for each in (run.model, self.after)
        )
        gradients, delta = (
            self.gradients(layer, unit, source),
            self.layers[layer + 1].deltas[row, unit],
        )
        sent = 1 if source is None else self.layers[layer].outputs[row, source]
        product = f"input {_in_brackets(sent)} {times} delta {_in_brackets(delta)}"
        lines = [f"this row's gradient = {product} = {_n(gradients[row])}"]
        whole = _in_brackets(sum(gradients))
        if not run.hyper.sums_gradients and len(gradients) > 1:
            whole += f" ÷ {len(gradients)} rows"
        settings = run.settings
        if settings.optimizer == "sgd" and (source is None or not (settings.l1 or settings.l2)):
            step = f"rate {settings.learning_rate:g} {times} {whole}"
            return [*lines, f"new {what} = {_n(old)} {minus} {step} = {_n(new)}"]
        return [
            *lines,
            f"the optimiser turns {whole}, with any penalty, into a step of {_n(new - old)}",
            f"new {what} = {_n(old)} + {_in_brackets(new - old)} = {_n(new)}",
        ]

    def gathering(self, layer: int, unit: int, source: int | None) -> list[list[str]]:
        """The first rows' gradients, and their sum so far."""
        gradients = self.gradients(layer, unit, source)
        cuts = [*range(min(len(gradients), MOST_ROWS_LISTED)), len(gradients)]
        return [
            [
                str(start + 1) if end == start + 1 else f"{start + 1} to {end}",
                _n(sum(gradients[start:end])),
                _n(sum(gradients[:end])),
            ]
            for start, end in pairwise(cuts)
        ]
