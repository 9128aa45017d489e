"""Calls a kernel of the C interface on tensors."""

from __future__ import annotations

import ctypes

import torch
from torch import Tensor

from ._arguments import MAX_RANK, REDUCERS, Array, How, packed
from ._library import load

# The exception for each strew_status.
ERRORS: dict[int, type[Exception]] = {1: RuntimeError, 2: ValueError, 3: IndexError, 4: MemoryError}


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def types(values: Tensor, ids: Tensor) -> str:
    """The types of the values and the ids, as a kernel's name has them."""
    if values.dim() > MAX_RANK:
        raise ValueError(f"strew takes at most {MAX_RANK} dimensions, those of vmap included, but got {values.dim()}")
    return f"{name_of(values.dtype)}-{name_of(ids.dtype)}"


def reducer_code(reducer: str) -> ctypes.c_int:
    return ctypes.c_int(REDUCERS.index(reducer))


def run(kernel: str, dim: int, *fields: object, options: tuple[str, ...] = ()) -> None:
    """Calls a kernel with the members of its structure after `how`. A tensor, or None, stands for a strew_array."""
    library = load(kernel)
    arguments = (Array.of(field) if field is None or isinstance(field, Tensor) else field for field in fields)
    call = packed(How.of("par", ("along_dim", *options), dim), *arguments)
    if status := getattr(library, f"strew_{kernel.partition('-')[0]}")(ctypes.byref(call)):
        raise ERRORS[status](library.strew_last_error().decode(errors="replace"))
