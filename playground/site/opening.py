"""The recording that plays while Python loads. `static/sources/opening.js` plays it."""

import json
from itertools import accumulate, product
from math import inf, isqrt

import numpy as np

from playground.frames import packet
from playground.live.session import Session
from playground.packing import unpack
from playground.site.worker import SiteHost
from playground.views.diagram import shape
from playground.views.geometry import layout

_FRAMES_PER_SECOND, _MOST_SECONDS = 60, 15
_MOST_TURNS_PER_FRAME = 2
_MOST_WORK = 1_000_000_000
"""Python has to do the recorded training again before it takes over. This takes half a second."""
_MOST_BYTES = {"frames": 1_000_000, "layouts": 300_000}


def _layouts(session: Session) -> bytes:
    """For many sizes of page, so that the nearest one is hardly stretched."""
    player = session.tab.active_player
    drawn = shape(player.run, player.view)
    count = isqrt(_MOST_BYTES["layouts"] // len(packet("layout", layout(drawn, 640, 400))))
    widths, heights = (np.geomspace(*ends, count).round() for ends in [(260, 2600), (180, 1400)])
    return b"".join(
        packet(f"layout {at}", layout(drawn, int(width), int(height)))
        for at, (width, height) in enumerate(product(widths, heights))
    )


def record(address: str) -> bytes:
    """The frames that a session sends after it opens this address, by a clock of our own."""
    frames = list[bytes]()
    session = Session(SiteHost(lambda: len(frames) / _FRAMES_PER_SECOND))
    session.receive(json.dumps({"type": "open", "address": address}))
    wait, first_epoch = 0.0, session.tab.active_player.run.epoch
    while wait < inf and len(frames) < _MOST_SECONDS * _FRAMES_PER_SECOND:
        session.outbox.pulled(1)
        frames.append(b"".join(it for it in session.next_messages() if not _is_snapshot(it)))
        run = session.tab.active_player.run
        work, revision = (run.epoch - first_epoch) * run.work_per_epoch, run.revision
        if sum(map(len, frames)) > _MOST_BYTES["frames"] or work > _MOST_WORK:
            break
        for _ in range(_MOST_TURNS_PER_FRAME):
            if wait := session.work():
                break
        if run.revision != revision:
            wait = 0  # The last epoch has yet to be shown.
    chunks = [_layouts(session), *frames]
    fields = {
        "framesPerSecond": _FRAMES_PER_SECOND,
        "ends": list(accumulate(map(len, chunks))),
        "bytes": np.frombuffer(b"".join(chunks), np.uint8),
    }
    return packet("opening", fields)


def _is_snapshot(message: bytes) -> bool:
    """A page that had one would resume from it after a reload, and wait with nothing to show."""
    return bool(unpack(message)[0]["part"] == "snapshot")
