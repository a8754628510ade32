"""The websocket: it carries one session, within the server's limits."""

import socket
from contextlib import suppress
from time import sleep

from simple_websocket import ConnectionClosed, Server

from playground.run.snapshot import MAX_SNAPSHOT_BYTES
from playground.web import beat
from playground.web.allowance import Allowance
from playground.web.fairness import Meter
from playground.web.messages import PULLS
from playground.web.seats import FullError, Seat
from playground.web.services import Services
from playground.web.session import Session
from playground.web.sharing import Site

MAX_MESSAGE_BYTES = MAX_SNAPSHOT_BYTES * 4 // 3
BYTES_PER_SECOND = 2 * MAX_MESSAGE_BYTES
SOCKET_OPTIONS = {
    "max_message_size": MAX_MESSAGE_BYTES,
    "ping_interval": 20,
    "receive_bytes": 65536,
}

TOO_FAST, RESTARTING, FULL, IDLE = 1008, 1012, 1013, 4000

_SEND_TIMEOUT = 20
_LONGEST_WAIT = 1.0
_MOST_WEIGHT = 30
_LATE_SEND_SHARE = 0.05


class _GoodbyeError(Exception):
    """Ends the conversation with a close code and a reason."""


class _Conversation:
    def __init__(self, ws: Server, services: Services, seat: Seat, site: Site) -> None:
        self._ws, self._services, self._seat = ws, services, seat
        self._limits = limits = services.hosting.limits
        self.session = Session(services, seat, site)
        self._messages = Allowance(limits.messages_per_second, limits.messages_per_second)
        self._volume = Allowance(BYTES_PER_SECOND, BYTES_PER_SECOND)
        self._commands = Meter(services.processor, for_commands=True)
        self._training = Meter(services.processor)

    def hold(self) -> None:
        ws = self._ws
        while ws.connected or ws.input_buffer:
            ws.event.clear()
            self._check_limits()
            wait = min(self._read(), self._work(), _LONGEST_WAIT)
            if wait > 2 * beat.SECONDS:
                self._services.beat.call(self._seat.wake, wait)
                ws.event.wait()
            elif wait > 0:
                ws.event.wait(wait)
            else:
                sleep(0)  # Under gevent, no other page gets a turn without this.

    def _check_limits(self) -> None:
        if self._services.seats.closing:
            raise _GoodbyeError(RESTARTING, "The server is stopping.")
        if self.session.idle_seconds > self._limits.idle_seconds:
            raise _GoodbyeError(IDLE, "Nothing has been touched for a long time.")
        # The library's queue has no bound, and fills while slow commands are carried out.
        backlog = list(self._ws.input_buffer)
        held = sum(map(len, backlog)) + self._ws.incoming_message_len
        if len(backlog) > self._limits.messages_per_second or held > BYTES_PER_SECOND:
            raise self._too_fast()
        self._seat.hold("messages", held if held > 100_000 else 0)

    def _too_fast(self) -> _GoodbyeError:
        limits = f"{self._limits.messages_per_second:g} messages or {BYTES_PER_SECOND // 10**6} MB"
        return _GoodbyeError(TOO_FAST, f"Too fast: the limit is {limits} a second.")

    def _read(self) -> float:
        """Take messages up to the next command. Returns the seconds until it can take more."""
        queue = self._ws.input_buffer
        while queue:
            frames = PULLS.get(queue[0]) if isinstance(queue[0], str) else None
            if not frames and (wait := self._commands.seconds_to_wait()):
                return wait
            message = queue.pop(0)
            # An announced file is within its own limit, and comes only as fast as it is answered.
            is_file = not isinstance(message, str) and self.session.upload.is_arriving
            if not (self._messages.spend(1) and self._volume.spend(0 if is_file else len(message))):
                raise self._too_fast()
            if frames:
                self.session.outbox.pulled(frames)
                continue
            with self._commands:
                self.session.receive(message)
            return 0
        return _LONGEST_WAIT

    def _work(self) -> float:
        """Train and send frames, if it is this page's turn. Returns the seconds to wait."""
        session, tab, meter = self.session, self.session.tab, self._training
        # A presenter's work serves the whole room.
        meter.weight = 1 + min(tab.attendance.audience, _MOST_WEIGHT)
        wait = meter.seconds_to_wait()
        news = []
        if wait == 0:
            with self._commands if session.outbox.reply_due else meter:
                wait = min(session.work(meter.share), tab.tend_room(may_build=True))
                news = session.next_messages()
        else:
            wait = min(wait, tab.tend_room(may_build=False))
            if session.outbox.reply_due:
                with self._commands:
                    news = session.next_messages()
        if news and meter.share < _LATE_SEND_SHARE:
            # Let the others on this beat compute before anyone sends: a system call between two
            # pages makes the second nearly twice as slow.
            sleep(0)
        for message in news:
            self._ws.send(message)
        return max(wait, meter.seconds_to_wait()) if wait == 0 else wait


def stream(ws: Server, services: Services, address: str, site: Site) -> None:
    goodbye: tuple[int, str] | tuple[()] = ()
    try:
        ws.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ws.sock.settimeout(_SEND_TIMEOUT)
        seat = services.seats.take(address, ws.event.set)
        conversation = _Conversation(ws, services, seat, site)
        try:
            conversation.hold()
        finally:
            conversation.session.close()
            services.beat.cancel(seat.wake)
            services.seats.leave(seat)
    except _GoodbyeError as error:
        goodbye = error.args
    except FullError:
        goodbye = FULL, "The server is full."
    except (ConnectionClosed, OSError):
        pass  # The page has gone. It holds a snapshot, so nothing is lost.
    finally:
        # Shut the raw socket too, or the web server writes an HTTP response into it.
        with suppress(ConnectionClosed, OSError):
            ws.close(*goodbye)
        ws.thread.join(0.2)
        with suppress(OSError):
            ws.sock.shutdown(socket.SHUT_RDWR)
