"""From settings to the things that they describe: the data, the model and the rule."""

import numpy as np

from playground.data import catalogue
from playground.data.dataset import Dataset, Recipe
from playground.data.encoding import Task
from playground.engine.losses import LOSSES
from playground.engine.memory import Floats, padded
from playground.engine.model import Model
from playground.engine.optimizers import OPTIMIZERS
from playground.engine.phases import Rule
from playground.engine.starts import starting_layers
from playground.errors import InputError, refusal
from playground.run.settings import Settings

_USUAL_OUTPUT = {"flags": "sigmoid", "classes": "softmax", "values": "linear"}


def dataset_of(settings: Settings, own: Dataset | None) -> Dataset:
    if own and not own.is_builtin and settings.data in (None, catalogue.FILE):
        return own
    if settings.data is None:
        raise InputError("A run needs data.")
    options = catalogue.KINDS[settings.data].options
    recipe = Recipe(**{name: getattr(settings, name) for name in options})
    return catalogue.load(settings.data, recipe, signed=settings.output == "tanh")


def output_of(settings: Settings, task: Task) -> str:
    return _USUAL_OUTPUT[task] if settings.output == "auto" else settings.output


def _has_probabilities(settings: Settings, task: Task) -> bool:
    return task != "values" and output_of(settings, task) in ("sigmoid", "softmax")


def loss_of(settings: Settings, task: Task) -> str:
    if settings.loss != "auto":
        return settings.loss
    return "cross-entropy" if _has_probabilities(settings, task) else "squared"


def conflicts(settings: Settings, task: Task) -> dict[str, InputError]:
    """Settings that are fine alone but do not go with the others, by name."""
    found = {}
    if len(settings.activations) != len(settings.hidden):
        allowed = f"one name, or one for each of the {len(settings.hidden)} hidden layers"
        found["activation"] = refusal("activation", settings.activation, allowed)
    if settings.output == "softmax" and task != "classes":
        allowed = "sigmoid, tanh or linear, unless the greatest of several outputs is the answer"
        found["output"] = refusal("output", "softmax", allowed)
    if settings.loss == "cross-entropy" and not _has_probabilities(settings, task):
        allowed = "squared, unless a sigmoid or softmax output gives probabilities"
        found["loss"] = refusal("loss", "cross-entropy", allowed)
    return found


def outputs_for(dataset: Dataset) -> tuple[str, ...]:
    if dataset.table_encoding:
        return dataset.table_encoding.outputs_that_suit
    return "sigmoid", "softmax", "tanh", "linear"


def check(settings: Settings, dataset: Dataset) -> None:
    if errors := list(conflicts(settings, dataset.task).values()):
        raise errors[0]
    if output_of(settings, dataset.task) not in outputs_for(dataset):
        raise refusal("output", settings.output, f"{_USUAL_OUTPUT[dataset.task]} for this table")


def sizes_of(settings: Settings, dataset: Dataset) -> tuple[int, ...]:
    inputs, targets = dataset.train
    return inputs.shape[1], *settings.hidden, targets.shape[1]


def activations_of(settings: Settings, task: Task) -> list[str]:
    return [*settings.activations, output_of(settings, task)]


def fresh_model(settings: Settings, dataset: Dataset) -> Model:
    names = activations_of(settings, dataset.task)
    layers = starting_layers(
        sizes_of(settings, dataset), names, settings.seed, settings.init, settings.start_bias
    )
    return Model.of(layers, names, settings.biases)


def class_weights(targets: Floats, task: Task, balance: float) -> Floats:
    """(2, outputs), for a no and a yes. Rarer counts more, and the mean over the rows is 1."""
    yes = np.mean(targets > 0.5, axis=0)
    shares = np.array([0 * yes if task == "classes" else 1 - yes, yes])
    weights = np.where(shares > 0, np.maximum(shares, 1e-9) ** -balance, 0)
    totals = (weights * shares).sum(axis=None if task == "classes" else 0)
    return np.asarray(weights / np.maximum(totals, 1e-9), np.float32)


def rule_of(settings: Settings, dataset: Dataset) -> Rule:
    task, outputs = dataset.task, dataset.train.targets.shape[1]
    weights = scales = np.empty(0, np.float32)
    if settings.balance and task != "values" and dataset.has_rows:
        weights = class_weights(dataset.train.targets, task, settings.balance)
        weights = np.pad(weights, [(0, 0), (0, padded(outputs) - outputs)]).ravel()
    if not dataset.scaling.targets.is_plain:
        scales = np.resize(dataset.loss_scales.clip(1e-30, 1e30), outputs).astype(np.float32)
    # `float` keeps a default of 0 from giving the kernel a second signature.
    return Rule(
        float(settings.learning_rate),
        2**40 if settings.batch_size == "full" else settings.batch_size,
        OPTIMIZERS[settings.optimizer].code,
        LOSSES[loss_of(settings, task)],
        settings.seed,
        one_winner=task == "classes",
        sums_gradients=settings.gradients == "sum",
        shuffles=settings.shuffle,
        l1=float(settings.l1),
        l2=float(settings.l2),
        dropout=float(settings.dropout),
        class_weights=weights,
        loss_scales=scales,
    )
