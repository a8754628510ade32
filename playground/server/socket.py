"""The parts of simple-websocket that it does not document, all in one place.

Its own `receive` can wait only for a message. A session must also wake for its timers and for its
room, and has to see how much is queued.
"""

import socket
from contextlib import suppress

from simple_websocket import ConnectionClosed, Server

_SEND_TIMEOUT = 20


class Socket:
    def __init__(self, ws: Server) -> None:
        self._ws = ws
        self.queue: list[str | bytes] = ws.input_buffer
        """The messages that have come, oldest first. It has no bound."""
        self.send, self.wake, self.wait = ws.send, ws.event.set, ws.event.wait
        self.forget_wakes = ws.event.clear

    def configure(self) -> None:
        self._ws.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._ws.sock.settimeout(_SEND_TIMEOUT)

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
