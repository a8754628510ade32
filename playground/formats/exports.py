"""Every form in which a network can be taken away. A large writer loads only when needed."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from playground.formats.snapshot import check_private, snapshot
from playground.formats.source import ExportSource

SAVED = "nnp"


class ExportFormat(NamedTuple):
    label: str
    help: str
    writer: Callable[[ExportSource], bytes]

    def write(self, source: ExportSource) -> bytes:
        if self.writer is not _loss_history:
            check_private(source.run, with_rows=source.with_rows)
        return self.writer(source)


def _saved(source: ExportSource) -> bytes:
    return snapshot(source.run, with_rows=source.with_rows)


def _loss_history(source: ExportSource) -> bytes:
    """A line for each epoch while those are kept; then for the mean of each `epochs` up to it."""
    run = source.run
    curves = run.curves()[: 2 if run.is_tested else 1]
    spans = [curve.spans() for curve in curves]
    width, count = spans[0].width, curves[0].count
    exact = min(len(curve.exact) for curve in curves)
    if exact < count:  # The spans take over, at the start of one.
        exact -= exact % width
    rows = [(epoch, *(curve.exact[epoch] for curve in curves), 1) for epoch in range(exact)]
    for first in range(exact, count, width):
        end = min(first + width, count)
        rows.append((end - 1, *(each.mean[first // width] for each in spans), end - first))
    header = ["epoch", *["loss", "test_loss"][: len(curves)], "epochs"]
    lines = [header, *([str(at), *(f"{x:.7g}" for x in losses), str(n)] for at, *losses, n in rows)]
    return "".join(",".join(line) + "\n" for line in lines).encode()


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
    "csv": ExportFormat("Loss history", "The loss by epoch, for a spreadsheet.", _loss_history),
}
"""By the file's suffix."""
