"""Every setting, declared once. Checks, messages, addresses and controls all come from here.

Snapshots and addresses leave out defaults, so a released default must never change.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from playground.data.pictures import drawings
from playground.errors import either
from playground.experiment.data_settings import SEED_LIMITS, DataSettings, Seed
from playground.experiment.declaration import AS_TYPED, SPLIT, Setting, as_text, number_menu
from playground.nn.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from playground.nn.initializers import INITIALIZERS
from playground.nn.model import MAX_HIDDEN_LAYERS, MAX_UNITS
from playground.nn.optimizers import OPTIMIZERS

_Strength = Annotated[float, Field(ge=0, le=100), AS_TYPED]
_STRENGTHS = {0: "None", **number_menu(0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 1)}


def _activations(value: Any) -> str:
    """One name for all hidden layers, or one for each between commas."""
    names = value.split(",") if isinstance(value, str) else value
    if not (0 < len(names) <= MAX_HIDDEN_LAYERS and all(it in HIDDEN_ACTIVATIONS for it in names)):
        raise ValueError
    return ",".join(names if len(set(names)) > 1 else names[:1])


class Settings(DataSettings):
    """What decides a run's weights, epoch by epoch."""

    examples: Annotated[
        str,
        AfterValidator(drawings.tidy_examples),
        Setting(
            "examples",
            "Added examples",
            "Drawings that are added to the training pictures, under their classes' numbers.",
            "rows",
            limits=drawings.FORM,
            explains=True,
        ),
    ] = ""
    redraw: Annotated[
        bool,
        Setting(
            "redraw",
            "Redraw",
            "Teach the network to draw each picture again, after squeezing it through a narrow "
            "layer. Such a network is called an autoencoder.",
            "restart",
            {False: "0", True: "1"},
        ),
    ] = False
    hidden: Annotated[
        tuple[Annotated[int, Field(ge=1, le=MAX_UNITS)], ...],
        Field(max_length=MAX_HIDDEN_LAYERS),
        SPLIT,
        Setting(
            "layers",
            "Hidden layers",
            "How many units each hidden layer has.",
            on_change="restart",
            limits=f"a list of up to {MAX_HIDDEN_LAYERS} sizes, each from 1 to {MAX_UNITS:,}",
        ),
    ] = (4,)
    activation: Annotated[
        str | list[str],
        AfterValidator(_activations),
        Setting(
            "activation",
            "Activation",
            "The curve that each hidden unit puts its sum through.",
            offers={name: activation.label for name, activation in HIDDEN_ACTIVATIONS.items()},
            limits=f"{either(*HIDDEN_ACTIVATIONS)}; or one of those for each hidden layer",
            place="learning",
            typed=False,
        ),
    ] = "tanh"
    learning_rate: Annotated[
        float,
        Field(gt=0, le=1000),
        AS_TYPED,
        Setting(
            "rate",
            "Learning rate",
            "How far each update moves the weights.",
            offers=number_menu(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 1, 3, 10),
            limits="a number above 0 and at most 1000",
            place="learning",
        ),
    ] = 0.5
    batch_size: Annotated[
        Annotated[int, Field(ge=1, le=10**9)] | Literal["full"],
        AS_TYPED,
        Setting(
            "batch",
            "Batch",
            "How many rows the network looks at before each update.",
            offers={
                1: "1 row",
                **number_menu(2, 10, 25, 50, template="{} rows"),
                "full": "All rows",
            },
            limits="full, or a whole number from 1 to a billion",
            place="learning",
        ),
    ] = 10
    optimizer: Annotated[
        str,
        Setting(
            "optimizer",
            "Optimiser",
            "The rule that turns gradients into changes of the weights.",
            offers={name: optimizer.label for name, optimizer in OPTIMIZERS.items()},
            place="updates",
        ),
    ] = "sgd"
    gradients: Annotated[
        str,
        Setting(
            "gradients",
            "Gradients",
            "Whether an update averages its rows' gradients, or adds them up.",
            offers={"mean": "Averaged", "sum": "Summed"},
            place="updates",
        ),
    ] = "mean"
    shuffle: Annotated[
        bool,
        Setting(
            "shuffle",
            "Rows",
            "Whether the rows come in a new order each epoch.",
            offers={True: "Shuffled", False: "In order"},
            place="updates",
        ),
    ] = True
    output: Annotated[
        str,
        Setting(
            "output",
            "Output",
            "The activation of the output. With tanh, no and yes are -1 and 1. "
            "A step answers only 0 or 1, and learns by the perceptron rule.",
            offers={"auto": "Automatic", "softmax": "Softmax"}
            | {name: ACTIVATIONS[name].label for name in ("sigmoid", "tanh", "linear", "step")},
            place="model",
        ),
    ] = "auto"
    biases: Annotated[
        bool | Literal["fixed"],
        Setting(
            "biases",
            "Biases",
            "A bias is a number that a unit adds to its sum. Training leaves fixed ones alone.",
            offers={True: "Learned", "fixed": "Fixed", False: "Off"},
            place="model",
        ),
    ] = True
    loss: Annotated[
        str,
        Setting(
            "loss",
            "Loss",
            "The measure of error that training makes smaller.",
            offers={
                "auto": "Automatic",
                "cross-entropy": "Cross-entropy",
                "squared": "Squared error",
            },
            place="model",
        ),
    ] = "auto"
    l1: Annotated[
        _Strength,
        Setting(
            "l1",
            "L1 penalty",
            "Pulls every weight towards zero with the same force, and so removes weak ones.",
            offers=_STRENGTHS,
            limits="a number from 0 to 100",
            place="regularization",
        ),
    ] = 0
    l2: Annotated[
        _Strength,
        Setting(
            "l2",
            "L2 penalty",
            "Pulls each weight towards zero in proportion to its size.",
            offers=_STRENGTHS,
            limits="a number from 0 to 100",
            place="regularization",
        ),
    ] = 0
    dropout: Annotated[
        float,
        Field(ge=0, le=0.95),
        AS_TYPED,
        Setting(
            "dropout",
            "Dropout",
            "The chance that a hidden unit is silenced for a row, while training only.",
            offers={0: "None", **number_menu(0.1, 0.2, 0.3, 0.5)},
            limits="a number from 0 to 0.95",
            place="regularization",
        ),
    ] = 0
    variation: Annotated[
        float,
        Field(ge=0, le=3),
        AS_TYPED,
        Setting(
            "variation",
            "Variation",
            "Each time a training picture is used, it is slanted, shifted, resized and speckled "
            "afresh. So the network never runs out of new examples.",
            offers={0: "None", 0.5: "A little", 1: "Some", 2: "A lot"},
            limits="a number from 0 to 3",
            place="pictures",
        ),
    ] = 0
    balance: Annotated[
        float,
        Field(ge=0, le=1),
        AS_TYPED,
        Setting(
            "balance",
            "Rare classes",
            "Makes a mistake on a rare class count for more; at 1, every class counts the same.",
            offers={0: "As they are", 0.5: "Count more", 1: "Count equally"},
            limits="a number from 0 to 1",
            place="model",
        ),
    ] = 0
    init: Annotated[
        str,
        Setting(
            "init",
            "Weights",
            "The range of the random starting weights. Automatic suits it to each layer.",
            "restart",
            {"auto": "Automatic"} | {name: start.label for name, start in INITIALIZERS.items()},
            place="start",
        ),
    ] = "auto"
    start_bias: Annotated[
        Annotated[float, Field(ge=-100, le=100)] | Literal["random"],
        AS_TYPED,
        Setting(
            "bias",
            "Biases",
            "What every bias starts at.",
            "restart",
            {**number_menu(0, 0.1, 1), "random": "Like weights"},
            "random, or a number from -100 to 100",
            "start",
        ),
    ] = 0
    seed: Annotated[
        Seed,
        Setting(
            "seed",
            "Seed",
            "The number that picks the starting weights and the order of the rows.",
            on_change="restart",
            limits=SEED_LIMITS,
            place="start",
        ),
    ] = 0
    stop: Annotated[
        Annotated[int, Field(ge=1, le=10**12)] | Literal["right", "learned", "best", "never"],
        AS_TYPED,
        Setting(
            "stop",
            "Stop",
            "When training stops by itself. It has learned when every row of a table, or 95% of "
            "points, is within 0.1 of its target. For amounts, it needs an R² of 0.95. "
            "The best epoch is found by setting a fifth of the training points aside.",
            offers={
                "learned": "When learned",
                "right": "When all right",
                "best": "At its best",
                "never": "Never",
                **number_menu(100, 200, 300, 1000, 10_000, template="At epoch {:,}"),
            },
            limits="right, learned, best, never, or an epoch from 1 to a trillion",
            place="learning",
        ),
    ] = "learned"

    def differences(self, other: Settings) -> list[str]:
        """The names of the settings that have other values there."""
        return [name for name, value in vars(self).items() if value != getattr(other, name)]

    def describe(self, name: str) -> str:
        """One setting in a few words, such as "rate 0.1"."""
        key = self.declared()[name].key
        if name in ("points", "table", "rows", "doodles", "examples"):
            return f"the {key}"
        return f"{key} {as_text(getattr(self, name)) or 'none'}"

    @property
    def drawn_length(self) -> int:
        """The characters that drawings take, which is nearly all that the settings do."""
        return len(self.points) + len(self.doodles) + len(self.examples)

    @property
    def activations(self) -> list[str]:
        """One for each hidden layer."""
        names = str(self.activation).split(",")
        return names * len(self.hidden) if len(names) == 1 else names
