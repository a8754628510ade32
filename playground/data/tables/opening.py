"""One's own data as a table, whether it is given as a table's file or as images."""

import io
from functools import partial
from pathlib import Path, PurePosixPath

from playground.data.encoding import LONGEST_TEXT, Encoding
from playground.data.pictures.folders import File, files_below, files_in, read_album
from playground.data.tables.choices import Choices, Progress, TableLimits, digest_of
from playground.data.tables.inputs import Doubts, table_inputs
from playground.data.tables.pixels import as_known, images_table, larger_pixels
from playground.data.tables.table import Table, read_table
from playground.errors import InputError
from playground.nn.compiled.memory import Floats

_IMAGE_STARTS = b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"II*\0", b"MM\0*"


def open_data(
    given: bytes | Path,
    name: str,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
    code_page: str | None = None,
) -> Table:
    """From a file's bytes, or from a folder."""
    if isinstance(given, Path):
        files, digest = files_below(given, limits), ""
    elif files := files_in(given, limits):
        digest = digest_of(given)
    elif given.startswith(_IMAGE_STARTS):
        raise InputError(
            "That is one picture. To learn from pictures, give a folder or a zip file that has a "
            "folder for each class. To ask a trained network about it, use Predict."
        )
    else:
        return read_table(given, name, choices, limits, progress, code_page)
    return images_table(read_album(files, limits, progress), name[-LONGEST_TEXT:], digest, limits)


def pictures_to_answer(
    encoding: Encoding, given: bytes | Path, name: str, limits: TableLimits, progress: Progress
) -> tuple[list[str], Floats, list[str]] | None:
    """Each picture's name, the network's inputs, and notes; or None for an ordinary table."""
    if not (format_ := encoding.picture):
        if isinstance(given, Path) or given.startswith(_IMAGE_STARTS) or files_in(given, limits):
            raise InputError("This network has not learned from pictures, so it needs a table.")
        return None
    from playground.data.pictures.images import inputs_for, is_image

    if isinstance(given, Path):
        files = files_below(given, limits)
    elif given.startswith(_IMAGE_STARTS) or is_image(given):
        files = [File(PurePosixPath(name), partial(io.BytesIO, given))]
    else:
        files = files_in(given, limits)
    if files:
        paths, greys, notes = read_album(files, limits, progress, format_.side)
        inputs, more = inputs_for(greys, format_)
        return list(map(str, paths)), inputs, notes + more
    if format_.table_side and isinstance(given, bytes):
        table = read_table(given, name, Choices(), limits, progress)
        if larger_pixels(table, encoding):
            inputs = table_inputs(encoding, as_known(table, encoding), Doubts())
            return [f"line {each}" for each in table.lines], inputs, table.notes
    return None
