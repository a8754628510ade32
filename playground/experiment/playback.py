"""How a run is shown. None of this changes what it learns."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from playground.data.features import FEATURES
from playground.errors import either
from playground.experiment.comparison import MOST_VALUES, tidy_comparison
from playground.experiment.declaration import SPLIT, Declared, Setting, number_menu, some_of
from playground.experiment.settings import Settings

REGIONS = {
    "header": "Header",
    "settings": "Settings",
    "layers": "Layer sliders",
    "results": "Result",
    "curve": "Loss curve",
    "how": "How it works",
}
TABS = {
    "loss": "Loss",
    "steps": "Step by step",
    "starts": "Many starts",
    "space": "Hidden space",
    "landscape": "Landscape",
}
_CONTROLS = [
    "play",
    "step",
    "reset",
    "reseed",
    "undo",
    "speed",
    "depth",
    "log",
    "discrete",
    "test",
    "gradient",
    "numbers",
    "hints",
    "lessons",
    "tabs",
    "weights",
    "compare",
    "pad",
    "gallery",
]
_KEYS = [setting.key for setting in Settings.declared().values()]
HIDEABLE = list(dict.fromkeys([*REGIONS, *_CONTROLS, *_KEYS, *FEATURES]))

_ON_OFF = {False: "0", True: "1"}


class Playback(Declared):
    speed: Annotated[
        Annotated[float, Field(ge=1, le=10**6)] | Literal["max"],
        Setting(
            "speed",
            "Speed",
            "How many epochs pass each second. An epoch is one pass over the training rows.",
            offers={**number_menu(1, 2, 5, 10, 20, 50, 100, 300, 1000, 10_000), "max": "max"},
            limits="max, or a number of epochs a second from 1 to a million",
        ),
    ] = 50
    play: Annotated[
        bool | None,  # None: only if the address is bare
        Setting("play", "Play", "Whether training starts at once.", offers=_ON_OFF),
    ] = None
    log: Annotated[
        bool,
        Setting(
            "log", "Log axis", "Give each tenfold fall in the loss the same height.", offers=_ON_OFF
        ),
    ] = False
    discrete: Annotated[
        bool,
        Setting(
            "discrete",
            "Answer only",
            "Show only the answer, and not how sure it is.",
            offers=_ON_OFF,
        ),
    ] = False
    test: Annotated[
        bool,
        Setting(
            "test",
            "Test points",
            "Also show the points that it does not learn from.",
            offers=_ON_OFF,
        ),
    ] = False
    gradient: Annotated[
        bool,
        Setting(
            "gradient",
            "Gradients",
            "Colour each line by its gradient, not its weight.",
            offers=_ON_OFF,
        ),
    ] = False
    numbers: Annotated[
        bool,
        Setting(
            "numbers", "Numbers", "Print each weight and bias of a small network.", offers=_ON_OFF
        ),
    ] = False
    hints: Annotated[
        str,
        Setting(
            "hints",
            "Hints",
            "Whether to say why learning fails.",
            offers={"on": "On", "off": "Off"},
            place="help",
        ),
    ] = "on"
    slice: Annotated[
        tuple[Annotated[int, Field(ge=1, le=7)], Annotated[int, Field(ge=1, le=7)]],
        SPLIT,
        Setting(
            "slice",
            "Slice",
            "The two inputs along which the map is drawn.",
            limits="two inputs' numbers from 1 to 7, such as 1,3",
        ),
    ] = (1, 2)
    shows: Annotated[
        int,
        Field(ge=1, le=6),
        Setting("shows", "Of", "The output that the map shows.", limits="a number from 1 to 6"),
    ] = 1
    tab: Annotated[
        str, Setting("tab", "Tab", "The view that is open under the diagram.", offers=TABS)
    ] = "loss"
    compare: Annotated[
        str,
        AfterValidator(tidy_comparison),
        Setting(
            "compare",
            "Compare",
            "Train several values of one setting side by side, from the same start.",
            limits=f"a setting's key, a colon and 2 to {MOST_VALUES} values, such as rate:0.1,0.3",
            explains=True,
        ),
    ] = ""
    hide: Annotated[
        tuple[str, ...],
        SPLIT,
        some_of(HIDEABLE),
        Setting(
            "hide", "Hide", "What to leave off the page.", limits=f"any of {either(*HIDEABLE)}"
        ),
    ] = ()


GROUPS: tuple[type[Declared], ...] = (Settings, Playback)
BY_KEY = {
    setting.key: (group, name) for group in GROUPS for name, setting in group.declared().items()
}
"""Each setting's group and Python name, by its key in an address or a lesson."""
