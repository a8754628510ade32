"""Snapshots: all that it takes for any server to go on with a run, as bytes.

A snapshot is `NNPG`, a version byte, three zero bytes, a packet, and the CRC-32 of all those.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter

from playground.data.builtin.catalogue import FILE
from playground.data.encoding import Encoding, Numbers
from playground.data.features import FEATURES
from playground.data.own import OwnData, own_dataset
from playground.data.tasks import Metrics
from playground.errors import InputError
from playground.experiment.assembly import dataset_of
from playground.experiment.curve import MAX_SPANS, Curve
from playground.experiment.early_stopping import Best
from playground.experiment.presets import non_defaults, usual, usual_rate
from playground.experiment.run import Admit, Run, admit_any
from playground.experiment.settings import Settings
from playground.experiment.state import RunState, WeightsFrom
from playground.experiment.status import Count, Halt, RunStatus
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats, flat_length, places_in
from playground.nn.optimizers import OPTIMIZERS
from playground.nn.trainer import TrainerState
from playground.packing import pack, unpack

MAX_SNAPSHOT_BYTES = 4_500_000
"""Room for the weights of the largest network that a page can show, and a table's encoding."""
MAX_ROW_BYTES = 2_000_000

_MAGIC = b"NNPG"
_PREFIXES = {version: _MAGIC + version.to_bytes(4, "little") for version in (1, 2)}
_PREFIX_BYTES = 8
_USUAL_REACH = 6
"""Format 1 kept no bounds, so there a table's value is far if this many deviations out."""

_TOO_NEW = "The saved run comes from a newer release. Upgrade to open it."
_ROWS = "trainRows", "testRows"
_METRICS = TypeAdapter(tuple[Metrics, ...])
_COUNT: TypeAdapter[int] = TypeAdapter(Count)
_MOST_ARRAY_BYTES = 4_000_000


class _Position(BaseModel):
    epoch: Count
    row: Count
    update: Count
    first_right: Count | None


class _Status(BaseModel):
    """A run's status and more, under the names that format 1 gave them."""

    playing: bool = False
    halt: Halt | None = None
    stop_from: Count | None = 0
    step_until: Count = 0
    origin: WeightsFrom = "seed"
    off: tuple[tuple[Count, Count], ...] = ()


class _Best(BaseModel):
    epoch: Count
    loss: float
    gain_epoch: Count
    gain_loss: float


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


# Writing.


def _array_fields(state: RunState, numbers: TrainerState) -> dict[str, Floats]:
    flats, size = {"parameters": numbers.parameters}, len(numbers.parameters)
    if (keeps := OPTIMIZERS[state.settings.optimizer].keeps) and numbers.update:
        moments = np.zeros(2 * size, np.float32) if numbers.moments is None else numbers.moments
        if not np.isfinite(moments).all():  # These can overflow before the weights do.
            moments = np.nan_to_num(moments)
        flats |= {name: moments[:size] if name == "means" else moments[size:] for name in keeps}
    extras = {"start": state.typed_start, "lastFinite": numbers.last_finite}
    for name, flat in (extras | {"bestParameters": state.best and state.best.parameters}).items():
        if flat is not None and (len(flats) + 1) * flat.nbytes <= _MOST_ARRAY_BYTES:
            flats[name] = flat
    return {name: flat.take(places_in(numbers.sizes)) for name, flat in flats.items()}


@lru_cache(maxsize=2)
def _curve_fields(curve: Curve, test_curve: Curve, spans: int) -> dict[str, Any]:
    """The checkpoints before and after a change have the same curves."""
    return {
        **curve.to_fields(spans),
        **(test_curve.to_mean_fields(spans) if test_curve.count else {}),
    }


def _validation_fields(curve: Curve, best: Best | None, spans: int) -> dict[str, Any]:
    means = curve.to_mean_fields(spans)
    shape = {"count": curve.count, "width": curve.spans(spans).width, "scale": means["testScale"]}
    fields = {"validation": shape, "validationLevels": means["testLevels"]}
    return fields | ({"best": _Best(**best._asdict()).model_dump()} if best else {})


def state_fields(state: RunState, spans: int = MAX_SPANS) -> dict[str, Any]:
    """All of a state except its own data. What is at its default is left out."""
    numbers, settings = state.trainer, state.settings
    status = _Status(**state.status._asdict(), origin=state.weights_from, off=state.off)
    position = numbers or TrainerState((), np.empty(0, np.float32))
    fields: dict[str, Any] = {
        "settings": settings.model_dump(exclude_defaults=True),
        "position": {name: getattr(position, name) for name in _Position.model_fields},
        "flow": status.model_dump(exclude_defaults=True),
    }
    if settings.data == FILE or state.chosen != non_defaults(settings, settings).keys():
        fields["chosen"] = sorted(state.chosen)
    if settings.data == FILE:
        fields |= {"tallies": state.last_metrics, "scalesArrays": state.scales_arrays}
    if state.spare_biases is not None:
        fields["spareBiases"] = state.spare_biases
    if state.position != (0, 0):
        fields |= _curve_fields(state.curve, state.test_curve, spans)
    if state.validation_curve.count:
        fields |= _validation_fields(state.validation_curve, state.best, spans)
    # The seed alone gives an untouched run's numbers, so a link to a start is always small.
    return fields | _array_fields(state, numbers) if numbers else fields


