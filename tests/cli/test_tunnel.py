"""`--share`, with a stand-in that logs as cloudflared's `quick_tunnel.go` and `observer.go` do."""

import json
import os
import signal
import sys

import numpy as np
import psutil
import pytest
import zxingcpp

from tests.support.server import Server

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="runs a script")]

ADDRESS = "https://four-made-up-words.trycloudflare.com"
OPENING = [
    "INF Thank you for trying Cloudflare Tunnel. (https://www.cloudflare.com/website-terms/)",
    "INF Requesting new quick Tunnel on trycloudflare.com...",
    "INF +------------------------------------------------+",
    "INF |  Your quick Tunnel has been created!           |",
    f"INF |  {ADDRESS}  |",
    "INF +------------------------------------------------+",
    "INF Registered tunnel connection connIndex=0 location=abc01 protocol=quic",
]
REFUSAL = 'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no host'
STAND_IN = """#!{python}
import json, os, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The real one lingers too.
seen = {{"pid": os.getpid(), "arguments": sys.argv[1:], "name": os.environ.get("TUNNEL_NAME")}}
with open(sys.argv[0] + ".json", "w") as file:
    json.dump(seen, file)
print(*{lines!r}, sep="\\n", file=sys.stderr, flush=True)
if {stays}:
    print("INF more than a pipe holds\\n" * 20_000, file=sys.stderr, flush=True)
    signal.pause()
sys.exit(1)
"""


@pytest.fixture
def share(tmp_path):
    def share_(*flags, lines=OPENING, stays=True):
        program = tmp_path / "cloudflared"
        if lines:
            program.write_text(STAND_IN.format(python=sys.executable, lines=lines, stays=stays))
            program.chmod(0o755)
        env = {"PATH": str(tmp_path), "TUNNEL_NAME": "mine", "PYTHONUTF8": "1"}
        return Server("--share", "--port", "0", *flags, env=env)

    share_.seen = lambda: json.loads((tmp_path / "cloudflared.json").read_text())
    return share_


def last_words(server):
    output = server.process.communicate(timeout=60)[0]
    assert (server.process.returncode, "Traceback" in output) == (1, False)
    return output


def scanned(output):
    lines = [line for line in output.splitlines() if line and set(line) <= set("█▀▄ ")]
    rows = [[each in light for each in line] for line in lines for light in ("█▀", "█▄")]
    return zxingcpp.read_barcode(np.kron(rows, np.full((6, 6), 255)).astype(np.uint8)).text


def test_it_prints_the_link_and_serves_it_within_the_public_limits(share, connect):
    with share().ready() as server:
        assert f"Anyone can open {ADDRESS} " in server.output
        assert scanned(server.output) == ADDRESS
        options = ["--config", "", "--no-autoupdate", "--url", server.url.removesuffix("/")]
        assert (share.seen()["arguments"], share.seen()["name"]) == (["tunnel", *options], None)

        visitor = connect(server.url, host=ADDRESS.removeprefix("https://"), origin=ADDRESS)
        visitor.command("open", address="play=0")
        assert visitor.share()["url"].startswith(f"{ADDRESS}/#link=")
        visitor.command("upload", name="large.csv", size=10_000_001)
        assert "10 MB" in visitor.parts["upload"]["problem"]


@pytest.mark.parametrize(
    ("stop", "flags"),
    [("SIGINT", ()), ("SIGTERM", ()), ("SIGHUP", ()), ("SIGTERM", ("--production",))],
)
def test_the_tunnel_ends_with_the_server(share, stop, flags):
    with share(*flags).ready() as server:
        tunnel = psutil.Process(share.seen()["pid"])
        server.process.send_signal(getattr(signal, stop))
        assert "has stopped" not in server.process.communicate(timeout=30)[0]
        while tunnel.is_running() and tunnel.status() != psutil.STATUS_ZOMBIE:
            psutil.wait_procs([tunnel], timeout=0.1)


def test_a_tunnel_that_dies_is_reported_and_the_server_goes_on(share, connect):
    with share().ready() as server:
        os.kill(share.seen()["pid"], signal.SIGKILL)
        server.wait_for("no longer opens")
        assert connect(server.url).command("open", address="play=0") == []


def test_a_missing_program_says_how_to_install_it(share):
    with share(lines=None) as server:
        assert "cloudflared. To install it" in last_words(server)


@pytest.mark.parametrize("lines", [[REFUSAL], [*OPENING[:-1], REFUSAL]])
def test_a_failure_gives_cloudflareds_reason_and_no_link(share, lines):
    with share(lines=lines, stays=False) as server:
        output = last_words(server)
    assert REFUSAL in output
    assert "Anyone can open" not in output


@pytest.mark.parametrize("flags", [("--host", "0.0.0.0"), ("--public-url", "https://example.org")])
def test_another_way_in_is_refused(share, flags):
    with share(*flags) as server:
        assert flags[0] in last_words(server)
