"""`playground site`: writing the playground as files that any host can serve."""

import base64
import gzip
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from playground import assets
from playground.data import samples
from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.formats.files import check_replaceable, write_file
from playground.lessons.catalogue import ADDED
from playground.lessons.lesson import Lesson
from playground.nn.compiled.compiler import CACHE_FOLDER
from playground.nn.compiled.webassembly import ENVIRONMENT
from playground.page.markup import render_page
from playground.site import packages
from playground.site.archives import (
    LATE_GROUPS,
    PACKAGES,
    STANDARD,
    archive,
    module_name,
    sort_files,
)
from playground.site.first_run import FirstRun
from playground.site.imports import INDEX
from playground.site.packages import run_tool
from playground.site.worker import STORED

_FILES = "playground-files"
_OUR_FILE = re.compile(r"[a-z]+-[0-9a-f]{12}\.(bin|js|txt)")
_POLICY = (
    "default-src 'none'; script-src 'self' blob: 'sha256-{digest}'; "
    "style-src 'unsafe-inline'; img-src data: blob:; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'"
)
_COMPILE = """
import sys, pathlib, playground
from playground.nn.compiled.webassembly import write_library
network = playground.Network(1, 1)
network.train([0], [0], 1)
network.predict([0])
write_library(pathlib.Path(sys.argv[1]))
"""


def _lay_out(
    folder: Path, first: FirstRun, lessons: Mapping[str, Lesson], say: Callable[[str], None]
) -> None:
    """Put every file that Python may need in the browser at its path there, below `folder`."""
    say("Getting Pyodide and NumPy. They are downloaded only once.")
    libraries = folder / PACKAGES.relative_to("/")
    packages.unpack_pyodide(folder)
    packages.unpack_wheels(libraries)
    shutil.unpack_archive(folder / "python_stdlib.zip", folder / STANDARD.relative_to("/"))
    zipfile.ZipFile(folder / "empty.zip", "w").close()  # Pyodide expects that library as a zip.

    ours = libraries / "playground"
    unwanted = shutil.ignore_patterns("__pycache__", ".*", "cli", "server", "static", "templates")
    shutil.copytree(Path(assets.__file__).parent, ours, ignore=unwanted)
    for name in "static", "templates":
        shutil.copytree(assets.ROOT / name, ours / name, ignore=shutil.ignore_patterns(".*"))
    (libraries / "plotly" / "package_data").mkdir(parents=True)
    (libraries / "plotly" / "__init__.py").touch()
    (libraries / "plotly" / "package_data" / "plotly.min.js").write_bytes(packages.plotly_script())
    (digits := libraries / "sklearn" / samples.FOLDER / samples.DIGITS).parent.mkdir(parents=True)
    (libraries / "sklearn" / "__init__.py").touch()
    shutil.copyfile(samples.path_of(samples.DIGITS), digits)
    if first.stored:
        (ours / "site" / STORED.name).write_bytes(first.stored)
    (added := ours / "lessons" / ADDED.name).mkdir()
    for name, lesson in lessons.items():
        (added / f"{name}.md").write_text(lesson.source, "utf-8", newline="")

    def compile_into(place: Path) -> None:
        say("Compiling the engine to WebAssembly.")
        env = os.environ | ENVIRONMENT | {"NUMBA_CACHE_DIR": str(folder / "cache")}
        run_tool("compile the engine", sys.executable, "-c", _COMPILE, place, env=env)

    engine = packages.cached(f"engine-{CACHE_FOLDER.name}", compile_into)  # Named by its source.
    shutil.copytree(engine, ours / "nn" / "compiled", dirs_exist_ok=True)


def _files(
    folder: Path, first: FirstRun, lessons: Mapping[str, Lesson]
) -> tuple[str, dict[str, bytes]]:
    """The page, and the other files. Those are named by their content, so caches stay right."""
    files = {}

    def add(name: str, suffix: str, data: bytes) -> str:
        files[name := f"{name}-{hashlib.sha256(data).hexdigest()[:12]}.{suffix}"] = data
        return name

    groups, index = sort_files(folder), dict[str, str]()
    for group in LATE_GROUPS:
        name = add(group, "bin", archive(groups[group]))
        index |= {module: name for module in map(module_name, groups[group]) if module}
    index_path = f"{PACKAGES}/playground/site/{INDEX.name}"
    groups["playground"][index_path] = json.dumps(index, sort_keys=True).encode()
    groups["python"] |= {
        name: (folder / name).read_bytes() for name in (*packages.RUNTIME, "empty.zip")
    }
    archives = [add(group, "bin", archive(groups[group])) for group in ("python", "playground")]

    def url(name: str, suffix: str, data: bytes) -> str:
        packed = gzip.compress(data, mtime=0) if suffix == "bin" else data
        return f"{_FILES}/{add(name, suffix, packed)}"

    licences = "\n\n".join(
        f"=== {what} ===\n\n{text}" for what, text in packages.licences().items()
    )
    digest = base64.b64encode(hashlib.sha256(assets.loading_script().encode()).digest()).decode()
    page = render_page(
        first.preview,
        TableLimits().megabytes,
        script_url=url("main", "js", assets.script("site/main")),
        plotly_url=url("figures", "bin", packages.plotly_script()),
        licences_url=url("licences", "txt", licences.encode("utf-8-sig")),
        opens=first.address,
        added={name: lesson.title for name, lesson in lessons.items()},
        policy=_POLICY.format(digest=digest),
        site={
            "worker": url("worker", "js", assets.script("site/worker")),
            "opening": url("opening", "bin", (folder / "opening").read_bytes()),
            "archives": archives,
            "bytes": sum(len(files[name]) for name in archives),
        },
    )
    return page, files


def write_site(
    folder: Path,
    first: FirstRun,
    say: Callable[[str], None],
    *,
    lessons: Mapping[str, Lesson] = {},
    force: bool = False,
) -> None:
    """An earlier site in the folder is replaced. Every other file there stays as it is."""
    packages.check_tools()
    index, place = folder / "index.html", folder / _FILES
    try:
        if not force:
            check_replaceable(index, "site", "--force")
        place.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as name:
            draft = Path(name)
            _lay_out(draft, first, lessons, say)
            say("Recording the opening, and packing.")
            (draft / "rehearse.mjs").write_bytes(assets.script("site/rehearse"))
            (draft / "address").write_text(first.address, "utf-8")
            run_tool("run Pyodide", "node", draft / "rehearse.mjs", draft)
            page, files = _files(draft, first, lessons)
        for name, data in files.items():
            (place / name).write_bytes(data)
        write_file(index, page.encode(), "site", force=True)
        for old in place.iterdir():
            if old.name not in files and _OUR_FILE.fullmatch(old.name):
                old.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {str(error.filename)!r}: {error.strerror}.") from None
