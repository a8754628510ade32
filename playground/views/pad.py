"""What a network makes of one picture, and of the test pictures: the pad, and the gallery."""

import numpy as np

from playground import frames
from playground.analysis.pictures import decoded, evidence, responses
from playground.analysis.spaces import MOST_PLACED
from playground.data.pictures.dataset import Pictures
from playground.experiment.run import Run, scores
from playground.views.pictures import shows_rows
from playground.views.view import View

_MOST_IN_GALLERY, _MOST_REDRAWN, _MOST_BARS = 30, 6, 10
_REACH_WITHOUT_ROWS = 3


def answer_of(run: Run, view: View) -> int | None:
    """The class that the picture on the pad gets, if there is one and anything to go by."""
    dataset = run.dataset
    is_reading = view.probe and dataset.picture_side and not run.settings.redraw
    if not (is_reading and (dataset.has_rows or run.own_data)):
        return None
    return int(dataset.task.decide(run.model.predict(np.array([view.probe], np.float32)))[0])


def pad(run: Run, view: View) -> frames.Pad:
    if not (isinstance(dataset := run.dataset, Pictures) and view.probe):
        return {}
    inputs, greys = np.array([view.probe], np.float32), dataset.format.greys
    outputs = np.nan_to_num(run.model.predict(inputs))
    fields: frames.Pad = {"seen": greys(inputs), "picked": view.picked}
    if run.settings.redraw:
        return {**fields, "redrawn": greys(outputs)}
    if (answer := answer_of(run, view)) is None:
        return fields
    chances = dataset.task.probabilities(outputs)[0]
    shown = np.sort(np.argsort(-chances, kind="stable")[:_MOST_BARS])
    said = evidence(run.model, inputs[0], answer)
    shades = 127 * np.sign(said) * np.sqrt(np.abs(said) / (np.abs(said).max() or 1))
    return {
        **fields,
        "answer": answer,
        "bars": [(label, round(float(chances[label]), 3)) for label in shown.tolist()],
        "evidence": np.rint(shades).astype(np.int8),
    }


def gallery(run: Run, view: View) -> frames.Gallery:
    """The test mistakes, or the pictures in one cell of the confusion matrix, or some redrawn."""
    if not (isinstance(dataset := run.dataset, Pictures) and shows_rows(run, view)):
        return {}
    (inputs, targets), greys = dataset.scored[-1], dataset.format.greys
    kind = "test" if dataset.test else "training"
    if run.settings.redraw:
        rows = np.unique(np.linspace(0, len(inputs) - 1, _MOST_REDRAWN).astype(int))
        return {
            "caption": f"Some {kind} pictures, each above its redrawing.",
            "rows": rows.tolist(),
            "pictures": greys(inputs[rows]),
            "redrawn": greys(run.model.predict(inputs[rows])),
        }
    truths, answers = map(dataset.task.decide, (targets, run.once(scores)[-1].outputs))
    cell = view.cell if view.cell and max(view.cell) < len(dataset.classes) else ()
    found = np.flatnonzero(
        (truths == cell[0]) & (answers == cell[1]) if cell else truths != answers
    )
    count = f"{len(found):,} {kind} picture{'' if len(found) == 1 else 's'}"
    caption = f"It gets {count} wrong." if len(found) else f"It gets every {kind} picture right."
    if cell:
        truth, answer = (dataset.classes[each] for each in cell)
        caption = f"Truly {truth} and answered {answer}: {count}."
    if len(found) > _MOST_IN_GALLERY:
        caption += f" These are the first {_MOST_IN_GALLERY}."
    rows = found[:_MOST_IN_GALLERY]
    return {
        "caption": caption,
        "cell": cell,
        "rows": rows.tolist(),
        "truths": truths[rows].tolist(),
        "answers": answers[rows].tolist(),
        "pictures": greys(inputs[rows]),
    }


def plane(run: Run, view: View) -> frames.Plane:
    """If it redraws through a layer of two units, each picture is a point on their plane."""
    dataset, hidden = run.dataset, run.settings.hidden
    if not (isinstance(dataset, Pictures) and run.settings.redraw and 2 in hidden):
        return {}
    layer, labels = hidden.index(2), np.empty(0, np.int64)
    points = np.empty((0, 2), np.float32)
    low, size = np.full(2, -_REACH_WITHOUT_ROWS), np.full(2, 2 * _REACH_WITHOUT_ROWS)
    if shows_rows(run, view):
        points = np.nan_to_num(run.once(responses)[layer + 1][:MOST_PLACED]).clip(-1e9, 1e9)
        labels, margin = dataset.labels[:MOST_PLACED], 0.06 * np.ptp(points, axis=0) + 1e-6
        low, size = points.min(axis=0) - margin, np.ptp(points, axis=0) + 2 * margin
    at = view.place or (0.5, 0.5)
    picture = decoded(run, layer, np.array([low + size * at], np.float32))
    return {
        "points": ((points - low) / size).astype(np.float32),
        "labels": labels.astype(np.uint8),
        "at": at,
        "decoded": dataset.format.greys(picture),
    }
