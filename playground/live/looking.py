"""Changing what a page looks at. None of this changes the run."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground.data.matrices import read_numbers
from playground.data.pictures.pen import picture_of
from playground.errors import InputError, check_index, refusal
from playground.experiment.edits import pictures_of
from playground.experiment.run import Run
from playground.live.host import NO_TABLES, Host
from playground.views.view import MAX_PROBE, View


def checked(run: Run, changes: dict[str, Any]) -> dict[str, Any]:
    """From a `look` message's fields, those of a view."""
    dataset = run.dataset
    if probe := changes.get("probe"):
        if dataset.picture_side:
            raise InputError("This network takes pictures. To try one, draw it on the pad.")
        if len(probe) != len(names := dataset.plot.names):
            raise InputError(f"An input needs {len(names)} numbers: {', '.join(names)}.")
        if run.own_data:
            changes["probe"] = tuple(dataset.inputs_at(np.array([probe], np.float32))[0].tolist())
    if "probe" in changes:
        changes["picked"] = None
    elif "picked" in changes:
        inputs = pictures_of(run).scored[-1].inputs
        check_index("The picture", changes["picked"], len(inputs))
        changes["probe"] = tuple(inputs[changes["picked"]].tolist())
    return changes


def sketched(run: Run, view: View, drawing: str) -> View:
    """With a drawing on the pad, or with none."""
    probe = picture_of(drawing, pictures_of(run).format).tolist() if drawing else ()
    return replace(view, probe=tuple(probe), picked=None)


def asked(run: Run, view: View, cells: list[str], host: Host) -> View:
    """With a typed row to follow through the network. For built-in data, a cell may list it all."""
    if not (own := run.own_data):
        numbers = read_numbers(" ".join(cells), len(run.dataset.plot.names))
        if large := next((each for each in numbers if abs(each) > MAX_PROBE), None):
            raise refusal("An input", large, "a number up to a million")
        return replace(view, **checked(run, {"probe": tuple(numbers)}))
    if cells and not host.reads_tables:
        raise InputError(NO_TABLES)

    def read() -> tuple[float, ...]:
        from playground.data.tables.inputs import typed_inputs  # Polars is slow to load.

        return tuple(typed_inputs(own.encoding, cells).tolist())

    return replace(view, probe=host.offload(read) if cells else (), picked=None)
