"""Serving from a terminal, on any operating system."""

import secrets
import webbrowser
from socket import socket
from threading import Thread
from typing import Any
from wsgiref.types import WSGIApplication

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from playground.server.app import create_app, warm_up
from playground.server.hosting import Hosting
from playground.server.listener import Listener
from playground.server.services import Services


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Request lines hold visitors' addresses and links' secret ids."""


def server_on(listening: socket, app: WSGIApplication) -> BaseWSGIServer:
    host, port = listening.getsockname()[:2]
    return make_server(
        host, port, app, threaded=True, request_handler=_QuietHandler, fd=listening.fileno()
    )


def serve(
    hosting: Hosting, listener: Listener, file: tuple[str, bytes] | None, *, open_browser: bool
) -> None:
    def get_ready() -> None:
        warm_up(services)
        if file:
            print(f"To open {file[0]}, go to {url}")
        listener.announce()
        if open_browser:
            webbrowser.open(url)

    services = Services(hosting, listener.network_url)
    url = listener.url
    if file:  # Others may reach this server, so the file's address is a secret.
        token = secrets.token_urlsafe(16)
        services.files[token], url = file, f"{url}open/{token}"
    server = server_on(listener.socket, create_app(services))
    # On a thread, so that the main one is free to hear Ctrl-C.
    Thread(target=get_ready, daemon=True).start()
    server.serve_forever()
