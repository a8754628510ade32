"""The loss history, as CSV."""

from playground.formats.subject import Subject


def write(subject: Subject) -> bytes:
    """A line for each epoch while those are kept; then for the mean of each `epochs` up to it."""
    run = subject.run
    curves = run.curves()[: 1 + run.is_tested]
    spans = [curve.spans() for curve in curves]
    width, count = spans[0].width, run.epoch + 1
    exact = min(len(curve.exact) for curve in curves)
    if exact < count:  # The spans take over, at the start of one.
        exact -= exact % width
    rows = [(epoch, *(curve.exact[epoch] for curve in curves), 1) for epoch in range(exact)]
    for first in range(exact, count, width):
        end = min(first + width, count)
        rows.append((end - 1, *(each.mean[first // width] for each in spans), end - first))
    header = ["epoch", "loss", *["test_loss"] * run.is_tested, "epochs"]
    lines = [header, *([str(at), *(f"{x:.7g}" for x in losses), str(n)] for at, *losses, n in rows)]
    return "".join(",".join(line) + "\n" for line in lines).encode()
