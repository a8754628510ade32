"""What the terminal shows: one line of progress, and a short report."""

import shutil
import sys
import textwrap
from functools import partial
from typing import Any

from playground.errors import listed
from playground.frames.verdict import figure_text, loss_text, quantity_text

_BAR = 24

_listed = partial(listed, most=8)


def show_progress(label: str, share: float, detail: str = "") -> None:
    if sys.stderr.isatty():
        done = round(_BAR * share)
        line = f"{label} [{'#' * done:-<{_BAR}}] {share:4.0%} {detail}"
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line[:width]:<{width}}", end="", file=sys.stderr, flush=True)


def clear_progress() -> None:
    if sys.stderr.isatty():
        print(f"\r{'':<{shutil.get_terminal_size().columns - 1}}\r", end="", file=sys.stderr)


def _by_class(shares: dict[str, float | None]) -> str:
    """The worst come first, so that a long list still shows them."""
    known = sorted((share, name) for name, share in shares.items() if share is not None)
    return _listed([f"{name} {figure_text(share, 'classes')}" for share, name in known])


def report_text(report: dict[str, Any], written: list[str], is_target_guessed: bool) -> str:
    is_regression = report["task"] == "regression"

    def score(part: str) -> str:
        figure, error = report[f"{part}_score"], report.get(f"{part}_error")
        if figure is None:
            return ""
        loss = f", loss {loss_text(report[f'{part}_loss'])}" if part != "baseline" else ""
        if not is_regression:
            return f"{figure_text(figure, 'classes')} right{loss}"
        miss = f", typical miss {quantity_text(error, 0)}" if error is not None else ""
        return f"R2 {figure_text(figure, 'values')}{miss}{loss}"

    target = report["target"] if isinstance(report["target"], str) else ", ".join(report["target"])
    advice = "; --target chooses another" if is_target_guessed else ""
    shape = "-".join(map(str, report["layer_sizes"]))
    classes = f" ({_listed(report['classes'])})" * bool(report["classes"])
    shares = [
        f"{name} {share:.0%}" for name, share in report["importance"].items() if share > 0.005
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
        ("Matters", ", ".join(shares[:5])),
        ("Diagnosis", report["diagnosis"]),
        *(("Wrote", each) for each in written),
    ]
    width = max(60, shutil.get_terminal_size((1000, 0)).columns - 1)
    return "\n".join(
        textwrap.fill(text, width, initial_indent=f"{label:<10}", subsequent_indent=" " * 10)
        for label, text in lines
        if text
    )
