"""A recording: one HTML file with a run's frames, and all that the page needs to draw them."""

import base64
import gzip
import re
from functools import cache
from itertools import accumulate

from playground.assets import PLOTLY_SCRIPT, STATIC, style, templates
from playground.formats.subject import Subject
from playground.frames import diagram, maps, parts, tables
from playground.frames.framer import packet
from playground.frames.verdict import summary
from playground.frames.view import View, check_drawable
from playground.insight import finish
from playground.insight.report import importance
from playground.run.checkpoint import Checkpoint, spread_out
from playground.run.declaration import as_text
from playground.run.playback import Playback
from playground.run.settings import Settings

_MOST_FRAMES, _FEWEST_FRAMES = 150, 24
_WORK = 8_000_000_000
_EACH_FRAME = {
    "data": parts.data,
    "progress": parts.progress,
    "network": diagram.network,
    "maps": maps.maps,
    "answers": parts.answers,
}


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


@cache
def _renderer() -> dict[str, object]:
    modules, wanted = {}, ["replay"]
    while wanted:
        source = (STATIC / f"{(name := wanted.pop())}.js").read_bytes()
        modules[name] = _data_url("text/javascript", source)
        imports = re.findall(r'^import [^;]*from "([^"]+)";', source.decode(), re.MULTILINE)
        wanted += [each for each in imports if each not in modules]
    return {
        "modules": modules,
        "plotly": _packed(PLOTLY_SCRIPT.read_bytes()),
        "icon_url": _data_url("image/svg+xml", (STATIC / "icon.svg").read_bytes()),
        "style": style(),
    }


def _frames(subject: Subject) -> list[bytes]:
    """What holds throughout; then each moment. `data` is left out where it has not changed."""
    run, view = subject.run, View(subject.playback, hides_rows=not subject.with_rows)
    rows = 3000 + 2 * sum(len(each.inputs) for each in run.dataset.scored)
    count = min(max(_WORK // (rows * run.model.work_per_row), _FEWEST_FRAMES), _MOST_FRAMES)
    past = [each for each in subject.past if each.epoch <= run.epoch]
    earlier = spread_out([*past, Checkpoint.of(run)], run.dataset, count)[:-1]

    values = {name: as_text(value) for name, value in vars(subject.playback).items()}
    fixed = packet("setup", {"address": "", "values": values}) + packet(
        "curve", parts.curve(run, view)
    )
    encoding = run.dataset.encoding
    shares = finish(importance(run, encoding)) if encoding and run.dataset.has_rows else {}
    frames, data = [fixed + packet("importance", tables.importance_fields(shares))], b""
    for checkpoint in *earlier, None:
        moment = checkpoint.to_run(run.dataset) if checkpoint else run
        built = {name: packet(name, build(moment, view)) for name, build in _EACH_FRAME.items()}
        if built["data"] == data:
            del built["data"]
        data = built.get("data", data)
        frames.append(b"".join(built.values()))
    return frames


def write(subject: Subject) -> bytes:
    check_drawable(subject.run.model.sizes)
    frames = _frames(subject)
    page = (
        templates()
        .get_template("recording.html")
        .render(
            title=subject.caption.title or summary(subject.run),
            note=subject.caption.note,
            frames=_packed(b"".join(frames)),
            ends=list(accumulate(map(len, frames))),
            settings=Settings.declared() | Playback.declared(),
            limits={},
            **_renderer(),
        )
    )
    return page.encode()
