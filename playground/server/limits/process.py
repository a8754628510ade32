"""The size of this process: measuring it, and making it give back memory that it has freed."""

import ctypes
import gc
import os
import platform
from contextlib import suppress
from math import inf
from pathlib import Path
from time import monotonic

import psutil

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX, _MADV_DONTNEED = -1, -3, -8, 4
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

_LATE_LIBRARIES = 125_000_000
"""Polars and the exports' libraries load when they are first needed, and never leave."""
_MOST_OWN = 300_000_000
_CLEANING_SECONDS = 0.5


def configure_allocators() -> None:
    """Polars has an allocator of its own, and reads its settings when it is first imported."""
    os.environ.setdefault(
        "_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0,narenas:1,tcache:false"
    )
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 4 << 20)


def _page_out_compiler() -> None:
    """Its code is needed only to load the kernels. The system would read it in again if asked."""
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_text().splitlines():
            if _GLIBC and " r-xp " in line and "libllvmlite" in line:
                start, end = (int(each, 16) for each in line.split()[0].split("-"))
                _GLIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_DONTNEED)


class ProcessSize:
    def __init__(self) -> None:
        self._process, self._own, self._cleaned_at = psutil.Process(), inf, -inf

    def note_ready(self) -> None:
        """What the process takes now, with no visitors, is its own."""
        _page_out_compiler()
        self._clean()
        self._own = min(self._process.memory_info().rss + _LATE_LIBRARIES, _MOST_OWN)

    def is_within(self, limit: float) -> bool:
        """Whether it has grown by no more than this, once it has got rid of its garbage."""
        if self._growth() > limit and monotonic() - self._cleaned_at > _CLEANING_SECONDS:
            self._clean()
        return self._growth() <= limit

    def _growth(self) -> float:
        return float(self._process.memory_info().rss - self._own)

    def _clean(self) -> None:
        gc.collect()
        if _GLIBC:
            _GLIBC.malloc_trim(0)
        self._cleaned_at = monotonic()
