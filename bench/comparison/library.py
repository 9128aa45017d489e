"""strew_c.h and strew_bench.h, through ctypes."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from .arguments import (
    GROUPINGS,
    REDUCERS,
    TYPES,
    Array,
    Groups,
    How,
    Items,
    Outputs,
    Table,
    pointer_to,
)
from .cases import File
from .errors import ComparisonError

Prepared = Callable[[], None]

# In the order of the header's enumerations.
SOFTMAXES = ("softmax", "log_softmax")
UPDATES = ("add", "put")


@cache
def structure_of(types: tuple[type, ...]) -> type[ctypes.Structure]:
    return type("Call", (ctypes.Structure,), {"_fields_": [(f"field{k}", its) for k, its in enumerate(types)]})


def packed(*fields: object) -> ctypes.Structure:
    """A verb's structure, from its fields in the header's order. It keeps them alive."""
    call = structure_of(tuple(map(type, fields)))(*fields)
    vars(call)["fields"] = fields
    return call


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
    sources: Tensor
    targets: Tensor
    source_count: int
    target_count: int


def arrays(*tensors: Table | None) -> Iterator[Array]:
    return map(Array.of, tensors)


def choice(names: Sequence[str], name: str) -> c_int:
    return c_int(names.index(name))


def summed_bags(tables: object, ids: Tensor, offsets: Tensor) -> object:
    return packed(tables, *arrays(ids, None), c_void_p(), Array.of(offsets), choice(REDUCERS, "sum"))


class Library:
    """Loaded after torch, so that its OpenMP calls bind to the runtime that torch brought.

    A verb returns the call, with its arguments packed beforehand and kept alive.
    """

    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.strew_last_error.restype = c_char_p
        self._c.strew_instruction_set.restype = c_char_p
        self._c.strew_compiler.restype = c_char_p
        self._c.strew_read_bandwidth.argtypes = (c_int, POINTER(c_double))
        self.instruction_set: str = self._c.strew_instruction_set().decode()
        self.compiler: str = self._c.strew_compiler().decode()
        self.has_openmp: bool = self._c.strew_openmp_threads() > 0
        self._asked: tuple[str, Sequence[str], int] = ("par", (), 0)

    @contextmanager
    def asking(self, *options: str, policy: str = "par", dim: int = 0) -> Iterator[None]:
        """Calls that are prepared inside have these options, policy and axis."""
        outer, self._asked = self._asked, (policy, options, dim)
        try:
            yield
        finally:
            self._asked = outer

    def _check(self, status: int) -> None:
        if status != 0:
            raise ComparisonError(self._c.strew_last_error().decode(errors="replace"))

    def _verb(self, verb: str, *fields: object) -> Prepared:
        function, argument = self._c[f"strew_{verb}"], byref(packed(How.of(*self._asked), *fields))

        def call() -> None:
            if status := function(argument):
                self._check(status)

        return call

    def use_threads(self, threads: int) -> None:
        """Sets torch's thread count, and makes sure that the library sees it, which takes a shared runtime."""
        for count in (threads + 1, threads):
            torch.set_num_threads(count)
            if self.has_openmp and self._c.strew_openmp_threads() != count:
                raise ComparisonError(
                    "the library does not share torch's OpenMP runtime, so each side's idle threads would spin "
                    "against the other's; choose a --compiler that uses the same runtime, or --no-openmp"
                )

    def bandwidth(self) -> float:
        """Bytes a second that torch's threads read from memory just now."""
        read = c_double()
        self._check(self._c.strew_read_bandwidth(torch.get_num_threads(), byref(read)))
        return read.value

    def read(self, file: File) -> Edges:
        """Reads a graph or bags. A bag file has an edge from each id to its bag."""
        graph = Graph()
        reader = self._c.strew_read_bags if file.holds_bags else self._c.strew_read_graph
        self._check(reader(bytes(file.path), byref(graph)))
        for notice in graph.notices.decode(errors="replace").splitlines():
            print(f"{file.name}: {notice}", file=sys.stderr)
        sources, targets = (torch.empty(graph.edges, dtype=torch.int64) for _ in range(2))
        ctypes.memmove(sources.data_ptr(), graph.sources, sources.nbytes)
        ctypes.memmove(targets.data_ptr(), graph.targets, targets.nbytes)
        return Edges(sources, targets, graph.source_count, graph.target_count)

    def reduce(self, items: Items, groups: Groups, out: Sequence[Tensor], reducer: str) -> Prepared:
        return self._verb("reduce", items, groups, Outputs.of(out), choice(REDUCERS, reducer))

    def relu_message(
        self, table: Table, ids: Tensor, addend: Tensor, groups: Groups, out: Sequence[Tensor], reducer: str
    ) -> Prepared:
        fields = (*arrays(table, ids, addend), groups, Outputs.of(out))
        return self._verb("relu_message", *fields, choice(REDUCERS, reducer))

    def fused_statistics(self, items: Tensor, groups: Groups, out: Sequence[Tensor]) -> Prepared:
        return self._verb("fused_statistics", Array.of(items), groups, *arrays(*out))

    def weighted_scatter(
        self, src: Tensor, weights: Tensor, index: Tensor, out: Sequence[Tensor], reducer: str
    ) -> Prepared:
        return self._verb("weighted_scatter", *arrays(src, weights, index), Outputs.of(out), choice(REDUCERS, reducer))

    def dot(self, a: Items, b: Items, out: Tensor) -> Prepared:
        return self._verb("dot", a, b, Array.of(out))

    def softmax(self, items: Tensor, groups: Groups, out: Tensor, kind: str) -> Prepared:
        return self._verb("softmax", Array.of(items), groups, Array.of(out), choice(SOFTMAXES, kind))

    def softmax_backward(
        self, out: Tensor, groups: Groups, grad_out: Tensor, grad_items: Tensor, kind: str
    ) -> Prepared:
        return self._verb(
            "softmax_backward", Array.of(out), groups, *arrays(grad_out, grad_items), choice(SOFTMAXES, kind)
        )

    def reduce_backward(
        self,
        items: Tensor,
        groups: Groups,
        out: Sequence[Tensor],
        grad_out: Sequence[Tensor],
        grad_items: Tensor,
        reducer: str,
    ) -> Prepared:
        fields = (Outputs.of(out), Outputs.of(grad_out), *arrays(grad_items, None, None))
        return self._verb("reduce_backward", Array.of(items), groups, *fields, choice(REDUCERS, reducer))

    def bag_backward(
        self,
        items: Items,
        groups: Groups,
        out: Sequence[Tensor],
        grad_out: Sequence[Tensor],
        grad_table: Tensor,
        reducer: str,
        *,
        distinct_ids: Tensor | None = None,
        count: Tensor | None = None,
        grad_weights: Tensor | None = None,
    ) -> Prepared:
        fields = (Outputs.of(out), Outputs.of(grad_out), *arrays(grad_table, distinct_ids, count, grad_weights))
        return self._verb("bag_backward", items, groups, *fields, choice(REDUCERS, reducer))

    def weighted_scatter_backward(
        self,
        src: Tensor,
        weights: Tensor,
        index: Tensor,
        out: Sequence[Tensor],
        grad_out: Sequence[Tensor],
        grad_src: Tensor,
        grad_weights: Tensor,
        reducer: str,
    ) -> Prepared:
        fields = (*arrays(src, weights, index), Outputs.of(out), Outputs.of(grad_out), *arrays(grad_src, grad_weights))
        return self._verb("weighted_scatter_backward", *fields, choice(REDUCERS, reducer))

    def index_update(self, src: Tensor, index: Tensor, out: Tensor, update: str) -> Prepared:
        return self._verb("index_update", *arrays(src, index, out), choice(UPDATES, update))

    def make_plan(self, index: Tensor, group_count: int) -> Groups:
        plan = c_void_p()
        self._verb("make_plan", Array.of(index), c_int64(group_count), ctypes.pointer(plan))()
        assert plan.value
        weakref.finalize(plan, self._c.strew_free_plan, c_void_p(plan.value))
        return Groups(GROUPINGS.index("plan"), plan=pointer_to(plan.value, plan))

    def make_graph(self, edges: Edges) -> object:
        """A handle for `layer`."""
        graph, counts = c_void_p(), map(c_int64, (edges.source_count, edges.target_count))
        self._verb("make_graph", *arrays(edges.sources, edges.targets), *counts, Array(), ctypes.pointer(graph))()
        assert graph.value
        weakref.finalize(graph, self._c.strew_free_graph, c_void_p(graph.value))
        return pointer_to(graph.value, graph)

    def layer(
        self,
        kind: int,
        graph: object,
        operands: Sequence[Tensor],
        gradients: Sequence[Tensor],
        *,
        factor: float,
        out: Tensor,
        stats: Tensor | None,
        grad_out: Tensor | None,
    ) -> Prepared:
        lists = ((Array * 3)(*arrays(*tensors)) for tensors in (operands, gradients))
        return self._verb("layer", c_int(kind), graph, *lists, c_double(factor), *arrays(out, stats, grad_out))

    def make_tables(self, tensors: Sequence[Tensor], values: str, widths: Sequence[int]) -> object:
        """A handle for the calls below. Tensors of bytes are quantised as `values`, and `widths` has their columns."""
        views = (Array * len(tensors))(*arrays(*tensors))
        for view, tensor, width in zip(views, tensors, widths, strict=True):
            if tensor.dtype == torch.uint8:
                view.type, view.extents[1] = TYPES.index(values), width
        tables = c_void_p()
        self._verb("make_tables", ctypes.pointer(views), c_int64(len(views)), ctypes.pointer(tables))()
        assert tables.value
        weakref.finalize(tables, self._c.strew_free_tables, c_void_p(tables.value))
        return pointer_to(tables.value, (tables, tensors))

    def embedding_bags(self, tables: object, ids: Tensor, offsets: Tensor, out: Tensor) -> Prepared:
        return self._verb("embedding_bags", summed_bags(tables, ids, offsets), Array.of(out))

    def embedding_bags_update(
        self,
        tables: object,
        ids: Tensor,
        offsets: Tensor,
        grad_out: Tensor,
        sums: object,
        rule: int,
        rate: float,
        epsilon: float,
    ) -> Prepared:
        numbers = map(c_double, (rate, epsilon, 0, 0, 0))
        optimizer = packed(c_int(rule), sums, c_void_p(), c_int64(0), *numbers, c_int64(0))
        return self._verb("embedding_bags_update", summed_bags(tables, ids, offsets), Array.of(grad_out), optimizer)
