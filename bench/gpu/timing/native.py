"""The Python side of native/call.hpp."""

import ctypes
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int64, c_void_p
from functools import cache
from pathlib import Path

ARRAYS = (
    "ids",
    "offsets",
    "rows",
    "values",
    "grads",
    "scores",
    "out",
    "matrix_rows",
    "matrix_columns",
    "matrix_values",
)


class NativeOperands(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in ("items", "groups", "width")),
        *((name, c_void_p) for name in (*ARRAYS, "stream")),
        ("waits", c_bool),
    )


@cache
def function(folder: Path, library: str, name: str) -> Callable[..., None]:
    """timed_NAME of a library, which raises its failure. Pass it only ctypes values."""
    symbol = ctypes.CDLL(str(folder / f"lib{library}.so"))[f"timed_{name}"]
    symbol.restype = c_char_p

    def checked(*arguments: object) -> None:
        if failure := symbol(*arguments):
            raise RuntimeError(failure.decode())

    return checked
