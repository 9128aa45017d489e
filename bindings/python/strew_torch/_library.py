"""Finds the shared library that has a kernel: the wheel's own, or else one that is compiled on demand."""

from __future__ import annotations

import ctypes
from functools import cache

from ._build import PACKAGE, build, in_wheel


@cache
def load(kernel: str) -> ctypes.CDLL:
    library = ctypes.CDLL(str(PACKAGE / "libstrew_c.so" if kernel in in_wheel() else build([kernel]) / f"{kernel}.so"))
    library.strew_last_error.restype = ctypes.c_char_p
    return library
