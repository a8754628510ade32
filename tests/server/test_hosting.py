import re
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
import websocket

from playground.server.hosting import PUBLIC_LIMITS, Hosting
from playground.server.limits import fairness, ticker
from tests.support.client import Client
from tests.support.server import COMMAND, megabytes

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="gunicorn needs POSIX")

HUGE = "layers=" + ",".join(["128"] * 12)


def eventually(condition):
    while not condition():
        time.sleep(0.05)


@pytest.mark.parametrize(
    "options", [{"host": "0.0.0.0"}, {"public_url": "https://example.org"}, {"production": True}]
)
def test_limits_turn_on_when_others_can_reach_the_server(options):
    assert Hosting(**options, environment={}).limits == PUBLIC_LIMITS
    assert Hosting(environment={}).limits != PUBLIC_LIMITS


@pytest.mark.parametrize(
    ("flags", "env", "words"),
    [
        ("--production --workers 2", {}, "Set REDIS_URL, or use one worker"),
        ("--public-url example.org", {}, "--public-url cannot be 'example.org'"),
        ("", {"PLAYGROUND_SOCKETS": "many"}, "PLAYGROUND_SOCKETS cannot be 'many'"),
        ("--production", {"DATABASE_URL": "nonsense"}, "DATABASE_URL must be"),
        ("", {"DATABASE_URL": "sqlite:////no/such/folder/links"}, "Cannot open DATABASE_URL"),
        ("", {"REDIS_URL": "unix:///no/such/socket"}, "REDIS_URL"),
    ],
)
@pytest.mark.slow
def test_a_bad_configuration_is_refused_at_the_start(monkeypatch, flags, env, words):
    for name, value in {"REDIS_URL": "", **env}.items():
        monkeypatch.setenv(name, value)
    command = [*COMMAND, "--no-browser", "--port", "0", *flags.split()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert words in result.stderr
    assert "Traceback" not in result.stderr


def test_a_public_url_makes_a_loopback_server_work_behind_a_tunnel(launch, connect):
    server = launch("--public-url", "https://class.example/nn")
    root = f"http://127.0.0.1:{server.port}/"
    for url in server.url, root:  # A proxy may or may not take the prefix off.
        page = urlopen(Request(url, headers={"Host": "class.example"})).read().decode()
        assert 'src="/nn/main-' in page
        client = connect(url, origin="https://class.example")
        client.command("open")
        assert client.share()["url"].startswith("https://class.example/nn/#link=")
        assert client.parts["tab"]["reach"] == "anyone"
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        connect(server.url, origin="https://other.example", host="other.example")


def test_serving_the_network_prints_its_address_and_links_use_it(launch, connect):
    server = launch("--host", "0.0.0.0")
    if not (printed := re.search(r"Others on this network can open (\S+)", server.output)):
        pytest.skip("this machine is on no network")
    client = connect(server.url)
    client.command("open")
    assert client.share()["url"].startswith(printed[1])
    assert client.parts["tab"]["reach"] != "computer"


def test_forwarded_headers_count_only_from_a_trusted_proxy(launch, connect):
    for flags, second_gets_in in (["--production"], False), (["--trusted-proxies", "1"], True):
        server = launch(*flags, PLAYGROUND_SOCKETS_PER_ADDRESS="1")
        first = connect(server.url, header=["X-Forwarded-For: 192.0.2.1"])
        first.command("open")
        second = connect(server.url, header=["X-Forwarded-For: 192.0.2.2"])
        assert second.command("open") == [] if second_gets_in else second.close_code() == 1013


def test_memory_is_limited_for_each_run_and_in_all(launch, connect):
    server = launch("--production", PLAYGROUND_RUN_MB="9", PLAYGROUND_MEMORY_MB="12")
    first, second, third = (connect(server.url) for _ in range(3))
    assert "this server allows a run 9 MB" in first.command("open", address=HUGE)[0]
    large = HUGE.replace("128,", "", 5)
    assert first.command("open", address=large) == []
    second.command("open", address="layers=3")
    assert "no memory to spare" in second.command("open", address=large)[0]
    assert second.parts["network"]["sizes"] == [2, 3, 1]
    # A page that is resuming must keep its run and wait, not be given a fresh one.
    third.socket.send(f'{{"type": "open", "snapshot": "{first.snapshot}"}}')
    assert third.close_code() == 1013
    first.socket.close()
    eventually(lambda: second.command("open", address=large) == [])


def test_the_largest_network_fits_the_public_limits_and_a_mistake_in_it_is_not_logged(
    launch, connect
):
    client = connect(launch("--production").url)
    assert client.command("open", address=f"{HUGE}&optimizer=adam") == []
    assert "at most 12" in client.command("insert", layer=0, size=2)[0]
    client.command("step")
    client.wait_for("progress", epoch=1)
    assert client.command("resize", layer=3, size=64) == []


def test_sigterm_sends_pages_away_and_logs_nothing_of_theirs(launch, connect):
    server = launch("--production")
    client = connect(server.url)
    client.command("open", address="speed=max&stop=never&play=1")
    link = client.share(short=True, title="Private title")["url"]
    urlopen(link).read()
    server.process.send_signal(signal.SIGTERM)
    assert client.close_code() == 1012
    log = server.process.communicate(timeout=20)[0]
    assert server.process.returncode == 0
    assert re.fullmatch(r"\S+ \S+ INFO Stopping; 1 pages will resume by themselves.\n", log)


@pytest.mark.parametrize("flags", [[], ["--production"]], ids=["werkzeug", "gunicorn"])
def test_connections_leave_no_thread_or_descriptor_behind(launch, flags):
    server = launch(*flags)

    def usage():
        return sum(each.num_threads() + each.num_fds() for each in server.processes())

    before = usage()
    for _ in range(40):
        with Client(server.url) as client:
            client.command("open")
    eventually(lambda: usage() <= before)


def test_the_policy_allows_embedding_but_no_foreign_or_inline_script(server):
    response = urlopen(server.url)
    policy = response.headers["Content-Security-Policy"]
    assert re.search(r"default-src 'none'; script-src 'self' 'nonce-[\w-]+';", policy)
    assert "frame-ancestors" not in policy
    assert "X-Frame-Options" not in response.headers
    with pytest.raises(HTTPError, match="404"):
        urlopen(f"{server.url}s/%00")


def test_heavy_pages_share_what_light_ones_leave(monkeypatch):
    clock = {"wall": 0.0, "cpu": 0.0}
    for module in "fairness", "token_bucket":
        monkeypatch.setattr(f"playground.server.limits.{module}.monotonic", lambda: clock["wall"])
    for name in "process_time", "thread_time":
        monkeypatch.setattr(fairness, name, lambda: clock["cpu"])
    # Each page's turn costs this much, and it wants one this often: 20 want 1%, 3 want it all.
    wants = [(0.0005, 0.05)] * 20 + [(0.002, 0), (0.01, 0), (0.03, 0)]
    processor = fairness.Processor(0.8, wants)
    meters, due, used = [fairness.Meter(processor) for _ in wants], [0.0] * 23, [0.0] * 23
    while clock["wall"] < 70:
        page = due.index(min(due))
        clock["wall"] = max(clock["wall"], due[page])
        if wait := meters[page].seconds_to_wait():
            due[page] = clock["wall"] + wait + 1e-6
            continue
        cost, interval = wants[page]
        with meters[page]:
            clock["wall"] += cost
            clock["cpu"] += cost
        due[page] = due[page] + interval if interval else clock["wall"]
        used[page] += cost / 60 * (clock["wall"] > 10)
    assert used[:20] == pytest.approx([0.01] * 20, rel=0.05)
    assert used[20:] == pytest.approx([0.2] * 3, rel=0.15)


def test_a_crowd_wakes_once_each_and_in_batches(monkeypatch):
    events, ready, done = [], threading.Event(), threading.Event()

    def sleep(seconds):
        if threading.current_thread() not in others:
            ready.wait()
            events.append("pause")
        time.sleep(seconds)

    others = set(threading.enumerate())
    monkeypatch.setattr(ticker, "sleep", sleep)
    timer = ticker.Ticker()
    for page in range(100):
        timer.call(partial(events.append, page), 0)
    timer.call(done.set, 0)
    ready.set()
    assert done.wait(30)
    assert [each for each in events if each != "pause"] == list(range(100))
    pauses = [at for at, each in enumerate(events) if each == "pause"]
    assert np.diff([*pauses, len(events)]).max() - 1 <= ticker.BATCH


def test_production_draws_pictures_and_keeps_its_private_address_to_itself(launch, connect):
    server = launch("--production", "--host", "0.0.0.0")
    client = connect(server.url)
    client.command("open", address="play=0")
    assert client.share()["url"].startswith(server.url)
    assert client.export("png").startswith(b"\x89PNG")


@pytest.mark.parametrize(("cost", "least"), [(0.0003, 12), (0.001, 12), (0.03, 0.05)])
def test_one_long_turn_freezes_no_page_but_long_turns_get_only_their_share(
    monkeypatch, cost, least
):
    clock = {"now": 0.0}
    for name in "fairness.monotonic", "fairness.thread_time", "token_bucket.monotonic":
        monkeypatch.setattr(f"playground.server.limits.{name}", lambda: clock["now"])
    processor = fairness.Processor(0.0025, [])
    monkeypatch.setattr(processor, "note_work", lambda *_: None)
    meter, ends = fairness.Meter(processor), []
    for turn in range(200):
        clock["now"] += meter.seconds_to_wait()
        with meter:
            clock["now"] += 0.03 if turn in (100, 101) else cost
        ends.append(clock["now"])
    gaps = np.diff(ends[20:])
    assert least < 1 / gaps.mean() < 16
    assert gaps.max() < 0.2 if cost < 0.03 else cost / gaps.mean() < 0.0026


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps a process's peak.")
def test_a_table_that_would_fill_a_small_server_is_refused_in_time(launch, connect):
    server = launch("--production", PLAYGROUND_MEMORY_MB="150")
    client, rows = connect(server.url), ["a," * 299 + "a", "b," * 299 + "b"] * 4000
    client.command("open")
    assert "more memory than" in client.upload("\n".join(rows).encode())["problem"]
    assert sum(megabytes(each, "VmHWM") for each in server.processes()) < 512
    assert client.upload("\n".join(rows[:100]).encode())["state"] == "ready"
