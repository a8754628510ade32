import base64
import gzip
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
import websocket

from playground.experiment.curve import Curve
from playground.formats.snapshot import restore
from playground.server.stream import MAX_MESSAGE_BYTES
from tests.support.client import Client
from tests.support.examples import parameters, play, run_at


def test_skipped_frames_lose_no_epoch(client):
    client.command("open", address="speed=max&stop=200000&play=1")
    client.pull_until(lambda progress: progress["state"] == "paused")
    expected = play(run_at("stop=200000"), 200_000)
    assert client.progress["epoch"] == 200_000
    curve = Curve.from_fields(client.parts["curve"], 200_001)
    np.testing.assert_allclose(curve.spans()[1:], expected.curves()[0].spans(192)[1:], rtol=3e-4)
    assert client.parts["network"]["biases"].tolist() == parameters(expected.model)[-5:].tolist()


def test_frames_come_only_when_pulled_and_hold_only_what_changed(client):
    client.command("open", address="speed=max&stop=never&play=1")
    assert not {"setup", "data", "reply"} & set(client.pull())
    client.socket.send('{"type": "pause", "id": 77}')
    assert client.receive()["reply"]["applied"] == 77


def test_each_tab_has_its_own_run(server, client):
    client.command("open", address="layers=3")
    with Client(server.url) as other:
        other.command("open", address="speed=max&play=1")
        other.pull_until(lambda progress: progress["state"] == "learned")
    client.command("step")
    assert (client.progress["epoch"], client.parts["network"]["sizes"]) == (1, [2, 3, 1])


def test_a_new_connection_goes_on_from_a_snapshot_to_the_last_epoch_seen(server, client):
    address = "data=xor-cloud&speed=1"
    client.command("open", address=address)
    client.command("play")
    with Client(server.url) as second:
        second.command("open", address=address, snapshot=client.snapshot, epoch=500)
        second.command("pause")
    run = restore(base64.b64decode(second.snapshot))
    assert run.epoch >= 500
    expected = play(run_at(address), run.epoch)
    np.testing.assert_array_equal(parameters(run.model), parameters(expected.model))


def test_the_largest_snapshot_fits_in_a_message(client):
    client.command("open", address=f"optimizer=adam&rate=0.001&layers={','.join(['128'] * 12)}")
    client.command("step")
    assert client.command("open", snapshot=client.snapshot) == []
    assert client.progress["epoch"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("play", "A command cannot be 'play': it must be a JSON object"),
        ("[" * 100_000, "it must be a JSON object"),
        ('{"type": "fly"}', "type cannot be 'fly': it must be pull, open, undo, redo, remedy"),
        ('{"type": ["play"]}', "type cannot be ['play']"),
        ('{"type": "play", "id": "a"}', "id cannot be 'a'"),
        ('{"type": "play", "loud": 1}', "The play command takes no loud."),
        ('{"type": "resize", "layer": 0}', "The resize command needs a size."),
        ('{"type": "resize", "layer": 0, "size": "x"}', "size of resize cannot be 'x'"),
        ('{"type": "resize", "layer": 0, "size": 1025}', "1025: it must be from 1 to 1,024"),
        ('{"type": "remove", "layer": 3}', "position cannot be 3: it must be from 0 to 0"),
        ('{"type": "set", "values": {"learning_rate": NaN}}', "rate cannot be nan"),
        ('{"type": "set", "values": {"speed": 0, "seed": 3}}', "speed cannot be 0"),
        ('{"type": "set", "values": {"colour": 1}}', "name cannot be 'colour': it must be data,"),
        ('{"type": "open", "address": "layers=0"}', "layers cannot be '0'"),
        ('{"type": "open", "snapshot": "AAAA"}', "This is not a saved run."),
        ('{"type": "open", "snapshot": "A"}', "it must be base64"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_message_is_explained_and_the_run_survives(client, text, message):
    client.command("open", address="layers=5")
    client.command("step")
    client.socket.send(text)
    (problem,) = client.receive()["reply"]["problems"]
    assert message in problem
    assert client.command("step") == []
    assert (client.progress["epoch"], client.parts["setup"]["address"]) == (2, "layers=5")


def test_a_command_before_open_is_explained(client):
    assert "There is no run yet" in client.command("play")[0]


def close_code(client, messages):
    with suppress(OSError):  # The server may hang up before the last one.
        for message in messages:
            client.socket.send(message)
    return client.close_code()


def test_too_large_a_message_closes_the_socket(client):
    assert close_code(client, [" " * (MAX_MESSAGE_BYTES + 1)]) == 1009


def test_too_many_messages_close_the_socket(client):
    assert close_code(client, ['{"type":"pull"}'] * 5000) == 1008


@pytest.mark.parametrize(
    "options",
    [
        {"origin": "https://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"origin": "http://rebound.example", "host": "rebound.example"},
    ],
    ids=str,
)
def test_other_sites_cannot_connect(server, options):
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        Client(server.url, **options)


def test_the_page_answers_to_localhost_only(server):
    for host in "localhost:8000", "[::1]:8000":
        assert urlopen(Request(server.url, headers={"Host": host})).status == 200
    with pytest.raises(HTTPError, match="403"):
        urlopen(Request(server.url, headers={"Host": "localhost.rebound.example"}))


@pytest.mark.parametrize("attribute", ['"module" src', "data-plotly"])
def test_scripts_are_compressed_and_cached_for_good(server, attribute):
    path = urlopen(server.url).read().decode().split(f'{attribute}="/')[1].split('"')[0]
    response = urlopen(Request(server.url + path, headers={"Accept-Encoding": "gzip"}))
    assert "immutable" in response.headers["Cache-Control"]
    assert gzip.decompress(response.read()) == urlopen(server.url + path).read()
