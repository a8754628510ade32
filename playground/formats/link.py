"""Links: a snapshot, and what its sharer wants to say about it.

A link's bytes are the zlib stream of `NNPL`, a uint32 version and a packet. They travel in an
address as unpadded base64url, or are stored.
"""

import base64
import zlib
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, Field

from playground.errors import InputError
from playground.experiment.curve import MAX_SPANS
from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.experiment.status import Count
from playground.formats.snapshot import MAX_SNAPSHOT_BYTES, page_snapshot
from playground.frames import Prose
from playground.packing import pack, unpack
from playground.prose import plain_prose, read_markdown

MAX_URL_LENGTH = 1999
"""Chat apps and mail programs pass this much on whole."""
MAX_LONG_URL_LENGTH = 64_000
"""Browsers open this much. Such a link is made only where none can be stored."""
MAX_TITLE, MAX_NOTE = 100, 2000
FEWEST_SPANS = 32

_MAGIC = b"NNPL"
_PREFIX = _MAGIC + (1).to_bytes(4, "little")
MAX_LINK_BYTES = MAX_SNAPSHOT_BYTES + 50_000
_DAMAGED = "This link is cut short or has been altered. Ask for it again, and copy all of it."


class TitleAndNote(BaseModel):
    title: Annotated[str, Field(max_length=MAX_TITLE)] = ""
    note: Annotated[str, Field(max_length=MAX_NOTE)] = ""


class Caption(TitleAndNote):
    is_markdown: bool = False
    """The notes in 0.1.0's links are plain text, in which a * is only a *."""

    @classmethod
    def written(cls, words: TitleAndNote) -> Self:
        note = words.note.strip()
        return cls(title=words.title.strip(), note=note, is_markdown=bool(note))

    @property
    def prose(self) -> Prose:
        if self.is_markdown:
            return read_markdown(self.note, keeps_breaks=True)[0]
        return plain_prose(self.note)


class Link(BaseModel):
    caption: Caption
    playback: Playback
    snapshot: bytes
    compared_to: Count = 0
    """The epoch that its comparison has reached, if it has one."""


def link_bytes(link: Link) -> bytes:
    fields: dict[str, object] = {
        "caption": link.caption.model_dump(exclude_defaults=True),
        "playback": link.playback.model_dump(exclude_defaults=True, exclude={"play"}),
        "snapshot": np.frombuffer(link.snapshot, np.uint8),
    }
    if link.playback.compare:
        fields["compared_to"] = link.compared_to
    packed = _PREFIX + pack(fields)
    # Weights hardly compress, so trying hard on many of them only costs time.
    return zlib.compress(packed, level=9 if len(packed) < 50_000 else 0)


def write_link(
    run: Run,
    caption: Caption,
    playback: Playback,
    spans: int = MAX_SPANS,
    *,
    with_rows: bool = False,
    **more: Any,
) -> bytes:
    """`more` has any other fields of a `Link`."""
    saved = page_snapshot(run, spans, with_rows=with_rows)
    return link_bytes(Link(caption=caption, playback=playback, snapshot=saved, **more))


def stream_as_text(stream: bytes) -> str:
    """A zlib stream, as it goes in an address."""
    text = base64.urlsafe_b64encode(stream).rstrip(b"=").decode()
    # Markdown would cut off a last _ or -. A byte after the end of the stream is ignored.
    return text if text[-1:].isalnum() else f"{text}AA"


def write_inline(
    run: Run, caption: Caption, playback: Playback, room: int, **more: Any
) -> str | None:
    """The link in at most `room` characters, its curve thinned if need be; else None."""
    if 4 * sum(weights.size for weights in run.model.weights) > room and not run.is_untouched:
        return None
    spans = MAX_SPANS
    while spans >= FEWEST_SPANS:
        text = stream_as_text(write_link(run, caption, playback, spans, **more))
        if len(text) <= room:
            return text
        spans //= 2
    return None


def stream_in(text: str) -> bytes:
    """The reverse of `stream_as_text`."""
    if len(text) > MAX_LONG_URL_LENGTH:
        raise InputError(
            f"This link has {len(text):,} characters; none has over {MAX_LONG_URL_LENGTH:,}."
        )
    try:
        return base64.urlsafe_b64decode(text + "==")
    except ValueError:
        raise InputError(_DAMAGED) from None


def inflated(data: bytes, magic: bytes, most: int, what: str) -> bytes:
    """What a link's stream holds, which starts with `magic` and is smaller than `most` bytes."""
    stream = zlib.decompressobj()
    try:
        packed = stream.decompress(data, most)
    except zlib.error:
        raise InputError(_DAMAGED) from None
    if len(packed) == most:
        raise InputError(
            f"This link unpacks to more than the largest {what}, so it cannot be opened."
        )
    if not (stream.eof and packed.startswith(magic)):
        raise InputError(_DAMAGED)
    return packed


def read_inline(text: str) -> Link:
    return read_link(stream_in(text))


def read_link(data: bytes) -> Link:
    packed = inflated(data, _MAGIC, MAX_LINK_BYTES, "run")
    if not packed.startswith(_PREFIX):
        raise InputError("This link comes from a newer release. Upgrade to open it.")
    try:
        fields, _ = unpack(packed, len(_PREFIX))
        return Link.model_validate(fields | {"snapshot": fields["snapshot"].tobytes()})
    except ValueError, KeyError, AttributeError:
        raise InputError(_DAMAGED) from None
