"""The page and its scripts."""

import gzip
import hashlib
import random
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from flask import Blueprint, Response, abort, current_app, g, render_template, request, url_for

from playground import assets
from playground.data.samples import SAMPLES, sample_file
from playground.page.markup import Preview, render_page
from playground.server.guards import client_address
from playground.server.keys import is_id
from playground.server.links.service import GONE
from playground.server.links.store import StoreDownError
from playground.server.services import Services

page = Blueprint("page", __name__)
page.app_context_processor(lambda: {"style": assets.style(), "icon_url": assets.icon_url()})

SCRIPTS: dict[str, Callable[[], bytes]] = {
    "main": partial(assets.script, "main"),
    "plotly": assets.plotly_script,
}


class _Script(NamedTuple):
    gzipped: bytes
    version: str


@cache
def prepared_script(name: str) -> _Script:
    source = SCRIPTS[name]()
    return _Script(gzip.compress(source, compresslevel=6), hashlib.sha256(source).hexdigest()[:12])


def _script_url(name: str) -> str:
    return url_for(".script", name=name, version=prepared_script(name).version)


def _compressed(gzipped: bytes, mimetype: str) -> Response:
    is_accepted = request.accept_encodings["gzip"] > 0
    response = Response(gzipped if is_accepted else gzip.decompress(gzipped), mimetype=mimetype)
    response.vary.add("Accept-Encoding")
    if is_accepted:
        response.content_encoding = "gzip"
    return response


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


def _playground(preview: Preview, opens: str = "", file: dict[str, str] | None = None) -> Response:
    admission = _services().admission
    if not admission.has_capacity(client_address()):
        admission.turn_away()
        return _apology(
            503, "The playground is full", "Sorry! You will be let in when there is room."
        )
    html = render_page(
        preview,
        _services().hosting.limits.table_mb,
        root=url_for(".index"),
        script_url=_script_url("main"),
        plotly_url=_script_url("plotly"),
        nonce=g.nonce,
        opens=opens,
        file=file,
    )
    return _compressed(gzip.compress(html.encode(), compresslevel=5), "text/html")


@page.get("/")
def index() -> Response:
    return _playground(Preview())


@page.get("/s/<id_>")
def stored_link(id_: str) -> Response:
    try:
        preview = _services().links.store.preview(id_) if is_id(id_) else None
    except StoreDownError:
        return _apology(503, "One moment", "The link store is not answering.")
    return _playground(preview, f"stored={id_}") if preview else _apology(404, "No such link", GONE)


@page.get("/s/<id_>/bytes")
def stored_bytes(id_: str) -> Response:
    """For `Network.load`."""
    try:
        body = _services().links.store.get(id_) if is_id(id_) else None
    except StoreDownError:
        abort(503)
    return _private_bytes(body or abort(404))


@page.get("/open/<token>")
def given_file(token: str) -> Response:
    if token not in _services().files:
        return _apology(404, "No such file", "It belonged to an earlier start of the playground.")
    file = {"name": _services().files[token][0], "url": url_for(".given_bytes", token=token)}
    return _playground(Preview(), file=file)


@page.get("/open/<token>/bytes")
def given_bytes(token: str) -> Response:
    _, data = _services().files.get(token) or abort(404)
    return _private_bytes(data)


def _private_bytes(data: bytes) -> Response:
    return Response(
        data, headers={"Cache-Control": "no-store"}, mimetype="application/octet-stream"
    )


@page.get("/samples/<name>.csv")
def sample(name: str) -> Response:
    if name not in SAMPLES:
        abort(404)
    return Response(sample_file(name), mimetype="text/csv")


@page.get("/<any(main, plotly):name>-<version>.js")
def script(name: str, version: str) -> Response:
    response = _compressed(prepared_script(name).gzipped, "text/javascript")
    if version == prepared_script(name).version:
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
