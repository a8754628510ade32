"""A server for one Python program's network, on this computer and at a secret address."""

import secrets
from threading import Thread

from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from playground.live.host import SharedRun
from playground.server.app import create_app
from playground.server.hosting import Hosting
from playground.server.listener import bind
from playground.server.local import server_on
from playground.server.services import Services


class PrivateServer:
    def __init__(self, shared: SharedRun, port: int) -> None:
        hosting, secret = Hosting(environment={}), secrets.token_urlsafe(24)
        self._services = Services(hosting, shared=shared)
        app = DispatcherMiddleware(NotFound(), {f"/{secret}": create_app(self._services)})
        with bind(hosting.host, port, may_move=False, option="the argument port") as socket:
            self._server = server_on(socket, app)
        self.url = f"http://{hosting.host}:{self._server.server_address[1]}/{secret}/"
        Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self._services.admission.close()
        self._server.shutdown()
