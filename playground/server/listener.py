"""The listening socket, and the addresses at which people will find it."""

import errno
import socket
import sys
from ipaddress import ip_address

from werkzeug.serving import get_interface_ip

from playground.errors import InputError
from playground.server.hosting import Hosting

_PORTS_TO_TRY = 20
_DESCRIPTORS = 8192
_FORBIDDEN = errno.EACCES, 10013


def _allow_many_sockets() -> None:
    """The usual limit of 256 or 1,024 open files is less than a large class needs."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def bind(host: str, port: int, *, may_move: bool, option: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    others = [*range(port + 1, port + _PORTS_TO_TRY), 0] if may_move else []
    for candidate in port, *others:
        try:
            return socket.create_server((host, candidate), family=family, backlog=1024)
        except OSError as error:
            # Windows reserves ranges of ports, and refuses one of those as if it were forbidden.
            if error.errno != errno.EADDRINUSE and not (may_move and error.errno in _FORBIDDEN):
                raise InputError(f"Cannot listen on {host}: {error.strerror}.") from None
    raise InputError(f"Port {port} is in use. Choose another with {option}.")


class Listener:
    def __init__(self, hosting: Hosting, port: int, *, may_move: bool) -> None:
        """With `may_move`, a busy port gives way to a free one."""
        _allow_many_sockets()
        self._hosting = hosting
        self.socket = bind(hosting.host, port, may_move=may_move)
        self.host, self.port = self.socket.getsockname()[:2]
        if port not in (0, self.port):
            print(f"Port {port} is in use, so this playground takes port {self.port}.", flush=True)

        here = there = self.host
        if ip_address(self.host).is_unspecified:
            here = "::1" if ":" in self.host else "127.0.0.1"
            there = get_interface_ip(self.socket.family)
        self.url = self._url(here)
        # A production server is often in a container, whose own address nobody else can reach.
        is_known = not (hosting.production or ip_address(there).is_loopback)
        self.network_url = self._url(there) if is_known else None

    def _url(self, host: str) -> str:
        name = f"[{host}]" if ":" in host else host
        return f"http://{name}:{self.port}{self._hosting.prefix}/"

    def announce(self) -> None:
        lines = []
        if self._hosting.public_url:
            lines.append(f"Links will start with {self._hosting.public_url}")
        elif self.network_url:
            lines.append(f"Others on this network can open {self.network_url}")
        print(*lines, f"Playground ready at {self.url} (Ctrl-C to stop)", sep="\n", flush=True)
