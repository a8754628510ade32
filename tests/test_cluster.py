"""Two processes behind real nginx, with TLS, a path prefix, PostgreSQL and Redis."""

import os
import socket
import ssl
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.client import address_of
from tests.support.server import free_port

pytestmark = pytest.mark.skipif("TEST_REDIS_URL" not in os.environ, reason="see .ci/services")

CONFIGURATION = Path(__file__).parents[1] / "deploy" / "nginx.conf"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def shared():
    return {name: os.environ[f"TEST_{name}"] for name in ("DATABASE_URL", "REDIS_URL")}


@pytest.fixture
def cluster(launch, shared, tmp_path):
    """nginx hands out connections in turn, so two in a row reach different processes."""
    port = free_port()
    url = f"https://localhost:{port}/playground/"
    flags = "--production", "--public-url", url, "--trusted-proxies", "1"
    servers = [launch(*flags, **shared) for _ in range(2)]

    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run(
        f"{certificate} -keyout privkey.pem -out fullchain.pem".split(),
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    site = (
        CONFIGURATION.read_text()
        .replace(
            "server 127.0.0.1:8000;", "".join(f"server 127.0.0.1:{each.port};" for each in servers)
        )
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/ssl/example.org", str(tmp_path))
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; pid {tmp_path}/pid; error_log stderr; events {{}} http {{ {site} }}"
    )
    with subprocess.Popen(["nginx", "-c", tmp_path / "nginx.conf"]) as nginx:
        while not listens(port):
            assert nginx.poll() is None
            time.sleep(0.05)
        yield SimpleNamespace(url=url, servers=servers)
        nginx.terminate()


@pytest.fixture
def pair(cluster, connect):
    clients = [connect(cluster.url, sslopt={"cert_reqs": ssl.CERT_NONE}) for _ in range(2)]
    for client, server in zip(clients, cluster.servers, strict=True):
        client.command("open", address="layers=3&stop=never")
        connections = server.processes()[1].net_connections("tcp")
        assert [each.status for each in connections].count("ESTABLISHED") == 1
    return clients


def test_a_link_made_on_one_process_opens_on_the_other(cluster, pair):
    here, there = pair
    here.command("step")
    link = here.share(short=True)["url"]
    assert link.startswith(f"{cluster.url}s/")
    assert there.command("open", address=address_of(link)) == []
    assert there.snapshot == here.snapshot


def test_a_room_spans_both_processes_and_outlasts_a_break_with_redis(pair, shared):
    import redis

    teacher, viewer = pair
    viewer.command("open", address=teacher.present())
    teacher.wait_for("tab", audience=1)
    teacher.command("step")
    viewer.wait_for("progress", epoch=1)

    assert redis.Redis.from_url(shared["REDIS_URL"]).client_kill_filter(_type="pubsub") == 2
    teacher.command("resize", layer=0, size=6)
    viewer.wait_for("network", sizes=[2, 6, 1])
    assert viewer.command("fork") == []
    assert viewer.snapshot == teacher.snapshot
    teacher.wait_for("tab", audience=0)


def test_a_hand_in_and_its_receipt_cross_between_processes(pair):
    teacher, student = pair
    teacher.command("open", address="lesson=smallest-spiral")
    student.command("open", address=teacher.present())
    student.wait_for("lesson", id="smallest-spiral")
    assert student.command("fork") + student.command("hand-in", name="Ada", to="room") == []
    while "arrivals" not in teacher.parts:
        teacher.pull()
    teacher.command("received", ids=[teacher.parts["arrivals"]["handIns"][0][0]])
    student.wait_for("tab", delivery="received")


def test_the_page_works_over_tls_below_a_prefix(cluster, open_tab):
    tab = open_tab("speed=max&play=1", url=cluster.url, ignore_https_errors=True)
    tab.expect_state("learned")
    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    friend = open_tab(url=tab.share_link(), ignore_https_errors=True)
    assert friend.text("main") == tab.text("main")
    assert friend.page.url.startswith(f"{cluster.url}#stored=")


def test_one_command_runs_several_workers(launch, shared, connect):
    server = launch("--production", "--workers", "2", **shared)
    teacher, *viewers = (connect(server.url) for _ in range(9))
    teacher.command("open", address="layers=5")
    room = teacher.present()
    for viewer in viewers:
        viewer.command("open", address=room)
        viewer.wait_for("network", sizes=[2, 5, 1])
    teacher.wait_for("tab", audience=8)
    assert len(server.processes()) == 3
