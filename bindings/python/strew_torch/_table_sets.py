"""Many tables in one flat tensor, and the C interface's handles to them.

With one tensor, a call costs no Python for each table, and its address tells a handle that still fits from a stale one.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ._arguments import Array, Description, Quantized, Table
from ._library import load
from ._native import name_of, run

ALIGNMENT = 64  # of a table's start, in elements, so that it is the same for all types
MOST_HANDLES = 1024


class Layout(NamedTuple):
    """Where the tables lie in the flat tensor. Operators take its members one by one."""

    rows: Sequence[int]
    widths: Sequence[int]
    table_of_feature: Sequence[int]
    bits: int = 0  # of a quantised code, or 0 for floats

    def pitches(self) -> list[int]:
        return [Quantized.row_bytes(self.bits, width) if self.bits else width for width in self.widths]

    def spans(self) -> list[tuple[int, int]]:
        spans, end = [], 0
        for rows, pitch in zip(self.rows, self.pitches(), strict=True):
            start = end + -end % ALIGNMENT
            spans.append((start, end := start + rows * pitch))
        return spans

    def size(self) -> int:
        return self.spans()[-1][1]

    def columns(self) -> int:
        return sum([self.widths[table] for table in self.table_of_feature])

    def split(self, flat: Tensor) -> list[Tensor]:
        if flat.shape != (self.size(),) or not flat.is_contiguous():
            raise ValueError(f"the tables need {self.size()} elements without gaps, but have shape {list(flat.shape)}")
        places = zip(self.spans(), self.rows, self.pitches(), strict=True)
        return [flat[start:end].view(rows, pitch) for (start, end), rows, pitch in places]

    def type_name(self, flat: Tensor) -> str:
        return f"quantized{self.bits}" if self.bits else name_of(flat.dtype)

    def of_states(self, rule: str) -> Layout:
        return self._replace(widths=(1,) * len(self.rows)) if rule == "rowwise_adagrad" else self


class Views(Description):
    _fields_ = (("views", ctypes.POINTER(Array)), ("count", ctypes.c_int64))


class TableSet:
    """A strew_table_set. It holds addresses, and keeps no tensor alive."""

    def __init__(self, flat: Tensor, layout: Layout) -> None:
        kernel, self.pointer = f"make_tables-{layout.type_name(flat)}", ctypes.c_void_p()
        self._free = load(kernel).strew_free_tables
        tables: Sequence[Table] = (plain := layout.split(flat))
        if layout.bits:
            tables = [Quantized(table, layout.bits, width) for table, width in zip(plain, layout.widths, strict=True)]
        arrays = [Array.of(tables[k]) for k in layout.table_of_feature]
        views = Views((Array * len(arrays))(*arrays), len(arrays))
        views.sources = (flat,)
        run(kernel, 0, views, ctypes.pointer(self.pointer))

    def __del__(self) -> None:
        if self.pointer:
            self._free(self.pointer)


handles: dict[object, TableSet] = {}


def table_set(flat: Tensor, layout: Layout) -> TableSet:
    """Cached under all that a handle is made from, so it is right for whichever tensor lies there now."""
    place = flat.data_ptr(), flat.shape, flat.stride(), flat.dtype, flat.device
    key = place, tuple(layout.rows), tuple(layout.widths), tuple(layout.table_of_feature), layout.bits
    if (found := handles.get(key)) is None:
        if len(handles) >= MOST_HANDLES:
            handles.clear()
        found = handles[key] = TableSet(flat, layout)
    return found


def watched(memory: Tensor) -> Tensor:
    """An alias for a caller, whose version `mark_changed` raises.

    The version of `memory` itself must stay, or compiled code would refuse the second of two backward passes. So the
    aliases share that of an empty tensor, which hangs on the storage.
    """
    if torch.compiler.is_compiling() or type(memory) is not Tensor or memory.is_inference():
        return memory
    with torch.inference_mode(False):
        alias = vars(memory.untyped_storage()).setdefault("strew_version", memory.new_empty(0)).detach()
        alias.data = memory
    return alias


def mark_changed(memory: Tensor) -> None:
    """Makes autograd refuse a gradient that needs the old values of a `watched` alias."""
    if (version := getattr(memory.untyped_storage(), "strew_version", None)) is not None:
        torch.autograd.graph.increment_version(version)
