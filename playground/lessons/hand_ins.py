"""Making a hand-in: a saved network with a student's name in it, as a file or as a link."""

from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.formats.link import (
    FEWEST_SPANS,
    MAX_TITLE,
    Caption,
    Link,
    link_bytes,
    stream_as_text,
)
from playground.formats.snapshot import snapshot

MAX_NAME = MAX_TITLE


def tidy_name(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    shown = "".join(
        each if each.isprintable() or each in "\u200c\u200d" else " " for each in text[:1000]
    )
    return " ".join(shown.split())[:MAX_NAME]


def hand_in_file(run: Run, name: str) -> bytes:
    """A saved network with a name in it. The optimiser's state is left out, to keep links short."""
    state = run.state.paused()._replace(typed_start=None, best=None)
    if state.trainer:
        lean = state.trainer._replace(moments=None, last_finite=None, update=0)
        state = state._replace(trainer=lean)
    return snapshot(run, FEWEST_SPANS, author=name, state=state)


def hand_in_address(file: bytes, name: str) -> str:
    link = Link(caption=Caption(title=name), playback=Playback(), snapshot=file)
    return f"link={stream_as_text(link_bytes(link))}"
