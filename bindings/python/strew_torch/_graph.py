"""The class Graph, and the graph of an edge_index."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor

from ._checks import as_int, check_edge_index
from ._edge_cache import copy_of, own_copy
from ._graph_operators import degree

Derived = TypeVar("Derived")
NumNodes: TypeAlias = int | tuple[int, int]


class Graph:
    """Edges that are checked and sorted once, for any number of calls. A graph never changes.

    `edge_index` is [2, E]: the sources, and then the targets. `num_nodes` is one number, or for two sets of nodes those
    of the sources and of the targets. By default it is the largest id plus one. Raises IndexError for a bad id.
    """

    def __init__(self, edge_index: Tensor, num_nodes: NumNodes | None = None) -> None:
        check_edge_index(edge_index)
        counts = node_counts(edge_index, num_nodes)
        self._hold(
            edge_index.to(torch.int64, copy=True) if is_traced(edge_index) else own_copy(edge_index, counts), counts
        )

    def _hold(self, edge_index: Tensor, counts: tuple[int, int]) -> None:
        self.edge_index = edge_index
        self.num_sources, self.num_targets = counts
        self._derived: dict[Hashable, Any] = {}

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


def constant(per_edge: Tensor) -> Tensor:
    """Marks a tensor that nobody can change, so that it is put in a graph's order only once."""
    per_edge.strew_in_order = {}
    return per_edge


def is_traced(edge_index: Tensor) -> bool:
    """Whether tensors made now may stand for others, so that they can be neither read nor kept."""
    return bool(
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or edge_index.is_meta
        or torch._guards.active_fake_mode()
    )


def node_counts(edge_index: Tensor, num_nodes: NumNodes | None) -> tuple[int, int]:
    if num_nodes is None:
        if torch.jit.is_tracing():
            raise NotImplementedError("torch.jit.trace would fix the number of nodes at the example's: give num_nodes")
        num_nodes = max(int(edge_index.max()) + 1, 0) if edge_index.numel() else 0
    counts = num_nodes if isinstance(num_nodes, (tuple, list)) else (num_nodes, num_nodes)
    if len(counts) != 2 or any(as_int("num_nodes", count) < 0 for count in counts):
        raise ValueError(f"num_nodes is {num_nodes}, but must be one number or two, and not negative")
    return as_int("num_nodes", counts[0]), as_int("num_nodes", counts[1])


def graph_of(edge_index: Tensor, num_nodes: NumNodes) -> Graph:
    """The graph of an edge_index, which is made again only when that has changed."""
    if is_traced(edge_index):
        return Graph(edge_index, num_nodes)
    counts = node_counts(edge_index, num_nodes)
    copy = copy_of(edge_index, counts, trusts_version=True)
    if copy.graph is None:
        graph = Graph.__new__(Graph)
        graph._hold(copy.edge_index, counts)
        copy.graph = graph
    return cast(Graph, copy.graph)
