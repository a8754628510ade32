"""The commands that steer a run. Each carries itself out, and returns its effect.

A command that cannot be carried out raises an InputError, and leaves the run as it was.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from playground.data.matrices import read_matrix, read_numbers
from playground.errors import InputError, check_index, refusal
from playground.experiment import assembly
from playground.experiment.data_settings import next_seed
from playground.experiment.presets import usual_rate, with_values
from playground.experiment.run import Drag, Run
from playground.experiment.settings import Settings
from playground.experiment.transfer import Change
from playground.nn import reshape
from playground.nn.model import MAX_HIDDEN_LAYERS, MAX_UNITS, Layer

NEW_DATA, RESET = "the change of data", "the reset"

# Insert and Remove happen once, so they can afford more refitting than each size of a drag.
_CLICK_EFFORT = 6


class Effect(NamedTuple):
    """What a command did, for the run's history."""

    label: str = ""
    """What Undo calls it. It is empty if no work was changed, so that there is nothing to undo."""
    mark: str = ""
    """What the timeline says of it."""
    continues: bool = False
    """It is part of the same gesture as the change before it, so one Undo takes back both."""
    is_setup: bool = False
    """It changed a setting of a run that had not begun."""
    trains: bool = False


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )


class Command(Message):
    is_slow: ClassVar[bool] = False

    @abstractmethod
    def apply(self, run: Run) -> Effect: ...

    def belongs_to(self, drag: Drag) -> bool:
        """Any command that does not belong to a drag ends it first."""
        return False


def _mark(old: Settings, new: Settings) -> str:
    return ", ".join(new.describe(name) for name in new.differences(old) if name != "stop")


class Play(Command):
    type: Literal["play"] = "play"

    def apply(self, run: Run) -> Effect:
        run.set_status(run.status.resumed(run.settings.stop, run.epoch)._replace(playing=True))
        return Effect(trains=True)


class Pause(Command):
    type: Literal["pause"] = "pause"

    def apply(self, run: Run) -> Effect:
        run.set_status(run.status.paused())
        return Effect()


class Step(Command):
    """Train for one more epoch."""

    type: Literal["step"] = "step"

    def apply(self, run: Run) -> Effect:
        status = run.status.resumed(run.settings.stop, run.epoch)
        until = max(status.step_until, run.epoch) + 1
        run.set_status(status._replace(playing=False, step_until=until))
        return Effect(trains=True)


class Update(Command):
    """Learn from one more batch."""

    type: Literal["update"] = "update"

    def apply(self, run: Run) -> Effect:
        Step().apply(run)
        run.advance(1, work=0)
        run.set_status(run.status.paused())
        return Effect(trains=True)


class Reset(Command):
    """Go back to the starting weights: any that were typed in or, with `to_seed`, the seed's."""

    type: Literal["reset"] = "reset"
    to_seed: bool = False

    def apply(self, run: Run) -> Effect:
        parameters, has_moved = run.model.memory.parameters, run.trainer.started or run.off
        run.restart(run.settings, run.chosen, playing=False, typed=not self.to_seed)
        is_same = not has_moved and np.array_equal(parameters, run.model.memory.parameters)
        return Effect() if is_same else Effect(RESET)


class Set(Command):
    type: Literal["set"] = "set"
    values: dict[str, Any]
    """By their Python names."""

    def apply(self, run: Run) -> Effect:
        return set_values(run, self.values)


