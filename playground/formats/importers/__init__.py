"""Opening other libraries' networks. No file is ever unpickled, since a pickle can run any code."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from playground.errors import InputError

if TYPE_CHECKING:
    from playground.formats.importers.stack import Stack

_PICKLES = ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib"
_OTHERS = ".h5", ".keras", ".safetensors", ".tflite"


def is_model_file(name: str) -> bool:
    return name.lower().endswith((".onnx", *_PICKLES, *_OTHERS))


def check_format(name: str) -> None:
    suffix = PurePath(name).suffix.lower()
    if suffix in _PICKLES:
        raise InputError(
            f"A {suffix} file is a pickle, which could run any code, so the playground never opens "
            "one. Export the model as ONNX, or load it in Python and give it to Network.from_model."
        )
    if suffix in _OTHERS:
        raise InputError(f"The playground cannot read {suffix} files. Export the model as ONNX.")


def read_model_file(data: bytes, name: str) -> Stack:
    from playground.formats.importers.onnx_graph import parse, read_onnx

    check_format(name)
    return read_onnx(parse(data))
