"""What a site is made from besides our own code: fetching pinned packages, and their licences."""

import email
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from playground.data.builtin.pictures import DIGITS_CREDIT
from playground.errors import InputError

RUNTIME = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"

_PYODIDE, _LICENCE_TEXTS = "pyodide@314.0.8", "spdx-license-list@6.12.0"
_PLOTLY = "plotly.js-cartesian-dist-min@4.1.1"
"""It has all the traces that the page draws, in a third of the size of the server's Plotly."""
_WHEELS = (
    "annotated-types==0.9.0",
    "chardet==7.9.0",
    "jinja2==3.1.6",
    "latex2mathml==3.81.1",
    "markdown-it-py==4.4.0",
    "markupsafe==3.0.4",
    "mdit-py-plugins==0.8.0",
    "mdurl==0.1.2",
    "numpy==2.6.0",
    "onnx==1.24.0",
    "protobuf==7.37.1",
    "pydantic==2.14.4",
    "pydantic-core==2.50.5",
    "pypng==0.20220715.0",
    "python-calamine==0.12.0",
    "typing-extensions==4.16.0",
    "typing-inspection==0.4.5",
)
_PLATFORM = "pyemscripten_2026_0_wasm32"
_OTHER_PLATFORMS = {"markupsafe": "manylinux2014_x86_64"}
"""It has no wheel for a browser, but works without its one compiled file."""

_WITH_DATA = "chardet", "latex2mathml"

_PYODIDE_NOTICE = """Pyodide is used unchanged. Its source is at https://github.com/pyodide/pyodide.
It is built from CPython, with Emscripten (MIT licence) and the libraries that its source lists."""


def run_tool(purpose: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)
    if done.returncode:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-6:])
        raise InputError(f"Could not {purpose}:\n{last_lines}")


def check_tools() -> None:
    missing = []
    if not (find_spec("ziglang") and find_spec("pip")):
        missing.append('the site extra (in the project\'s folder, run: pip install ".[site]")')
    if not (shutil.which("npm") and shutil.which("node")):
        missing.append("Node.js with npm (from https://nodejs.org)")
    if missing:
        raise InputError(f"Building a site needs {' and '.join(missing)}.")


def _download(package: str, folder: Path) -> None:
    if "@" in package:
        npm = str(shutil.which("npm"))
        run_tool(f"download {package}", npm, "pack", package, "--pack-destination", folder)
        return
    platform = _OTHER_PLATFORMS.get(package.partition("==")[0], _PLATFORM)
    pip = sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"
    target = "--platform", platform, "--python-version", "3.14"
    run_tool(f"download {package}", *pip, *target, "--dest", folder, package)


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder that is filled only once, whole or not at all, and kept for later builds."""
    folder = platformdirs.user_cache_path("nn-playground") / "site" / name
    if not any(folder.glob("*")):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            fill(draft)
            if not any(folder.glob("*")):  # Another build may have got there first.
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
    return folder


def _fetch(package: str) -> Path:
    return next(cached(package, partial(_download, package)).iterdir())


def _from_npm(package: str, *names: str) -> Iterator[bytes]:
    with tarfile.open(_fetch(package)) as archive:
        for name in names:
            if file := archive.extractfile(f"package/{name}"):
                yield file.read()


def unpack_pyodide(folder: Path) -> None:
    names = *RUNTIME, "python_stdlib.zip"
    for name, data in zip(names, _from_npm(_PYODIDE, *names), strict=True):
        (folder / name).write_bytes(data)
    lock = folder / "pyodide-lock.json"  # It lists packages on Pyodide's own host.
    lock.write_text(json.dumps(json.loads(lock.read_bytes()) | {"packages": {}}))


def plotly_script() -> bytes:
    return next(_from_npm(_PLOTLY, "plotly-cartesian.min.js"))


def _is_needed(name: str) -> bool:
    top, *below = name.split("/")
    if top == "onnx":
        return below == ["onnx_ml_pb2.py"]
    is_code = name.endswith((".py", "-emscripten.so")) or top in _WITH_DATA
    return is_code and not {"tests", "f2py", "_examples", "v1"}.intersection(below)


def unpack_wheels(folder: Path) -> None:
    for package in _WHEELS:
        with zipfile.ZipFile(_fetch(package)) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if _is_needed(name)])
    # The format's messages are all of `onnx` that we use. The rest needs libraries with no wheels.
    (folder / "onnx" / "__init__.py").write_text("from .onnx_ml_pb2 import *\n")
    (folder / "latex2mathml" / "__init__.py").write_text("")  # It would look up its own version.
    (folder / "numpy" / "_core" / "_add_newdocs.py").write_text("")  # It holds only help texts.


def _standard_licence(name: str) -> str:
    return str(json.loads(next(_from_npm(_LICENCE_TEXTS, f"licenses/{name}.json")))["licenseText"])


def _licence_of(package: str) -> str:
    with zipfile.ZipFile(_fetch(package)) as wheel:
        names = [name for name in wheel.namelist() if ".dist-info/" in name]
        if files := [name for name in names if ".dist-info/licen" in name.lower()]:
            return "\n".join(wheel.read(name).decode() for name in files)
        # Some wheels only name their licence.
        about = email.message_from_bytes(wheel.read(next(n for n in names if "METADATA" in n)))
    return f"By {about['Author']}.\n\n{_standard_licence(about['License'])}"


def licences() -> dict[str, str]:
    """By what they cover."""
    found = {_PYODIDE: f"{_PYODIDE_NOTICE}\n\n{_standard_licence('MPL-2.0')}"}
    found["CPython"] = _standard_licence("Python-2.0.1")
    found[_PLOTLY] = next(_from_npm(_PLOTLY, "LICENSE")).decode()
    theirs = distribution("scikit-learn").files or []
    [licence, *_] = [each for each in theirs if each.name == "COPYING"]
    found["The handwritten digits"] = f"{DIGITS_CREDIT}\n\n{licence.read_text('utf-8')}"
    ours = [each for each in distribution("nn-playground").files or [] if "licenses" in each.parts]
    found["Neural Playground"] = "\n".join(each.read_text("utf-8") for each in ours)
    return found | {package: _licence_of(package) for package in _WHEELS}
