"""Finds the shared library that has a kernel."""

from __future__ import annotations

import ctypes
from functools import cache

from ._build import build


@cache
def load(kernel: str) -> ctypes.CDLL:
    library = ctypes.CDLL(str(build([kernel]) / f"{kernel}.so"))
    library.strew_last_error.restype = ctypes.c_char_p
    return library
