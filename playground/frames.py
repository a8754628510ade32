"""The types of a frame's parts. Python builds them, and the page is checked against them.

A frame is a series of packets. Each names its `part`, which is one of the keys of `Frame`.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from playground.packing import pack

type Floats = NDArray[np.float32]
type Bytes = NDArray[np.uint8]
type Shades = NDArray[np.int8]
"""Places on the colour scale, from -127 to 127."""
type Greys = NDArray[np.uint8]
"""Square pictures, one after another and row by row, from 0 for black to 255 for white."""
type Texts = Sequence[str]
type Counts = Sequence[int]
type Packets = dict[str, bytes]
"""By the name of the part."""


def packet(part: str, fields: Mapping[str, object]) -> bytes:
    return pack({"part": part, **fields})


class Setup(TypedDict):
    address: str
    values: dict[str, str]  # Each setting, spelled as its control spells it.


class InputColumn(TypedDict):
    name: str
    values: NotRequired[Texts]
    typical: NotRequired[str]


class AxisTicks(TypedDict):
    places: list[float]
    texts: Texts


class OwnTable(TypedDict):
    name: str
    digest: str
    hasRows: bool
    columns: list[InputColumn]
    target: str
    travels: Texts  # What others get of it, even without its rows.
    classes: Texts
    axisTicks: list[AxisTicks]


class Data(TypedDict):
    table: OwnTable | None
    name: str
    options: Texts  # The settings that apply to this data.
    task: str
    scoreName: str
    isTruthTable: bool
    isSegments: bool
    isPictures: bool
    goal: str
    rawNames: Texts
    inputNames: Texts  # The network's inputs: the raw ones, or features of them.
    outputNames: Texts
    features: Texts
    possibleFeatures: Texts
    view: tuple[float, float]
    ticks: Sequence[float]
    outputRange: tuple[float, float]
    hasSurface: bool
    axes: tuple[int, int]  # The raw inputs along which maps are drawn.
    rest: Sequence[float]  # Where the other raw inputs are held.
    formula: str
    impossible: Texts  # The choices of output and loss that do not suit it.
    inputMaps: Shades
    inputSide: int
    raw: Floats
    roles: Bytes
    targets: Floats
    labels: Bytes  # The class of each of `targets` or, for multiclass data, of each row.


class Hint(TypedDict):
    cause: str
    remedy: str
    units: Sequence[tuple[int, int]]
    control: str


class Progress(TypedDict):
    state: str
    message: str
    playing: bool
    hint: NotRequired[Hint]
    milestone: str
    origin: Literal["seed", "carried", "edited", "imported"]
    epoch: int
    loss: str
    accuracy: str


class Answers(TypedDict, total=False):
    heads: Texts
    scores: Sequence[Texts]
    scoredOn: str
    confusion: list[list[int]]
    parameters: int
    # For a truth table:
    outputs: Floats
    grades: Bytes  # 0 is wrong, 1 right, 2 within 0.1, and 3 unknown.
    winners: Bytes
    # For one's own rows:
    losses: str
    chosen: str
    byClass: Sequence[Texts]  # Each class's name, recall and precision.
    actual: Floats
    predicted: Floats


class Overlay(TypedDict, total=False):
    lineMeans: str  # What `signals` are. They then replace the weights.
    lineNote: str
    signals: Floats
    probe: Sequence[float]
    answer: str
    winner: int | None
    values: Floats
    shades: Shades
    ends: Greys  # For pictures: the inputs' values, and those of any redrawn outputs.


class Network(Overlay):
    sizes: Counts
    shown: Counts  # How many of `edges` and `weights` belong to each layer.
    edges: NotRequired[NDArray[np.uint32]]  # Left out when all are shown, in order.
    weights: Floats
    biases: Floats
    off: Sequence[tuple[int, int]]
    numbers: NotRequired[Texts]  # To print: the weights, and then the biases.


class Shape(TypedDict):
    sizes: Counts
    inputNames: Texts
    outputNames: Texts
    pictureSide: int  # If it is not 0, an end that has no names is a picture.
    hasNumbers: bool


class Label(TypedDict):
    text: str
    x: float
    y: float
    anchor: Literal["left", "center", "right"]
    size: int


class Layout(TypedDict):
    width: int
    height: int
    sizes: Counts
    centres: list[float]
    units: Floats  # A row for each unit, with the fields of `views.geometry.Unit`.
    labels: list[Label]
    pictureColumns: Counts  # Their units are the pixels of one picture.
    hasInputNames: bool
    isCurved: bool
    lineWidths: list[float]  # By the step on the colour scale.
    numberPlaces: Floats  # The x and y of each of `Network.numbers`. Empty if they do not fit.
    numberSize: int


class Surface(TypedDict, total=False):
    surfaceSide: int
    surface: Shades
    winners: Bytes
    line: Floats  # In place of a surface, for one input.


class Maps(Surface):
    sizes: Counts
    side: int
    units: Shades


class Focus(TypedDict):
    unit: Counts | None
    side: NotRequired[int]
    shades: NotRequired[Shades]
    greys: NotRequired[Greys]


class Pictures(TypedDict, total=False):
    """This part and the five after it are empty for any other kind of data."""

    side: int
    classes: Texts
    credit: str
    isRedrawing: bool
    isDoodles: bool
    canTeach: bool
    first: Greys  # The first training pictures, which are those that hidden space places.
    drawings: Sequence[tuple[int, str]]  # The class and text of each drawing. They lead `first`.


class Tiles(TypedDict, total=False):
    sizes: Counts
    weights: Shades  # A picture for each of the first units after the inputs.
    pictures: Greys
    chosen: NDArray[np.uint16]  # For each unit after those, one of `pictures`.
    input: Greys
    output: Greys


class Varied(TypedDict, total=False):
    pictures: Greys


class Pad(TypedDict, total=False):
    seen: Greys
    picked: int | None
    answer: int
    bars: Sequence[tuple[int, float]]  # A class, and its chance.
    evidence: Shades
    redrawn: Greys


class Gallery(TypedDict, total=False):
    caption: str
    cell: Counts
    rows: Counts
    truths: Counts
    answers: Counts
    pictures: Greys
    redrawn: Greys


class Plane(TypedDict, total=False):
    points: Floats  # Across and up, from 0 to 1.
    labels: Bytes
    at: Sequence[float]
    decoded: Greys


class Levels(TypedDict, total=False):
    width: int  # The epochs in each span.
    losses: Floats
    levels: NDArray[np.uint16]
    logScale: list[float]
    testLevels: NDArray[np.uint16]
    testScale: list[float]


class Spans(TypedDict):
    epoch: int
    width: int


class PackedCurve(Levels):
    epoch: int
    firstRight: int | None
    validation: NotRequired[Floats]
    validationSpans: NotRequired[Spans]  # It may go on past the other curves.
    best: NotRequired[int]


class Contender(TypedDict):
    """How one of the compared runs is doing."""

    status: str
    scores: Sequence[Texts]


class ContenderName(TypedDict):
    name: str
    remark: str  # What else differs to suit it, or why it cannot train.
    canTrain: bool
    points: Counts  # Three numbers for each: across and down, out of 255, and its class.


class Compared(TypedDict, total=False):
    key: str
    label: str
    heads: Texts
    outputRange: tuple[float, float]
    contenders: list[ContenderName]


class Nested(TypedDict, total=False):
    packets: Bytes  # Each is named with a number, as in `surface 0`.


class Equation(TypedDict):
    """It reads: name = rule = numbers = value. The rule and the numbers may be empty."""

    name: str
    rule: str
    numbers: str
    value: str


class Study(TypedDict, total=False):
    tab: str
    # Step by step:
    stage: int
    stages: Sequence[tuple[str, int]]  # Each one's phase, and the column that it has reached.
    subject: str
    summary: str
    row: int
    rows: Texts
    working: list[Equation]
    place: tuple[int, int, int | None] | None  # The layer, unit and source that it is about.
    # Hidden space:
    layer: int
    units: Counts
    points: Floats
    grid: Floats
    perLine: int
    labels: Bytes
    key: Texts  # What each label stands for.
    names: Texts  # Each point's inputs, if there are only a few points.
    caption: str


class SweepGrid(TypedDict):
    sizes: Counts
    rates: Sequence[float]
    seeds: int


class SweepResults(TypedDict, total=False):
    summary: str
    note: str
    total: int
    isRunning: bool
    epochs: int
    needed: NDArray[np.uint16]  # For each finished start: the epochs that it took, or 0.
    grid: SweepGrid | None
    sampled: Counts  # The epochs at which `curves` are taken.
    curves: Floats


class Landscape(TypedDict, total=False):
    xs: Floats
    ys: Floats
    losses: Floats
    path: Floats
    caption: str


class Importance(TypedDict, total=False):
    fractions: list[tuple[str, float]]


class Timeline(TypedDict):
    marks: Sequence[tuple[int, str]]
    at: int | None  # The epoch on screen, while rewound.
    undoes: NotRequired[str | None]
    redoes: NotRequired[str | None]
    oldLayers: NotRequired[str | None]  # The layers from before a change of data, if they differ.
    note: NotRequired[str]  # What has been given up to stay within a budget.


class ColumnPreview(TypedDict):
    name: str
    role: str
    remark: str
    examples: str


class Candidate(TypedDict):
    label: str
    columns: Texts


class UploadDetails(TypedDict, total=False):
    fraction: float  # How much of the reading is done.
    problem: str
    digest: str
    sheets: Texts
    isFinal: bool  # It failed, and no choice of how to read it could help.
    choices: dict[str, object]  # What the person has decided.
    found: dict[str, object]  # How the file was read.
    columns: list[ColumnPreview]
    target: str
    candidates: list[Candidate]  # If the target is in doubt.
    task: str
    markers: Sequence[float]
    notes: Texts
    outline: str  # Only if it can be trained on.
    suitsNetwork: bool
    hasImages: bool  # It is a folder of images, so there is nothing to choose about its columns.
    side: int
    shown: Sequence[tuple[str, int]]  # Each class, and how many of `pictures` belong to it.
    pictures: Greys


type UploadState = Literal["idle", "arriving", "reading", "ready", "failed", "used"]


class Upload(UploadDetails):
    state: UploadState
    ticket: int
    name: str
    purpose: Literal["open", "predict"]
    size: int
    received: int


class Element(TypedDict):
    tag: str
    attributes: dict[str, str]
    children: list[str | Element]


type Prose = list[str | Element]


class CaptionText(TypedDict):
    title: str
    note: str


class Caption(CaptionText):
    prose: Prose


class LessonPlace(TypedDict):
    step: int  # Steps count from 0.
    done: Counts
    answers: Sequence[tuple[int, int]]  # A step, and the choice that was made there.


class LessonStep(TypedDict):
    title: str
    text: Prose
    choices: list[Prose]
    right: Counts
    hint: Prose
    waitsFor: Texts
    then: Prose  # It is shown once the step is done.
    pointsAt: Texts
    setup: str  # In words.
    rules: Texts  # For a challenge.


class Lesson(TypedDict, total=False):
    id: str
    title: str
    count: int
    step: LessonStep
    place: LessonPlace
    met: Sequence[bool]  # For each of `waitsFor`.
    isFresh: bool  # Nothing has been done in it yet, so the page may bring back earlier progress.
    hasSetup: bool
    hasChallenge: bool
    locked: Texts  # The controls that a challenge has fixed.
    next: str  # The name of the course's next lesson.


class Standing(TypedDict, total=False):
    """How the network on screen would be marked."""

    parameters: int
    isOverLimit: bool
    score: str
    passed: bool
    reason: str
    remark: str


class HandIn(TypedDict):
    url: str  # Empty if the network is too large for a link.
    promise: str
    verdict: str
    passed: bool


class Arrivals(TypedDict):
    """Hand-ins from a room that the presenter's page has yet to keep."""

    handIns: Sequence[tuple[str, str, str]]  # Each one's id, its lesson's id, and base64.


