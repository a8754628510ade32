"""What a page may send: a run's commands, and messages about the tab that holds it."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Base64Bytes, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError, from_json

from playground.errors import InputError, either, first_problem, refusal
from playground.experiment.commands import AnyCommand, Message
from playground.experiment.edits import AnyEdit, Strokes
from playground.formats.link import Caption, TitleAndNote
from playground.lessons.collecting import MOST_HAND_INS
from playground.lessons.hand_ins import MAX_NAME
from playground.lessons.parsing import MOST_CHOICES, MOST_STEPS
from playground.views.view import MAX_PROBE

MOST_FRAMES_OWED = 24

_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Base64 = Annotated[Base64Bytes, Field(strict=False)]
_Step = Annotated[int, Field(ge=0, lt=MOST_STEPS)]
_Choice = Annotated[int, Field(ge=0, lt=MOST_CHOICES)]


class Place(Message):
    """How far someone has got in a lesson."""

    step: _Step = 0
    done: Annotated[list[_Step], Field(max_length=MOST_STEPS)] = Field(default=[])
    answers: Annotated[
        list[Annotated[tuple[_Step, _Choice], Field(strict=False)]], Field(max_length=MOST_STEPS)
    ] = Field(default=[])


class Context(Message):
    """What a tab has besides its run. The page keeps it, and hands it back with the snapshot."""

    caption: Caption = Caption()
    caption_for: Annotated[str, Field(max_length=64)] = ""
    """The own data that the caption came with, if any. With other data, it is not shown."""
    place: Place | None = None
    comparison_plays: bool = False
    presents: _Key | None = None
    presents_rows_of: Annotated[str, Field(max_length=64)] | None = None
    """As `Membership.rows_of`."""
    forked_from: Annotated[str, Field(max_length=16)] | None = None


class Open(Message):
    """Start from an address or, if there is one, go on from a snapshot to the last epoch seen."""

    type: Literal["open"]
    address: str = ""
    settings: str = ""
    """The snapshot's own address, for its playback; `address` may be a link's."""
    context: Context = Context()
    snapshot: _Base64 | None = None
    history: dict[str, _Base64] | None = None
    epoch: int = 0
    rewound_to: int | None = None


class Measure(Message):
    """The size of the page's diagram, in pixels."""

    type: Literal["measure"]
    width: Annotated[int, Field(ge=1, le=20_000)]
    height: Annotated[int, Field(ge=1, le=20_000)]


class Pull(Message):
    """There is room for this many more frames."""

    type: Literal["pull"]
    frames: Annotated[int, Field(ge=1, le=MOST_FRAMES_OWED)] = 1


PULLS = {f'{{"type":"pull","frames":{count}}}': count for count in range(1, MOST_FRAMES_OWED + 1)}
"""Pulls as the page spells them. Nearly all messages are pulls, and a lookup beats parsing."""


class Action(Message):
    """A message that needs no fields. `docs/architecture.md` says what each one does."""

    type: Literal[
        "undo",
        "redo",
        "remedy",
        "cancel",
        "fork",
        "dismiss",
        "adopt",
        "attach",
        "discard",
        "set-up",
        "copy-lesson",
        "save-marks",
    ]


_Place = Annotated[int, Field(ge=0, le=10_000)]
_Places = Annotated[list[_Place], Field(max_length=3)]


def _none_or_two[Item](items: list[Item]) -> list[Item]:
    if len(items) not in (0, 2):
        raise PydanticCustomError("pair", "a list of two numbers, or an empty one")
    return items


class Look(Message):
    """Change these fields of the page's `View`. An empty list ends what it had begun."""

    type: Literal["look"]
    probe: Annotated[
        list[Annotated[float, Field(ge=-MAX_PROBE, le=MAX_PROBE)]], Field(max_length=8)
    ] = Field(default=[])
    unit: _Places = Field(default=[])
    tab: Literal["loss", "steps", "starts", "space", "landscape"] = "loss"
    stage: _Place = 0
    row: _Place = 0
    target: Annotated[list[_Place], Field(min_length=2, max_length=3)] = Field(default=[])
    space: _Places = Field(default=[])
    picked: _Place = 0
    cell: Annotated[list[_Place], AfterValidator(_none_or_two)] = Field(default=[])
    place: Annotated[list[Annotated[float, Field(ge=0, le=1)]], AfterValidator(_none_or_two)] = (
        Field(default=[])
    )
    drag: bool = False

    def changes(self) -> dict[str, Any]:
        given = self.model_dump(exclude_unset=True, exclude={"type", "drag"})
        return {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
        }


class Sketch(Strokes):
    """Show the network what is on the pad."""

    type: Literal["sketch"]
    drag: bool = False


class Rewind(Message):
    type: Literal["rewind"]
    epoch: int
    drag: bool = False


class BeginSweep(Message):
    type: Literal["starts"]
    count: int = 1000
    epochs: int = 2000
    grid: bool = False


class Load(Message):
    """Go to one of the many starts, counted from 0."""

    type: Literal["load"]
    result: int


class Matrices(Message):
    """Ask for a layer's weights and biases as text."""

    type: Literal["matrices"]
    layer: int


