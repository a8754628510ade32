"""A site that `playground site` has built, on a plain file server and below a prefix."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class Handler(SimpleHTTPRequestHandler):
    """It compresses nothing, and gives no advice on caching."""

    def log_message(self, *_):
        pass

    def send_header(self, keyword, value):
        if keyword == "Content-Length":
            self.server.sent.append(int(value))
        super().send_header(keyword, value)

    def handle(self):
        with suppress(ConnectionError):  # A tab may close in the middle of a download.
            super().handle()


@contextmanager
def static_host(folder):
    handler = partial(Handler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        host.sent = []
        port = host.server_address[1]
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{port}/{folder.name}/", port=port, sent=host.sent
        )
        host.shutdown()
