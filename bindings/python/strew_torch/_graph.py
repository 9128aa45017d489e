"""Graphs, and the caches that sort each list of edges once.

Operators take a graph as its edge_index and its numbers of nodes, so to torch they are plain functions of tensors,
which it can compile, export and save. Their bodies find the sorted edges through `sorted_edges`.
"""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from . import _kernels
from ._checks import INTEGERS, as_int, check_tensors, check_type
from ._library import load
from ._native import run
from ._operator import define

Derived = TypeVar("Derived")
NumNodes: TypeAlias = int | tuple[int, int]


class SortedEdges:
    """A strew_graph, which numbers the edges by target. It holds no reference to the edge_index."""

    def __init__(self, edge_index: Tensor, sources: int, targets: int) -> None:
        self.handle = ctypes.c_void_p()
        self.order = edge_index.new_empty(edge_index.shape[1])
        run("make_graph-int64", 0, *edge_index, sources, targets, self.order, ctypes.pointer(self.handle))
        free = load("make_graph-int64").strew_free_graph
        weakref.finalize(self, free, ctypes.c_void_p(self.handle.value)).atexit = False
        self.degree: Tensor | None = None

    @cached_property
    def inverse(self) -> Tensor:
        """The graph's number of each of the caller's edges."""
        numbers = torch.arange(len(self.order), device=self.order.device)
        return torch.empty_like(numbers).scatter_(0, self.order, numbers)

    def in_graph_order(self, per_edge: Tensor) -> Tensor:
        copies: dict[SortedEdges, Tensor] = getattr(per_edge, "strew_in_order", {})
        if self not in copies:
            copies[self] = rows_at(per_edge, self.order)
        return copies[self]

    def in_caller_order(self, per_edge: Tensor) -> Tensor:
        return rows_at(per_edge, self.inverse)


def constant(per_edge: Tensor) -> Tensor:
    """Marks a tensor that nobody can change, so that it is put in a graph's order only once."""
    per_edge.strew_in_order = {}
    return per_edge


def rows_at(values: Tensor, ids: Tensor) -> Tensor:
    return _kernels.gather(values, ids.view(-1, *[1] * (values.dim() - 1)), "index", 0, len(ids))


class Graph:
    """Edges that are checked and sorted once, for any number of calls. A graph never changes.

    `edge_index` is [2, E]: the sources, and then the targets. `num_nodes` is one number, or for two sets of nodes those
    of the sources and of the targets. By default it is the largest id plus one. Raises IndexError for a bad id.
    """

    def __init__(self, edge_index: Tensor, num_nodes: NumNodes | None = None) -> None:
        check_edge_index(edge_index)
        self.num_sources, self.num_targets = node_counts(edge_index, num_nodes)
        self._derived: dict[Hashable, Any] = {}
        if is_traced(edge_index):
            self.edge_index = edge_index.to(torch.int64, copy=True)
            return
        with torch.inference_mode(False):  # The graph may outlive that mode, and then be saved for a backward pass.
            self.edge_index = torch.empty(edge_index.shape, dtype=torch.int64, device=edge_index.device)
            self.edge_index.copy_(edge_index)
        check_ids(self.edge_index, self.num_sources, self.num_targets)
        self.edge_index.untyped_storage().strew_sorted = {}

    @property
    def num_edges(self) -> int:
        return int(self.edge_index.shape[1])

    @property
    def degree(self) -> Tensor:
        """The number of edges into each target."""
        return degree(self.edge_index, self.num_sources, self.num_targets)

    def to(self, device: torch.device | str) -> Graph:
        """The same graph on a device."""
        moved = self.edge_index.to(device)
        return self if moved is self.edge_index else Graph(moved, (self.num_sources, self.num_targets))

    def derived(self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        """What `make` gave when the key was first used. It must follow from the edges, and not hold the graph."""
        if is_traced(self.edge_index):
            return make()
        if key not in self._derived:
            with torch.inference_mode(False):
                self._derived[key] = make()
        return cast(Derived, self._derived[key])

    def __reduce__(self) -> tuple[type[Graph], tuple[Tensor, NumNodes]]:
        return Graph, (self.edge_index, (self.num_sources, self.num_targets))

    def __repr__(self) -> str:
        return f"Graph(num_edges={self.num_edges}, num_nodes=({self.num_sources}, {self.num_targets}))"


def is_traced(edge_index: Tensor) -> bool:
    """Whether tensors made now may stand for others, so that they can be neither read nor kept."""
    return bool(
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or edge_index.is_meta
        or torch._guards.active_fake_mode()
    )


def check_edge_index(edge_index: Tensor) -> None:
    check_tensors(edge_index=edge_index)
    check_type("edge_index", edge_index, INTEGERS)
    if edge_index.dim() != 2 or edge_index.shape[0] != 2:
        raise ValueError(f"edge_index has shape {list(edge_index.shape)}, but must be [2, E]")


def node_counts(edge_index: Tensor, num_nodes: NumNodes | None) -> tuple[int, int]:
    if num_nodes is None:
        num_nodes = max(int(edge_index.max()) + 1, 0) if edge_index.numel() else 0
    counts = num_nodes if isinstance(num_nodes, (tuple, list)) else (num_nodes, num_nodes)
    if len(counts) != 2 or any(as_int("num_nodes", count) < 0 for count in counts):
        raise ValueError(f"num_nodes is {num_nodes}, but must be one number or two, and not negative")
    return as_int("num_nodes", counts[0]), as_int("num_nodes", counts[1])


def check_ids(edge_index: Tensor, sources: int, targets: int) -> None:
    for row, count in enumerate((sources, targets) if edge_index.numel() else ()):
        ids = edge_index[row]
        least, greatest = map(int, ids.aminmax())
        if least < 0 or greatest >= count:
            k = int(((ids < 0) | (ids >= count)).nonzero()[0])
            raise IndexError(f"edge_index[{row}, {k}] = {int(ids[k])} is out of range: ids must be in [0, {count})")


# For each edge_index that is alive, and each pair of numbers of nodes: the tensor's version, and its graph.
GRAPHS = WeakIdKeyDictionary()


def graph_of(edge_index: Tensor, num_nodes: NumNodes, *, trusts_version: bool = True) -> Graph:
    """The graph of an edge_index, which is made again only when that has changed.

    A tensor's version misses changes through NumPy or `.data`, so the ids are compared too. Only on a GPU, where that
    would wait for the device, is the version trusted.
    """
    if is_traced(edge_index):
        return Graph(edge_index, num_nodes)
    counts = node_counts(edge_index, num_nodes)
    version = None if edge_index.is_inference() else edge_index._version
    graphs = GRAPHS.setdefault(edge_index, {})
    known, graph = graphs.get(counts, (None, None))
    is_trusted = trusts_version and version is not None and not edge_index.is_cpu
    if graph is None or known != version or not (is_trusted or has_same_ids(graph.edge_index, edge_index)):
        graph = Graph(edge_index, counts)
        if known != version:
            graphs.clear()
        graphs[counts] = version, graph
    return cast(Graph, graph)


memcmp = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)(
    ("memcmp", ctypes.CDLL(None))
)


