"""Calls a kernel of the C interface on tensors."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.cuda import is_initialized

from . import _cuda
from ._arguments import REDUCERS, TYPE_CODES, Groups, How, Items, Outputs, array_bytes
from ._library import error_of, load

DESCRIPTIONS = frozenset([Items, Groups, Outputs])
# What a Python number is in C.
NUMBERS: dict[type, type] = {bool: ctypes.c_int, int: ctypes.c_int64, float: ctypes.c_double}


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


TYPE_PAIRS = {(values, ids): f"{name_of(values)}-{name_of(ids)}" for values in TYPE_CODES for ids in TYPE_CODES}


def types(values: Tensor, ids: Tensor) -> str:
    """The types of the values and the ids, as a kernel's name has them."""
    return TYPE_PAIRS[values.dtype, ids.dtype]


@cache
def reducer_code(reducer: str) -> ctypes.c_int:
    return ctypes.c_int(REDUCERS.index(reducer))


@cache
def verb_of(kernel: str) -> Callable[[bytes], int]:
    verb: Callable[[bytes], int] = getattr(load(kernel), f"strew_{kernel.partition('-')[0]}")
    return verb


@cache
def how_on_cpu(dim: int, options: tuple[str, ...], threads: int) -> bytes:
    how = How.of("par", ("along_dim", *options), dim)
    how.threads = threads
    return bytes(how)


def run(kernel: str, dim: int, *fields: Any, options: tuple[str, ...] = ()) -> None:
    """Calls a kernel with the members of its structure after `how`.

    A field is a tensor or None for a strew_array, any object of ctypes, or one of NUMBERS.
    """
    # Until torch has started CUDA, there is no tensor to look for.
    if is_initialized() and (device := _cuda.device_of(fields)) >= 0:
        with _cuda.calling(kernel, device, dim, ("along_dim", *options)) as how:
            call_with(f"{kernel}-cuda", bytes(how), fields)
    else:
        call_with(kernel, how_on_cpu(dim, options, torch.get_num_threads()), fields)


def call_with(kernel: str, how: bytes, fields: tuple[Any, ...]) -> None:
    call = how
    for field in fields:
        if type(field) in DESCRIPTIONS and not len(call) % 8:  # The usual case, at half the cost
            call += field
        elif field is None or isinstance(field, Tensor):
            call += bytes(-len(call) % 8) + array_bytes(field)
        else:
            member = NUMBERS[type(field)](field) if type(field) in NUMBERS else field
            call += bytes(-len(call) % ctypes.alignment(member)) + member
    if status := verb_of(kernel)(call + bytes(-len(call) % 8)):
        raise error_of(load(kernel), status)


def synchronize(device: torch.device | str | int | None = None) -> None:
    """Waits for a CUDA device, by default the current one, and raises what a call found in its input meanwhile."""
    torch.cuda.synchronize(device)
    with torch.cuda.device(device):
        index = torch.cuda.current_device()
        if kernel := _cuda.last_kernels.get(index):
            library = load(f"{kernel}-cuda")
            if status := library.strew_synchronize(bytes(_cuda.how_on(index))):
                raise error_of(library, status)
