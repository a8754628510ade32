"""The parts of simple-websocket that it does not document, all in one place.

Its own `receive` can wait only for a message. A session must also wake for its timers and for its
room, and has to see how much is queued.
"""

import socket
import weakref
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import Any, cast

from simple_websocket import ConnectionClosed, Server

_SEND_SECONDS = 20
_LARGE_BYTES = 100_000
_SLOWEST_BYTES_PER_SECOND = 10_000
_PING = b"\x89"


class _SharedSocket:
    """The library pings from a thread of its own, and allows little time for a large message.

    This keeps a ping out of the middle of a message. While a large one may still be on its way
    over a slow line, neither a blocked send nor a late pong counts as a dead page.
    """

    def __init__(self, ws: Server) -> None:
        self._ws = weakref.proxy(ws)  # A cycle would keep a closed connection's buffers.
        self._socket, self._lock = ws.sock, Lock()
        self._delivered_by = 0.0
        self.recv = self._socket.recv

    def __getattr__(self, name: str) -> Any:
        return getattr(self._socket, name)

    def sendall(self, data: bytes) -> None:
        if len(data) > _LARGE_BYTES:
            seconds = len(data) / _SLOWEST_BYTES_PER_SECOND
            self._delivered_by = max(self._delivered_by, monotonic() + seconds)
            self._socket.settimeout(self._delivered_by - monotonic() + _SEND_SECONDS)
            self._ws.pong_received = True
        elif data.startswith(_PING):
            if monotonic() < self._delivered_by:
                self._ws.pong_received = True
            else:
                self._socket.settimeout(_SEND_SECONDS)
        with self._lock:
            self._socket.sendall(data)


class Socket:
    def __init__(self, ws: Server) -> None:
        self._ws = ws
        ws.sock = cast(socket.socket, _SharedSocket(ws))
        self.queue: list[str | bytes] = ws.input_buffer
        """The messages that have come, oldest first. It has no bound."""
        self.send, self.wake, self.wait = ws.send, ws.event.set, ws.event.wait
        self.forget_wakes = ws.event.clear

    def configure(self) -> None:
        self._ws.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._ws.sock.settimeout(_SEND_SECONDS)

    @property
    def is_open(self) -> bool:
        return bool(self._ws.connected)

    @property
    def queued_bytes(self) -> int:
        """With the part of the next message that has come so far."""
        return sum(map(len, list(self.queue))) + int(self._ws.incoming_message_len)

    def close(self, code: int | None = None, reason: str | None = None) -> None:
        """This shuts the raw socket too, or the web server would write an HTTP response into it."""
        with suppress(ConnectionClosed, OSError):
            self._ws.close(code, reason)
        self._ws.thread.join(0.2)
        with suppress(OSError):
            self._ws.sock.shutdown(socket.SHUT_RDWR)
