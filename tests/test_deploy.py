"""The deploy files' own commands, run with no Docker engine."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
import yaml

from playground.server.hosting import PUBLIC_LIMITS
from tests.support.client import Client
from tests.support.server import Server, free_port

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "deploy" / "Dockerfile").read_text()


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)


@pytest.mark.skipif(sys.platform == "win32", reason="gunicorn needs POSIX")
@pytest.mark.long
def test_what_the_image_copies_builds_compiles_and_serves_as_compose_sets_it_up(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for *names, _ in map(str.split, instructions("COPY")):
        for name in names:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    shutil.unpack_archive(next(source.glob("dist/*.whl")), site, "zip")
    (site / "playground" / "static" / "only-here.txt").write_text("from the wheel")

    compose = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"][
        "playground"
    ]
    assert compose["volumes"] == ["links:/data"]
    env = {
        "DATABASE_URL": compose["environment"]["DATABASE_URL"].replace("/data", str(tmp_path)),
        "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        "PYTHONPATH": str(site),
        "PORT": str(free_port()),
    }
    _, *compile_ = shlex.split(instructions("RUN")[-1])
    subprocess.run([sys.executable, *compile_], cwd=tmp_path, env=os.environ | env, check=True)
    command = sys.executable, "-m", *json.loads(instructions("CMD")[0])
    with (
        Server(command=command, env=env, cwd=tmp_path).ready() as server,
        Client(server.url) as client,
    ):
        assert "Compiling" not in server.output
        assert urlopen(f"{server.url}static/only-here.txt").read() == b"from the wheel"
        assert b'src="/main-' in urlopen(server.url).read()
        client.command("open")
        assert "until you delete it" in client.share(short=True)["promise"]
    assert (tmp_path / "links.sqlite").exists()
    assert instructions("USER") == ["1000"]


def test_the_blueprint_names_real_files_limits_and_a_lasting_database():
    blueprint = yaml.safe_load((ROOT / "deploy" / "render.yaml").read_text())
    (service,), (database,) = blueprint["services"], blueprint["databases"]
    variables = {each["key"]: each for each in service["envVars"]}
    assert (ROOT / service["dockerfilePath"]).is_file()
    assert variables.pop("DATABASE_URL")["fromDatabase"]["name"] == database["name"]
    assert database["plan"] != "free"
    limits = PUBLIC_LIMITS.overridden({key: each["value"] for key, each in variables.items()})
    assert (limits.cpu, limits.memory_mb, limits.sockets) == (0.45, 150, 150)
