"""The Flask app."""

import gc
import logging
import sys
from threading import Event
from time import perf_counter
from typing import Any

from flask import Flask, Response, request
from flask_sock import Sock
from simple_websocket import Server

from playground import assets
from playground.live.host import Host
from playground.live.session import Session
from playground.nn.compiled.compiler import compile_elsewhere, is_cached
from playground.server import guards
from playground.server.page import SCRIPTS, page, prepared_script
from playground.server.services import Services
from playground.server.socket import Socket
from playground.server.stream import SOCKET_OPTIONS, stream

_ready = Event()


def warm_up(services: Services) -> None:
    """Compile the kernels or load them from the cache, so that no visitor has to wait."""
    if not is_cached():
        print("Compiling the engine. This takes some seconds, the first time only.", flush=True)
        compile_elsewhere()
    session = Session(Host(perf_counter))
    session.receive('{"type": "open"}')
    session.work()
    session.next_messages()
    for name in SCRIPTS:
        prepared_script(name)
    gc.freeze()  # Numba leaves so many objects that a full collection would stall every page.
    sys.setswitchinterval(0.001)  # How long a busy thread may keep the GIL from the pages.
    services.admission.size.note_ready()
    _ready.set()


class _App(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """Name the route and not the path, which may hold a link's secret id."""
        logging.getLogger("playground").error("%s failed.", request.url_rule, exc_info=exc_info)


def create_app(services: Services) -> Flask:
    app = _App(__name__, root_path=str(assets.ROOT))
    app.config["SOCK_SERVER_OPTIONS"] = dict(SOCKET_OPTIONS)
    app.extensions["playground"] = services
    guards.install(app, services.hosting)
    app.register_blueprint(page)

    def socket(ws: Server) -> None:
        site = guards.site(services.hosting, services.network_url)
        stream(Socket(ws), services, guards.client_address(), site)

    Sock(app).route("/ws")(socket)

    @app.get("/healthz")
    def health() -> Response:
        text, status = ("ok", 200) if _ready.is_set() else ("starting", 503)
        return Response(text, status, mimetype="text/plain")

    return app
