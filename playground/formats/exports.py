"""Every form in which a network can be taken away. Each writer loads only when it is asked for."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from playground.formats.snapshot import snapshot
from playground.formats.source import ExportSource

SAVED = "nnp"


class ExportFormat(NamedTuple):
    label: str
    help: str
    write: Callable[[ExportSource], bytes]


def _saved(source: ExportSource) -> bytes:
    return snapshot(source.run, with_rows=source.with_rows)


def _from(writer: str) -> Callable[[ExportSource], bytes]:
    return lambda source: resolve_name(f"{__package__}.{writer}")(source)


EXPORTS = {
    SAVED: ExportFormat(
        "Saved network", "Opens here, in Python and in the command, and trains on.", _saved
    ),
    "onnx": ExportFormat(
        "ONNX", "For other runtimes. It takes raw values.", _from("onnx_model:write")
    ),
    "py": ExportFormat(
        "NumPy script",
        "Predicts, and trains on by plain backpropagation.",
        _from("script:write"),
    ),
    "html": ExportFormat(
        "Recording",
        "One page that replays the training, with no server.",
        _from("recording:write"),
    ),
    "svg": ExportFormat("Diagram, SVG", "Sharp at any size.", _from("picture:write_svg")),
    "png": ExportFormat("Diagram, PNG", "For slides and chat.", _from("picture:write_png")),
    "csv": ExportFormat(
        "Loss history", "The loss by epoch, for a spreadsheet.", _from("losses:write")
    ),
}
"""By the file's suffix."""
