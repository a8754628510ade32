"""MNIST and Fashion-MNIST: fetching them when someone asks, and reading their files."""

import gzip
import os
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.errors import InputError

FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)


class Download(NamedTuple):
    url: str
    checksums: tuple[str, ...]
    """The SHA-256 of each of `FILES`."""


DOWNLOADS = {
    "mnist": Download(
        "https://storage.googleapis.com/cvdf-datasets/mnist/",
        (
            "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
            "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
            "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
            "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
        ),
    ),
    "fashion": Download(
        "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
        (
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
        ),
    ),
}

_TIMEOUT_SECONDS = 30


def folder_of(name: str) -> Path:
    import platformdirs  # A static site has no such library, and no downloads.

    return Path(
        os.environ.get("PLAYGROUND_DATA") or platformdirs.user_data_dir("nn-playground"), name
    )


def is_fetched(name: str) -> bool:
    try:
        return all((folder_of(name) / each).is_file() for each in FILES)
    except ImportError:
        return False


def fetch(name: str, mirror: str | None = None) -> Path:
    """Download what is missing or damaged. A file takes its place only if its checksum is right."""
    import pooch

    url, folder = (mirror or DOWNLOADS[name].url).rstrip("/"), folder_of(name)
    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT_SECONDS)
    for file, checksum in zip(FILES, DOWNLOADS[name].checksums, strict=True):
        try:
            pooch.retrieve(f"{url}/{file}", checksum, file, folder, downloader=download)
        except OSError as error:  # The errors of `requests` are of this kind too.
            raise InputError(f"Could not download {url}/{file}: {error}") from None
        except ValueError:
            raise InputError(
                f"{url}/{file} does not have the checksum of the real file, so it was not kept."
            ) from None
    return folder


def read_files(name: str) -> list[NDArray[np.uint8]]:
    """An array for each of `FILES`, with a row for each picture."""
    advice = f"On the computer that runs the playground, run: playground fetch {name}"
    if not is_fetched(name):
        raise InputError(f"The {name} pictures have not been downloaded. {advice}")
    arrays = []
    try:
        for file in FILES:  # Its fourth byte counts the dimensions, whose sizes come next.
            data = gzip.decompress((folder_of(name) / file).read_bytes())
            count = int.from_bytes(data[4:8])
            arrays.append(np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(count, -1))
    except OSError, EOFError, zlib.error, ValueError, IndexError:
        raise InputError(f"The {name} pictures are damaged. {advice}") from None
    return arrays
