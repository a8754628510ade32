"""The numbers of the network diagram: weights, biases, and one input's flow through them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.data.own import far_columns, place_on
from playground.data.tasks import MULTICLASS
from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats, flat_length, layers_in
from playground.views.geometry import MAX_EDGES
from playground.views.maps import column_shades
from playground.views.studies import overlay
from playground.views.verdict import answer_text
from playground.views.view import View


def _caution(run: Run, inputs: Floats) -> str:
    far = next(iter(far_columns(run.dataset, inputs)), None)
    return f", but {far} is far outside the training range" if far else ""


def _edges_per_layer(counts: list[int]) -> list[int]:
    """Divide `MAX_EDGES` evenly between the layers. What one does not need goes to the others."""
    shown, spare = list(counts), MAX_EDGES
    for done, layer in enumerate(sorted(range(len(counts)), key=counts.__getitem__)):
        shown[layer] = min(counts[layer], spare // (len(counts) - done))
        spare -= shown[layer]
    return shown


class _Places(NamedTuple):
    """Where a shape's weights and biases lie among its parameters."""

    weights: list[NDArray[np.intp]]
    biases: NDArray[np.intp]
    shown: list[int]


@lru_cache(maxsize=32)
def _places(sizes: tuple[int, ...]) -> _Places:
    weights, biases = layers_in(sizes, np.arange(flat_length(sizes)))
    shown = _edges_per_layer([each.size for each in weights])
    return _Places([each.ravel() for each in weights], np.concatenate(biases), shown)


def shown_edges(run: Run) -> list[NDArray[np.intp]]:
    """The numbers of each layer's strongest edges. An edge's number is `from * fan_out + to`."""
    parameters, (weights, _, shown) = run.model.memory.parameters, _places(run.model.sizes)
    return [
        np.arange(count)
        if count == len(at)
        else np.argpartition(-abs(parameters[at]), count)[:count]
        for at, count in zip(weights, shown, strict=True)
    ]


def shape(run: Run, _view: View) -> frames.Shape:
    """All that the diagram's layout depends on, apart from the size of the page."""
    inputs, outputs = run.dataset.input_names, run.dataset.plot.output_names
    return {"sizes": run.model.sizes, "inputNames": inputs, "outputNames": outputs}


def network(run: Run, view: View) -> frames.Network:
    sizes, parameters = run.model.sizes, run.model.memory.parameters
    weights, biases, shown = _places(sizes)
    edges = shown_edges(run) if sum(map(len, weights)) > MAX_EDGES else None
    if edges:
        weights = [places[chosen] for places, chosen in zip(weights, edges, strict=True)]
    fields: frames.Network = {
        "sizes": sizes,
        "shown": shown,
        "weights": parameters[np.concatenate(weights)],
        "biases": parameters[biases],
        "off": run.off,
    }
    if edges:
        fields["edges"] = np.concatenate(edges).astype(np.uint32)
    if laid_over := overlay(run, view) or _follow_probe(run, view):
        extra, matrices = laid_over
        pairs = zip(matrices, edges or shown_edges(run), strict=True)
        signals = np.concatenate([matrix.ravel()[chosen] for matrix, chosen in pairs])
        return {**fields, **extra, "signals": np.nan_to_num(signals.astype(np.float32))}
    return fields


def _follow_probe(run: Run, view: View) -> tuple[frames.Overlay, list[Floats]] | None:
    if not view.probe:
        return None
    probe, own, task = np.array([view.probe], np.float32), run.own_data, run.dataset.task
    columns = run.model.trace(probe if own else run.dataset.inputs_at(probe))
    with np.errstate(all="ignore"):
        sent = [each.T * weights for each, weights in zip(columns, run.model.weights, strict=False)]
    return {
        "probe": place_on(own.plane, probe)[0].tolist() if own else view.probe,
        "lineMeans": "signal",
        "answer": answer_text(run, columns[-1][0]) + _caution(run, columns[0]),
        "winner": int(task.decide(columns[-1])[0]) if task is MULTICLASS else None,
        "values": np.nan_to_num(np.concatenate(columns, axis=1)),
        "shades": np.concatenate([column_shades(run, *each) for each in enumerate(columns)]),
    }, sent