class MarkRow(TypedDict):
    id: int
    rank: int | None
    name: str
    source: str
    passed: bool
    score: str
    parameters: int | None
    reason: str
    canShow: bool


class Marks(TypedDict):
    lesson: str
    files: int  # How many of the page's files it has been given.
    summary: str
    isBusy: bool
    scoreName: str
    outputRange: tuple[float, float]
    rows: list[MarkRow]
    packets: Bytes  # A `Surface` for each row that has one: `surface 0`, and so on, by its id.


class Draft(TypedDict):
    title: str
    steps: list[LessonStep]
    mistakes: Sequence[tuple[int, str]]  # Each with its line.
    url: str  # Empty while there are mistakes.
    promise: str
    fileName: str


class Excerpt(TypedDict):
    """Text for the lesson editor: one line, or a whole lesson."""

    text: str
    isWhole: bool


class TabContext(TypedDict):
    caption: CaptionText
    place: LessonPlace | None
    comparison_plays: bool
    caption_for: str
    presents: str | None
    presents_rows_of: str | None
    forked_from: str | None


class TabState(TypedDict):
    address: str
    reach: Literal["computer", "network", "anyone"]  # Who can open this server's links.
    context: NotRequired[TabContext]
    isRecording: NotRequired[bool]
    showsRows: NotRequired[bool]
    audience: NotRequired[int]
    watching: NotRequired[Literal["live", "away", "ended", "empty"]]
    canRejoin: NotRequired[bool]  # For a fork: whether its room is still open.
    delivery: NotRequired[Literal["sending", "received"]]  # Of its last hand-in to that room.


