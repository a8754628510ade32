"""Compiling the kernels to WebAssembly, for a browser, where Numba cannot run.

Numba writes LLVM code for a generic processor. LLVM turns that code into WebAssembly, and Zig's
linker makes it a library that Pyodide can load. `prebuilt.py` calls the library.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba import types

from playground.nn.compiled import kernels, lanes, tiles

ENVIRONMENT = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
"""Numba reads these as it is imported. It also needs an empty cache, or it writes no LLVM code."""

_TRIPLE, _FEATURES = "wasm32-unknown-emscripten", "+simd128,+bulk-memory,+mutable-globals"


def _item_sizes(argument: Any) -> Iterator[int]:
    if isinstance(argument, types.Array):
        dtype = argument.dtype
        yield dtype.size if isinstance(dtype, types.Record) else dtype.bitwidth // 8
    elif isinstance(argument, types.BaseTuple):
        for member in argument:
            yield from _item_sizes(member)


def _entry_point(name: str, kernel: str, kinds: list[str]) -> str:
    """A function of one record, which has 8 bytes for each of the kernel's many arguments.

    A kernel's first two arguments say where to put its result and an exception.
    """
    lines = [f"define i32 @{name}(ptr %record) {{"]
    for at, kind in enumerate(kinds):
        lines.append(f"%place{at} = getelementptr i64, ptr %record, i32 {at}")
        lines.append(f"%value{at} = load {kind}, ptr %place{at}")
    values = [f"{kind} %{'place' if at < 2 else 'value'}{at}" for at, kind in enumerate(kinds)]
    lines += f'%status = call i32 @"{kernel}"({", ".join(values)})', "ret i32 %status", "}"
    return "\n".join([*lines, f'declare i32 @"{kernel}"({", ".join(kinds)})'])


def _compile(name: str, kernel: Any, machine: Any) -> tuple[bytes, dict[str, Any]]:
    """An object file, and what a caller must know of it."""
    (signature,) = kernel.signatures
    compiled = kernel.overloads[signature]
    module, inner = (
        llvm.parse_assembly(kernel.inspect_llvm(signature)),
        compiled.fndesc.mangled_name,
    )
    kinds = [str(argument.type) for argument in module.get_function(inner).arguments]
    entry = llvm.parse_assembly(_entry_point(name, inner, kinds))
    for each in module, entry:
        each.triple, each.data_layout = _TRIPLE, str(machine.target_data)
    module.link_in(entry)
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    # Among other things, this removes Numba's wrapper for CPython.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    returns = "double" if isinstance(compiled.signature.return_type, types.Float) else "i64"
    return machine.emit_object(module), {
        "record": "<" + "".join("d" if kind == "double" else "q" for kind in [returns, *kinds[1:]]),
        "item_sizes": [size for argument in signature for size in _item_sizes(argument)],
    }


def write_library(folder: Path) -> None:
    """Each kernel must have been called once, since that is when Numba compiles it."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(_TRIPLE)
    machine = target.create_target_machine(features=_FEATURES, opt=3, reloc="pic")
    link = [sys.executable, "-m", "ziglang", "wasm-ld", "--experimental-pic", "-shared"]
    link += "--allow-undefined", "--strip-all", "-o", "kernels.wasm"
    described = {}
    for name, kernel in ("train", kernels.train), ("evaluate", kernels.evaluate):
        code, described[name] = _compile(name, kernel, machine)
        (folder / f"{name}.o").write_bytes(code)
        link += f"{name}.o", f"--export={name}"
    subprocess.run(link, cwd=folder, check=True)
    for name in described:
        (folder / f"{name}.o").unlink()
    (folder / "kernels.json").write_text(json.dumps(described))

    # What stands in for the modules that need Numba. Only compiled code uses lanes and tiles.
    (folder / "compiler.py").write_bytes(Path(__file__).with_name("prebuilt.py").read_bytes())
    for module in lanes, tiles:
        names = {name: it for name, it in vars(module).items() if name[0] != "_"}
        lines = (f"{name} = {it if type(it) is int else 'object'}\n" for name, it in names.items())
        (folder / Path(str(module.__file__)).name).write_text("".join(lines))