def set_values(run: Run, values: Mapping[str, Any], label: str = "") -> Effect:
    old, status = run.settings, run.status
    new, chosen = with_values(old, values, run.chosen, run.dataset, by_key=True)
    if not (changed := new.differences(old)):
        return Effect()
    dataset = assembly.dataset_of(new, run.own_data)
    if new.learning_rate == usual_rate(new, dataset):
        chosen -= {"learning_rate"}  # Back at its usual value, it counts as not chosen.
    kinds = {Settings.declared()[name].on_change for name in changed}
    fits = dataset.features != run.dataset.features or dataset.widths == run.dataset.widths
    restarts = "restart" in kinds or not fits or ("rows" in kinds and status.halt == "diverged")
    restarts = restarts or (run.trainer.started and dataset.holds_out_rows_of(run.dataset))
    is_setup = kinds == {"live"} and not run.trainer.started
    # A run that has not begun gets the start that its address gives.
    if restarts or (run.is_untouched and not run.off):
        run.restart(new, chosen, playing=status.playing or status.halt is not None)
    else:
        run.change(new, chosen)
    if not label:
        asked = next(name for name in (*values, *changed) if name in changed)
        label = NEW_DATA if "data" in changed else f"the change to {new.describe(asked)}"
    return Effect(label, _mark(old, new), is_setup=is_setup)


class Restart(Command):
    """Take a remedy: these settings, a Reset, and Play."""

    values: dict[str, Any]

    def apply(self, run: Run) -> Effect:
        set_values(run, self.values)
        run.restart(run.settings, run.chosen, playing=True, typed=True)
        return Effect("the remedy", trains=True)


class Reseed(Command):
    type: Literal["reseed"] = "reseed"

    def apply(self, run: Run) -> Effect:
        return set_values(run, {"seed": next_seed(run.settings.seed)}, "the new seed")


class Resample(Command):
    type: Literal["resample"] = "resample"

    def apply(self, run: Run) -> Effect:
        seed = next_seed(run.settings.data_seed)
        return set_values(run, {"data_seed": seed}, "the new sample")


class _Reshape(Command):
    is_slow = True

    def _check(self, run: Run, layer: int, size: int = 1, *, added: int = 0) -> None:
        places = len(run.settings.hidden) + added
        if places == 0:
            raise InputError(f"There is no hidden layer to {type(self).__name__.lower()}.")
        if places > MAX_HIDDEN_LAYERS:
            raise InputError(f"A network can have at most {MAX_HIDDEN_LAYERS} hidden layers.")
        check_index("The layer's position", layer, places)
        if not 1 <= size <= MAX_UNITS:
            raise refusal("A layer's size", size, f"from 1 to {MAX_UNITS:,}")


def _reshaped(old: Settings, run: Run) -> Effect:
    is_same = run.settings.hidden == old.hidden
    return Effect() if is_same else Effect("the reshape", _mark(old, run.settings))


class Resize(_Reshape):
    """With `drag`, training waits for a `Release`, and the whole drag is one change."""

    type: Literal["resize"] = "resize"
    layer: int
    size: int
    drag: bool = False

    def belongs_to(self, drag: Drag) -> bool:
        return self.layer == drag.layer

    def apply(self, run: Run) -> Effect:
        layer, size = self.layer, self.size
        self._check(run, layer, size)
        drag = run.drag or Drag(layer, run.state)
        old = drag.start.settings
        settings = old.changed({"hidden": (*old.hidden[:layer], size, *old.hidden[layer + 1 :])})
        run.admit(assembly.sizes_of(settings, run.dataset))
        if run.drag:
            run.load(drag.start)
        if size != old.hidden[layer]:
            change = Change(
                layer,
                lambda model, *sample: reshape.resize_layer(model, layer, size, *sample),
                effort=0 if size > old.hidden[layer] else 1,
            )
            run.reshape(settings, change)
        run.set_drag(drag if self.drag else None)
        return Effect() if self.drag else _reshaped(old, run)


class Release(Command):
    type: Literal["release"] = "release"

    def belongs_to(self, drag: Drag) -> bool:
        return True

    def apply(self, run: Run) -> Effect:
        old = run.drag.start.settings if run.drag else run.settings
        run.set_drag(None)
        return _reshaped(old, run)


class Insert(_Reshape):
    """The new layer takes the activation of the one before it."""

    type: Literal["insert"] = "insert"
    layer: int
    size: int

    def apply(self, run: Run) -> Effect:
        old, layer, size = run.settings, self.layer, self.size
        self._check(run, layer, size, added=1)
        hidden, names = list(old.hidden), old.activations
        name = names[max(0, layer - 1)] if names else str(old.activation)
        hidden.insert(layer, size)
        names.insert(layer, name)
        change = Change(
            layer,
            lambda model, *sample: reshape.insert_layer(model, layer, size, name, *sample),
            _CLICK_EFFORT,
        )
        run.reshape(old.changed({"hidden": hidden, "activation": names}), change)
        return _reshaped(old, run)


