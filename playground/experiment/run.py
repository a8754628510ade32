"""A run: a `RunState` that is loaded into the kernels' memory, so that it can train and be scored.

Only a run's own methods change it. `state` gives back a value that later changes do not touch.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from playground.data.builtin.catalogue import FILE
from playground.data.dataset import Dataset
from playground.data.own import OwnData
from playground.data.tasks import Metrics
from playground.errors import InputError
from playground.experiment import assembly, early_stopping, transfer
from playground.experiment.curve import NO_LOSS, Curve
from playground.experiment.early_stopping import Best
from playground.experiment.presets import non_defaults, with_values
from playground.experiment.settings import Settings
from playground.experiment.state import RunState, WeightsFrom
from playground.experiment.status import Halt, RunStatus
from playground.nn.compiled.kernels import DIVERGED, REACHED_GOAL, Goal, Rows
from playground.nn.compiled.memory import Floats
from playground.nn.model import Layer, Model, Score
from playground.nn.trainer import NO_GOAL, LayerNumbers, Trainer, TrainerState

SLICE_WORK = 20_000_000
"""Work is counted in multiplications. This many take a few milliseconds."""

_WORK_TO_VALIDATE = 500_000  # What it costs to come back from the kernel after every epoch.

type Admit = Callable[[Sequence[int]], None]
"""Is told a run's layer sizes before it takes them on, and may raise to forbid them."""


def admit_any(_sizes: Sequence[int]) -> None:
    pass


def _training_score(run: Run) -> Score:
    return run.score()


def scores(run: Run) -> list[Score]:
    return [run.once(_training_score), *map(run.score, run.dataset.scored[1:])]


def metrics_of(score: Score, spread: float) -> Metrics:
    return Metrics(len(score.grades), min(3e38, score.loss), score.right, spread)


class Drag(NamedTuple):
    layer: int
    start: RunState
    """Every size in a drag is made from this, so dragging back loses nothing."""


