"""Every form in which a network can be taken away. Each writer loads only when it is asked for."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from playground.formats.subject import Subject
from playground.run.snapshot import snapshot

SAVED = "nnp"


class Export(NamedTuple):
    label: str
    help: str
    write: Callable[[Subject], bytes]


def _saved(subject: Subject) -> bytes:
    return snapshot(subject.run, with_rows=subject.with_rows)


def _from(writer: str) -> Callable[[Subject], bytes]:
    return lambda subject: resolve_name(f"{__package__}.{writer}")(subject)


EXPORTS = {
    SAVED: Export(
        "Saved network", "Opens here, in Python and in the command, and trains on.", _saved
    ),
    "onnx": Export("ONNX", "For other runtimes. It takes raw values.", _from("onnx_model:write")),
    "py": Export(
        "NumPy script",
        "Predicts, and trains on by plain backpropagation.",
        _from("script:write"),
    ),
    "html": Export(
        "Recording",
        "One page that replays the training, with no server.",
        _from("recording:write"),
    ),
    "svg": Export("Diagram, SVG", "Sharp at any size.", _from("picture:write_svg")),
    "png": Export("Diagram, PNG", "For slides and chat.", _from("picture:write_png")),
    "csv": Export("Loss history", "The loss by epoch, for a spreadsheet.", _from("losses:write")),
}
"""By the file's suffix."""
