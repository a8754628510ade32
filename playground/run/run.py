"""A run: one network learning one data set, steered by commands."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from playground.data.dataset import Dataset
from playground.engine.kernels import DIVERGED, REACHED_GOAL, Rows
from playground.engine.memory import Floats
from playground.engine.model import Model, Score
from playground.engine.phases import Rule
from playground.engine.trainer import LayerNumbers, Trainer
from playground.errors import InputError
from playground.run import assembly, edits, reshaping
from playground.run.commands import (
    Act,
    Command,
    DataEdit,
    Paste,
    Reshape,
    Resize,
    Set,
    Switch,
    Write,
)
from playground.run.curve import Curve
from playground.run.data_settings import MAX_SEED
from playground.run.flow import Flow, Halt
from playground.run.presets import departures
from playground.run.settings import Settings
from playground.run.tally import Tally

SLICE_WORK = 20_000_000
"""A few milliseconds' worth."""

Found = TypeVar("Found")
Admit: TypeAlias = Callable[[Sequence[int]], None]
"""Is told a run's layer sizes before it takes them on, and may raise to forbid them."""


def admit_any(_sizes: Sequence[int]) -> None:
    pass


def _tallies(run: "Run") -> list[Tally]:
    pairs = zip(run.once(scores), run.dataset.spreads, strict=True)
    return [Tally.of(score, spread) for score, spread in pairs]


def scores(run: "Run") -> list[Score]:
    return [run.score(rows) for rows in run.dataset.scored]


class _Drag(NamedTuple):
    """The layer that is being dragged, and the run as it was when the drag began."""

    layer: int
    model: Model
    flow: Flow
    was_untouched: bool


