"""How kernels are compiled, and where their machine code is kept between starts."""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features

# Kernels allocate nothing, so they can do without reference counting (`_nrt`).
# Full `fastmath` stays off: it assumes away the NaNs that reveal divergence.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def _load_numba_without_scipy() -> None:
    """Numba loads SciPy's BLAS just to see if it is there, which costs time and memory.

    The kernels never call it, and Numba looks again if another program's code does.
    """
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


def _features() -> str:
    chosen = numba.config.CPU_FEATURES
    return str(get_host_cpu_features() if chosen is None else chosen)


def _vector_floats() -> int:
    """How many numbers the processor's widest registers hold."""
    features = _features().split(",")
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


def _cache_folder() -> Path:
    """Named after the processor and all the source: Numba notices only a kernel's own file."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    target = numba.config.CPU_NAME or llvm.get_host_cpu_name(), _features()
    version = hashlib.sha256(source + f"{numba.__version__} {target}".encode()).hexdigest()[:16]
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("nn-playground"), version)


_load_numba_without_scipy()
CACHE_FOLDER, VECTOR_FLOATS = _cache_folder(), _vector_floats()


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A damaged file or a full disk costs one compilation, and never stops the start."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise almost anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def is_cached() -> bool:
    """Whether an earlier start has left machine code for this engine."""
    return any(CACHE_FOLDER.glob("*/*.nbc"))


def compile_elsewhere() -> None:
    """Fill the cache from another process, so that this one never holds the compiler's 60 MB."""
    program = "from playground import Network; Network(1, 1).train([0], [0], 1)"
    if CACHE_FOLDER.exists():
        quiet = subprocess.DEVNULL
        subprocess.run([sys.executable, "-c", program], stdout=quiet, stderr=quiet, check=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a piece of a kernel. Only other compiled functions can call it."""
    compile_ = numba.njit(
        forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS
    )
    return cast(Function, compile_(function))


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, for a large piece that several places share."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    )


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile, at its first call, a function that Python calls; cache it if a folder allows."""
    compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    others_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        compiled._cache = _OptionalCache(function)
    except RuntimeError:
        pass  # No folder is writable, so every start compiles.
    finally:
        numba.config.CACHE_DIR = others_folder
    return cast(Function, compiled)


def for_same_types[Function: Callable[..., Any]](used: Function) -> Function:
    """A kernel that has just been called, for more calls with arrays of the very same kinds.

    It skips Numba's look at each argument's type, which takes as long as a small epoch.
    """
    first, *others = cast(Any, used).overloads.values()
    return used if others else cast(Function, first.entry_point)
