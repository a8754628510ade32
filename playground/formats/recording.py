"""A recording: one HTML file with a run's frames, and all that the page needs to draw them."""

import base64
import gzip
import html
import sys
import tempfile
import webbrowser
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

from playground.analysis import finish
from playground.analysis.report import importance
from playground.assets import data_url, icon_url, plotly_script, script, style, templates
from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.formats.source import ExportSource
from playground.frames import packet
from playground.screen import in_notebook, show_in_notebook
from playground.views import diagram, maps, pad, parts, pictures, tables
from playground.views.geometry import layout
from playground.views.verdict import summary
from playground.views.view import View, check_drawable

_MOST_FRAMES, _FEWEST_FRAMES = 150, 24
_WORK = 8_000_000_000
_AREAS = [(width, height) for width in (340, 560, 900, 1400) for height in (280, 420, 600)]
"""A recording has no server to lay out its diagram, so it stretches the nearest of these."""
_EACH_FRAME: dict[str, Callable[[Run, View], Mapping[str, object]]] = {
    "shape": diagram.shape,
    "data": parts.data,
    "progress": parts.progress,
    "network": diagram.network,
    "maps": maps.maps,
    "answers": parts.answers,
    "pictures": pictures.description,
    "tiles": pictures.tiles,
    "gallery": pad.gallery,
}


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


@cache
def _renderer() -> dict[str, object]:
    return {
        "script_url": data_url("text/javascript", script("replay")),
        "plotly": _packed(plotly_script()),
        "icon_url": icon_url(),
        "style": style(),
    }


def _frames(source: ExportSource) -> list[bytes]:
    """What holds throughout; then each moment. Parts that have not changed are left out."""
    run, view = source.run, View(source.playback, hides_rows=not source.with_rows)
    rows = 3000 + 2 * sum(len(each.inputs) for each in run.dataset.scored)
    count = min(max(_WORK // (rows * run.model.work_per_row), _FEWEST_FRAMES), _MOST_FRAMES)
    fractions = finish(importance(run)) if run.own_data and run.dataset.has_rows else {}
    fixed: dict[str, Mapping[str, object]] = {
        "setup": parts.setup("", source.playback),
        "curve": parts.curve(run, view),
        "importance": tables.importance_fields(fractions),
    }
    frames, last = [b"".join(packet(*each) for each in fixed.items())], dict[str, bytes]()
    source.past.recover(run)
    for moment in chain(map(Run, source.past.moments(run, count - 1)), [run]):
        built = {name: packet(name, build(moment, view)) for name, build in _EACH_FRAME.items()}
        news = [data for name, data in built.items() if data != last.get(name)]
        if built["shape"] != last.get("shape"):
            shape = diagram.shape(moment, view)
            news += [packet(f"layout {at}", layout(shape, *it)) for at, it in enumerate(_AREAS)]
        frames.append(b"".join(news))
        last = built
    return frames


def write(source: ExportSource) -> bytes:
    check_drawable(source.run.model.sizes)
    frames = _frames(source)
    page = (
        templates()
        .get_template("recording.html")
        .render(
            title=source.caption.title or summary(source.run),
            note=source.caption.prose,
            frames=_packed(b"".join(frames)),
            ends=list(accumulate(map(len, frames))),
            settings=Settings.declared() | Playback.declared(),
            limits={},
            is_recording=True,
            **_renderer(),
        )
    )
    return page.encode()


def show(page: bytes) -> Path | None:
    """Put a recording in the notebook, or else in the browser. Returns the browser's file."""
    if in_notebook():
        show_in_notebook(
            f'<iframe srcdoc="{html.escape(page.decode())}" title="A recording of the training" '
            'sandbox="allow-scripts" style="width: 100%; height: 680px; border: 0"></iframe>'
        )
        return None
    # Ubuntu's Firefox is a snap, which cannot see the system's temporary folder.
    folder = snap if (snap := Path.home() / "snap/firefox/common").is_dir() else None
    with tempfile.NamedTemporaryFile(
        prefix="network-", suffix=".html", dir=folder, delete=False
    ) as file:
        file.write(page)
    if not webbrowser.open(Path(file.name).as_uri()):
        print(f"There is no browser to open. The recording is at {file.name}", file=sys.stderr)
    return Path(file.name)
