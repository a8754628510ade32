"""The loss history, as CSV."""

from playground.formats.source import ExportSource


def write(source: ExportSource) -> bytes:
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