def has_same_ids(own: Tensor, given: Tensor) -> bool:
    if own.shape != given.shape or own.device != given.device:
        return False
    if type(given) is Tensor and given.is_cpu and given.dtype == own.dtype and given.is_contiguous():
        return not memcmp(own.data_ptr(), given.data_ptr(), own.nbytes)  # torch.equal compares one at a time.
    return bool(torch.equal(own, given.long()))


def sorted_edges(edge_index: Tensor, sources: int, targets: int) -> SortedEdges:
    """For the bodies of operators.

    The sorted edges hang on the storage of a graph's own edge_index, so they last as long as autograd keeps that.
    """
    known = getattr(edge_index.untyped_storage(), "strew_sorted", None)
    if known is None:  # Compiled code reuses its buffers without a new version.
        edge_index = graph_of(edge_index, (sources, targets), trusts_version=False).edge_index
        known = edge_index.untyped_storage().strew_sorted
    key = (edge_index._version, edge_index.storage_offset(), edge_index.shape, edge_index.stride(), sources, targets)
    if (found := known.get(key)) is None:
        with torch.inference_mode(False):
            found = known[key] = SortedEdges(edge_index, sources, targets)
    return cast(SortedEdges, found)


def edges_of(graph: Graph | Tensor, x_source: Tensor, x_target: Tensor | None = None) -> tuple[Tensor, int]:
    """A call's edge_index and number of targets, once the tensors are known to have a row for each node."""
    for name, x in (("the sources' tensor", x_source), ("the targets' tensor", x_target)):
        if x is not None and x.dim() == 0:
            raise ValueError(f"{name} has no dimensions, but needs a row for each node")
    if not isinstance(graph, Graph):
        check_edge_index(graph)
        edge_index, targets = graph, (x_source if x_target is None else x_target).shape[0]
    else:
        edge_index, targets = graph.edge_index, graph.num_targets
        for nodes, x, count in (("sources", x_source, graph.num_sources), ("targets", x_target, targets)):
            if x is not None and x.shape[0] != count:
                raise ValueError(f"the graph has {count} {nodes}, but their tensor has shape {list(x.shape)}")
    if edge_index.device != x_source.device:
        raise ValueError(f"the edges are on {edge_index.device}, but the nodes on {x_source.device}")
    return edge_index, targets


def count_edges(edge_index: Tensor, sources: int, targets: int) -> Tensor:
    edges = sorted_edges(edge_index, sources, targets)
    if edges.degree is None:
        edges.degree = torch.bincount(edge_index[1], minlength=targets)
    return edges.degree.clone()


def unfused_degree(edge_index: Tensor, sources: int, targets: int) -> Tensor:
    ids = edge_index[1].long()
    return ids.new_zeros(targets).scatter_add(0, ids, torch.ones_like(ids))


degree = define(
    count_edges,
    lambda edge_index, sources, targets: edge_index.new_empty(targets, dtype=torch.int64),
    unfused=unfused_degree,
    is_aligned=False,
)
