"""In a browser, a module that the first download left out is fetched when it is imported."""

import json
import sys
import zlib
from collections.abc import Callable
from importlib import invalidate_caches
from pathlib import Path

from playground.errors import InputError
from playground.packing import unpack

INDEX = Path(__file__).with_name("index.json")
"""The name of the archive that holds each module."""

_ABSENT = {"polars": "categories with such similar names", "resvg_py": "a PNG"}


class LateImports:
    """A finder that finds nothing itself. It puts the files where the usual finder will look."""

    def __init__(self, download: Callable[[str], memoryview | None]) -> None:
        self._download = download
        self._archive_of: dict[str, str] = json.loads(INDEX.read_bytes())
        self._fetched: set[str] = set()

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        if name in _ABSENT:
            raise InputError(
                f"Exporting {_ABSENT[name]} needs the playground installed on a computer."
            )
        archive = self._archive_of.get(name)
        if not archive or archive in self._fetched:
            return
        if not (data := self._download(archive)):
            raise InputError("That needs a download, which failed. Check the connection.")
        files, _end = unpack(zlib.decompress(bytes(data), wbits=zlib.MAX_WBITS + 16))
        del files["part"]
        for path, content in files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)
        self._fetched.add(archive)
        invalidate_caches()
