"""Where a network can come from, besides a seed: a file, a link, or another library's model."""

import logging
import os
import re
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urldefrag, urljoin

from playground.errors import InputError, refusal
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.formats import importers
from playground.formats.address import parse_address
from playground.formats.files import FilePath, read_file
from playground.formats.link import MAX_LINK_BYTES, read_inline, read_link
from playground.formats.snapshot import is_snapshot, restore

if TYPE_CHECKING:
    from playground.formats.importers.stack import Stack

_SECONDS_TO_ANSWER = 20
_NOT_NETWORKS = {
    "room": "That link is to a live room. Fork it in the page, and press Share for a link to load.",
    "lesson": "That link is to a lesson. Open it in the page, and press Share for a link to load.",
}

_log = logging.getLogger("playground")


def for_python(state: RunState) -> RunState:
    """A run from a page, as a program needs it."""
    if state.own_data and not state.own_data.scaling.is_plain:
        # A rate that was picked in the page is one for the scaled rows, so they stay scaled.
        state = state._replace(chosen=state.chosen - {"learning_rate"})
    if state.settings.stop == "best":  # The caller says when to stop, so no row is set aside.
        (run := Run(state)).configure({"stop": "never"})
        state = run.state
    return state.paused()


def is_link(source: FilePath) -> bool:
    return isinstance(source, str) and bool(re.match(r"\s*(https?://|#|link=)", source))


def _download(url: str) -> bytes:
    from urllib.error import HTTPError
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_SECONDS_TO_ANSWER) as response:
            return bytes(response.read(MAX_LINK_BYTES))
    except HTTPError as error:
        why = "it has no such link" if error.code == 404 else f"it answered {error.code}"
        error.close()
    except (OSError, HTTPException, ValueError) as error:
        why = str(getattr(error, "reason", error))
    raise InputError(f"The link's network could not be fetched from its server: {why}.")


def _run_in_link(link: str) -> Run:
    """Only a stored link needs its server. Any other holds all that it describes."""
    page, fragment = urldefrag(link) if "#" in link or "://" in link else ("", link)
    kind, _, rest = fragment.partition("=")
    if kind == "link":
        return restore(read_inline(rest).snapshot)
    if page and kind == "stored":
        page = urljoin(page, f"./s/{rest}")
    if found := re.match(r"[^?]*/s/[\w-]+(?=/?(\?|$))", page):
        return restore(read_link(_download(f"{found[0]}/bytes")).snapshot)
    if problem := _NOT_NETWORKS.get(kind.partition("-")[0]):
        raise InputError(problem)
    if not fragment:
        raise InputError("That link describes no network. Copy one from Share in the page.")
    address, problems = parse_address(fragment)
    if problems:
        raise InputError(" ".join(problems))
    return Run(address.state())


def load(source: FilePath) -> Run:
    if is_link(source):
        return Run(for_python(_run_in_link(str(source).strip()).state))
    if importers.is_model_file(str(source)) and not is_snapshot(read_file(source, most=8)):
        return import_model(source)
    return Run(for_python(restore(read_file(source)).state))


def _onnx_file(path: FilePath) -> Stack:
    import onnx

    from playground.formats.importers.onnx_graph import parse, read_onnx

    importers.check_format(str(path))
    model = parse(read_file(path))
    try:  # PyTorch puts the weights in a second file, unless it is told not to.
        onnx.load_external_data_for_model(model, str(Path(path).expanduser().parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise InputError(f"The file that holds its weights cannot be read. {error}") from None
    return read_onnx(model)


def _stack_of(model: Any) -> Stack:
    """Each library's reader is imported only for one of its own models."""
    if isinstance(model, str | os.PathLike):
        return _onnx_file(model)
    libraries = {each.__module__.partition(".")[0] for each in type(model).__mro__}
    if "torch" in libraries:
        from playground.formats.importers.torch_model import read_torch

        return read_torch(model)
    if "sklearn" in libraries:
        from playground.formats.importers.sklearn_model import read_sklearn

        return read_sklearn(model)
    if type(model).__name__ == "ModelProto":
        from playground.formats.importers.onnx_graph import read_onnx

        return read_onnx(model)
    raise InputError(
        f"A {type(model).__name__} cannot be opened. Give a fitted MLP from scikit-learn, a "
        "Sequential from PyTorch, or the path of an ONNX file."
    )


def import_model(model: Any, task: str | None = None) -> Run:
    if task not in (None, "classification"):
        raise refusal("task", task, "classification, or left out")
    stack = _stack_of(model)
    if task:
        stack.add_classifier()
    run = Run(stack.state())
    for note in stack.notes:
        _log.warning("%s", note)
    return run
