"""Sorting Python's files into those that every visitor needs, and those that are fetched later."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import numpy as np

from playground.frames import packet

STANDARD = PurePosixPath("/lib/python3.14")
PACKAGES = STANDARD / "site-packages"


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


def sort_files(folder: Path) -> dict[str, dict[str, bytes]]:
    """After a rehearsal in `folder`: each archive's files, by their paths in the browser.

    The first download is `python` and `playground`. Its modules are compiled, to start sooner.
    """
    imported = json.loads((folder / "imported.json").read_bytes())
    first, exports = set(imported["first"]), set(imported["exports"])
    ours = f"{PACKAGES}/playground"

    def group_of(path: str) -> str:
        if path.startswith(f"{PACKAGES}/plotly/"):
            return "plotly"  # Only a recording needs it.
        if path in exports or path.startswith((f"{ours}/static/", f"{ours}/templates/")):
            return "exports"
        if path.startswith(f"{ours}/"):
            return "playground" if path in first or not module_name(path) else "rest"
        return "python" if path in first or path.endswith(".pyc") else "rest"

    groups: dict[str, dict[str, bytes]] = {}
    for file in (folder / "lib").rglob("*"):
        path = f"/{file.relative_to(folder).as_posix()}"
        if file.is_file() and not (path in first and file.suffix == ".py"):
            groups.setdefault(group_of(path), {})[path] = file.read_bytes()
    return groups
