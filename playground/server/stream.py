"""The websocket: it carries one session, within the server's limits."""

from time import sleep

from simple_websocket import ConnectionClosed

from playground.formats.snapshot import MAX_SNAPSHOT_BYTES
from playground.frames import packet
from playground.live.host import FullError, Site
from playground.live.protocol import PULLS
from playground.live.session import Session
from playground.server.limits import ticker
from playground.server.limits.admission import Connection
from playground.server.limits.fairness import Meter
from playground.server.limits.token_bucket import TokenBucket
from playground.server.services import ServerHost, Services
from playground.server.socket import Socket

MAX_MESSAGE_BYTES = MAX_SNAPSHOT_BYTES * 4 // 3
BYTES_PER_SECOND = 2 * MAX_MESSAGE_BYTES
SOCKET_OPTIONS = {
    # `guards.py` has already refused other sites. The library's check cannot know the public URL.
    "cors_allowed_origins": "*",
    "max_message_size": MAX_MESSAGE_BYTES,
    "ping_interval": 20,
    "receive_bytes": 65536,
}

TOO_FAST, RESTARTING, FULL, IDLE = 1008, 1012, 1013, 4000

_PING, _PONG = '{"type":"ping"}', packet("pong", {})
"""A page that has heard nothing for a while asks whether the server is still there."""

_LONGEST_WAIT = 1.0
_MOST_WEIGHT = 30
_LATE_SEND_SHARE, _CROWDED_SHARE = 0.05, 0.004
_CLASS_SHARE = 0.1
"""A presenter whose class fills the server may use this much of a core, as for marking it."""


class _GoodbyeError(Exception):
    """Ends the conversation with a close code and a reason."""


class _Conversation:
    def __init__(self, ws: Socket, services: Services, connection: Connection, site: Site) -> None:
        self._ws, self._services, self._connection = ws, services, connection
        self._limits = limits = services.hosting.limits
        self.session = Session(ServerHost.of(services, connection, site))
        self._messages = TokenBucket(limits.messages_per_second, limits.messages_per_second)
        self._volume = TokenBucket(BYTES_PER_SECOND, BYTES_PER_SECOND)
        self._commands = Meter(services.processor, for_commands=True)
        self._training = Meter(services.processor)

    def hold(self) -> None:
        ws = self._ws
        while ws.is_open or ws.queue:
            ws.forget_wakes()
            self._check_limits()
            wait = min(self._read(), self._work(), _LONGEST_WAIT)
            # In a crowd, timers of their own would put every page ahead of the next command.
            if wait > (0 if self._training.share < _CROWDED_SHARE else 2 * ticker.SECONDS):
                self._services.ticker.call(self._connection.wake, wait)
                ws.wait()
            elif wait > 0:
                ws.wait(wait)
            else:
                sleep(0)  # Under gevent, no other page gets a turn without this.

    def _check_limits(self) -> None:
        if self._services.admission.closing:
            raise _GoodbyeError(RESTARTING, "The server is stopping.")
        if self.session.idle_seconds > self._limits.idle_seconds:
            raise _GoodbyeError(IDLE, "Nothing has been touched for a long time.")
        # The queue fills while slow commands are carried out.
        held = self._ws.queued_bytes
        if len(self._ws.queue) > self._limits.messages_per_second or held > BYTES_PER_SECOND:
            raise self._too_fast()
        is_claimed = self.session.upload.is_arriving  # With the file, when it was announced.
        self._connection.hold("messages", held if held > 100_000 and not is_claimed else 0)

    def _too_fast(self) -> _GoodbyeError:
        limits = f"{self._limits.messages_per_second:g} messages or {BYTES_PER_SECOND // 10**6} MB"
        return _GoodbyeError(TOO_FAST, f"Too fast: the limit is {limits} a second.")

    def _read(self) -> float:
        """Take messages up to the next command. Returns the seconds until it can take more."""
        queue = self._ws.queue
        while queue:
            if queue[0] == _PING and self._messages.spend(1):
                queue.pop(0)
                self._ws.send(_PONG)
                continue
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
        meter.weight = 1 + min(tab.membership.audience, _MOST_WEIGHT)
        meter.least_share = _CLASS_SHARE * tab.membership.class_size / len(self._services.admission)
        wait = meter.seconds_to_wait()
        news, is_reply = [], session.outbox.reply_due
        if wait == 0:
            with self._commands if session.outbox.reply_due else meter:
                wait = min(session.work(meter.share), tab.update_room(may_build=True))
                news = session.next_messages()
        else:
            wait = min(wait, tab.update_room(may_build=False))
            if session.outbox.reply_due:
                with self._commands:
                    news = session.next_messages()
        if news and meter.share < _LATE_SEND_SHARE and not is_reply:
            # Let the others that woke on this tick compute before anyone sends. A system call
            # between two pages makes the second nearly twice as slow. A reply does not wait.
            sleep(0)
        for message in news:
            self._ws.send(message)
        return max(wait, meter.seconds_to_wait()) if wait == 0 else wait


def stream(ws: Socket, services: Services, address: str, site: Site) -> None:
    goodbye: tuple[int, str] | tuple[()] = ()
    try:
        ws.configure()
        connection = services.admission.take(address, ws.wake)
        conversation = _Conversation(ws, services, connection, site)
        wakers = services.shared.wakers if services.shared else set()
        wakers.add(ws.wake)
        try:
            conversation.hold()
        finally:
            wakers.discard(ws.wake)
            conversation.session.close()
            services.ticker.cancel(connection.wake)
            services.admission.leave(connection)
    except _GoodbyeError as error:
        goodbye = error.args
    except FullError:
        goodbye = FULL, "The server is full."
    except ConnectionClosed, OSError:
        pass  # The page has gone. It holds a snapshot, so nothing is lost.
    finally:
        ws.close(*goodbye)
