"""We use a few undocumented parts of libraries. These fail if a new release has changed one.

Plotly's is tested in `browser/test_drawing.py`.
"""

import socket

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


def test_the_socket_shows_its_queue_and_wakes_its_reader():
    ours, theirs = socket.socketpair()
    peer = WSConnection(ConnectionType.CLIENT)
    _, *lines = peer.send(Request("localhost", "/")).decode().strip().split("\r\n")
    headers = dict(line.split(": ") for line in lines)
    environ = {f"HTTP_{name.upper().replace('-', '_')}": it for name, it in headers.items()}
    ws = Socket(simple_websocket.Server.accept(environ | {"werkzeug.socket": ours}))
    peer.receive_data(theirs.recv(1000))
    list(peer.events())
    theirs.sendall(peer.send(Message("hello")))
    while not ws.queue:
        assert ws.wait(10)
    assert (ws.queue, ws.is_open) == (["hello"], True)
    theirs.sendall(peer.send(Message("abc", message_finished=False)))
    while ws.queued_bytes != len("hello" + "abc"):
        ws.wait(0.01)
    ws.close()
    assert not ws.is_open
