"""Links: a snapshot, and what its sharer wants to say about it.

A link's bytes are the zlib stream of `NNPL`, a uint32 version and a packet. They travel in an
address as unpadded base64url, or are stored.
"""

import base64
import zlib
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from playground.errors import InputError
from playground.experiment.curve import MAX_SPANS
from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.formats.snapshot import MAX_SNAPSHOT_BYTES, snapshot
from playground.packing import pack, unpack

MAX_URL_LENGTH = 1999
"""Chat apps and mail programs pass this much on whole."""
MAX_LONG_URL_LENGTH = 64_000
"""Browsers open this much. Such a link is made only where none can be stored."""
MAX_TITLE, MAX_NOTE = 100, 2000

_MAGIC = b"NNPL"
_PREFIX = _MAGIC + (1).to_bytes(4, "little")
_MAX_BYTES = MAX_SNAPSHOT_BYTES + 50_000
_FEWEST_SPANS = 32
_DAMAGED = "This link is cut short or has been altered. Ask for it again, and copy all of it."


class Caption(BaseModel):
    title: Annotated[str, Field(max_length=MAX_TITLE)] = ""
    note: Annotated[str, Field(max_length=MAX_NOTE)] = ""


class Link(BaseModel):
    caption: Caption
    playback: Playback
    snapshot: bytes


def write_link(
    run: Run,
    caption: Caption,
    playback: Playback,
    spans: int = MAX_SPANS,
    *,
    with_rows: bool = False,
) -> bytes:
    fields = {
        "caption": caption.model_dump(exclude_defaults=True),
        "playback": playback.model_dump(exclude_defaults=True, exclude={"play"}),
        "snapshot": np.frombuffer(snapshot(run, spans, with_rows=with_rows), np.uint8),
    }
    packed = _PREFIX + pack(fields)
    # Weights hardly compress, so trying hard on many of them only costs time.
    return zlib.compress(packed, level=9 if len(packed) < 50_000 else 0)


def write_inline(
    run: Run, caption: Caption, playback: Playback, room: int, *, with_rows: bool = False
) -> str | None:
    """The link in at most `room` characters, its curve thinned if need be; else None."""
    if 4 * sum(weights.size for weights in run.model.weights) > room and not run.is_untouched:
        return None
    spans = MAX_SPANS
    while spans >= _FEWEST_SPANS:
        link = write_link(run, caption, playback, spans, with_rows=with_rows)
        text = base64.urlsafe_b64encode(link).rstrip(b"=")
        # Markdown would cut off a last _ or -. A byte after the end of the stream is ignored.
        if not text[-1:].isalnum():
            text += b"AA"
        if len(text) <= room:
            return text.decode()
        spans //= 2
    return None


def read_inline(text: str) -> Link:
    if len(text) > MAX_LONG_URL_LENGTH:
        raise InputError(
            f"This link has {len(text):,} characters; none has over {MAX_LONG_URL_LENGTH:,}."
        )
    try:
        data = base64.urlsafe_b64decode(text + "==")
    except ValueError:
        raise InputError(_DAMAGED) from None
    return read_link(data)


def read_link(data: bytes) -> Link:
    stream = zlib.decompressobj()
    try:
        packed = stream.decompress(data, _MAX_BYTES)
    except zlib.error:
        raise InputError(_DAMAGED) from None
    if len(packed) == _MAX_BYTES:
        raise InputError("This link unpacks to more than the largest run, so it cannot be opened.")
    if not (stream.eof and packed.startswith(_MAGIC)):
        raise InputError(_DAMAGED)
    if not packed.startswith(_PREFIX):
        raise InputError("This link comes from a newer release. Upgrade to open it.")
    try:
        fields, _ = unpack(packed, len(_PREFIX))
        return Link.model_validate(fields | {"snapshot": fields["snapshot"].tobytes()})
    except (ValueError, KeyError, AttributeError):
        raise InputError(_DAMAGED) from None
