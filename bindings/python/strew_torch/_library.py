"""Finds the shared library that has a kernel: one of the wheel's own, or else one that is compiled on demand."""

from __future__ import annotations

import ctypes
from functools import cache
from pathlib import Path

from . import _nvcc
from ._build import PACKAGE, build, in_wheel

CUDA_LIBRARY = PACKAGE / "libstrew_c_cuda.so"
# The exception for each strew_status.
ERRORS: dict[int, type[Exception]] = {1: RuntimeError, 2: ValueError, 3: IndexError, 4: MemoryError}


def path_of(kernel: str) -> Path:
    if kernel.endswith("-cuda"):
        return CUDA_LIBRARY if kernel in in_wheel() else _nvcc.build(kernel)
    return PACKAGE / "libstrew_c.so" if kernel in in_wheel() else build([kernel]) / f"{kernel}.so"


@cache
def load(kernel: str) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path_of(kernel)))
    library.strew_last_error.restype = ctypes.c_char_p
    return library


def error_of(library: ctypes.CDLL, status: int) -> Exception:
    """What to raise for a call that has just failed."""
    return ERRORS[status](library.strew_last_error().decode(errors="replace"))
