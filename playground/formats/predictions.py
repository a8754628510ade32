"""A second file's rows with the network's answers beside them, as CSV."""

import io

import numpy as np
import polars as pl

from playground.data.encoding import Encoding, winners
from playground.data.features import encode
from playground.data.tables.choices import Choices, Progress, TableLimits
from playground.data.tables.inputs import Doubts, file_inputs, notes_on, open_for
from playground.engine.memory import Floats
from playground.engine.model import Model
from playground.formats.subject import Subject
from playground.run.run import Run

_FORMULA = r"^\s*[=+\-@\t\r]"
_NUMBER = r"^\s*[+-]?[\d.,]*([eE][+-]?\d+)?\s*$"


def _inert(texts: pl.Series) -> pl.Series:
    """A spreadsheet would run a cell that starts like a formula, unless a quote comes first."""
    is_formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(is_formula.fill_null(False), texts)


def _answers(encoding: Encoding, model: Model, outputs: Floats) -> dict[str, pl.Series]:
    if not encoding.classes:
        named = zip(encoding.targets, encoding.quantities(outputs).T, strict=True)
        return {
            f"predicted {each.name}": pl.Series(values).round_sig_figs(9) for each, values in named
        }
    labels = pl.Series(encoding.class_names(model.output))
    labels = labels.gather(winners(encoding.task, outputs, model.output))
    answers = {f"predicted {encoding.targets[0].name}": labels}
    if model.output in ("sigmoid", "softmax"):
        chances = np.hstack([1 - outputs, outputs]) if encoding.task == "flags" else outputs
        for name, values in zip(encoding.classes, chances.T, strict=True):
            answers[f"chance of {name}"] = pl.Series(values)
    return answers


def predictions(
    run: Run,
    data: bytes,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
) -> tuple[bytes, list[str]]:
    """The file, and notes on what could not be used. Semicolons and decimal commas are kept."""
    encoding, model, features = Subject(run).encoding, run.model, run.dataset.features
    grid, doubts, out = open_for(encoding, data, choices, limits), Doubts(), io.BytesIO()
    has_commas = grid.found.decimal == "," and grid.found.separator != "comma"
    separator = ";" if has_commas or grid.found.separator == "semicolon" else ","
    for cells, inputs in file_inputs(encoding, grid, doubts):
        progress(grid.source.share_read())
        answers = _answers(encoding, model, model.predict(encode(inputs, features)))
        if out.tell() == 0:  # Without the mark, Excel misreads UTF-8.
            names = _inert(pl.Series([*grid.names[: grid.filled], *answers]))
            header = pl.DataFrame([names.to_list()], orient="row")
            header.write_csv(out, include_header=False, include_bom=True, separator=separator)
        cells = _inert(cells).replace("", None)
        given = [cells.gather_every(len(grid.names), at) for at in range(grid.filled)]
        columns = [
            *given,
            *(_inert(it) if it.dtype == pl.String else it for it in answers.values()),
        ]
        pl.DataFrame({str(at): each for at, each in enumerate(columns)}).write_csv(
            out, include_header=False, separator=separator, decimal_comma=has_commas
        )
        limits.check_answers(out.tell())
    return out.getvalue(), grid.notes + notes_on(doubts)
