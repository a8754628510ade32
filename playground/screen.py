"""Where a Python program's user is looking: a terminal or a notebook."""

import shutil
import sys
from typing import TextIO

_BAR = 24


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and hasattr(ipython.get_ipython(), "kernel"))


def is_interactive() -> bool:
    """Whether the person will get a prompt again once the present call is over."""
    return in_notebook() or hasattr(sys, "ps1") or bool(sys.flags.interactive)


def show_in_notebook(html: str) -> None:
    sys.modules["IPython"].display.display({"text/html": html}, raw=True)


def _watched_stream() -> TextIO | None:
    if in_notebook():
        return sys.stdout  # A notebook shows stderr in red.
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


def _rewrite_line(text: str, end: str = "") -> None:
    if stream := _watched_stream():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{text[:width]:<{width}}", end=end, file=stream, flush=True)


def show_progress(label: str, fraction: float, detail: str = "") -> None:
    _rewrite_line(f"{label} [{'#' * round(_BAR * fraction):-<{_BAR}}] {fraction:4.0%} {detail}")


def clear_progress() -> None:
    _rewrite_line("", end="\r")
