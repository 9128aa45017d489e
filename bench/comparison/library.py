"""capi/strew_c.h, through ctypes."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import torch

from .cases import File
from .errors import ComparisonError

# In the order of the header's enumerations.
TYPES = ("float32", "float64", "float16", "bfloat16", "int32", "int64", "quantized8", "quantized4")
GROUPINGS = ("index", "sorted_index", "offsets", "starts", "size", "plan")
REDUCERS = ("sum", "mean", "max", "argmax")
FORMS = ("stored", "gathered", "weighted_gathered", "relu_message", "expanded")
Axes = c_int64 * 8


@dataclass(frozen=True)
class Quantized:
    """A table in one of FBGEMM's row-wise layouts."""

    packed: torch.Tensor  # contiguous bytes, [rows, bytes in a row]
    bits: int
    width: int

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


class Items(ctypes.Structure):
    _fields_ = (
        ("form", c_int),
        ("values", Array),
        ("ids", Array),
        ("weights", Array),
        ("addend", Array),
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
        addend: torch.Tensor | None = None,
        padding: int | None = None,
    ) -> Items:
        arrays = map(Array.of, (values, ids, weights, addend))
        return cls(FORMS.index(form), *arrays, None if padding is None else ctypes.pointer(c_int64(padding)))


class Groups(ctypes.Structure):
    _fields_ = (("grouping", c_int), ("ids", Array), ("size", c_int64), ("plan", POINTER(ctypes.c_char)))

    @classmethod
    def of(cls, grouping: str, ids: torch.Tensor | None = None, *, size: int = 0) -> Groups:
        return cls(GROUPINGS.index(grouping), Array.of(ids), size)


class ReduceCall(ctypes.Structure):
    _fields_ = (
        ("threads", c_int),
        ("items", Items),
        ("groups", Groups),
        ("out", Array),
        ("positions", Array),
        ("reducer", c_int),
    )


class WeightedScatterCall(ctypes.Structure):
    _fields_ = (
        ("threads", c_int),
        ("src", Array),
        ("weights", Array),
        ("index", Array),
        ("out", Array),
        ("positions", Array),
        ("reducer", c_int),
    )


class DotCall(ctypes.Structure):
    _fields_ = (("threads", c_int), ("a", Items), ("b", Items), ("out", Array))


class MakePlanCall(ctypes.Structure):
    _fields_ = (("threads", c_int), ("index", Array), ("group_count", c_int64), ("plan", POINTER(c_void_p)))


class QuantizeCall(ctypes.Structure):
    _fields_ = (("table", Array), ("out", Array))


class Graph(ctypes.Structure):
    _fields_ = (
        ("sources", c_void_p),
        ("targets", c_void_p),
        ("edges", c_int64),
        ("source_count", c_int64),
        ("target_count", c_int64),
        ("notices", c_char_p),
    )


@dataclass(frozen=True)
class Edges:
    sources: torch.Tensor
    targets: torch.Tensor
    source_count: int
    target_count: int


def values_and_positions(outputs: Sequence[torch.Tensor]) -> tuple[Array, Array]:
    return Array.of(outputs[0]), Array.of(outputs[1] if len(outputs) > 1 else None)


class Library:
    """Loaded after torch, so that its OpenMP calls bind to the runtime that torch brought.

    reduce, weighted_scatter and dot return the call, with its arguments packed beforehand and kept alive.
    """

    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.strew_last_error.restype = c_char_p
        self._c.strew_instruction_set.restype = c_char_p
        self._c.strew_compiler.restype = c_char_p
        self._c.strew_read_bandwidth.argtypes = (c_int, POINTER(c_double))
        self.instruction_set: str = self._c.strew_instruction_set().decode()
        self.compiler: str = self._c.strew_compiler().decode()

    def _check(self, status: int) -> None:
        if status != 0:
            raise ComparisonError(self._c.strew_last_error().decode(errors="replace"))

    def _prepare(self, verb: str, arguments: ctypes.Structure) -> Callable[[], None]:
        function, argument = self._c[f"strew_{verb}"], byref(arguments)

        def call() -> None:
            if status := function(argument):
                self._check(status)

        return call

    def use_threads(self, threads: int) -> None:
        """Sets torch's thread count, and makes sure that the library sees it, which takes a shared runtime."""
        for count in (threads + 1, threads):
            torch.set_num_threads(count)
            if self._c.strew_openmp_threads() != count:
                raise ComparisonError(
                    "the library does not share torch's OpenMP runtime, so each side's idle threads would spin "
                    "against the other's; build it with OpenMP, by a compiler that uses the same runtime (set CXX)"
                )

    def bandwidth(self) -> float:
        """Bytes a second that torch's threads read from memory just now."""
        read = c_double()
        self._check(self._c.strew_read_bandwidth(torch.get_num_threads(), byref(read)))
        return read.value

    def read(self, file: File) -> Edges:
        """A bag file has an edge from each id to its bag."""
        graph = Graph()
        reader = self._c.strew_read_bags if file.holds_bags else self._c.strew_read_graph
        self._check(reader(bytes(file.path), byref(graph)))
        for notice in graph.notices.decode(errors="replace").splitlines():
            print(f"{file.name}: {notice}", file=sys.stderr)
        sources, targets = (torch.empty(graph.edges, dtype=torch.int64) for _ in range(2))
        ctypes.memmove(sources.data_ptr(), graph.sources, sources.nbytes)
        ctypes.memmove(targets.data_ptr(), graph.targets, targets.nbytes)
        return Edges(sources, targets, graph.source_count, graph.target_count)

    def reduce(self, items: Items, groups: Groups, outputs: Sequence[torch.Tensor], reducer: str) -> Callable[[], None]:
        outs = values_and_positions(outputs)
        return self._prepare(
            "reduce", ReduceCall(torch.get_num_threads(), items, groups, *outs, REDUCERS.index(reducer))
        )

    def weighted_scatter(
        self,
        src: torch.Tensor,
        weights: torch.Tensor,
        index: torch.Tensor,
        outputs: Sequence[torch.Tensor],
        reducer: str,
    ) -> Callable[[], None]:
        arrays = (*map(Array.of, (src, weights, index)), *values_and_positions(outputs))
        call = WeightedScatterCall(torch.get_num_threads(), *arrays, REDUCERS.index(reducer))
        return self._prepare("weighted_scatter", call)

    def dot(self, a: Items, b: Items, out: torch.Tensor) -> Callable[[], None]:
        return self._prepare("dot", DotCall(torch.get_num_threads(), a, b, Array.of(out)))

    def make_plan(self, index: torch.Tensor, group_count: int) -> Groups:
        plan = c_void_p()
        self._prepare(
            "make_plan", MakePlanCall(torch.get_num_threads(), Array.of(index), group_count, ctypes.pointer(plan))
        )()
        assert plan.value
        weakref.finalize(plan, self._c.strew_free_plan, c_void_p(plan.value))
        return Groups(GROUPINGS.index("plan"), plan=pointer_to(plan.value, plan))

    def quantize(self, table: torch.Tensor, bits: int) -> Quantized:
        rows, width = table.shape
        out = Quantized(torch.empty(rows, Quantized.row_bytes(bits, width), dtype=torch.uint8), bits, width)
        self._prepare("quantize", QuantizeCall(Array.of(table), Array.of(out)))()
        return out
