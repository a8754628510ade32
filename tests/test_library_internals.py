"""We use a few undocumented parts of libraries. These fail if a new release has changed one.

Plotly's is tested in `browser/test_drawing.py`.
"""

import socket
import time
from threading import Thread

import numpy as np
import pytest
import simple_websocket
from numba.core.errors import NumbaError
from wsproto import ConnectionType, WSConnection
from wsproto.events import Message, Request

from playground.nn.compiled.compiler import inlined, is_cached
from playground.server.socket import Socket
from tests.support.examples import play, run_at


def test_numba_compiles_without_reference_counting():
    with pytest.raises(NumbaError, match="NRT"):
        inlined(lambda count: np.zeros(count)).compile("(int64,)")


def test_numba_keeps_its_cache_where_it_is_told():
    play(run_at(), 1)
    assert is_cached()


def connected(**options):
    ours, theirs = socket.socketpair()
    peer = WSConnection(ConnectionType.CLIENT)
    _, *lines = peer.send(Request("localhost", "/")).decode().strip().split("\r\n")
    headers = dict(line.split(": ") for line in lines)
    environ = {f"HTTP_{name.upper().replace('-', '_')}": it for name, it in headers.items()}
    ws = Socket(simple_websocket.Server.accept(environ | {"werkzeug.socket": ours}, **options))
    peer.receive_data(theirs.recv(1000))
    list(peer.events())
    return ws, peer, theirs


def test_the_socket_shows_its_queue_and_wakes_its_reader():
    ws, peer, theirs = connected()
    theirs.sendall(peer.send(Message("hello")))
    while not ws.queue:
        assert ws.wait(10)
    assert (ws.queue, ws.is_open) == (["hello"], True)
    theirs.sendall(peer.send(Message("abc", message_finished=False)))
    while ws.queued_bytes != len("hello" + "abc"):
        ws.wait(0.01)
    ws.close()
    assert not ws.is_open


def test_a_large_message_outlasts_the_pings_on_a_slow_line():
    ws, peer, theirs = connected(ping_interval=0.2)
    message, parts = np.random.default_rng(0).bytes(2_000_000), []
    Thread(target=ws.send, args=[message]).start()
    while sum(map(len, parts)) < len(message):
        time.sleep(0.002)  # The slow line. It answers no ping meanwhile.
        data = theirs.recv(8000)
        assert data
        peer.receive_data(data)
        parts += [event.data for event in peer.events() if isinstance(event, Message)]
    assert (b"".join(parts), ws.is_open) == (message, True)
    ws.close()


def test_a_page_that_answers_no_ping_is_dropped():
    ws, _, theirs = connected(ping_interval=0.02)
    while ws.is_open:
        ws.wait(0.01)
    assert b"Ping/Pong timeout" in theirs.recv(1000)
