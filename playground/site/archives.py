"""Sorting Python's files into those that every visitor needs, and those that are fetched later."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import numpy as np

from playground.frames import packet

STANDARD = PurePosixPath("/lib/python3.14")
PACKAGES = STANDARD / "site-packages"

_LIBRARIES = {
    "plotly": ("plotly",),  # Only a recording needs it.
    "digits": ("sklearn",),  # It holds just their file.
    "lessons": ("latex2mathml", "markdown_it", "mdit_py_plugins", "mdurl"),
    "marking": ("chardet", "python_calamine"),
}
"""A library that reads files of its own has to come whole, in one archive."""
LATE_GROUPS = *_LIBRARIES, "exports", "rest"


def archive(files: Mapping[str, bytes]) -> bytes:
    """A frame's format serves here too, since both the page and Python can read it."""
    arrays = {path: np.frombuffer(data, np.uint8) for path, data in sorted(files.items())}
    return gzip.compress(packet("files", arrays), mtime=0)


def module_name(path: str) -> str | None:
    place = PurePosixPath(path)
    if place.suffix not in (".py", ".so"):
        return None
    parts = place.relative_to(PACKAGES if place.is_relative_to(PACKAGES) else STANDARD).parts
    return ".".join([*parts[:-1], parts[-1].partition(".")[0]]).removesuffix(".__init__")


def _library_of(path: str) -> str:
    return path.removeprefix(f"{PACKAGES}/").partition("/")[0]


def sort_files(folder: Path) -> dict[str, dict[str, bytes]]:
    """After a rehearsal in `folder`: each archive's files, by their paths in the browser.

    The first download is `python` and `playground`. Its modules are compiled, to start sooner.
    """
    imported = json.loads((folder / "imported.json").read_bytes())
    first = set(imported.pop("first"))
    late = {path: group for group, paths in imported.items() for path in paths}
    libraries = {name: group for group, names in _LIBRARIES.items() for name in names}
    needed = {_library_of(path) for path in first}
    ours = f"{PACKAGES}/playground"

    def group_of(path: str) -> str:
        if (library := _library_of(path)) in libraries:
            return "python" if library in needed else libraries[library]
        if path in late:
            return str(late[path])
        if path.startswith((f"{ours}/static/", f"{ours}/templates/")):
            return "exports"
        if path.startswith(f"{ours}/"):
            return "playground" if path in first or not module_name(path) else "rest"
        return "python" if path in first or path.endswith(".pyc") else "rest"

    groups: dict[str, dict[str, bytes]] = {name: {} for name in LATE_GROUPS}
    for file in (folder / "lib").rglob("*"):
        path = f"/{file.relative_to(folder).as_posix()}"
        if file.is_file() and not (path in first and file.suffix == ".py"):
            groups.setdefault(group_of(path), {})[path] = file.read_bytes()
    return groups