class Remove(_Reshape):
    type: Literal["remove"] = "remove"
    layer: int

    def apply(self, run: Run) -> Effect:
        old, layer = run.settings, self.layer
        self._check(run, layer)
        hidden, names = list(old.hidden), old.activations
        del hidden[layer], names[layer]
        change = Change(
            layer, lambda model, *sample: reshape.remove_layer(model, layer, *sample), _CLICK_EFFORT
        )
        run.reshape(old.changed({"hidden": hidden, "activation": names or old.activation}), change)
        return _reshaped(old, run)


def _type_in(run: Run, changes: Mapping[int, Layer]) -> Effect:
    layers = run.model.layers
    if all(all(map(np.array_equal, new, layers[at], strict=True)) for at, new in changes.items()):
        return Effect()
    run.set_weights([changes.get(at, layer) for at, layer in enumerate(layers)])
    return Effect("the typed weights", "edit")


class Write(Command):
    """Set one weight of a layer or, with no `source`, a bias. The last layer is the output."""

    type: Literal["write"] = "write"
    layer: int
    unit: int
    source: int | None = None
    value: str

    def apply(self, run: Run) -> Effect:
        check_index("The layer", self.layer, len(run.model.weights))
        weights, biases = (each.copy() for each in run.model.layers[self.layer])
        check_index("The unit", self.unit, len(biases))
        if self.source is None and not run.model.has_biases:
            raise InputError("Biases are off, so there is none to set.")
        if len(values := read_numbers(self.value, expected=1)) != 1:
            what = "bias" if self.source is None else "weight"
            raise InputError(f"A {what} is one number, such as 0.5 or -2.")
        [value] = values
        if self.source is None:
            biases[self.unit] = value
        else:
            check_index("The source", self.source, len(weights))
            weights[self.source, self.unit] = value
        return _type_in(run, {self.layer: (weights, biases)})


class LayerText(Message):
    layer: int
    weights: str
    biases: str = ""

    def read(self, run: Run) -> Layer:
        check_index("The layer", self.layer, len(run.model.weights))
        weights, biases = run.model.layers[self.layer]
        is_output = self.layer == len(run.settings.hidden)
        try:
            weights = read_matrix("weights", self.weights, weights.shape)
            if run.model.has_biases:
                biases = read_matrix("biases", self.biases, biases.shape)
        except InputError as error:
            name = "Output layer" if is_output else f"Hidden layer {self.layer + 1}"
            raise InputError(f"{name}: {error}") from None
        return weights, biases


class Paste(LayerText, Command):
    """Set a whole layer from matrices as text, and any `others` with it: all of them or none."""

    type: Literal["paste"] = "paste"
    others: Annotated[list[LayerText], Field(max_length=MAX_HIDDEN_LAYERS)] = Field(default=[])

    def apply(self, run: Run) -> Effect:
        return _type_in(run, {each.layer: each.read(run) for each in (self, *self.others)})


class Switch(Command):
    type: Literal["switch"] = "switch"
    layer: int
    unit: int
    on: bool

    def apply(self, run: Run) -> Effect:
        check_index("The hidden layer", self.layer, len(run.settings.hidden))
        check_index("The unit", self.unit, run.settings.hidden[self.layer])
        unit = self.layer, self.unit
        if self.on == (unit not in run.off):
            return Effect()
        run.switch_off(tuple(sorted({*run.off} ^ {unit})))
        return Effect("the switch of a unit", "switch")


AnyCommand = (
    Play
    | Pause
    | Step
    | Update
    | Reset
    | Reseed
    | Resample
    | Release
    | Set
    | Resize
    | Insert
    | Remove
    | Write
    | Paste
    | Switch
)
