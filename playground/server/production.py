"""Serving a class: gunicorn, with one gevent worker for each process.

The app is imported only inside a worker, after gevent has made threads and sockets cooperative.
"""

import gc
import logging
import sys
import threading
import time
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from playground.errors import InputError
from playground.server.hosting import Hosting
from playground.server.listener import Listener


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, hosting: Hosting, listener: Listener) -> None:
        self._hosting, self._listener = hosting, listener
        super().__init__()

    def load_config(self) -> None:
        settings = {
            "bind": f"fd://{self._listener.socket.detach()}",
            "workers": self._hosting.workers,
            "worker_class": "gevent",
            "worker_connections": 4000,  # More than are admitted, so the rest can be told to wait.
            "timeout": 300,  # A small host may take minutes over the first compilation.
            "graceful_timeout": 5,
            "loglevel": "error",  # Its warnings hold visitors' addresses.
            "forwarded_allow_ips": "",  # --trusted-proxies decides that.
            "control_socket_disable": True,
            "post_worker_init": lambda worker: self._started(worker),
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        import gevent.event
        import gevent.threadpool

        from playground.server.app import create_app, warm_up
        from playground.server.services import Services

        try:
            self._services = Services(self._hosting, self._listener.network_url)
        except InputError as error:
            logging.getLogger("playground").error("%s", error)
            sys.exit(Arbiter.WORKER_BOOT_ERROR)
        helpers = gevent.threadpool.ThreadPool(2)
        self._services.processor.helper = helpers.apply
        app = create_app(self._services)
        # Twice as quick to wait on as the patched `threading.Event`.
        app.config["SOCK_SERVER_OPTIONS"] |= {"event_class": gevent.event.Event}
        warm_up(self._services)
        gc.set_threshold(20_000)  # Frames make many short-lived objects, and hardly any cycles.
        return app

    def _started(self, worker: Any) -> None:
        def close_sockets_on_stop() -> None:
            while worker.alive:
                time.sleep(0.2)
            self._services.admission.close()

        threading.Thread(target=close_sockets_on_stop, daemon=True).start()
        if worker.age == 1:
            self._listener.announce()


def serve(hosting: Hosting, listener: Listener) -> None:
    _Gunicorn(hosting, listener).run()
