"""The numbers of the network diagram: weights, biases, and one input's flow through them."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.own_rows import far_columns, place_on
from playground.engine.memory import Floats
from playground.engine.model import Model
from playground.frames.maps import layer_shades
from playground.frames.studies import overlay
from playground.frames.verdict import answer_text
from playground.frames.view import View
from playground.run.run import Run

MAX_EDGES = 360


def _caution(run: Run, inputs: Floats) -> str:
    far = next(iter(far_columns(run.dataset, inputs)), None)
    return f", but {far} is far outside the training range" if far else ""


def _edges_per_layer(counts: list[int]) -> list[int]:
    """Share `MAX_EDGES` evenly between the layers; what one does not need goes to the others."""
    shares, spare = list(counts), MAX_EDGES
    for done, layer in enumerate(sorted(range(len(counts)), key=counts.__getitem__)):
        shares[layer] = min(counts[layer], spare // (len(counts) - done))
        spare -= shares[layer]
    return shares


class _Places(NamedTuple):
    """Where a shape's weights and biases lie among its parameters."""

    weights: list[NDArray[np.intp]]
    biases: NDArray[np.intp]
    shown: list[int]


@lru_cache(maxsize=32)
def _places(sizes: tuple[int, ...]) -> _Places:
    model = Model(sizes, ["linear"] * (len(sizes) - 1))
    weights, biases = model.views(np.arange(len(model.memory.parameters)))
    shown = _edges_per_layer([each.size for each in weights])
    return _Places([each.ravel() for each in weights], np.concatenate(biases), shown)


def network(run: Run, view: View) -> dict[str, Any]:
    """Every bias, and the strongest edges. An edge's number is `from * fan_out + to`.

    Where all are shown, they come in order and need no numbers.
    """
    sizes, parameters = run.model.sizes, run.model.memory.parameters
    weights, biases, shown = _places(sizes)
    fields = {"sizes": sizes, "shown": shown, "biases": parameters[biases], "off": run.flow.off}
    edges = None
    if sum(map(len, weights)) > MAX_EDGES:
        edges = [
            np.argpartition(-abs(parameters[places]), count - 1)[:count]
            for places, count in zip(weights, shown, strict=True)
        ]
        weights = [places[chosen] for places, chosen in zip(weights, edges, strict=True)]
        fields["edges"] = np.concatenate(edges).astype(np.uint32)
    fields["weights"] = shown_weights = parameters[np.concatenate(weights)]
    if laid_over := overlay(run, view):
        picks = edges or [np.arange(count) for count in shown]
        lines = [matrix.ravel()[pick] for matrix, pick in zip(laid_over[1], picks, strict=True)]
        return fields | laid_over[0] | {"signals": np.concatenate(lines).astype(np.float32)}
    if not view.probe:
        return fields

    probe, plane = np.array([view.probe], np.float32), run.dataset.plane
    layers = run.model.trace(run.dataset.encode(probe) if plane is None else probe)
    sent = [
        layers[layer][0, (edges[layer] if edges else np.arange(count)) // sizes[layer + 1]]
        for layer, count in enumerate(shown)
    ]
    with np.errstate(all="ignore"):
        signals = np.nan_to_num(np.concatenate(sent) * shown_weights)
    return fields | {
        "probe": view.probe if plane is None else place_on(plane, probe)[0].tolist(),
        "lineMeans": "signal",
        "answer": answer_text(run, layers[-1][0]) + _caution(run, layers[0]),
        "winner": int(layers[-1].argmax()) if run.dataset.task == "classes" else None,
        "values": np.nan_to_num(np.concatenate(layers, axis=1)),
        "shades": np.concatenate([layer_shades(run, *each) for each in enumerate(layers)]),
        "signals": signals,
    }
