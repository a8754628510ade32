"""Snapshots: all that it takes for any server to go on with a run, as bytes.

A snapshot is `NNPG`, a version byte, three zero bytes, a packet, and the CRC-32 of all those.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, TypeAdapter

from playground.data.catalogue import FILE
from playground.data.dataset import Dataset
from playground.data.encoding import Encoding, Numbers
from playground.data.features import FEATURES
from playground.data.own_rows import described, own_dataset
from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.engine.optimizers import OPTIMIZERS
from playground.errors import InputError
from playground.packing import pack, unpack
from playground.run.curve import MAX_SPANS, Curve
from playground.run.flow import Flow
from playground.run.run import Admit, Run, admit_any
from playground.run.settings import Settings
from playground.run.tally import Tally

MAX_SNAPSHOT_BYTES = 4_500_000
"""Room for the largest network, with Adam's state and a table's encoding."""
MAX_ROW_BYTES = 2_000_000

_MAGIC = b"NNPG"
_PREFIXES = {version: _MAGIC + version.to_bytes(4, "little") for version in (1, 2)}
_PREFIX_BYTES = 8
_USUAL_REACH = 6
"""Format 1 kept no bounds, so there a table's value is far if this many deviations out."""

_ROWS = "trainRows", "testRows"
_TALLIES = TypeAdapter(list[Tally])

_Count = Annotated[int, Field(ge=0, lt=2**53)]


class _Position(BaseModel):
    epoch: _Count
    row: _Count
    update: _Count
    first_right: _Count | None


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def _stored_arrays(run: Run) -> dict[str, list[Floats]]:
    """Views of the numbers to store: each layer's weights, then each layer's biases."""
    flats = {"parameters": run.model.memory.parameters}
    moments = dict(zip(("means", "squares"), run.trainer.moments.reshape(2, -1), strict=True))
    flats |= {name: moments[name] for name in OPTIMIZERS[run.settings.optimizer].keeps}
    return {
        name: [view for views in run.model.views(flat) for view in views]
        for name, flat in flats.items()
    }


def _own_fields(run: Run, *, with_rows: bool) -> dict[str, Any]:
    dataset = described(run.dataset)
    fields = {
        "encoding": cast(Encoding, dataset.encoding).model_dump(exclude_defaults=True),
        "features": run.dataset.features,
        "plane": dataset.plane,
        "tallies": run.tallies(),
        "chosen": sorted(run.chosen),
        "scalesArrays": run.scales_arrays,
    }
    if dataset.bounds is not None:
        fields["bounds"] = dataset.bounds
    for name, rows in zip(_ROWS, (dataset.train, dataset.test), strict=True):
        if with_rows and rows and dataset.has_rows:
            fields[name] = np.hstack(rows)
    return fields


def check_rows_fit(run: Run) -> None:
    """For a snapshot that has to pass through a page."""
    size = run.dataset.row_bytes
    room = min(MAX_ROW_BYTES, MAX_SNAPSHOT_BYTES - len(snapshot(run, with_rows=False)) - 1000)
    if size > max(0, room):
        raise InputError(
            f"The rows take {size / 1e6:.1f} MB, and only {max(0, room) / 1e6:.1f} MB can go with "
            "this network. Send it alone, and the file separately."
        )


def snapshot(run: Run, spans: int = MAX_SPANS, *, with_rows: bool = False) -> bytes:
    """`spans` thins the curve. One's own rows stay behind, unless `with_rows`."""
    fields: dict[str, Any] = {
        "settings": run.settings.model_dump(exclude_defaults=True),
        "position": {name: getattr(run.trainer, name) for name in _Position.model_fields},
        "flow": run.flow.model_dump(exclude_defaults=True),
    }
    if not run.dataset.is_builtin:
        fields |= _own_fields(run, with_rows=with_rows)
    if run.trainer.started:
        fields |= run.curve.to_fields(spans)
        fields |= run.test_curve.to_mean_fields(spans) if run.is_tested else {}
    # The seed alone gives an untouched run's numbers, so a link to a start is always small.
    for name, views in ({} if run.is_untouched else _stored_arrays(run)).items():
        fields[name] = np.concatenate([view.ravel() for view in views])
    for name in "means", "squares":  # These can overflow before the weights do.
        if name in fields:
            fields[name] = np.nan_to_num(fields[name])
    # A run that needs nothing new keeps format 1, so that its link opens on older servers too.
    body = _PREFIXES[1 if run.dataset.is_builtin and not run.settings.balance else 2] + pack(fields)
    return body + _checksum(body)


def is_snapshot(data: bytes) -> bool:
    return data.startswith(_MAGIC) and data[5:8] == b"\0\0\0"


def duplicate(run: Run, admit: Admit = admit_any) -> Run:
    return restore(snapshot(run), admit, run.dataset)


