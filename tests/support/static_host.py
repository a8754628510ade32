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

    def do_GET(self):
        for name, (status, lifted) in list(self.server.obstacles.items()):
            if name in self.path:
                if status:
                    return self.send_error(status)
                lifted.wait()
        return super().do_GET()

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
        host.sent, host.obstacles = [], {}

        @contextmanager
        def obstruct(name, status=None):
            """Files with this in their name wait until the block ends, or else get this status."""
            host.obstacles[name] = status, (lifted := threading.Event())
            try:
                yield
            finally:
                del host.obstacles[name]
                lifted.set()

        port = host.server_address[1]
        url = f"http://127.0.0.1:{port}/{folder.name}/"
        yield SimpleNamespace(url=url, port=port, sent=host.sent, obstruct=obstruct)
        host.shutdown()
