"""What a frame says about one's own rows, under their own names and in their own units."""

from functools import partial

import numpy as np

from playground import frames
from playground.analysis.report import (
    Result,
    class_scores,
    results,
    suggestion_text,
)
from playground.data.dataset import Dataset
from playground.data.encoding import Categories, Encoding, Numbers, date_text
from playground.data.own import OwnData
from playground.data.scaling import FEW_ROWS
from playground.data.tasks import MULTICLASS
from playground.errors import listed
from playground.experiment.run import Run, scores
from playground.views.verdict import loss_text, quantity_text
from playground.views.view import View

_MOST_CASES = 300
_MOST_IMPORTANT = 30

_listed = partial(listed, most=12)


def _axis_ticks(dataset: OwnData) -> list[frames.AxisTicks]:
    """Round values of each column, and where they fall on the surface."""
    axes: list[frames.AxisTicks] = []
    for at, column in enumerate(dataset.encoding.inputs):
        if isinstance(column, Numbers):
            middle = column.centre + column.scale * float(dataset.plane[0, at])
            reach = column.scale * float(dataset.plane[1 + at, at])
            power = 10 ** np.floor(np.log10(reach))
            step = power * max(each for each in (0.5, 1, 2, 5) if each * power <= 0.8 * reach)
            first, last = np.ceil((middle - reach) / step), (middle + reach) // step
            values = step * np.arange(first, last + 1)[:12] + 0.0
            places = ((values - middle) / reach).tolist()
            axes.append({"places": places, "texts": [f"{value:g}" for value in values]})
    return axes


def _typical(column: Numbers) -> str:
    if column.dates:
        return date_text(column)
    return f"{quantity_text(column.centre, column.scale)} {column.measured_in}".strip()


def what_travels(encoding: Encoding) -> list[str]:
    """All that a link, a room, a recording or a saved network says about a table, rows apart."""
    origin, columns = encoding.origin, encoding.inputs + encoding.targets
    lines = []
    if origin and origin.rows < 2 * FEW_ROWS:
        lines.append(
            f"A network trained on only {origin.rows} rows, whose answers can reveal them."
        )
    else:
        lines.append("The trained network and its scores.")
    if origin and origin.name:
        lines.append(f"The file's name, {origin.name}, and checksums that identify it.")
    if encoding.picture:
        return [
            *lines,
            "The weights can be drawn as pictures. With only a few to learn from, they may look "
            "like blurred copies of yours.",
            f"The classes' names: {_listed(encoding.classes)}.",
            "The size and usual background of your pictures, and any drawings that you have added.",
        ]
    lines.append(
        f"The columns' names: {_listed(origin.columns if origin else encoding.input_names)}."
    )
    if numbers := [each.name for each in columns if isinstance(each, Numbers)]:
        lines.append(f"The mean, spread and rough range of {_listed(numbers)}.")
    labelled = [each for each in columns if isinstance(each, Categories)]
    lines += [f"The values of {each.name}: {_listed(each.values)}." for each in labelled]
    return lines


def description(dataset: OwnData, view: View) -> frames.OwnTable:
    encoding, origin = dataset.encoding, dataset.origin
    return {
        "name": origin.name if origin else "",
        "digest": "" if view.hides_rows else dataset.digest,
        "hasRows": dataset.has_rows,
        "columns": [
            {"name": column.name, "values": column.values}
            if isinstance(column, Categories)
            else {"name": column.name, "typical": _typical(column)}
            for column in (() if encoding.picture else encoding.inputs)
        ],
        "target": encoding.target_name,
        "travels": what_travels(encoding),
        "classes": encoding.classes,
        "axisTicks": _axis_ticks(dataset) if dataset.has_surface else [],
    }


def _losses_text(found: list[Result]) -> str:
    places = {"train": "in training", "test": "in the test"}
    parts = [f"{loss_text(each.loss)} {places[each.part]}" for each in found if each.part in places]
    return f"The loss is {' and '.join(parts)}." if parts else ""


def scored_on(dataset: Dataset) -> str:
    count, whole = len(dataset.scored[-1].inputs), len((dataset.test or dataset.train).inputs)
    amount = f"{count:,}{f' of the {whole:,}' if count < whole else ''}"
    kind = "test" if dataset.test else "training"
    return f"{amount if dataset.is_real else 'the'} {kind} {dataset.row_noun}"


def answers(run: Run, view: View) -> frames.Answers:
    dataset, encoding, task, found = (
        run.dataset,
        run.dataset.encoding,
        run.dataset.task,
        results(run),
    )
    has_rmse = bool(found) and found[0].rmse is not None
    width = 3 if has_rmse else 2
    fields: frames.Answers = {
        "heads": ["", task.score_name, "RMSE"][:width],
        "scores": [
            [name, task.score_text(score), quantity_text(rmse or 0, 0)][:width]
            for _, name, score, rmse, _ in found
        ],
        "losses": _losses_text(found),
        "parameters": run.parameter_count,
        "chosen": suggestion_text(run),
    }
    if not dataset.has_rows:
        return fields
    rows = dataset.scored[-1]
    by_class = class_scores(run, rows, run.once(scores)[-1].outputs)
    fields["byClass"] = [
        [name, *(MULTICLASS.score_text(np.nan if it is None else it) for it in score)]
        for name, score in by_class.items()
    ]
    fields["scoredOn"] = scored_on(dataset)
    if has_rmse and not view.hides_rows:
        outputs = np.nan_to_num(run.model.predict(rows.inputs[:_MOST_CASES]))
        fields["actual"], fields["predicted"] = (
            encoding.quantities(each[:_MOST_CASES]).clip(-1e30, 1e30).astype(np.float32)
            for each in (rows.targets, outputs)
        )
    return fields


def importance_fields(fractions: dict[str, float]) -> frames.Importance:
    return {"fractions": list(fractions.items())[:_MOST_IMPORTANT]}