def data_fields(dataset: OwnData, *, with_rows: bool) -> dict[str, Any]:
    fields = {
        "encoding": dataset.encoding.model_dump(exclude_defaults=True),
        "features": dataset.features,
        "plane": dataset.plane,
    }
    if dataset.bounds is not None:
        fields["bounds"] = dataset.bounds
    for name, rows in zip(_ROWS, (dataset.train, dataset.test), strict=True):
        if with_rows and rows and dataset.has_rows:
            fields[name] = np.hstack(rows)
    return fields


def snapshot(
    run: Run,
    spans: int = MAX_SPANS,
    *,
    with_rows: bool = False,
    author: str = "",
    state: RunState | None = None,
) -> bytes:
    """`spans` thins the curve. One's own rows stay behind, unless `with_rows`.

    `state` may be the run's own with some parts left out.
    """
    state = state or run.state
    if own := state.own_data:
        fields = state_fields(state._replace(last_metrics=run.metrics()), spans)
        fields |= data_fields(own, with_rows=with_rows)
    else:
        fields = state_fields(state, spans)
    if author:
        fields["author"] = author
    # A run that needs nothing new keeps format 1, so that its link opens on older servers too.
    body = _PREFIXES[2 if own or state.settings.balance else 1] + pack(fields)
    return body + _checksum(body)


def page_snapshot(run: Run, spans: int = MAX_SPANS, *, with_rows: bool = False) -> bytes:
    """One that a page or a link can hold. A very large network's optimiser will start afresh."""
    state, arrays = run.state, 1 + len(OPTIMIZERS[run.settings.optimizer].keeps)
    if state.trainer and arrays * state.trainer.parameters.nbytes > _MOST_ARRAY_BYTES:
        state = state._replace(trainer=state.trainer._replace(moments=None, update=0))
    return snapshot(run, spans, with_rows=with_rows, state=state)


def reveals_rows(run: Run) -> bool:
    """An autoencoder learns its pictures by heart, so it cannot go anywhere without them."""
    return bool(run.settings.redraw and run.own_data)


def check_private(run: Run, *, with_rows: bool) -> None:
    if reveals_rows(run) and not with_rows:
        raise InputError(
            "A network that redraws your pictures can show them to anyone who has it. "
            "So either include the pictures, or turn Redraw off."
        )


def check_rows_fit(run: Run) -> None:
    """For a snapshot that has to pass through a page."""
    size = run.dataset.row_bytes
    room = min(MAX_ROW_BYTES, MAX_SNAPSHOT_BYTES - len(page_snapshot(run)) - 1000)
    if size > max(0, room):
        raise InputError(
            f"The rows take {size / 1e6:.1f} MB, and only {max(0, room) / 1e6:.1f} MB can go with "
            "this network. Send it alone, and the file separately."
        )


# Reading.


def is_snapshot(data: bytes) -> bool:
    return data.startswith(_MAGIC) and data[5:8] == b"\0\0\0"


def author_of(data: bytes) -> str:
    """The name under which a snapshot was handed in, if any. `restore` must have accepted it."""
    author = unpack(data, _PREFIX_BYTES)[0].get("author")
    return author if isinstance(author, str) else ""


def restore(data: bytes, admit: Admit = admit_any) -> Run:
    """The run in a snapshot, or an InputError."""
    if not data.startswith(_MAGIC):
        raise InputError("This is not a saved run.")
    if _checksum(data[:-4]) != data[-4:]:
        raise InputError("The saved run is cut short or has been altered.")
    if data[:_PREFIX_BYTES] not in _PREFIXES.values():
        raise InputError(_TOO_NEW)
    with reading():
        fields, _ = unpack(data, _PREFIX_BYTES)
        unknown = set(fields["settings"]) - Settings.declared().keys()
    if unknown:
        raise InputError(_TOO_NEW)
    with reading():
        own = None
        if "encoding" in fields:
            fields["settings"] |= {"data": FILE}
            if data.startswith(_PREFIXES[1]):
                _upgrade(fields)
            own = read_data(fields)
        dataset = dataset_of(Settings.checked(fields["settings"]), own)
        state = read_state(fields, dataset.widths)._replace(own_data=own)
        if own and "chosen" not in fields:
            state = state._replace(chosen=_guess_chosen(state.settings, own))
    return Run(state, admit)


