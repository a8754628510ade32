"""From settings to the things that they describe: the data, the model and the hyperparameters."""

import numpy as np

from playground.data.builtin import catalogue
from playground.data.builtin.recipe import Recipe
from playground.data.dataset import Dataset
from playground.data.own import OwnData
from playground.data.pictures.dataset import Pictures
from playground.data.tasks import MULTICLASS, Task
from playground.errors import InputError, refusal
from playground.experiment.settings import Settings
from playground.nn.compiled.memory import Floats, padded
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.initializers import initial_layers
from playground.nn.losses import LOSSES
from playground.nn.model import Model
from playground.nn.optimizers import OPTIMIZERS

OUTPUTS = "sigmoid", "softmax", "tanh", "linear", "step"

_DEFAULTS = Settings()


def dataset_of(settings: Settings, own: OwnData | None) -> Dataset:
    dataset = _whole_dataset(settings, own)
    if settings.stop == "best" and dataset.can_validate:
        dataset = dataset.validated
    if isinstance(dataset, Pictures):
        dataset = dataset if dataset.drawn else dataset.with_examples(settings.examples)
        return dataset.redrawn if settings.redraw else dataset
    return dataset


def _whole_dataset(settings: Settings, own: OwnData | None) -> Dataset:
    if own and settings.data == catalogue.FILE:
        return own
    return catalogue.load(settings.data, recipe_of(settings), signed=settings.output == "tanh")


def recipe_of(settings: Settings) -> Recipe:
    """Settings that this data does not use stay at their defaults, so that it is made only once."""
    unused = unused_settings(settings)
    return Recipe(*(getattr(_DEFAULTS if it in unused else settings, it) for it in Recipe._fields))


def unused_settings(settings: Settings) -> set[str]:
    """Those that describe other kinds of data than this one."""
    return set(Recipe._fields) - set(catalogue.DATA_CHOICES[settings.data].options)


def output_of(settings: Settings, task: Task) -> str:
    return task.usual_output if settings.output == "auto" else settings.output


def _has_probabilities(settings: Settings, task: Task) -> bool:
    return task.has_probabilities(output_of(settings, task))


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
    if settings.output == "softmax" and task is not MULTICLASS:
        allowed = "sigmoid, tanh or linear, unless the greatest of several outputs is the answer"
        found["output"] = refusal("output", "softmax", allowed)
    if settings.output == "step" and not task.has_classes:
        allowed = "sigmoid, tanh or linear, unless the targets are classes such as 0 and 1"
        found["output"] = refusal("output", "step", allowed)
    if settings.loss == "cross-entropy" and not _has_probabilities(settings, task):
        allowed = "squared, unless a sigmoid or softmax output gives probabilities"
        found["loss"] = refusal("loss", "cross-entropy", allowed)
    return found


def outputs_for(dataset: Dataset) -> tuple[str, ...]:
    """A table's classes are 0 and 1, and its quantities have no bounds."""
    return dataset.task.table_outputs if dataset.origin or dataset.picture_side else OUTPUTS


def check(settings: Settings, dataset: Dataset) -> None:
    if errors := list(conflicts(settings, dataset.task).values()):
        raise errors[0]
    if output_of(settings, dataset.task) not in outputs_for(dataset):
        what = "pictures" if dataset.picture_side else "this table"
        raise refusal("output", settings.output, f"{dataset.task.usual_output} for {what}")
    if settings.redraw and not dataset.picture_side:
        raise InputError("Only pictures can be redrawn. Choose some, such as data=handwriting.")


def sizes_of(settings: Settings, dataset: Dataset) -> tuple[int, ...]:
    inputs, outputs = dataset.widths
    return inputs, *settings.hidden, outputs


def activations_of(settings: Settings, task: Task) -> list[str]:
    return [*settings.activations, output_of(settings, task)]


def fresh_model(settings: Settings, dataset: Dataset) -> Model:
    names = activations_of(settings, dataset.task)
    layers = initial_layers(
        sizes_of(settings, dataset), names, settings.seed, settings.init, settings.start_bias
    )
    return Model.of(layers, names, bool(settings.biases))


def class_weights(targets: Floats, task: Task, balance: float) -> Floats:
    """(2, outputs), for a target of 0 and of 1. A rarer class counts more, and the mean is 1."""
    frequencies = task.class_frequencies(np.mean(targets > 0.5, axis=0))
    weights = np.where(frequencies > 0, np.maximum(frequencies, 1e-9) ** -balance, 0)
    weights /= np.maximum((weights * frequencies).sum(axis=0), 1e-9)
    if task is MULTICLASS:
        weights = np.vstack([0 * weights.T, weights.T])
    return np.asarray(weights, np.float32)


def hyperparameters_of(settings: Settings, dataset: Dataset) -> Hyperparameters:
    task, outputs = dataset.task, dataset.train.targets.shape[1]
    weights = scales = np.empty(0, np.float32)
    if settings.balance and task.has_classes and dataset.has_rows:
        weights = class_weights(dataset.train.targets, task, settings.balance)
        weights = np.pad(weights, [(0, 0), (0, padded(outputs) - outputs)]).ravel()
    if not dataset.scaling.targets.is_plain:
        scales = np.resize(dataset.loss_scales.clip(1e-30, 1e30), outputs).astype(np.float32)
    # `float` keeps a default of 0 from giving the kernel a second signature.
    return Hyperparameters(
        float(settings.learning_rate),
        max(1, len(dataset.train.inputs)) if settings.batch_size == "full" else settings.batch_size,
        OPTIMIZERS[settings.optimizer].code,
        LOSSES[loss_of(settings, task)],
        settings.seed,
        is_multiclass=task is MULTICLASS,
        sums_gradients=settings.gradients == "sum",
        shuffles=settings.shuffle,
        learns_biases=settings.biases is True,
        l1=float(settings.l1),
        l2=float(settings.l2),
        dropout=float(settings.dropout),
        variation=float(settings.variation if dataset.picture_side else 0),
        picture_side=dataset.picture_side,
        class_weights=weights,
        loss_scales=scales,
    )
