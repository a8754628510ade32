"""Scaling a caller's arrays for training, while the weights that they see act on raw values.

The run trains on scaled rows, as a table's does. Beside it stands a second model, with the scaling
folded into its first and last layers; `Network.weights` are views of that one.
"""

from dataclasses import replace

import numpy as np

from playground.data.dataset import Dataset
from playground.data.own import ArrayData, OwnData, own_dataset
from playground.data.scaling import (
    PLAIN,
    UNCHANGED,
    Affine,
    Scaling,
    bounds_of,
    centre_and_scale,
    is_far,
)
from playground.data.tasks import REGRESSION
from playground.errors import InputError
from playground.experiment.assembly import fresh_model
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.presets import usual_rate
from playground.experiment.run import Run
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.python.validation import ZeroBiases, with_task

_LARGEST_PLAIN, _SMALLEST_PLAIN, _MOST_PLAIN_ENERGY = 1.5, 0.2, 10
_OUTGROWN = 6


def _sizes(values: Floats) -> Floats:
    """Each column's root mean square."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", values, values, dtype=float) / len(values)))


def _suits_plain_descent(values: Floats) -> bool:
    """Whether it has a few columns that all vary by about 1 near 0, as a truth table does."""
    sizes, ranges = _sizes(values), np.ptp(values, axis=0)
    if len(values) <= 3:  # Too few to show a scale, as when rows are fed one at a time.
        return bool(sizes.max() < _OUTGROWN)
    is_faint = (ranges > 0) & (values.std(axis=0, dtype=float) < _SMALLEST_PLAIN) & (ranges < 1)
    is_small = sizes.max() <= _LARGEST_PLAIN and np.square(sizes).sum() <= _MOST_PLAIN_ENERGY
    return bool(is_small and not is_faint.any())


def _fitted(values: Floats, learns_biases: bool) -> Affine:
    """Only a bias that is free to change can take up a centre."""
    centre, scale = centre_and_scale(values)
    return Affine(centre, scale) if learns_biases else Affine(0 * centre, np.hypot(centre, scale))


def _wanted_scaling(run: Run, raw: Rows) -> Scaling:
    """A network that has begun keeps its scaling, unless new rows are far too large for it."""
    if not run.scales_arrays:
        return PLAIN
    now, learns_biases = run.dataset.scaling, run.settings.biases is True
    if run.is_imported and _can_keep(run):
        return now
    parts = raw if _has_free_targets(run) else raw[:1]
    if run.trainer.started and _can_keep(run):
        pairs = zip(now, parts, strict=False)
        if all(_sizes(affine.apply(values)).max() < _OUTGROWN for affine, values in pairs):
            return now
    if all(map(_suits_plain_descent, parts)):
        return PLAIN
    inputs, *targets = (_fitted(values, learns_biases) for values in parts)
    return Scaling(inputs, targets[0] if targets else UNCHANGED)


def _has_free_targets(run: Run) -> bool:
    return run.dataset.task is REGRESSION and run.model.output == "linear"


def _can_keep(run: Run) -> bool:
    """Whether its scaling can still be folded into its weights."""
    inputs, targets = run.dataset.scaling
    is_centred = inputs.centre.any() or targets.centre.any()
    can_centre = run.settings.biases is True
    return (can_centre or not is_centred) and (targets.is_plain or _has_free_targets(run))


def _mapped(rows: Rows, scaling: Scaling) -> Rows:
    return Rows(scaling.inputs.apply(rows.inputs), scaling.targets.apply(rows.targets))


def _with_scaling(raw: OwnData, scaling: Scaling, earlier: Dataset | None) -> OwnData:
    """`earlier` is the data set that it has trained on so far, whose range stays familiar."""
    encoding, train = raw.known_encoding, _mapped(raw.train, scaling)
    if scaling is not raw.scaling and not (scaling.is_plain and raw.scaling.is_plain):
        encoding = raw.encoding.with_scaling(scaling)
    bounds = earlier.bounds if earlier else None
    if earlier and bounds is not None and scaling is not earlier.scaling:
        bounds = scaling.inputs.apply(earlier.scaling.inputs.undo(bounds))
    if raw.has_rows and (bounds is None or np.count_nonzero(is_far(bounds, train.inputs))):
        own = bounds_of(train.inputs)
        bounds = own if bounds is None else np.sort([*bounds, *own], axis=0)[[0, -1]]
    test = raw.test and _mapped(raw.test, scaling)
    if encoding and (encoding.origin or encoding.picture):
        return own_dataset(encoding, train, test, bounds=bounds)
    return ArrayData(train, raw.task, test, raw.features, bounds, known_encoding=encoding)


def _raw_rows(dataset: OwnData) -> OwnData:
    inverse = Scaling(*(each.inverse() for each in dataset.scaling))
    test = dataset.test and _mapped(dataset.test, inverse)
    return replace(dataset, train=_mapped(dataset.train, inverse), test=test)


class RawWeights:
    """Keeps the model that a caller sees, and may write to, in step with the one that trains."""

    def __init__(self, run: Run, past: CheckpointLog) -> None:
        self._run, self._past = run, past
        self.model = run.model
        self._given_out = run.model.memory.parameters[:0]
        self.refresh()

    def refresh(self) -> None:
        """After the run has changed. Arrays that the caller holds stay live, unless it reshaped."""
        run, scaling = self._run, self._run.dataset.scaling
        if scaling.is_plain:
            self.model = run.model
            return
        if self.model is run.model or self.model.sizes != run.model.sizes:
            self.model = run.model.copy()
        self.model.configure(run.model.activations, run.model.has_biases)
        with np.errstate(over="ignore"):
            self.model.load(scaling.fold(run.model.layers))
        np.nan_to_num(self.model.memory.parameters, copy=False)
        self._given_out = self.model.memory.parameters.copy()

    def take_edits(self) -> None:
        """Before the run is used."""
        run, parameters = self._run, self.model.memory.parameters
        if not np.isfinite(parameters).all():
            raise InputError(
                "A weight or bias has been set to NaN or infinity; all must be finite."
            )
        if not self.model.has_biases:
            ZeroBiases(self.model.biases).check()
        if self.model is not run.model and not np.array_equal(parameters, self._given_out):
            run.model.load(run.dataset.scaling.unfold(self.model.layers))
            self._given_out = parameters.copy()
        run.note_weights_changed()

    def use_rows(self, raw: OwnData, *, may_rescale: bool = True) -> None:
        """Give the run these rows, scaled as suits them. A trained network keeps its answers."""
        run = self._run
        self._rescale(raw, _wanted_scaling(run, raw.train) if may_rescale else run.dataset.scaling)

    def use_test_rows(self, raw: Rows) -> None:
        run = self._run
        own = with_task(run.dataset, run.dataset.task)
        run.use_rows(replace(own, test=_mapped(raw, own.scaling)))

    def drop_scaling(self) -> None:
        if (own := self._run.own_data) and not own.scaling.is_plain:
            self._rescale(_raw_rows(own), PLAIN)

    def review(self) -> None:
        """Before training on the rows that it has, whose scaling may no longer suit it."""
        run, own = self._run, self._run.own_data
        if not run.scales_arrays:
            self.drop_scaling()
        elif own and own.scaling.is_plain and not _wanted_scaling(run, own.train).is_plain:
            self.use_rows(own)

    def _rescale(self, raw: OwnData, scaling: Scaling) -> None:
        run, old = self._run, self._run.dataset.scaling
        dataset = _with_scaling(raw, scaling, run.dataset if run.trainer.started else None)
        is_changed = scaling is not old and not (scaling.is_plain and old.is_plain)
        if is_changed:
            layers = scaling.unfold(self.model.layers)
            if not (run.trainer.started or scaling.is_plain):
                # The seed's weights are made for values near 1, so they already suit scaled rows.
                seeded = fresh_model(run.settings, run.dataset).weights
                for at, (weights, biases) in enumerate(run.model.layers):
                    if np.array_equal(weights, seeded[at]):
                        is_fixed = run.settings.biases == "fixed"
                        layers[at] = weights, layers[at][1] if is_fixed else biases
            model = self.model if scaling.is_plain else run.model.copy()
            model.load(layers)
            run.use_model(model, run.weights_from, run.off)
            self._past.head = None  # The earlier weights were for other scales.
        run.use_rows(dataset)
        if is_changed:
            free = {
                name: it for name, it in _suited_settings(run).items() if name not in run.chosen
            }
            run.configure(free, is_chosen=False)
            self.refresh()


def _suited_settings(run: Run) -> dict[str, object]:
    """Adam copes with any number of columns. Wide layers and many rows need gentler steps."""
    settings, dataset = run.settings, run.dataset
    if dataset.scaling.is_plain or "optimizer" in run.chosen:
        optimizer = settings.optimizer if "optimizer" in run.chosen else "sgd"
        rate = usual_rate(settings.changed({"optimizer": optimizer}), dataset)
        return {"optimizer": optimizer, "learning_rate": rate, "batch_size": 10}
    is_wide = max(run.model.sizes) > 32
    return {
        "optimizer": "adam",
        "learning_rate": 0.003 if is_wide else 0.01,
        "batch_size": int(np.clip(len(dataset.train.inputs) // 50, 10, 200)),
    }