@contextmanager
def reading() -> Iterator[None]:
    """Turns whatever goes wrong with stored fields into a message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"The saved run is damaged. {error}") from None
    except ValueError, TypeError, LookupError:
        raise InputError("The saved run is damaged: its parts do not fit together.") from None


def _numbers(fields: dict[str, Any], name: str, count: int) -> Floats:
    array = fields[name]
    if not (isinstance(array, np.ndarray) and len(array) == count and np.isfinite(array).all()):
        raise InputError(f"Its {name} should be {count} finite numbers.")
    return array.astype(np.float32)


def _padded(fields: dict[str, Any], name: str, sizes: tuple[int, ...]) -> Floats:
    numbers = _numbers(fields, name, sum((a + 1) * b for a, b in pairwise(sizes)))
    flat = np.zeros(flat_length(sizes), np.float32)
    flat[places_in(sizes)] = numbers
    return flat


def read_state(fields: dict[str, Any], widths: tuple[int, int]) -> RunState:
    """The reverse of `state_fields`, for a network with this many inputs and outputs."""
    settings, status = Settings.checked(fields["settings"]), _Status.model_validate(fields["flow"])
    position = _Position.model_validate(fields["position"])
    sizes = widths[0], *settings.hidden, widths[1]
    if any(unit >= settings.hidden[layer] for layer, unit in status.off):
        raise ValueError
    chosen = fields.get("chosen", non_defaults(settings, settings))
    state = RunState(
        settings,
        chosen=frozenset(chosen).intersection(Settings.declared()),
        scales_arrays=fields.get("scalesArrays") is True,
        status=RunStatus(*(getattr(status, name) for name in RunStatus._fields)),
        weights_from=status.origin,
        off=status.off,
        last_metrics=_METRICS.validate_python(fields.get("tallies", []))[:2],
    )
    if "spareBiases" in fields:
        state = state._replace(spare_biases=_numbers(fields, "spareBiases", sum(sizes[1:])))
    if position.epoch or position.row:
        state = state._replace(
            curve=Curve.from_fields(fields, position.epoch + 1),
            test_curve=Curve.from_fields(fields, position.epoch + 1, test=True),
        )
    elif "parameters" not in fields:
        return state

    parameters, moments = _padded(fields, "parameters", sizes), None
    if (keeps := OPTIMIZERS[settings.optimizer].keeps) and position.update:
        halves = [
            _padded(fields, name, sizes) if name in keeps else np.zeros_like(parameters)
            for name in ("means", "squares")
        ]
        moments = np.concatenate(halves)
        moments[moments == np.finfo(np.float32).max] = np.inf  # An overflow is stored as that.
    start, last_finite = (
        _padded(fields, name, sizes) if name in fields else None for name in ("start", "lastFinite")
    )
    numbers = TrainerState(sizes, parameters, moments, last_finite, **position.model_dump())
    state = state._replace(trainer=numbers, typed_start=start)
    return _with_validation(state, fields, sizes) if "validation" in fields else state


def _with_validation(state: RunState, fields: dict[str, Any], sizes: tuple[int, ...]) -> RunState:
    shape, levels = fields["validation"], fields["validationLevels"]
    means = {"width": shape["width"], "testScale": shape["scale"], "testLevels": levels}
    curve = Curve.from_fields(means, _COUNT.validate_python(shape["count"]), test=True)
    best = None
    if "bestParameters" in fields:
        figures = _Best.model_validate(fields["best"]).model_dump()
        best = Best(parameters=_padded(fields, "bestParameters", sizes), **figures)
        if not 0 < best.epoch <= state.epoch:
            raise ValueError
    return state._replace(validation_curve=curve, best=best)


def read_data(fields: dict[str, Any]) -> OwnData:
    """The reverse of `data_fields`."""
    encoding = Encoding.model_validate(fields["encoding"])
    inputs, outputs = len(encoding.input_names), len(encoding.output_names)
    axes = inputs if encoding.has_own_axes else 2
    plane = _numbers(fields, "plane", (1 + axes) * inputs).reshape(-1, inputs)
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
        bounds = _numbers(fields, "bounds", 2 * inputs).reshape(2, inputs)
    if encoding.is_of_arrays and len(encoding.scaling.inputs.scale) != inputs:
        raise ValueError
    dataset = own_dataset(encoding, parts[0], parts[1], bounds)
    features = tuple(name for name in FEATURES if name in fields["features"])
    return replace(dataset, features=features, known_plane=plane, is_embedded=dataset.has_rows)


# Format 1.


def _upgrade(fields: dict[str, Any]) -> None:
    """Spell out, as format 2 does, what format 1 took for granted about one's own rows."""
    encoding = Encoding.model_validate(fields["encoding"])
    if not (origin := encoding.origin):
        fields["encoding"]["is_of_arrays"] = True
        return
    tests = _METRICS.validate_python(fields["tallies"])[1:2]
    fields["encoding"]["origin"] |= {
        "held_out": {"is_by_place": True, "test_loss": tests[0].loss} if tests else {},
        "code_page": origin.choices.encoding or "cp1252",
    }
    if any(isinstance(each, Numbers) and each.scale != 1 for each in encoding.inputs):
        fields["bounds"] = np.repeat([-_USUAL_REACH, _USUAL_REACH], len(encoding.input_names))


def _guess_chosen(settings: Settings, dataset: OwnData) -> frozenset[str]:
    """Format 1 did not say which settings were picked, so those that are unusual count."""
    plain = usual(Settings, {"data": FILE}) if dataset.origin else Settings()
    plain = plain.changed({"learning_rate": usual_rate(settings, dataset)})
    return frozenset(settings.differences(plain)) - {"data"}
