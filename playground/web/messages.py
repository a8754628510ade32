"""What a page may send: a run's commands, and messages about the tab that holds it."""

from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import Base64Bytes, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from playground.errors import InputError, either, refusal
from playground.formats.link import Caption
from playground.run.commands import Command, Message
from playground.web.keys import KEY_PATTERN

MOST_FRAMES_OWED = 24

_Key = Annotated[str, Field(pattern=KEY_PATTERN)]


class Context(Message):
    """What a tab has besides its run. The page keeps it, and hands it back with the snapshot."""

    caption: Caption = Caption()
    presents: _Key | None = None
    presents_rows_of: Annotated[str, Field(max_length=64)] | None = None
    """As `Attendance.rows_of`."""
    forked_from: Annotated[str, Field(max_length=16)] | None = None


class Open(Message):
    """Start from an address or, if there is one, go on from a snapshot to the last epoch seen."""

    type: Literal["open"]
    address: str = ""
    settings: str = ""
    """The snapshot's own address, for its playback; `address` may be a link's."""
    context: Context = Context()
    snapshot: Annotated[Base64Bytes, Field(strict=False)] | None = None
    epoch: int = 0


class Pull(Message):
    """There is room for this many more frames."""

    type: Literal["pull"]
    frames: Annotated[int, Field(ge=1, le=MOST_FRAMES_OWED)] = 1


PULLS = {f'{{"type":"pull","frames":{count}}}': count for count in range(1, MOST_FRAMES_OWED + 1)}
"""As the page spells them. Nearly all messages are these, so they are worth knowing by sight."""


class TabAct(Message):
    """`fork` copies a room's run; `dismiss` hides a link's caption."""

    type: Literal["fork", "dismiss"]


_Place = Annotated[int, Field(ge=0, le=10_000)]
_Places = Annotated[list[_Place], Field(max_length=3)]


class Look(Message):
    """Change these fields of the page's `View`. An empty list ends what it had begun."""

    type: Literal["look"]
    probe: Annotated[list[Annotated[float, Field(ge=-1e6, le=1e6)]], Field(max_length=8)] = Field(
        default=[]
    )
    unit: _Places = Field(default=[])
    tab: Literal["loss", "steps", "starts", "space", "landscape"] = "loss"
    stage: _Place = 0
    row: _Place = 0
    target: Annotated[list[_Place], Field(min_length=2, max_length=3)] = Field(default=[])
    space: _Places = Field(default=[])

    def changes(self) -> dict[str, Any]:
        given = self.model_dump(exclude_unset=True, exclude={"type"})
        return {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
        }


class StudyAct(Message):
    """`remedy` takes the one on offer; `cancel` ends many starts."""

    type: Literal["undo", "remedy", "cancel"]


class Rewind(Message):
    type: Literal["rewind"]
    epoch: int
    drag: bool = False


class TryStarts(Message):
    type: Literal["starts"]
    count: int = 1000
    epochs: int = 2000
    grid: bool = False


class Load(Message):
    """Go to one of the many starts, counted from 0."""

    type: Literal["load"]
    result: int


Study: TypeAlias = StudyAct | Rewind | TryStarts | Load


class Matrices(Message):
    """Ask for a layer's weights and biases as text."""

    type: Literal["matrices"]
    layer: int


class Share(Message, Caption):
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


class UploadAct(Message):
    """Train a new network on the file, go on with the one on screen, or forget the file."""

    type: Literal["adopt", "attach", "discard"]


class Ask(Message):
    """Predict for a typed row of one's own table: a cell for each input column, or none to stop."""

    type: Literal["ask"]
    cells: Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=1024)]


class Take(Message, Caption):
    """A recording has this title and note or, with neither, those on the page."""

    type: Literal["export"]
    format: str
    with_rows: bool = False


Request: TypeAlias = (
    Open
    | TabAct
    | Command
    | Look
    | Study
    | Matrices
    | Share
    | Unshare
    | Present
    | Announce
    | Choose
    | UploadAct
    | Ask
    | Take
)
Incoming: TypeAlias = Pull | Request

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
        problem = error.errors()[0]
    name = f"{problem['loc'][1]!s:.40}"
    if problem["type"] == "missing":
        raise InputError(f"The {kind} command needs a {name}.")
    if problem["type"] == "extra_forbidden":
        raise InputError(f"The {kind} command takes no {name}.")
    allowed = problem["msg"].removeprefix("Input should be ").replace("String should", "text, and")
    raise refusal(
        f"The {name} of {kind}", problem["input"], "base64" if name == "snapshot" else allowed
    )
