"""The arguments of strew_c.h, as ctypes structures. The benchmarks' comparison with peers links to this file."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from ctypes import POINTER, c_int, c_int64
from dataclasses import dataclass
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
POLICIES = ("par", "seq", "cuda")
OPTIONS = (
    *("include_self", "keep_empty", "skip_out_of_range", "unchecked", "split_ties", "scale_by_frequency"),
    *("along_dim", "population", "no_wait"),
)
FORMS = ("stored", "gathered", "weighted_gathered", "expanded")
MAX_RANK = 8
Axes = c_int64 * MAX_RANK

TYPE_CODES = {getattr(torch, name): code for code, name in enumerate(TYPES) if not name.startswith("quantized")}
# A strew_array of each rank. Its unused axes are padding.
LAYOUTS = [struct.Struct("Pii" + f"{rank}q{8 * (MAX_RANK - rank)}x" * 2) for rank in range(MAX_RANK + 1)]
NO_ARRAY = bytes(LAYOUTS[0].size)
WORD = struct.Struct("i4x")  # an int, before a member that is aligned as a pointer
INT64 = struct.Struct("q")
NULL = struct.pack("P", 0)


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


def array_bytes(source: Table | None) -> bytes:
    """A strew_array. Packing bytes takes a tenth of the time of filling a ctypes structure."""
    if source is None:
        return NO_ARRAY
    if isinstance(source, Quantized):
        rows, code = source.packed, TYPES.index(f"quantized{source.bits}")
        return LAYOUTS[2].pack(rows.data_ptr(), code, 2, len(rows), source.width, *rows.stride())
    shape = source.shape
    if (rank := len(shape)) > MAX_RANK:
        raise ValueError(f"strew takes at most {MAX_RANK} dimensions, those of vmap included, but got {rank}")
    return LAYOUTS[rank].pack(source.data_ptr(), TYPE_CODES[source.dtype], rank, *shape, *source.stride())


class Array(ctypes.Structure):
    _fields_ = (
        ("data", POINTER(ctypes.c_char)),
        ("type", c_int),
        ("rank", c_int),
        ("extents", Axes),
        ("strides", Axes),
    )

    @classmethod
    def of(cls, source: Table | None) -> Array:
        array = cls.from_buffer_copy(array_bytes(source))
        if source is not None:
            # ctypes keeps what is assigned to a pointer alive, in every structure that this one is copied into.
            array.data = pointer_to(ctypes.cast(array.data, ctypes.c_void_p).value or 0, source)
        return array


def pointer_to(address: int, owner: object) -> object:
    """A pointer that keeps `owner` alive."""
    target = ctypes.c_char.from_address(address)
    vars(target)["owner"] = owner
    return ctypes.pointer(target)


class Description(ctypes.Structure):
    """A structure that points into `sources`, and so keeps them alive. The first of them tells the device."""

    __slots__ = ("sources",)  # A slot is quicker to fill than a new dictionary.
    sources: Sequence[object]


class Outputs(Description):
    _fields_ = (("at", Array * 2),)

    @classmethod
    def of(cls, tensors: Sequence[torch.Tensor]) -> Outputs:
        outputs = cls.from_buffer_copy(b"".join(map(array_bytes, tensors)) + NO_ARRAY * (2 - len(tensors)))
        outputs.sources = tensors
        return outputs


class Items(Description):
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
        arrays = array_bytes(values) + array_bytes(ids) + array_bytes(weights)
        items = cls.from_buffer_copy(WORD.pack(FORMS.index(form)) + arrays + NULL)
        items.sources = values, ids, weights
        if padding is not None:
            items.padding = ctypes.pointer(c_int64(padding))
        return items


class Groups(Description):
    _fields_ = (("grouping", c_int), ("ids", Array), ("size", c_int64), ("plan", POINTER(ctypes.c_char)))

    @classmethod
    def of(cls, grouping: str, ids: torch.Tensor | None = None, *, size: int = 0) -> Groups:
        groups = cls.from_buffer_copy(WORD.pack(GROUPINGS.index(grouping)) + array_bytes(ids) + INT64.pack(size) + NULL)
        groups.sources = (ids,)
        return groups


class How(ctypes.Structure):
    _fields_ = (
        *(("policy", c_int), ("threads", c_int), ("options", c_int), ("dim", c_int), ("device", c_int)),
        *(("stream", ctypes.c_void_p), ("scratch", ctypes.c_void_p), ("handles", ctypes.c_void_p)),
    )

    @classmethod
    def of(cls, policy: str = "par", options: Sequence[str] = (), dim: int = 0) -> How:
        flags = sum(1 << OPTIONS.index(option) for option in options)
        return cls(POLICIES.index(policy), torch.get_num_threads(), flags, dim)