class SharedLink(TypedDict):
    url: str
    title: str
    embed: str
    promise: str
    hasRows: bool
    key: NotRequired[str]  # These two are for a stored link.
    qr: NotRequired[str]


class Invitation(TypedDict):
    url: str
    qr: str


class Matrices(TypedDict):
    layer: int
    weights: str
    biases: str


class Download(TypedDict):
    name: str
    bytes: Bytes


class Unshared(TypedDict):
    key: str


class Reply(TypedDict):
    applied: int  # The id of the last message that was carried out.
    problems: Texts
    isSaved: bool  # Whether the last snapshot holds the effect of that message.


class SavedHistory(TypedDict):
    """Each new or changed record is a further field, which holds bytes."""

    applied: int
    isWhole: bool  # The earlier records are all dropped.
    dropped: Texts


class Snapshot(TypedDict):
    bytes: Bytes


class Frame(TypedDict):
    reply: Reply
    snapshot: Snapshot
    history: SavedHistory
    setup: Setup
    data: Data
    progress: Progress
    answers: Answers
    network: Network
    layout: Layout
    maps: Maps
    focus: Focus
    pictures: Pictures
    tiles: Tiles
    varied: Varied
    pad: Pad
    gallery: Gallery
    plane: Plane
    curve: PackedCurve
    study: Study
    starts: SweepResults
    landscape: Landscape
    importance: Importance
    timeline: Timeline
    upload: Upload
    compared: Compared
    comparison: Nested  # A `contender` and a `curve` for each that can train.
    surfaces: Nested  # A `surface` for each of those.
    caption: Caption
    lesson: Lesson
    standing: Standing
    arrivals: Arrivals
    marks: Marks
    tab: TabState
    handIn: HandIn
    draft: Draft
    excerpt: Excerpt
    share: SharedLink
    invitation: Invitation
    matrices: Matrices
    download: Download
    unshared: Unshared
