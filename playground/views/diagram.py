"""The numbers of the network diagram: weights, biases, and what one input sends through them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.data.own import far_columns, place_on
from playground.data.pictures.dataset import Pictures
from playground.data.tasks import MULTICLASS
from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats, cached_by_shape, places_in
from playground.views.geometry import edges_per_layer
from playground.views.maps import column_shades
from playground.views.number_places import can_be_numbered
from playground.views.studies import overlay
from playground.views.verdict import answer_text
from playground.views.view import View


def _caution(run: Run, inputs: Floats) -> str:
    far = next(iter(far_columns(run.dataset, inputs)), None)
    return f", but {far} is far outside the training range" if far else ""


class _Places(NamedTuple):
    """Where a shape's weights and biases lie among its parameters."""

    by_layer: list[NDArray[np.intp]]
    weights: NDArray[np.intp]
    biases: NDArray[np.intp]
    shown: list[int]


@cached_by_shape
def _places(sizes: tuple[int, ...]) -> _Places:
    counts = [fan_in * fan_out for fan_in, fan_out in pairwise(sizes)]
    places, end = places_in(sizes), sum(counts)
    by_layer = np.split(places, np.cumsum(counts))[:-1]
    return _Places(by_layer, places[:end], places[end:], edges_per_layer(sizes))


def shown_edges(run: Run) -> list[NDArray[np.intp]]:
    """The numbers of each layer's strongest edges. An edge's number is `from * fan_out + to`."""
    parameters, (by_layer, *_, shown) = run.model.memory.parameters, _places(run.model.sizes)
    return [
        np.arange(count)
        if count == len(at)
        else np.argpartition(-abs(parameters[at]), count)[:count]
        for at, count in zip(by_layer, shown, strict=True)
    ]


def shape(run: Run, view: View) -> frames.Shape:
    """All that the diagram's layout depends on, apart from the size of the page."""
    dataset = run.dataset
    return {
        "sizes": run.model.sizes,
        "inputNames": () if dataset.picture_side else dataset.input_names,
        "outputNames": () if run.settings.redraw else dataset.plot.output_names,
        "pictureSide": dataset.picture_side,
        "hasNumbers": view.playback.numbers,
    }


def _brief(value: float) -> str:
    """At most five characters, for any weight of a usual size."""
    size = abs(value)
    text = f"{round(value, 2) + 0.0:.2f}" if size < 9.995 else f"{value:.0f}"
    return (text if size < 9999 else f"{value:.0e}".replace("+", "")).replace("-", "\N{MINUS SIGN}")


def network(run: Run, view: View) -> frames.Network:
    sizes, parameters = run.model.sizes, run.model.memory.parameters
    by_layer, weights, biases, shown = _places(sizes)
    edges = shown_edges(run) if len(weights) > sum(shown) else None
    if edges:
        weights = np.concatenate([at[chosen] for at, chosen in zip(by_layer, edges, strict=True)])
    fields: frames.Network = {
        "sizes": sizes,
        "shown": shown,
        "weights": parameters[weights],
        "biases": parameters[biases],
        "off": run.off,
    }
    if view.playback.numbers and can_be_numbered(sizes):
        printed = *fields["weights"].tolist(), *fields["biases"].tolist()
        fields["numbers"] = [_brief(each) for each in printed]
    if edges:
        fields["edges"] = np.concatenate(edges).astype(np.uint32)
    if laid_over := overlay(run, view) or _follow_probe(run, view):
        extra, matrices = laid_over
        pairs = zip(matrices, edges or shown_edges(run), strict=True)
        signals = np.concatenate([matrix.ravel()[chosen] for matrix, chosen in pairs])
        if isinstance(run.dataset, Pictures) and "values" in extra:
            values, count = extra["values"].ravel(), sizes[0]
            is_reached = len(values) == sum(sizes)
            output = values[-count:] if is_reached else np.zeros(count)
            extra["ends"] = run.dataset.format.greys(
                np.append(values[:count], output if run.settings.redraw else [])
            )
        return {**fields, **extra, "signals": np.nan_to_num(signals.astype(np.float32))}
    return fields


def _lit(columns: list[Floats]) -> frames.Overlay:
    """For a picture: each unit glows by how it compares with the others in its layer."""
    columns = [np.nan_to_num(each[0]) for each in columns]
    ranges = [(min(0, float(each.min())), float(each.max())) for each in columns]
    glows = [
        127 * ((each / 2 - low / 2) / (high / 2 - low / 2 or 1))
        for each, (low, high) in zip(columns, ranges, strict=True)
    ]
    shades = np.rint(np.concatenate(glows)).astype(np.int8)
    return {
        "lineMeans": "signal",
        "values": np.concatenate(columns),
        "shades": shades,
    }


def _follow_probe(run: Run, view: View) -> tuple[frames.Overlay, list[Floats]] | None:
    if not view.probe:
        return None
    probe, own, task = np.array([view.probe], np.float32), run.own_data, run.dataset.task
    columns = run.model.trace(
        probe if own or run.dataset.picture_side else run.dataset.inputs_at(probe)
    )
    with np.errstate(all="ignore"):
        sent = [each.T * weights for each, weights in zip(columns, run.model.weights, strict=False)]
    if run.dataset.picture_side:
        return _lit(columns), sent
    return {
        "probe": place_on(own.plane, probe)[0].tolist() if own else view.probe,
        "lineMeans": "signal",
        "answer": answer_text(run, columns[-1][0]) + _caution(run, columns[0]),
        "winner": int(task.decide(columns[-1])[0]) if task is MULTICLASS else None,
        "values": np.nan_to_num(np.concatenate(columns, axis=1)),
        "shades": np.concatenate([column_shades(run, *each) for each in enumerate(columns)]),
    }, sent
