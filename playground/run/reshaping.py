"""What a command does to a run's settings and, where their shape changes, to its model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playground.data.catalogue import KINDS
from playground.data.dataset import Dataset
from playground.data.encoding import Task
from playground.engine import refit, reshape
from playground.engine.kernels import Rows
from playground.engine.model import MAX_HIDDEN_LAYERS, MAX_UNITS, Model
from playground.engine.phases import Rule
from playground.errors import InputError, refusal
from playground.run.assembly import conflicts
from playground.run.commands import Insert, Remove, Reshape, Resize
from playground.run.presets import usual_rate, with_usual
from playground.run.settings import Settings

_PROBE_ROWS = 512


def settings_after(
    old: Settings, values: Mapping[str, Any], chosen: set[str], task: Task
) -> tuple[Settings, set[str]]:
    """The settings with these values and what suits them, and the names now chosen."""
    # Only Python programs bring their own rows; pages know settings by their address keys.
    new, chosen = old.changed(values, by_key=old.data is not None), chosen | set(values)
    if len(set(new.activations)) > 1:
        chosen.add("hidden")
    if new.data and new.data != old.data:
        if KINDS[new.data].task != task:  # An output suits one kind of answer.
            chosen -= {"output", "loss"} - set(values)
        asked, new = new, with_usual(new, chosen, new.data)
        # What cannot go with the new data gives way to it.
        while dropped := set(conflicts(new, KINDS[str(new.data)].task)) & chosen - set(values):
            chosen -= dropped
            new = with_usual(asked, chosen, asked.data)
    elif new.optimizer != old.optimizer and "learning_rate" not in chosen:
        new = new.changed({"learning_rate": usual_rate(new, task)})
    return new, chosen


def reshaped_settings(settings: Settings, command: Reshape) -> Settings:
    """A new layer takes the activation of the one before it."""
    hidden, names = _hidden_after(settings.hidden, command), settings.activations
    if isinstance(command, Insert) and names:
        names.insert(command.layer, names[max(0, command.layer - 1)])
    elif isinstance(command, Remove):
        del names[command.layer]
    return settings.changed({"hidden": hidden, "activation": names or settings.activation})


def carry_inputs(model: Model, old: Dataset, new: Dataset) -> Model:
    """The model for other input features. New ones start silent; the rest make up for lost ones."""
    corners = np.array([[-1, -1], [1, 1]], np.float32)
    raw = new.source.raw[:_PROBE_ROWS] if new.source and len(new.source.raw) else corners
    sources = [old.features.index(name) if name in old.features else None for name in new.features]
    with np.errstate(all="ignore"):
        return reshape.change_inputs(model, sources, old.encode(raw), new.encode(raw))


def _hidden_after(hidden: tuple[int, ...], command: Reshape) -> tuple[int, ...]:
    """The new layer sizes, or an InputError."""
    places = len(hidden) + isinstance(command, Insert)
    if places == 0:
        raise InputError(f"There is no hidden layer to {command.type}.")
    if places > MAX_HIDDEN_LAYERS:
        raise InputError(f"A network can have at most {MAX_HIDDEN_LAYERS} hidden layers.")
    if not 0 <= command.layer < places:
        raise refusal("The layer's position", command.layer, f"from 0 to {places - 1}")
    before, after = hidden[: command.layer], hidden[command.layer :]
    if isinstance(command, Remove):
        return before + after[1:]
    if not 1 <= command.size <= MAX_UNITS:
        raise refusal("A layer's size", command.size, f"from 1 to {MAX_UNITS}")
    return (*before, command.size, *(after if isinstance(command, Insert) else after[1:]))


def carry_over(
    model: Model, command: Reshape, settings: Settings, rows: Rows, rule: Rule, epoch: int
) -> Model | None:
    """The model in its new shape, or None if its numbers are too large to carry."""
    model = model if all(each.all() for each in model.switches) else model.copy()
    random = np.random.RandomState([rule.seed, epoch % 2**32, command.layer])
    if len(rows.inputs) > _PROBE_ROWS:
        sample = random.choice(len(rows.inputs), _PROBE_ROWS, replace=False)
        rows = Rows(rows.inputs[sample], rows.targets[sample])
    probe = rows.inputs
    if len(probe) == 0:  # Weights written by hand, before any training.
        probe = random.uniform(-1, 1, (_PROBE_ROWS, model.sizes[0])).astype(np.float32)

    try:
        with np.errstate(all="ignore"):
            match command:
                case Resize(layer=layer, size=size):
                    result = reshape.resize_layer(model, layer, size, probe, random)
                case Insert(layer=layer, size=size):
                    name = settings.activations[layer]
                    result = reshape.insert_layer(model, layer, size, name, probe, random)
                case Remove(layer=layer):
                    result = reshape.remove_layer(model, layer, probe, random)
    except np.linalg.LinAlgError:
        return None
    if not np.isfinite(result.memory.parameters).all():
        return None
    widened = isinstance(command, Resize) and command.size >= model.sizes[command.layer + 1]
    if widened or len(rows.inputs) == 0:
        return result
    # A click can take longer than each size of a drag.
    return refit.steady(result, rows, rule, epoch, effort=1 if isinstance(command, Resize) else 6)
