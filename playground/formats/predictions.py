"""A second file's rows with the network's answers beside them, as CSV."""

import io
from pathlib import Path
from typing import cast

import numpy as np

from playground.data.dataset import Dataset
from playground.data.encoding import Categories, Encoding
from playground.data.features import encode
from playground.data.own import far_columns
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, Progress, TableLimits
from playground.data.tables.inputs import Doubts, file_inputs, notes_on, open_for
from playground.data.tables.opening import pictures_to_answer
from playground.experiment.run import Run
from playground.formats.spreadsheet import FORMULA
from playground.nn.compiled.memory import Floats

_FAR = "far outside the training range"
_NUMBER = r"^\s*[+-]?[\d.,]*([eE][+-]?\d+)?\s*$"


def _inert(texts: pl.Series) -> pl.Series:
    is_formula = texts.str.contains(FORMULA) & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(is_formula.fill_null(False), texts)


def _class_answers(
    encoding: Encoding, output: str, outputs: Floats, prefix: str = ""
) -> dict[str, pl.Series]:
    labels = pl.Series(encoding.class_names(output)).gather(encoding.task.decide(outputs, output))
    answers = {f"predicted {encoding.target_name}": labels}
    if encoding.task.has_probabilities(output):
        chances = encoding.task.probabilities(outputs)
        for name, values in zip(encoding.classes, chances.T, strict=True):
            answers[f"chance of {prefix}{name}"] = pl.Series(values)
    return answers


def _answers(encoding: Encoding, output: str, outputs: Floats) -> dict[str, pl.Series]:
    if encoding.classes:
        return _class_answers(encoding, output, outputs)
    answers, quantities = dict[str, pl.Series](), encoding.quantities(outputs)
    for at, target in enumerate(encoding.targets):
        if isinstance(target, Categories):
            alone = encoding.changed(targets=(target,))
            answers |= _class_answers(alone, output, outputs[:, [at]], f"{target.name}: ")
        else:
            answers[f"predicted {target.name}"] = pl.Series(quantities[:, at]).round_sig_figs(9)
    return answers


def _warnings(dataset: Dataset, inputs: Floats) -> pl.Series:
    """For each row, the first column that is far outside the training range; or else null."""
    warnings = pl.repeat(None, len(inputs), dtype=pl.String, eager=True)
    for name, rows in reversed(far_columns(dataset, inputs).items()):
        warnings = warnings.scatter(np.flatnonzero(rows), f"{name} is {_FAR}")
    return warnings


def predictions(
    run: Run,
    given: bytes | Path,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
    name: str = "picture",
) -> tuple[bytes, list[str]]:
    """The file, and notes on what could not be used. `given` is a file's bytes, or a folder."""
    encoding = run.dataset.raw_encoding
    if not (found := pictures_to_answer(encoding, given, name, limits, progress)):
        return _for_table(run, cast(bytes, given), choices, limits, progress)
    (names, inputs, notes), out = found, io.BytesIO()
    limits.reserve("answers", 40 * len(names) * len(encoding.output_names))
    answers = _answers(encoding, run.model.output, run.model.predict(inputs))
    columns = {"picture": pl.Series(names), **answers}
    pl.DataFrame(
        {title: _inert(it) if it.dtype == pl.String else it for title, it in columns.items()}
    ).write_csv(out, include_bom=True)
    return out.getvalue(), notes


def _for_table(
    run: Run,
    data: bytes,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
    *,
    has_warnings: bool = False,
) -> tuple[bytes, list[str]]:
    """Semicolons and decimal commas are kept."""
    dataset, model = run.dataset, run.model
    encoding = dataset.raw_encoding
    grid, doubts, out = open_for(encoding, data, choices, limits), Doubts(), io.BytesIO()
    has_commas = grid.found.decimal == "," and grid.found.separator != "comma"
    separator = ";" if has_commas or grid.found.separator == "semicolon" else ","
    far_rows = 0
    for cells, raw in file_inputs(encoding, grid, doubts):
        progress(grid.source.fraction_read())
        inputs = encode(raw, dataset.features)
        answers = _answers(encoding, model.output, model.predict(inputs))
        warnings = _warnings(dataset, inputs)
        far_rows += warnings.count()
        if has_warnings:
            answers["warning"] = warnings
        elif far_rows:  # Only a file that needs this column gets it, so the file starts again.
            return _for_table(run, data, choices, limits, progress, has_warnings=True)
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
        limits.reserve("answers", 3 * out.tell())
    notes = grid.notes + notes_on(doubts)
    if far_rows:
        rows = "1 row is" if far_rows == 1 else f"{far_rows:,} rows are"
        notes.append(f"{rows} {_FAR}, and marked in the column 'warning'.")
    return out.getvalue(), notes
