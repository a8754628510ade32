"""What the terminal shows: one line of progress, and a short report."""

import shutil
import textwrap
from functools import partial
from typing import Any

from playground.data.tasks import MULTICLASS, REGRESSION
from playground.errors import listed
from playground.views.verdict import loss_text, quantity_text

_listed = partial(listed, most=8)


def _by_class(fractions: dict[str, float | None]) -> str:
    """The worst come first, so that a long list still shows them."""
    known = sorted((fraction, name) for name, fraction in fractions.items() if fraction is not None)
    return _listed([f"{name} {MULTICLASS.score_text(fraction)}" for fraction, name in known])


def report_text(report: dict[str, Any], written: list[str], is_target_guessed: bool) -> str:
    is_regression = report["task"] == "regression"

    def score(part: str) -> str:
        figure, error = report[f"{part}_score"], report.get(f"{part}_error")
        if figure is None:
            return ""
        loss = f", loss {loss_text(report[f'{part}_loss'])}" if part != "baseline" else ""
        if not is_regression:
            return f"{MULTICLASS.score_text(figure)} right{loss}"
        rmse = f", RMSE {quantity_text(error, 0)}" if error is not None else ""
        return f"R2 {REGRESSION.score_text(figure)}{rmse}{loss}"

    target = report["target"] if isinstance(report["target"], str) else ", ".join(report["target"])
    advice = "; --target chooses another" if is_target_guessed else ""
    shape = "-".join(map(str, report["layer_sizes"]))
    classes = f" ({_listed(report['classes'])})" if report["classes"] else ""
    fractions = [
        f"{name} {fraction:.0%}"
        for name, fraction in report["importance"].items()
        if fraction > 0.005
    ]
    lines = [
        (
            "Rows",
            "{rows:,}: {train_rows:,} for training, {test_rows:,} for testing".format(**report),
        ),
        ("Target", f"{target}, by {report['task']}{classes}{advice}"),
        ("Inputs", _listed(report["features"])),
        (
            "Left out",
            _listed([f"{name} ({why})" for name, why in report["ignored_because"].items()]),
        ),
        *(("Note", note) for note in report["notes"]),
        (
            "Network",
            f"{shape}, at epoch {report['epochs']:,}, with {report['parameters']:,} parameters",
        ),
        ("Settings", report["chosen"]),
        ("Training", score("train")),
        ("Test", score("test")),
        ("Baseline", score("baseline") and f"{score('baseline')} ({report['baseline']})"),
        ("Recall", _by_class(report.get("recall", {}))),
        ("Precision", _by_class(report.get("precision", {}))),
        ("Matters", ", ".join(fractions[:5])),
        ("Diagnosis", report["diagnosis"]),
        *(("Wrote", each) for each in written),
    ]
    width = max(60, shutil.get_terminal_size((1000, 0)).columns - 1)
    return "\n".join(
        textwrap.fill(text, width, initial_indent=f"{label:<10}", subsequent_indent=" " * 10)
        for label, text in lines
        if text
    )