def restore(data: bytes, admit: Admit = admit_any, dataset: Dataset | None = None) -> Run:
    """The run in a snapshot, or an InputError. `dataset` is for a caller who has its rows."""
    if not data.startswith(_MAGIC):
        raise InputError("This is not a saved run.")
    if _checksum(data[:-4]) != data[-4:]:
        raise InputError("The saved run is cut short or has been altered.")
    if data[:_PREFIX_BYTES] not in _PREFIXES.values():
        raise InputError("The saved run comes from a newer release. Upgrade to open it.")
    with _reading():
        fields, _ = unpack(data, _PREFIX_BYTES)
        if data.startswith(_PREFIXES[1]) and "encoding" in fields:
            _upgrade(fields)
        settings = Settings.checked(fields["settings"])
        if "encoding" in fields:
            settings = settings.model_copy(update={"data": FILE})
            dataset = dataset or _own_dataset(fields)
    run = Run(settings, dataset, admit)
    with _reading():
        _fill(run, fields)
    return run


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"The saved run is damaged. {error}") from None
    except (ValueError, TypeError, LookupError):
        raise InputError("The saved run is damaged: its parts do not fit together.") from None


def _numbers(fields: dict[str, Any], name: str, count: int) -> NDArray[Any]:
    array = fields[name]
    if not (isinstance(array, np.ndarray) and len(array) == count and np.isfinite(array).all()):
        raise InputError(f"Its {name} should be {count} finite numbers.")
    return array


def _upgrade(fields: dict[str, Any]) -> None:
    """Spell out, as format 2 does, what format 1 took for granted about one's own rows."""
    encoding = Encoding.model_validate(fields["encoding"])
    if not (origin := encoding.origin):
        fields["encoding"]["is_of_arrays"] = True
        return
    tests = _TALLIES.validate_python(fields["tallies"])[1:2]
    fields["encoding"]["origin"] |= {
        "held_out": {"is_by_place": True, "test_loss": tests[0].loss} if tests else {},
        "code_page": origin.choices.encoding or "cp1252",
    }
    if any(isinstance(each, Numbers) and each.scale != 1 for each in encoding.inputs):
        fields["bounds"] = np.repeat([-_USUAL_REACH, _USUAL_REACH], len(encoding.input_names))


def _own_dataset(fields: dict[str, Any]) -> Dataset:
    encoding = Encoding.model_validate(fields["encoding"])
    inputs, outputs = len(encoding.input_names), len(encoding.output_names)
    plane = _numbers(fields, "plane", len(fields["plane"])).astype(np.float32).reshape(-1, inputs)
    parts = []
    for name in _ROWS:
        flat = _numbers(fields, name, len(fields[name])) if name in fields else np.empty(0)
        halves = np.hsplit(flat.reshape(-1, inputs + outputs), [inputs])
        parts.append(Rows(*(np.array(each, np.float32, order="C") for each in halves)))
    suggested = encoding.origin.suggested if encoding.origin else {}
    if suggested and not isinstance(Settings.checked(suggested).stop, int):
        raise ValueError
    bounds = None
    if "bounds" in fields:
        bounds = _numbers(fields, "bounds", 2 * inputs).astype(np.float32).reshape(2, inputs)
    if encoding.is_of_arrays and len(encoding.scaling.inputs.scale) != inputs:
        raise ValueError
    dataset = own_dataset(encoding, parts[0], parts[1], plane, bounds)
    if not dataset.source or len(plane) != 1 + len(dataset.source.names):
        raise ValueError
    features = tuple(name for name in FEATURES if name in fields["features"])
    return replace(dataset, features=features, travels=dataset.has_rows)


def _fill(run: Run, fields: dict[str, Any]) -> None:
    run.flow = Flow.model_validate(fields["flow"])
    run.model.switch_off(run.flow.off)
    position = _Position.model_validate(fields["position"])
    run.trainer.move_to(**position.model_dump(exclude_none=True))
    run.recalled = _TALLIES.validate_python(fields.get("tallies", []))[:2]
    run.chosen = set(fields.get("chosen", run.chosen)) & Settings.declared().keys()
    run.scales_arrays = fields.get("scalesArrays") is True
    awaits_rows = run.dataset.encoding and not run.dataset.has_rows
    if run.trainer.row >= max(1, len(run.dataset.train.inputs)) and not awaits_rows:
        raise InputError("It stands past the last row of its data.")

    if not (run.trainer.started or "parameters" in fields):
        return
    for name, views in _stored_arrays(run).items():
        ends = np.cumsum([view.size for view in views])
        for view, part in zip(
            views, np.split(_numbers(fields, name, ends[-1]), ends[:-1]), strict=True
        ):
            view[:] = part.reshape(view.shape)
    run.trainer.last_finite[:] = run.model.memory.parameters

    if run.trainer.started:
        run.curve = Curve.from_fields(fields, run.epoch + 1)
        run.test_curve = Curve.from_fields(fields, run.epoch + 1, test=True)