class Run:
    settings: Settings
    dataset: Dataset
    rule: Rule
    trainer: Trainer
    flow: Flow
    curve: Curve
    test_curve: Curve
    """Zero for any epoch that had no test rows."""
    scales_arrays = False
    """Whether `Network.train` may rescale its arrays: so until someone gives a learning rate."""
    _drag: _Drag | None
    _step_until: int
    _spare_biases: tuple[Model | None, Sequence[Floats]] = None, ()
    """A model's biases from when they were turned off, for when they come back on."""

    def __init__(
        self, settings: Settings, dataset: Dataset | None = None, admit: Admit = admit_any
    ) -> None:
        """`dataset` is for settings that name no built-in data."""
        self.admit = admit
        self.chosen = set(departures(settings, settings))
        """The settings that someone has picked, which therefore survive a change of data."""
        self.revision = 0
        """Goes up whenever anything about the run changes."""
        self._scored_at, self._last_loss = -1, 0.0
        self.recalled: list[Tally] = []
        self._found_at = -1
        self._found: dict[object, Any] = {}
        self._start(settings, assembly.dataset_of(settings, dataset))

    @property
    def model(self) -> Model:
        return self.trainer.model

    @property
    def epoch(self) -> int:
        return self.trainer.epoch

    @property
    def is_dragged(self) -> bool:
        return self._drag is not None

    @property
    def is_untouched(self) -> bool:
        """Whether the settings alone give its weights: no training, and nothing written by hand."""
        return not self.trainer.started and np.array_equal(
            self.model.memory.parameters,
            assembly.fresh_model(self.settings, self.dataset).memory.parameters,
        )

    @property
    def is_tested(self) -> bool:
        """Whether it has test rows, or had some before it left them behind."""
        if self.dataset.has_rows or self.dataset.is_builtin:
            return self.dataset.test is not None
        return self.trainer.started and bool((self.test_curve.spans().mean > 1e-19).any())

    @property
    def is_stepping(self) -> bool:
        return self.epoch < self._step_until

    @property
    def is_training(self) -> bool:
        """Whether `advance` has anything to do."""
        is_free = self._drag is None and self.dataset.has_rows
        return (self.flow.playing or self.is_stepping) and is_free

    def score(self, rows: Rows | None = None) -> Score:
        """How today's weights do on these rows, by default the training rows."""
        inputs, targets = rows or self.dataset.scored[0]
        return self.model.score(inputs, targets, self.rule)

    @property
    def trained_loss(self) -> Callable[[Rows], float] | None:
        """A way to score any rows, if it has been trained at all."""
        return None if self.is_untouched else lambda rows: self.score(rows).loss

    def probe(self) -> tuple[NDArray[np.int64], list[LayerNumbers]]:
        """Each layer's numbers for the first rows, with no dropout. Nothing is learned."""
        rule = self.rule._replace(batch_size=256, dropout=0.0)
        return self.trainer.rehearse(rule, from_start=True)

    def standing(self) -> Tally | None:
        """The training rows' tally; free if an epoch has just scored them."""
        if self._scored_at == self.revision:
            count = len(self.dataset.scored[0].inputs)
            return Tally(count, self._last_loss, self.trainer.right, self.dataset.spreads[0])
        return next(iter(self.tallies()), None)

    def tallies(self) -> list[Tally]:
        """For the training rows and any test rows; without rows, as they were when it had some."""
        if not self.dataset.has_rows:
            return self.recalled
        return self.once(_tallies)

    def once(self, find: Callable[["Run"], Found]) -> Found:
        """What `find` says of this run, worked out again only after a change."""
        if self._found_at != self.revision:
            self._found_at, self._found = self.revision, {}
        if find not in self._found:
            self._found[find] = find(self)
        return cast(Found, self._found[find])

    def curves(self) -> tuple[Curve, Curve]:
        """Training and test. Until training starts they hold epoch 0, which any change changes."""
        if not self.trainer.started:
            self.curve, self.test_curve = Curve(), Curve()
            train, test, *_ = [*(self.score(rows).loss for rows in self.dataset.scored), 0.0]
            self.curve.extend(np.array([train]))
            self.test_curve.extend(np.array([test]))
        return self.curve, self.test_curve

    def give_up(self) -> None:
        """It cannot get on. A run that was to go on for ever, or to a set epoch, still does."""
        waits_for_goal = (
            self.settings.stop in ("learned", "right") and self.flow.stop_from is not None
        )
        if self.flow.playing and waits_for_goal:
            self._halt("stuck")
            self.revision += 1

    def use_rows(self, dataset: Dataset) -> None:
        """Go on from the same weights with other rows of one's own, or with rows at last."""
        row = 0 if self.dataset.has_rows else self.trainer.row
        if self.dataset.is_builtin:
            self.settings = self.settings.model_copy(update={"data": None})
        self.trainer.use_rows(dataset.train, dataset.test, dataset.most_scored)
        if dataset.source and not self.dataset.source and self.trainer.started:
            blank = {"width": self.curve.spans().width}  # It has not been kept meanwhile.
            self.test_curve = Curve.from_fields(blank, self.epoch + 1, test=True)
        self.trainer.move_to(row=row if row < len(dataset.train.inputs) else 0)
        self._adopt(self.settings, dataset)
        self.revision += 1

    def suggest(self, values: Mapping[str, Any]) -> None:
        """Take on these settings, except any that someone has chosen."""
        chosen = self.chosen
        free = {name: value for name, value in values.items() if name not in chosen}
        if any(value != getattr(self.settings, name) for name, value in free.items()):
            self.apply(Set(values=free))
            self.chosen = chosen

    def apply(self, command: Command) -> None:
        """Carry out a command, or raise an InputError and change nothing."""
        if isinstance(command, Act):
            self._act(command.type)
        elif isinstance(command, Set):
            self._set(command.values)
        elif isinstance(command, DataEdit):
            self._set(edits.edited_data(self.settings, command))
        elif isinstance(command, Write | Paste | Switch):
            self._touch(command)
        else:
            self._reshape(command)
        if command.type not in ("play", "pause", "step", "update", "release"):
            self.recalled = []
        if not (isinstance(command, Resize) and command.drag):
            self._drag = None
        self.revision += 1

    def advance(self, epochs: int = sys.maxsize, work: int = SLICE_WORK) -> NDArray[np.float64]:
        """Train for at most this many epochs, and return the loss after each.

        It also returns, inside an epoch if need be, after about `work` multiplications' worth of
        rows. Slicing never changes the result.
        """
        if not self.is_training:
            return np.empty(0)
        curve, test_curve = self.curves()
        row_budget = 1 + work // self.model.work_per_row
        most, goal = self.flow.limits(self.settings.stop, self.epoch, self.dataset)
        epochs = min(epochs, most, max(1, row_budget // len(self.dataset.train.inputs)))
        if not self.flow.playing:
            epochs = min(epochs, self._step_until - self.epoch)

        both, outcome = self.trainer.train(self.rule, epochs, goal, row_budget)
        losses: NDArray[np.float64] = both[0]
        curve.extend(losses)
        if self.dataset.source:  # Bare arrays have no test rows.
            test_curve.extend(both[1])
        if outcome == DIVERGED:
            self._halt("diverged")
        elif outcome == REACHED_GOAL:
            self._halt("goal")
        elif self.flow.is_last(self.settings.stop, self.epoch):
            self._halt("epoch")
        self.revision += 1
        if len(losses) and self.trainer.row == 0:
            self._scored_at, self._last_loss = self.revision, float(losses[-1])
        return losses

    def _start(self, settings: Settings, dataset: Dataset, *, playing: bool = False) -> None:
        assembly.check(settings, dataset)
        self.admit(assembly.sizes_of(settings, dataset))
        self._adopt(settings, dataset)
        model = assembly.fresh_model(settings, dataset)
        self.trainer = Trainer(model, dataset.train, dataset.test, dataset.most_scored)
        self.flow, self.curve, self.test_curve = Flow(playing=playing), Curve(), Curve()
        self._drag, self._step_until = None, 0

    def _adopt(self, settings: Settings, dataset: Dataset) -> None:
        self.settings, self.dataset = settings, dataset
        self.rule = assembly.rule_of(settings, dataset)

    def _halt(self, reason: Halt) -> None:
        self.flow.playing, self.flow.halt, self._step_until = False, reason, 0

    def _act(self, action: str) -> None:
        """A release does nothing but end the drag, as every other command does too."""
        if action in ("play", "step", "update"):
            self.flow.pass_stop(self.settings.stop, self.epoch)
        if action == "play":
            self.flow.playing = True
        elif action == "pause":
            self.flow.playing, self._step_until = False, 0
        elif action == "step":
            self.flow.playing, self._step_until = False, max(self._step_until, self.epoch) + 1
        elif action == "update":
            self.flow.playing, self._step_until = False, self.epoch + 1
            self.advance(1, work=0)
            self._step_until = 0
        elif action == "reset":
            self._start(self.settings, self.dataset)
        elif action in ("reseed", "resample"):
            name = "seed" if action == "reseed" else "data_seed"
            self._set({name: (getattr(self.settings, name) + 1) % (MAX_SEED + 1)})

    def _set(self, values: Mapping[str, Any]) -> None:
        old, flow = self.settings, self.flow
        new, chosen = reshaping.settings_after(old, values, self.chosen, self.dataset.task)
        dataset = assembly.dataset_of(new, self.dataset)
        assembly.check(new, dataset)
        changed = {name for name, value in vars(new).items() if value != getattr(old, name)}
        effects = {Settings.declared()[name].effect for name in changed}
        if "reshape" in effects and "restart" not in effects:
            raise InputError("Change the hidden layers with resize, insert and remove.")

        has_new_rows = dataset is not self.dataset
        has_new_inputs = dataset.features != self.dataset.features
        fits = has_new_inputs or assembly.sizes_of(new, dataset) == self.model.sizes
        if "restart" in effects or not fits or (has_new_rows and flow.halt == "diverged"):
            self._start(new, dataset, playing=flow.playing or flow.halt is not None)
        elif new.data and not flow.off and self.is_untouched:
            self._start(new, dataset, playing=flow.playing)  # So that the address gives this start.
        else:
            self._change(new, dataset, changed)
        self.chosen = chosen

    def _change(self, settings: Settings, dataset: Dataset, changed: set[str]) -> None:
        """Take on other settings, and keep the weights."""
        flow = self.flow
        if dataset.features != self.dataset.features:
            self.admit(assembly.sizes_of(settings, dataset))
            self.trainer.use_model(reshaping.carry_inputs(self.model, self.dataset, dataset))
            self.model.switch_off(flow.off)
            flow.origin = "carried"
        if dataset is not self.dataset:
            self.trainer.use_rows(dataset.train, dataset.test, dataset.most_scored)
            self.trainer.move_to(first_right=-1)
            flow.rearm(settings.stop, self.epoch)
        self._adopt(settings, dataset)
        if "biases" in changed and not settings.biases:
            self._spare_biases = self.model, [each.copy() for each in self.model.biases]
        self.model.configure(assembly.activations_of(settings, dataset.task), settings.biases)
        if "biases" in changed and settings.biases and self._spare_biases[0] is self.model:
            self.model.load(list(zip(self.model.weights, self._spare_biases[1], strict=True)))
        if changed & {"optimizer", "biases"}:
            self.trainer.forget_moments()
        if "stop" in changed:
            flow.stop_from = 0
        is_doubtful = changed & {"activation", "output", "biases", "stop"} or flow.halt == "stuck"
        if is_doubtful and flow.halt != "diverged":
            flow.halt = None  # Its reason for stopping may no longer be true.

    def _touch(self, command: Write | Paste | Switch) -> None:
        if isinstance(command, Switch):
            self.flow.off = edits.switched(self.flow.off, self.model, command)
            self.model.switch_off(self.flow.off)
        else:
            edits.write(self.model, command)
            self.trainer.last_finite[:] = self.model.memory.parameters
            self.flow.origin = "edited"
        if self.flow.halt != "epoch":
            self.flow.halt = None

    def _reshape(self, command: Reshape) -> None:
        settings = reshaping.reshaped_settings(self.settings, command)
        self.admit(assembly.sizes_of(settings, self.dataset))
        self.chosen.add("hidden")
        if self.flow.halt == "diverged":  # Such weights are not worth carrying over.
            self._start(self.settings, self.dataset, playing=True)
        start = self._drag
        if not (start and isinstance(command, Resize) and start.layer == command.layer):
            start = _Drag(command.layer, self.model, self.flow.model_copy(), self.is_untouched)

        model: Model | None = None
        if settings.hidden == start.model.sizes[1:-1]:
            model, self.flow.origin, self.flow.off = start.model, start.flow.origin, start.flow.off
        else:
            if not start.was_untouched:
                model = reshaping.carry_over(
                    start.model, command, settings, self.dataset.train, self.rule, self.epoch
                )
            self.flow.origin, self.flow.off = "carried" if model else "seed", []
        if model is not self.model:
            self.trainer.use_model(model or assembly.fresh_model(settings, self.dataset))
        self.settings, self._drag = settings, start
        self.flow.rearm(settings.stop, self.epoch)