class Run:
    def __init__(self, state: RunState, admit: Admit = admit_any) -> None:
        self.admit = admit
        self.revision = 0
        """Goes up whenever anything about the run changes."""
        self.slice_losses = np.empty((2, 0))
        """The training and the test loss, after each epoch of the last call of `train`."""
        self._found: dict[object, Any] = {}
        self._last_loss: float | None = None
        self._constant_loss: float | None = None
        self.load(state)

    @classmethod
    def start(
        cls, settings: Settings, own_data: OwnData | None = None, admit: Admit = admit_any
    ) -> Self:
        return cls(RunState(settings, own_data, frozenset(non_defaults(settings, settings))), admit)

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.state,)

    @property
    def state(self) -> RunState:
        if self.is_untouched:
            return self._state._replace(typed_start=None)
        numbers = self.trainer.state(with_moments=self.settings.optimizer != "sgd")
        return self._state._replace(trainer=numbers)

    def load(self, state: RunState) -> None:
        """Become this state, or raise an InputError and stay as it is."""
        settings, numbers = state.settings, state.trainer
        dataset = assembly.dataset_of(settings, state.own_data)
        sizes = assembly.sizes_of(settings, dataset)
        assembly.check(settings, dataset)
        awaits_rows = isinstance(dataset, OwnData) and not dataset.has_rows
        is_past_end = state.position[1] >= max(1, len(dataset.train.inputs)) and not awaits_rows
        if numbers and (numbers.sizes != sizes or is_past_end):
            raise InputError("The run does not fit its data: it is past the last row or column.")
        self.admit(sizes)
        if numbers:
            model = Model(
                sizes, assembly.activations_of(settings, dataset.task), bool(settings.biases)
            )
        else:
            model = assembly.fresh_model(settings, dataset)
        model.switch_off(state.off)
        self.trainer = Trainer(model, dataset.train, dataset.test, dataset.most_scored)
        if numbers:
            self.trainer.load(numbers)
        self._use_data(dataset, settings)
        self.drag: Drag | None = None
        self._seeded = None if numbers else model.memory.parameters.copy()
        self._state = state
        self._update(
            trainer=None,
            own_data=state.own_data if isinstance(dataset, OwnData) else None,
            last_metrics=() if dataset.has_rows else state.last_metrics,
        )

    # What it is now.

    @property
    def settings(self) -> Settings:
        return self._state.settings

    @property
    def status(self) -> RunStatus:
        return self._state.status

    @property
    def chosen(self) -> frozenset[str]:
        return self._state.chosen

    @property
    def own_data(self) -> OwnData | None:
        return self._state.own_data

    @property
    def off(self) -> tuple[tuple[int, int], ...]:
        return self._state.off

    @property
    def weights_from(self) -> WeightsFrom:
        return self._state.weights_from

    @property
    def best(self) -> Best | None:
        return self._state.best

    @property
    def validation_curve(self) -> Curve:
        return self._state.validation_curve

    @property
    def scales_arrays(self) -> bool:
        """An imported network's scaling is a part of it, whatever its learning rate."""
        is_free = "learning_rate" not in self.chosen or self.is_imported
        return self._state.scales_arrays and is_free

    @property
    def is_imported(self) -> bool:
        known = self.own_data and self.own_data.known_encoding
        return bool(known and known.is_imported)

    @property
    def model(self) -> Model:
        return self.trainer.model

    @property
    def epoch(self) -> int:
        return self.trainer.epoch

    @property
    def position(self) -> tuple[int, int]:
        return self.trainer.epoch, self.trainer.row

    @property
    def parameter_count(self) -> int:
        model = self.model
        return sum(w.size + (b.size if model.has_biases else 0) for w, b in model.layers)

    @property
    def work_per_epoch(self) -> int:
        return self.model.work_per_row * max(1, len(self.dataset.train.inputs))

    @property
    def is_untouched(self) -> bool:
        """Whether the settings alone give its weights: no training, and nothing typed in."""
        if self.trainer.started:
            self._seeded = None
            return False
        if self._seeded is None:
            self._seeded = assembly.fresh_model(self.settings, self.dataset).memory.parameters
        return np.array_equal(self.model.memory.parameters, self._seeded)

    @property
    def is_tested(self) -> bool:
        """Whether it has test rows, or had some before it left them behind."""
        if self.dataset.has_rows or not self.own_data:
            return self.dataset.test is not None
        return bool((self.curves()[1].spans().mean > NO_LOSS).any())

    @property
    def is_stepping(self) -> bool:
        return self.epoch < self.status.step_until

    @property
    def is_training(self) -> bool:
        """Whether `advance` has anything to do."""
        is_asked = self._state.status.playing or self.is_stepping
        return is_asked and self.drag is None and self.dataset.has_rows

    def score(self, rows: Rows | None = None) -> Score:
        """How the present weights do on these rows, by default the training rows."""
        inputs, targets = rows or self.dataset.scored[0]
        return self.model.score(inputs, targets, self.hyper)

    @property
    def trained_loss(self) -> Callable[[Rows], float] | None:
        """A way to score any rows, if it has been trained at all."""
        return None if self.is_untouched else lambda rows: self.score(rows).loss

    def layer_numbers(self) -> tuple[NDArray[np.int64], list[LayerNumbers]]:
        """Each layer's numbers for the first rows, with no dropout. Nothing is learned."""
        hyper = self.hyper._replace(batch_size=256, dropout=0.0)
        return self.trainer.dry_run(hyper, from_start=True)

    def metrics(self) -> tuple[Metrics, ...]:
        """For the training rows, and then for any test rows."""
        if not self.dataset.has_rows:
            return self._state.last_metrics
        return tuple(map(metrics_of, self.once(scores), self.dataset.spreads, strict=True))

    def training_metrics(self) -> Metrics | None:
        """While it plays, they are those of the last whole epoch, which cost nothing."""
        if not self.dataset.has_rows:
            return next(iter(self.metrics()), None)
        if self._last_loss is None:
            return metrics_of(self.once(_training_score), self.dataset.spreads[0])
        count = len(self.dataset.scored[0].inputs)
        return Metrics(count, self._last_loss, self.trainer.right, self.dataset.spreads[0])

    def once[Found](self, find: Callable[[Run], Found]) -> Found:
        """What `find` says of this run, worked out again only after a change."""
        if find not in self._found:
            self._found[find] = find(self)
        return cast(Found, self._found[find])

    def curves(self) -> tuple[Curve, Curve]:
        """Training and test. Until training starts, they hold just the present losses."""
        if self.trainer.started:
            return self._state.curve, self._state.test_curve
        losses = np.array([each.loss for each in self.metrics()])
        return Curve().extended(losses[:1]), Curve().extended(losses[1:])

    # Training.

    def train(
        self, epochs: int, work: int = SLICE_WORK, goal: Goal = NO_GOAL
    ) -> NDArray[np.float64]:
        """Train for at most this many epochs, playing or not, and return the loss after each.

        It also returns after about this much `work`, in the middle of an epoch if need be.
        Training in slices never changes the result.
        """
        (curve, test_curve), last_loss = self.curves(), self._last_loss
        row_budget = 1 + work // self.model.work_per_row
        epochs = min(epochs, max(1, row_budget // len(self.dataset.train.inputs)))
        if self.dataset.validation:
            epochs = min(epochs, 1)
        both, outcome = self.trainer.train(self.hyper, epochs, goal, row_budget)
        if self.dataset.test or test_curve.count:
            test_curve = (test_curve if test_curve.count else curve.blank()).extended(both[1])
        losses: NDArray[np.float64] = both[0]
        self.slice_losses = both
        self._update(curve=curve.extended(losses), test_curve=test_curve)
        if self.dataset.validation and len(losses):
            self._validate(self.dataset.validation, curve)
        if outcome in (DIVERGED, REACHED_GOAL):
            self._halt("diverged" if outcome == DIVERGED else "goal")
        elif self.status.halt:
            self.set_status(self.status._replace(halt=None))
        if outcome != DIVERGED and (self.trainer.row == 0 or self.status.playing):
            self._last_loss = float(losses[-1]) if len(losses) else last_loss
        return losses

    def advance(self, epochs: int = sys.maxsize, work: int = SLICE_WORK) -> NDArray[np.float64]:
        """As `train`, but only as far as Play, Step and the `stop` setting allow."""
        if not self.is_training:
            return np.empty(0)
        status, stop = self.status, self.settings.stop
        most, goal = status.limits(stop, self.epoch, self.dataset)
        if not status.playing:
            most = min(most, status.step_until - self.epoch)
        if self.dataset.validation:
            return self._advance_to_best(min(epochs, most), work)
        losses = self.train(min(epochs, most), work, goal)
        if not self.status.halt and status.is_last(stop, self.epoch):
            self._halt("epoch")
        return losses

    def _advance_to_best(self, epochs: int, work: int) -> NDArray[np.float64]:
        losses = []
        for _ in range(min(epochs, max(1, work // (self.work_per_epoch + _WORK_TO_VALIDATE)))):
            losses += self.train(1, work).tolist()
            best, start = self.best, self.status.stop_from
            if best and start is not None and start <= self.epoch and best.is_final_at(self.epoch):
                self._go_back_to(best)
            if self.status.halt:
                break
        return np.array(losses, np.float64)

    def _validate(self, rows: Rows, before: Curve) -> None:
        """`before` is the training curve without the epoch that has just ended."""
        rows = Rows(*(each[: self.dataset.most_scored] for each in rows))
        loss, curve = float(np.fmin(self.score(rows).loss, 3e38)), self.validation_curve
        curve = curve.truncated(before.count) if curve.count >= before.count else before.blank()
        if self._constant_loss is None:
            self._constant_loss = self.dataset.constant_loss(rows, self.hyper.loss)
        now = self.epoch, loss, self.model.memory.parameters
        best = early_stopping.after_epoch(self.best, *now, self._constant_loss)
        self._update(validation_curve=curve.extended(np.array([loss])), best=best)

    def _go_back_to(self, best: Best) -> None:
        """The optimiser starts afresh from there."""
        first_right, (curve, test_curve) = self.trainer.first_right, self.curves()
        numbers = TrainerState(self.model.sizes, best.parameters, epoch=best.epoch)
        was_right = first_right is not None and first_right <= best.epoch
        self.trainer.load(numbers._replace(first_right=first_right if was_right else None))
        self._update(
            curve=curve.truncated(best.epoch + 1),
            test_curve=test_curve.truncated(min(test_curve.count, best.epoch + 1)),
        )
        self._halt("best")

    def give_up(self) -> None:
        """It is stuck, so it stops waiting for its goal. A run with no goal goes on."""
        has_goal = (
            self.settings.stop in ("learned", "right", "best") and not self.dataset.validation
        )
        if self.status.playing and has_goal and self.status.stop_from is not None:
            self._halt("stuck")

    # Changes.

    def set_status(self, status: RunStatus) -> None:
        self._update(status=status)

    def note_weights_changed(self) -> None:
        """For a Python program, which may write to the model's arrays at any time."""
        self._update()

    def restart(
        self, settings: Settings, chosen: frozenset[str], *, playing: bool, typed: bool = False
    ) -> None:
        """Go back to epoch 0: to the seed's weights or, if `typed`, to any that were typed in."""
        old = self._state
        state = RunState(settings, old.own_data, chosen, old.scales_arrays, RunStatus(playing))
        if typed and old.typed_start is not None:
            numbers = TrainerState(self.model.sizes, old.typed_start)
            state = state._replace(
                trainer=numbers, typed_start=old.typed_start, weights_from="edited"
            )
        self.load(state)

    def configure(self, values: Mapping[str, Any], *, is_chosen: bool = True) -> None:
        """Give these settings new values, and keep the weights."""
        settings, chosen = with_values(self.settings, values, self.chosen, self.dataset)
        self.change(settings, chosen if is_chosen else self.chosen)

    def change(self, settings: Settings, chosen: frozenset[str]) -> None:
        """Take on other settings, and keep the weights."""
        dataset = assembly.dataset_of(settings, self.own_data)
        assembly.check(settings, dataset)
        changed, status = settings.differences(self.settings), self.status
        if dataset.features != self.dataset.features:
            self.admit(assembly.sizes_of(settings, dataset))
            model = transfer.carry_inputs(self.model, self.dataset, dataset, self.hyper)
            self.use_model(model, "carried", self.off)
        moves_rows = any(Settings.declared()[name].on_change == "rows" for name in changed)
        moves_rows |= (dataset.validation is None) != (self.dataset.validation is None)
        if moves_rows or ("output" in changed and dataset is not self.dataset):
            self.trainer.use_rows(dataset.train, dataset.test, dataset.most_scored)
            if set(changed) - {"features", "output"}:  # Those two leave the same answers to learn.
                self.trainer.move_to(has_been_right=False)
            status = status.after_change(settings.stop, self.epoch)
        self._use_data(dataset, settings)
        spare = self._configure_model(settings)
        if {"optimizer", "biases"} & set(changed):
            self.trainer.forget_moments()
        if "stop" in changed:
            status = status._replace(stop_from=0)
        may_differ = {"activation", "output", "biases", "stop"} & set(changed)
        if (may_differ or status.halt == "stuck") and status.halt != "diverged":
            status = status._replace(halt=None)  # Its reason for stopping may no longer be true.
        self._seeded = None
        self._update(settings=settings, chosen=chosen, status=status, spare_biases=spare)
        self._update(last_metrics=(), best=None)
        if not dataset.validation:
            self._update(validation_curve=Curve())

    def use_rows(self, own_data: OwnData) -> None:
        """Go on from the same weights with other rows of one's own, or with rows at last."""
        row, best = (0, None) if self.dataset.has_rows else (self.trainer.row, self.best)
        settings = self.settings if self.own_data else self.settings.changed({"data": FILE})
        dataset = assembly.dataset_of(settings, own_data)
        self.trainer.use_rows(dataset.train, dataset.test, dataset.most_scored)
        self.trainer.move_to(row=row if row < len(dataset.train.inputs) else 0)
        self._use_data(dataset, settings)
        self.model.configure(assembly.activations_of(settings, dataset.task), self.model.has_biases)
        self._seeded = None
        metrics = () if dataset.has_rows else self._state.last_metrics
        self._update(settings=settings, own_data=own_data, last_metrics=metrics, best=best)

    def use_model(
        self, model: Model, weights_from: WeightsFrom, off: tuple[tuple[int, int], ...] = ()
    ) -> None:
        """Go on from the same epoch with another model. The optimiser starts afresh."""
        keeps_start = self._state.typed_start is not None and not self.trainer.started
        self.trainer.use_model(model)
        model.switch_off(off)
        self._seeded = None
        self._update(
            weights_from=weights_from,
            off=off,
            typed_start=model.memory.parameters.copy() if keeps_start else None,
            spare_biases=None,
            best=None,
            last_metrics=(),
        )

    def reshape(self, settings: Settings, change: transfer.Change) -> None:
        """Take on the hidden layers of `settings`, and keep what has been learned."""
        chosen = self.chosen | {"hidden"}
        if self.status.halt == "diverged":  # Such weights are not worth carrying over.
            self.restart(settings, chosen, playing=True)
            return
        self.admit(assembly.sizes_of(settings, self.dataset))
        model = None
        if not self.is_untouched:
            rows = self.dataset.train
            model = transfer.carry_over(self.model, change, rows, self.hyper, self.epoch)
        self.use_model(
            model or assembly.fresh_model(settings, self.dataset), "carried" if model else "seed"
        )
        status = self.status.after_change(settings.stop, self.epoch)
        self._update(settings=settings, chosen=chosen, status=status)

    def set_drag(self, drag: Drag | None) -> None:
        self.drag = drag
        self._update()

    def set_weights(self, layers: Sequence[Layer]) -> None:
        self.model.load(layers)
        self.trainer.last_finite[:] = self.model.memory.parameters
        self._after_edit(weights_from="edited")

    def switch_off(self, off: tuple[tuple[int, int], ...]) -> None:
        self.model.switch_off(off)
        self._after_edit(off=off)

    def _use_data(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.hyper = dataset, assembly.hyperparameters_of(settings, dataset)
        self._constant_loss = None

    def _after_edit(self, **fields: Any) -> None:
        status = self.status if self.status.halt == "epoch" else self.status._replace(halt=None)
        self._update(status=status, last_metrics=(), best=None, **fields)

    def _configure_model(self, settings: Settings) -> Floats | None:
        """Returns the biases to keep in reserve."""
        model, spare = self.model, self._state.spare_biases
        if model.has_biases and not settings.biases:
            spare = np.concatenate(model.biases)
        model.configure(assembly.activations_of(settings, self.dataset.task), bool(settings.biases))
        if not settings.biases or spare is None:
            return spare
        biases = np.split(spare, np.cumsum(model.sizes[1:-1], dtype=int))
        model.load(list(zip(model.weights, biases, strict=True)))
        return None

    def _halt(self, reason: Halt) -> None:
        self.set_status(self.status.paused()._replace(halt=reason))

    def _update(self, **fields: Any) -> None:
        if fields:
            self._state = self._state._replace(**fields)
        if not self.trainer.started:  # New rows can send a run back here from inside epoch 0.
            start = self._state.typed_start
            if self._state.weights_from == "edited":
                start = self.model.memory.parameters.copy()
            self._state = self._state._replace(typed_start=start, curve=Curve(), test_curve=Curve())
        self._found, self._last_loss = {}, None
        self.revision += 1
