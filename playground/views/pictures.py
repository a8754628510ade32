"""The parts of a frame that show pictures: the data itself, and each unit of the diagram."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.analysis.pictures import most_exciting, pixel_weights, responses
from playground.analysis.spaces import MOST_PLACED
from playground.data.pictures.dataset import Pictures
from playground.experiment.run import Run
from playground.nn.compiled.kernels import Rows
from playground.nn.trainer import Trainer
from playground.views.view import View

_VARIED, _IN_FOCUS = 6, 9


def shows_rows(run: Run, view: View) -> bool:
    return run.dataset.has_rows and not (run.own_data and view.hides_rows)


def signed_shades(values: NDArray[np.floating]) -> frames.Shades:
    """(pictures, pixels), each on a scale of its own. A few extreme pixels do not set that."""
    values = np.nan_to_num(values).clip(-1e15, 1e15)
    typical = np.sqrt(np.square(values).mean(axis=1, keepdims=True))
    reach = np.minimum(3 * typical, np.abs(values).max(axis=1, keepdims=True)) + 1e-20
    return np.asarray(np.rint(127 * (values / reach).clip(-1, 1)), np.int8, order="C")


def description(run: Run, view: View) -> frames.Pictures:
    if not isinstance(dataset := run.dataset, Pictures):
        return {}
    rows = dataset.train.inputs[: MOST_PLACED if shows_rows(run, view) else 0]
    drawn = [(label, it) for label, each in enumerate(dataset.drawn) for it in each.drawings]
    return {
        "side": dataset.picture_side,
        "classes": dataset.classes,
        "credit": dataset.credit,
        "isRedrawing": run.settings.redraw,
        "isDoodles": run.settings.data == "doodles",
        "canTeach": dataset.has_rows or not run.own_data,
        "first": dataset.format.greys(rows),
        "drawings": drawn[: len(rows)],
    }


def varied(run: Run, view: View) -> frames.Varied:
    """A picture, and then some copies that training itself has varied."""
    if not (isinstance(dataset := run.dataset, Pictures) and shows_rows(run, view)):
        return {}
    rows = Rows(*(each[:1].repeat(_VARIED - 1, axis=0) for each in dataset.train))
    hyper = run.hyper._replace(batch_size=_VARIED)
    _, [inputs, *_] = Trainer(run.model, rows).dry_run(hyper, from_start=True)
    return {"pictures": dataset.format.greys(np.vstack([rows.inputs[:1], inputs.outputs]))}


def _tiled_layers(run: Run) -> int:
    """When it redraws, the last layer is one picture and has no tiles."""
    return len(run.model.weights) - run.settings.redraw


def _with_blank(pictures: frames.Floats, rows: NDArray[np.intp]) -> frames.Floats:
    return np.asarray(pictures[rows] * (rows >= 0)[:, None])


def tiles(run: Run, view: View) -> frames.Tiles:
    """The first layer's weights, and for each later unit the picture that excites it most.

    If the pictures are not here, or are private, the later units show weights too.
    """
    if not isinstance(dataset := run.dataset, Pictures):
        return {}
    model, greys, layers = run.model, dataset.format.greys, _tiled_layers(run)
    pictures, chosen = np.zeros((1, model.sizes[0]), np.float32), np.empty(0, np.intp)
    shown = pictures
    if has_rows := shows_rows(run, view):
        inputs, _, *later = run.once(responses)[: layers + 1] if layers else [pictures] * 2
        shown = dataset.train.inputs[:1]
        if later:
            rows, chosen = np.unique(most_exciting(np.hstack(later), 1)[0], return_inverse=True)
            pictures = _with_blank(inputs, rows)
    weights = pixel_weights(model, min(1, layers) if has_rows else layers)
    fields: frames.Tiles = {
        "sizes": model.sizes,
        "weights": signed_shades(np.hstack([shown.T[:, :0], *weights]).T),
        "pictures": greys(pictures),
        "chosen": chosen.astype(np.uint16),
        "input": greys(shown),
    }
    if run.settings.redraw:
        fields["output"] = greys(model.predict(shown))
    return fields


def tile_in_focus(run: Run, view: View, dataset: Pictures) -> frames.Focus:
    """A unit's weights, large; or a square of the pictures that excite it most."""
    (column, index), side = view.unit, dataset.picture_side
    if not 0 < column <= _tiled_layers(run):
        return {"unit": None}
    if column == 1 or not shows_rows(run, view):
        weights = pixel_weights(run.model, column)[-1][:, [index]]
        return {"unit": view.unit, "side": side, "shades": signed_shades(weights.T)}
    columns, across = run.once(responses), isqrt(_IN_FOCUS)
    rows = most_exciting(columns[column][:, [index]], _IN_FOCUS)[:, 0]
    rows = np.pad(rows, (0, _IN_FOCUS - len(rows)), constant_values=-1)
    greys = dataset.format.greys(_with_blank(columns[0], rows)).reshape(across, across, side, side)
    framed = np.pad(greys, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=60).swapaxes(1, 2)
    return {"unit": view.unit, "side": across * (side + 2), "greys": framed.ravel()}
