"""Where lessons come from: the course, those that a site adds, a link and a file."""

import hashlib
import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from playground.errors import InputError, either, refusal
from playground.formats.link import MAX_LONG_URL_LENGTH, inflated, stream_as_text, stream_in
from playground.lessons.lesson import Lesson
from playground.lessons.parsing import MAX_LESSON_LENGTH, read_lesson

COURSE = (
    "start",
    "weights",
    "neuron",
    "line",
    "luck",
    "winner",
    "rate",
    "backpropagation",
    "classic",
    "depth",
    "overfitting",
    "optimisers",
    "handwriting",
    "redraw",
)
CHALLENGES = "smallest-spiral", "one-unit-circle", "few-points"
FOLDER = Path(__file__).with_name("course")
ADDED = Path(__file__).with_name("added")
"""`playground site` puts a teacher's own lessons here, in the copy that a browser gets."""
ADDRESS_KEYS = "lesson", "lesson-text"
LESSON_SUFFIXES = ".md", ".markdown", ".md.txt"

_MAGIC = b"NNPT"
_PREFIX = _MAGIC + (1).to_bytes(4, "little")
_MAX_BYTES = 4 * MAX_LESSON_LENGTH + len(_PREFIX) + 1


class Opened(NamedTuple):
    lesson: Lesson
    address: str
    id: str
    """Progress and hand-ins are kept under this. It is a name, or a checksum of the text."""


@cache
def _paths() -> dict[str, Path]:
    ours = {name: FOLDER / f"{name}.md" for name in (*COURSE, *CHALLENGES)}
    return ours | {path.stem: path for path in ADDED.glob("*.md")}


@cache
def title_of(name: str) -> str:
    """For one of our own, without the time that reading it all would take."""
    return _paths()[name].read_text("utf-8").partition("\n")[0].removeprefix("# ")


@cache
def _named(name: str) -> Lesson:
    return read_lesson(_paths()[name].read_text("utf-8"))


def slug(words: str) -> str:
    """Words as they can go in a file's name."""
    return "-".join(re.findall(r"[^\W_]+", words.lower()))[:60]


def address_of(source: str) -> str:
    """The part after the # of a link that holds a whole lesson."""
    text = stream_as_text(zlib.compress(_PREFIX + source.encode(), level=9))
    if len(text) > MAX_LONG_URL_LENGTH:
        raise InputError("The lesson is too long for a link. Shorten it, or split it in two.")
    return f"lesson-text={text}"


def open_source(source: str, address: str | None = None) -> Opened:
    lesson = read_lesson(source)
    digest = hashlib.sha256(lesson.source.strip().encode()).hexdigest()[:16]
    return Opened(lesson, address or address_of(lesson.source), digest)


def text_of_file(data: bytes) -> str:
    from playground.data.tables.records import decoded  # A static site fetches its library late.

    if len(data) > _MAX_BYTES:
        raise InputError(f"A lesson can have at most {MAX_LESSON_LENGTH:,} characters.")
    return decoded(data)


def open_file(data: bytes) -> Opened:
    return open_source(text_of_file(data))


def lesson_in_file(path: str) -> Opened:
    from playground.formats.files import read_file  # A browser has no files, or its library.

    data = read_file(path, most=_MAX_BYTES + 1)
    try:
        return open_file(data)
    except InputError as error:
        raise InputError(f"{path!r} is not a lesson that can be used.\n{error}") from None


def open_address(address: str) -> Opened:
    """From `lesson=NAME` or `lesson-text=…`."""
    key, _, rest = address.partition("=")
    if key == "lesson":
        if rest not in _paths():
            raise refusal("lesson", rest, either(*_paths()))
        return Opened(_named(rest), address, rest)
    data = inflated(stream_in(rest), _MAGIC, _MAX_BYTES, "lesson")
    if not data.startswith(_PREFIX):
        raise InputError("This lesson comes from a newer release. Upgrade to open it.")
    return open_source(data.removeprefix(_PREFIX).decode(errors="replace"), address)


def following(id_: str) -> str:
    """The next lesson of the course, if there is one. The course leads on to a challenge."""
    order = (*COURSE, CHALLENGES[0])
    return order[order.index(id_) + 1] if id_ in COURSE else ""
