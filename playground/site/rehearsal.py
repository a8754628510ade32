"""The part of a build that runs in Pyodide itself, under Node.js.

It uses the playground as a visitor would, to learn which modules that needs, and compiles those.
It also records the opening here, so that the recording has the very numbers that a browser gets.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

from playground.data.builtin.catalogue import DATASETS
from playground.formats.exports import EXPORTS
from playground.lessons.catalogue import CHALLENGES
from playground.site import imports  # noqa: F401 (The first download must have it.)
from playground.site.opening import record
from playground.site.worker import Worker

_EXPORTED = [suffix for suffix in EXPORTS if suffix != "png"]  # The page makes that from the SVG.

_USUAL: list[Mapping[str, object]] = [
    *({"type": "open", "address": f"data={name}&play=1&speed=max"} for name in DATASETS),
    {"type": "open", "address": "data=spiral&layers=1&play=1&speed=max"},
    *({"type": "look", "tab": tab} for tab in ("steps", "space", "landscape", "starts")),
    {"type": "starts", "count": 4, "epochs": 10},
    {"type": "resize", "layer": 0, "size": 4},
    {"type": "undo"},
    {"type": "matrices", "layer": 0},
    {"type": "share", "key": "0" * 32},
    {"type": "export", "format": "nnp"},
    {"type": "set", "values": {"learning_rate": "a mistake"}},
    {"type": "open", "address": "data=circle&stop=best&compare=rate:0.1,1&play=1"},
]
_LATER: dict[str, list[Mapping[str, object]]] = {
    "lessons": [
        {"type": "open", "address": f"lesson={CHALLENGES[0]}"},
        {
            "type": "draft",
            "text": "# A\n## B\n$x$ [c](https://example.org)\n@wait d = 1",
        },
        {"type": "hand-in", "name": "Name"},
    ],
    "marking": [
        {"type": "open", "address": f"lesson={CHALLENGES[0]}"},
        {"type": "mark", "files": [{"name": "links.txt", "size": 3, "data": "w6k7"}]},
        {"type": "save-marks"},
    ],
    "digits": [
        {"type": "open", "address": "data=handwriting&play=1&tab=space"},
        {"type": "add-example", "label": 1, "strokes": [[[0, 0], [0, 1]]]},
        {"type": "open", "address": "data=doodles&redraw=1&layers=2"},
    ],
    "exports": [{"type": "export", "format": each} for each in _EXPORTED],
}
"""What makes a visitor need each of the later archives."""


def _files_imported() -> set[str]:
    modules = [each for each in [*sys.modules.values()] if isinstance(each, ModuleType)]
    return {path for module in modules if (path := vars(module).get("__file__"))}


def _files_needed_for(commands: Sequence[Mapping[str, object]]) -> set[str]:
    worker = Worker("https://example.org/", lambda _: None)
    for command in {"type": "open"}, *commands:
        worker.receive(json.dumps(command))
        for _ in range(30):
            worker.receive('{"type":"pull","frames":1}')
            worker.turn()
    return _files_imported()


def rehearse(folder: str) -> None:
    """Write `opening`, and `imported.json` with each archive's files. Compile the first ones."""
    Path(folder, "opening").write_bytes(record(Path(folder, "address").read_text("utf-8")))
    first = _files_needed_for(_USUAL)
    lists, known = {"first": sorted(first)}, first
    for group, commands in _LATER.items():
        needed = _files_needed_for(commands)
        lists[group], known = sorted(needed - known), needed

    import py_compile

    for path in first:
        if path.endswith(".py") and Path(path).exists():  # A few are built into Python.
            py_compile.compile(path, f"{path}c", doraise=True)
    Path(folder, "imported.json").write_text(json.dumps(lists))