class Share(Message, TitleAndNote):
    """Make a link. If it has to be stored, or is to be `short`, then `key` owns it.

    If `key` owns a different link already, that stays as it is, and the reply has a new key.
    """

    type: Literal["share"]
    key: _Key
    from_start: bool = False
    short: bool = False
    hide: str = ""
    with_rows: bool = False


class Unshare(Message):
    type: Literal["unshare"]
    key: _Key


class Present(Message):
    """Open the room that `key` owns, or without one end the room."""

    type: Literal["present"]
    key: _Key | None = None
    with_rows: bool = False


class Announce(Message):
    """The next binary messages are a file: a table or a saved network, or rows to predict for."""

    type: Literal["upload"]
    name: Annotated[str, Field(max_length=1000)]
    size: Annotated[int, Field(ge=0, lt=2**53)]
    purpose: Literal["open", "predict"] = "open"
    choices: dict[str, Any] = Field(default={})
    ticket: Annotated[int, Field(ge=0, lt=2**53)] = 0
    """It comes back with all news of this file."""


class Choose(Message):
    """Read the file again, with these `Choices`."""

    type: Literal["choose"]
    choices: dict[str, Any]


class Ask(Message):
    """Predict for a typed row of one's own table: a cell for each input column, or none to stop."""

    type: Literal["ask"]
    cells: Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=1024)]


class Export(Message, TitleAndNote):
    """A recording has this title and note or, with neither, those on the page."""

    type: Literal["export"]
    format: str
    with_rows: bool = False


class Compare(Message):
    """Set `compare` to this text, and train the contenders from the start."""

    type: Literal["compare"]
    text: str


class CarryOn(Message):
    """End the comparison, and go on with one of its runs, counted from 0."""

    type: Literal["carry-on"]
    contender: int


class GoTo(Message):
    """Go to a step of the open lesson. The page may hand back what it has kept of it."""

    type: Literal["go-to"]
    step: _Step
    progress: Place | None = None
    snapshot: _Base64 | None = None
    """For a challenge: the learner's last network, which takes the place of the set-up's."""


class Answer(Message):
    type: Literal["answer"]
    step: _Step
    choice: _Choice


class CheckDraft(Message):
    type: Literal["draft"]
    text: str


class ReadLesson(Message):
    """Ask for a file's text, to edit it."""

    type: Literal["read-lesson"]
    data: _Base64


class TakeSetup(Message):
    """Ask for the run on screen, as a line of a lesson."""

    type: Literal["take-setup"]
    with_weights: bool = False


class HandIn(Message):
    """Pause and make a link; or make a file; or send it to the room that it was forked from."""

    type: Literal["hand-in"]
    name: Annotated[str, Field(max_length=2 * MAX_NAME)]
    to: Literal["link", "file", "room"] = "link"


class GivenFile(Message):
    name: Annotated[str, Field(max_length=1000)]
    size: Annotated[int, Field(ge=0, lt=2**53)]
    data: _Base64
    """A file that is over the limit comes without its bytes."""


class MarkFiles(Message):
    """Add files to the table of marks, which has had `start` of them. With 0, it starts afresh."""

    type: Literal["mark"]
    start: int = 0
    files: Annotated[list[GivenFile], Field(max_length=MOST_HAND_INS)]


class Received(Message):
    """The presenter's page has kept these hand-ins, so their senders can be told."""

    type: Literal["received"]
    ids: Annotated[list[Annotated[str, Field(max_length=32)]], Field(max_length=MOST_HAND_INS)]


class Show(Message):
    """Put a marked network on screen, by its row's id."""

    type: Literal["show"]
    row: int


# Plain unions flatten, so `get_args` lists every message. With `type`, they would not.
Teaching = (
    GoTo | Answer | CheckDraft | ReadLesson | TakeSetup | HandIn | MarkFiles | Received | Show
)
Request = (
    Open
    | Action
    | AnyCommand
    | AnyEdit
    | Measure
    | Look
    | Sketch
    | Rewind
    | BeginSweep
    | Load
    | Matrices
    | Share
    | Unshare
    | Present
    | Announce
    | Choose
    | Ask
    | Export
    | Compare
    | CarryOn
    | Teaching
)
Incoming = Pull | Request

_INCOMING: TypeAdapter[Incoming] = TypeAdapter(Annotated[Incoming, Field(discriminator="type")])
_TYPES = [
    name for kind in get_args(Incoming) for name in get_args(kind.model_fields["type"].annotation)
]


def decode(text: str | bytes) -> dict[str, Any]:
    try:
        fields = from_json(text)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise refusal("A command", text, 'a JSON object, such as {"type": "play"}')
    return fields


def parse(fields: dict[str, Any]) -> Incoming:
    kind = fields.get("type")
    if kind not in _TYPES:
        raise refusal("A command's type", kind, either(*_TYPES))
    try:
        return _INCOMING.validate_python(fields)
    except ValidationError as error:
        name, value, allowed, problem = first_problem(error, depth=1)
    if problem == "missing":
        raise InputError(f"The {kind} command needs a {name}.")
    if problem == "extra_forbidden":
        raise InputError(f"The {kind} command takes no {name}.")
    raise refusal(f"The {name} of {kind}", value, "base64" if "base64" in problem else allowed)
