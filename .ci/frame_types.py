"""Print the types in `playground/frames.py` as TypeScript, for `tsc` to check the page against."""

from collections.abc import Sequence
from types import NoneType
from typing import Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

from playground import frames

PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def typescript(kind):
    if isinstance(kind, TypeAliasType):
        return typescript(kind.__value__)
    origin, parts = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        return kind.__name__
    if origin is Literal:
        return " | ".join(f'"{each}"' for each in parts)
    if origin is Union:
        return " | ".join(map(typescript, parts))
    if origin in (np.ndarray, np.typing.NDArray):
        item = parts[-1] if isinstance(parts[-1], type) else get_args(parts[-1])[0]
        return f"{item.__name__.capitalize()}Array<ArrayBuffer>"
    if origin in (list, Sequence):
        return f"Array<{typescript(parts[0])}>"
    if origin is tuple:
        return f"[{', '.join(map(typescript, parts))}]"
    if origin is dict:
        return f"Record<string, {typescript(parts[1])}>"
    return "unknown" if kind is object else PLAIN[kind]


for name, kind in vars(frames).items():
    if is_typeddict(kind):
        print(f"export interface {name} {{")
        for field, hint in get_type_hints(kind).items():
            print(f"  {field}{'?' if field in kind.__optional_keys__ else ''}: {typescript(hint)};")
        print("}")
