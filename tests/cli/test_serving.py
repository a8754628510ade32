import platform
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from playground.nn.compiled import compiler
from tests.support.client import Client
from tests.support.server import COMMAND, Server, free_port
from tests.support.tables import fruit, write

pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")


def failure(*arguments):
    result = subprocess.run([*COMMAND, "--no-browser", *arguments], capture_output=True, text=True)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_busy_default_port_gives_way_to_a_free_one():
    with ExitStack() as stack:
        with suppress(OSError):  # Already busy is just as good.
            stack.enter_context(socket.create_server(("127.0.0.1", 8000)))
        server = stack.enter_context(Server().ready())
        assert f"Port 8000 is in use, so this playground takes port {server.port}" in server.output
        assert server.url.startswith("http://127.0.0.1:")
        assert urlopen(f"{server.url}healthz").status == 200


def test_a_chosen_port_does_not_move(server):
    assert f"Port {server.port} is in use" in failure("--port", str(server.port))


def test_a_bad_port_is_named():
    assert "'99999' is not a port number from 0 to 65535" in failure("--port", "99999")


@posix_only
def test_ctrl_c_exits_cleanly_while_a_page_trains():
    port = free_port()
    with Server(env={"PORT": str(port)}).ready() as server, Client(server.url) as client:
        assert server.port == port
        client.command("open", address="speed=max&stop=never&play=1")
        server.process.send_signal(signal.SIGINT)
        assert server.process.communicate(timeout=10)[0] == ""
        assert server.process.returncode == 0


@posix_only
def test_the_first_start_says_that_it_compiles_and_can_be_interrupted(tmp_path):
    port = free_port()
    with Server("--port", str(port), env={"NUMBA_CACHE_DIR": str(tmp_path)}) as server:
        server.wait_for("Compiling")
        with pytest.raises(HTTPError, match="503"):
            urlopen(f"http://127.0.0.1:{port}/healthz")
        server.process.send_signal(signal.SIGINT)
        assert server.process.communicate(timeout=10)[0] == ""
        assert server.process.returncode == 0


@pytest.mark.usefixtures("server")
def test_later_starts_use_the_cache():
    with Server("--port", "0", env={"NUMBA_DEBUG_CACHE": "1"}).ready() as server:
        assert server.output.count("data loaded from") == 2
        assert "Compiling" not in server.output


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi"])
def test_a_damaged_cache_is_mended(tmp_path, monkeypatch, pattern):
    def double(number):
        return 2 * number

    def loads():
        compiled = compiler.kernel(double)
        assert compiled(21) == 42
        return compiled.stats.cache_hits.total()

    monkeypatch.setattr(compiler, "CACHE_FOLDER", tmp_path)
    assert [loads(), loads()] == [0, 1]
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    assert [loads(), loads()] == [0, 1]


def test_a_cache_from_another_processor_is_not_taken_for_ours(server, tmp_path):
    shutil.copytree(compiler.CACHE_FOLDER, tmp_path / compiler.CACHE_FOLDER.name)
    env = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_FEATURES": "+made-up"}
    with Server("--port", "0", env=env) as other:
        other.wait_for("Compiling")


def test_a_processor_that_polars_cannot_use_is_explained(tmp_path):
    program = """
import importlib.util, sys
folder = importlib.util.find_spec("polars").submodule_search_locations[0]
spec = importlib.util.spec_from_file_location("polars._cpu_check", f"{folder}/_cpu_check.py")
check = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(check)
real = check._read_cpu_flags()
check._read_cpu_flags = lambda: real | {"avx2": False}
from playground.cli import main
main()
"""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("AVX2 is x86's")
    command = [sys.executable, "-c", program, "train", write(tmp_path, fruit())]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stderr.startswith("playground: Tables cannot be read yet")
