"""Carrying out `train` and `predict`."""

import json
import logging
import signal
import sys
import warnings
from argparse import Namespace
from functools import partial
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any

from playground.cli.display import report_text
from playground.cli.flags import LEARNING, READING
from playground.data.pictures.folders import files_at, packed
from playground.data.tables.choices import Choices, TableLimits
from playground.errors import InputError, LearningWarning
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.formats.exports import EXPORTS, SAVED
from playground.formats.files import (
    check_writable,
    digest_of_file,
    file_or_folder,
    name_of,
    read_file,
    write_file,
)
from playground.formats.importers import is_model_file
from playground.formats.snapshot import is_snapshot
from playground.network import Network
from playground.python.loading import is_link, load
from playground.screen import clear_progress, show_progress
from playground.views.verdict import loss_text

_FIRST_TIME_ONLY = (
    "target",
    "task",
    "seed",
    "ignore",
    "numbers",
    "categories",
    "missing",
    "split",
    "pictures",
)
_FLAGS = {name: setting.key for name, setting in Settings.declared().items()}
_PREDICTIONS = "predictions"
_SECONDS_PER_STEP = 0.1
_INTERRUPTED = 130


def _given(options: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _suffix(path: str) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    return suffix if suffix in EXPORTS else SAVED


def _check_not_read(path: str, options: Namespace, run: Run) -> None:
    """Earlier predictions may have become the rows to predict for, or the network's own table."""
    target = Path(path).expanduser()
    if target.is_file() and not options.force:
        given = Path(options.file).expanduser()
        is_given = given.exists() and target.samefile(given)
        if is_given or digest_of_file(target) == run.dataset.digest:
            raise InputError(
                f"Cannot write {path!r}: that would replace a table that the network reads. "
                "Choose another name, or give --force to replace it."
            )


def _is_saved(path: str) -> bool:
    return is_link(path) or (
        Path(path).is_file() and (is_model_file(path) or is_snapshot(read_file(path, most=8)))
    )


def _network(options: Namespace) -> Network:
    """With its rows, ready to train."""
    given = _given(options, LEARNING)
    tuning = {name: given[flag] for name, flag in _FLAGS.items() if flag in given}
    first_time = _given(options, (*_FIRST_TIME_ONLY, *READING, "layers"))
    if _is_saved(options.file):
        if first_time:
            raise InputError(
                f"--{min(first_time)} is for a new network, and this file is a saved one."
            )
        net = Network.load(options.file)
        net.train(options.table, epochs=0, **tuning)
        return net
    if options.table:
        raise InputError(f"--table goes with a saved network, and {options.file!r} is none.")
    hidden, progress = first_time.pop("layers", None), partial(show_progress, "Reading")
    return Network.from_table(
        options.file, hidden=hidden, progress=progress, **first_time, **tuning
    )


def _train(net: Network, epochs: int) -> bool:
    """Returns False if Ctrl-C cut it short."""
    stop, done, step = Event(), 0, 1
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    while done < epochs and not stop.is_set():
        start = monotonic()
        losses = net.train(epochs=min(step, epochs - done), progress=False)
        done += len(losses)
        step = 2 * step if monotonic() - start < _SECONDS_PER_STEP else step
        show_progress(
            "Training", done / epochs, f"epoch {net.epoch:,}, loss {loss_text(losses[-1])}"
        )
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return done == epochs


def train(options: Namespace) -> int:
    logging.getLogger("playground").setLevel(logging.ERROR)  # The report has the same notes.
    warnings.simplefilter("ignore", LearningWarning)  # It has a diagnosis too.
    for path in options.out:
        check_writable(path, _suffix(path), force=options.force)
    try:
        net = _network(options)
        is_whole = _train(net, net.usual_epochs if options.epochs is None else options.epochs)
    except InputError as error:
        name, _, rest = str(error).partition(" ")
        is_flag = _FLAGS.get(name) in (*LEARNING, "layers")
        raise InputError(f"--{_FLAGS[name]} {rest}") if is_flag else error from None
    finally:
        clear_progress()
    for path in options.out:
        write = net.save if _suffix(path) == SAVED else net.export
        write(path, with_rows=options.with_rows, force=options.force)
    written = [f"{path} ({EXPORTS[_suffix(path)].label})" for path in options.out]
    report, is_guessed = net.report(), not (options.target or _is_saved(options.file))
    print(json.dumps(report) if options.json else report_text(report, written, is_guessed))
    return 0 if is_whole else _INTERRUPTED


def predict(options: Namespace) -> int:
    from playground.formats.predictions import predictions

    if options.out:
        check_writable(options.out, _PREDICTIONS, force=options.force)
    run, choices = load(options.network), Choices.checked(_given(options, READING))
    if options.out:
        _check_not_read(options.out, options, run)
    try:
        progress = partial(show_progress, "Predicting")
        given, name = file_or_folder(options.file), name_of(options.file)
        if options.more:
            given = packed(files_at([options.file, *options.more]), TableLimits())
        text, notes = predictions(run, given, choices, TableLimits(), progress, name)
    finally:
        clear_progress()
    for note in notes:
        print(note, file=sys.stderr)
    if options.out:
        write_file(options.out, text, _PREDICTIONS, force=options.force)
    else:
        sys.stdout.buffer.write(text.decode("utf-8-sig").encode())
    return 0
