"""The page and its scripts."""

import gzip
import random
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, current_app, render_template, request, url_for

from playground.assets import PLOTLY_SCRIPT, PLOTLY_VERSION, loading_script, style
from playground.data.builtin.catalogue import DATASETS
from playground.data.tables.choices import SEPARATORS
from playground.experiment.playback import REGIONS, Playback
from playground.experiment.settings import Settings
from playground.formats.exports import EXPORTS
from playground.formats.link import MAX_NOTE, MAX_TITLE
from playground.live.lessons import LESSONS
from playground.nn.model import MAX_HIDDEN_LAYERS, MAX_UNITS
from playground.server import thumbnails
from playground.server.guards import client_address
from playground.server.keys import is_id
from playground.server.links.service import GONE
from playground.server.links.store import Preview, StoreDownError
from playground.server.services import Services

page = Blueprint("page", __name__)
page.app_context_processor(lambda: {"style": style()})

_USUAL_PREVIEW = Preview(
    "Neural Playground", "Watch a neural network learn, and reshape it while it does."
)


@cache
def _scripts(root: Path) -> list[str]:
    return [path.relative_to(root).as_posix() for path in sorted(root.rglob("*.js"))]


def _modules() -> dict[str, str]:
    """The import map: `draw/plot` for `static/draw/plot.js`, and so on."""
    files = _scripts(Path(str(current_app.static_folder)))
    return {file.removesuffix(".js"): url_for("static", filename=file) for file in files}


def _services() -> Services:
    services: Services = current_app.extensions["playground"]
    return services


def _apology(status: int, heading: str, text: str) -> Response:
    """A 503 tries again by itself, at a random moment so that a class does not come all at once."""
    retry = random.randint(3, 6) if status == 503 else None
    response = Response(
        render_template("apology.html", heading=heading, text=text, retry=retry), status
    )
    response.retry_after = retry
    return response


def _playground(
    preview: Preview, opens: str = "", file: dict[str, str] | None = None
) -> Response | str:
    admission = _services().admission
    if not admission.has_capacity(client_address()):
        admission.turn_away()
        return _apology(
            503, "The playground is full", "Sorry! You will be let in when there is room."
        )
    return render_template(
        "index.html",
        preview=preview,
        opens=opens,
        file=file,
        exports=EXPORTS,
        separators=SEPARATORS,
        modules=_modules(),
        loading=loading_script(),
        plotly_url=url_for(".plotly", version=PLOTLY_VERSION),
        settings=Settings.declared() | Playback.declared(),
        datasets=DATASETS,
        groups=thumbnails.groups(),
        thumbnail=thumbnails.thumbnail,
        regions=REGIONS,
        lessons=LESSONS,
        limits={
            "layers": MAX_HIDDEN_LAYERS,
            "units": MAX_UNITS,
            "title": MAX_TITLE,
            "note": MAX_NOTE,
            "table": _services().hosting.limits.table_mb,
        },
    )


@page.get("/")
def index() -> Response | str:
    return _playground(_USUAL_PREVIEW)


@page.get("/s/<id_>")
def stored_link(id_: str) -> Response | str:
    try:
        preview = _services().links.store.preview(id_) if is_id(id_) else None
    except StoreDownError:
        return _apology(503, "One moment", "The link store is not answering.")
    return _playground(preview, f"stored={id_}") if preview else _apology(404, "No such link", GONE)


@page.get("/open/<token>")
def given_file(token: str) -> Response | str:
    if token not in _services().files:
        return _apology(404, "No such file", "It belonged to an earlier start of the playground.")
    file = {"name": _services().files[token][0], "url": url_for(".given_bytes", token=token)}
    return _playground(_USUAL_PREVIEW, file=file)


@page.get("/open/<token>/bytes")
def given_bytes(token: str) -> Response:
    _, data = _services().files.get(token) or abort(404)
    return Response(
        data, headers={"Cache-Control": "no-store"}, mimetype="application/octet-stream"
    )


@cache
def plotly_script(*, gzipped: bool) -> bytes:
    script = PLOTLY_SCRIPT.read_bytes()
    return gzip.compress(script, compresslevel=6) if gzipped else script


@page.get("/plotly-<version>.js")
def plotly(version: str) -> Response:
    gzipped = request.accept_encodings["gzip"] > 0
    response = Response(plotly_script(gzipped=gzipped), mimetype="text/javascript")
    response.vary.add("Accept-Encoding")
    if gzipped:
        response.content_encoding = "gzip"
    if version == PLOTLY_VERSION:
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
