"""The arguments of strew_c.h, as ctypes structures. The benchmarks' comparison with peers links to this file."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_int, c_int64
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import torch

# In the order of the header's enumerations.
TYPES = (
    *("float32", "float64", "float16", "bfloat16", "int32", "int64"),
    *("quantized8", "quantized4", "int8", "int16", "uint8", "quantized8_first", "quantized4_first"),
)
GROUPINGS = ("index", "sorted_index", "offsets", "starts", "size", "plan", "lengths")
REDUCERS = (
    *("sum", "mean", "max", "argmax", "min", "argmin", "prod", "sqrt_n", "first", "last"),
    *("logsumexp", "variance", "stddev"),
)
SOFTMAXES = ("softmax", "log_softmax")
UPDATES = ("add", "put")
POLICIES = ("par", "seq", "cuda")
OPTIONS = (
    *("include_self", "keep_empty", "skip_out_of_range", "unchecked", "split_ties", "scale_by_frequency"),
    *("along_dim", "population", "no_wait"),
)
FORMS = ("stored", "gathered", "weighted_gathered", "expanded")
MAX_RANK = 8
Axes = c_int64 * MAX_RANK


@dataclass(frozen=True)
class Quantized:
    """A table in the layout of torch's quantised bags, with the scale and bias last."""

    packed: torch.Tensor  # contiguous bytes, [rows, bytes in a row]
    bits: int
    width: int

    def __post_init__(self) -> None:
        row_bytes = self.row_bytes(self.bits, self.width)
        if self.packed.shape[1:] != (row_bytes,) or not self.packed.is_contiguous():
            raise ValueError(f"a quantised table needs rows of {row_bytes} bytes without gaps")

    @staticmethod
    def row_bytes(bits: int, width: int) -> int:
        return width + 8 if bits == 8 else (width + 1) // 2 + 4


Table: TypeAlias = torch.Tensor | Quantized


class Array(ctypes.Structure):
    # ctypes keeps what is assigned to a pointer alive, in every structure that this one is copied into.
    _fields_ = (
        ("data", POINTER(ctypes.c_char)),
        ("type", c_int),
        ("rank", c_int),
        ("extents", Axes),
        ("strides", Axes),
    )

    @classmethod
    def of(cls, source: Table | None) -> Array:
        if source is None:
            return cls()
        if isinstance(source, Quantized):
            tensor, name, shape = source.packed, f"quantized{source.bits}", (len(source.packed), source.width)
        else:
            tensor, name, shape = source, str(source.dtype).removeprefix("torch."), source.shape
        return cls(
            pointer_to(tensor.data_ptr(), tensor), TYPES.index(name), len(shape), Axes(*shape), Axes(*tensor.stride())
        )


def pointer_to(address: int, owner: object) -> object:
    """A pointer that keeps `owner` alive."""
    target = ctypes.c_char.from_address(address)
    vars(target)["owner"] = owner
    return ctypes.pointer(target)


class Outputs(ctypes.Structure):
    _fields_ = (("at", Array * 2),)

    @classmethod
    def of(cls, tensors: Sequence[torch.Tensor]) -> Outputs:
        return cls((Array * 2)(*map(Array.of, tensors)))


class Items(ctypes.Structure):
    _fields_ = (
        ("form", c_int),
        ("values", Array),
        ("ids", Array),
        ("weights", Array),
        ("padding", POINTER(c_int64)),
    )

    @classmethod
    def of(
        cls,
        form: str,
        values: Table,
        ids: torch.Tensor | None = None,
        *,
        weights: torch.Tensor | None = None,
        padding: int | None = None,
    ) -> Items:
        arrays = map(Array.of, (values, ids, weights))
        return cls(FORMS.index(form), *arrays, None if padding is None else ctypes.pointer(c_int64(padding)))


class Groups(ctypes.Structure):
    _fields_ = (("grouping", c_int), ("ids", Array), ("size", c_int64), ("plan", POINTER(ctypes.c_char)))

    @classmethod
    def of(cls, grouping: str, ids: torch.Tensor | None = None, *, size: int = 0) -> Groups:
        return cls(GROUPINGS.index(grouping), Array.of(ids), size)


class How(ctypes.Structure):
    _fields_ = (
        *(("policy", c_int), ("threads", c_int), ("options", c_int), ("dim", c_int), ("device", c_int)),
        *(("stream", ctypes.c_void_p), ("scratch", ctypes.c_void_p), ("handles", ctypes.c_void_p)),
    )

    @classmethod
    def of(cls, policy: str = "par", options: Sequence[str] = (), dim: int = 0) -> How:
        flags = sum(1 << OPTIONS.index(option) for option in options)
        return cls(POLICIES.index(policy), torch.get_num_threads(), flags, dim)


@cache
def structure_of(types: tuple[type, ...]) -> type[ctypes.Structure]:
    return type("Call", (ctypes.Structure,), {"_fields_": [(f"field{k}", its) for k, its in enumerate(types)]})


def packed(*fields: object) -> ctypes.Structure:
    """A verb's structure, from its fields in the header's order."""
    return structure_of(tuple(map(type, fields)))(*fields)
