"""Proxies for the layers that reduce their neighbours' features."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import torch
import torch_geometric.typing
from torch import Tensor
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from .._graph import Graph, constant
from .._propagate import propagate, propagate_relu
from . import _unsorted
from ._proxy import Declined, Nodes, Proxy, Size, as_tensor
from ._support import is_checked_at_once

WEIGHT_SHAPES = ((), (1,))
LINEAR = (["sum"], ["mean"])


class Neighbours(Proxy):
    """SAGEConv and GINConv."""

    step_arguments: ClassVar[tuple[str, ...]] = ("x_j",)

    def prepare(self, x: Nodes, edge_index: Tensor, size: Size = None) -> None:
        self.take_inputs(x, edge_index, size)

    def propagate(self, edge_index: Tensor, x: Nodes, size: Size = None, **weights: Tensor | None) -> Tensor:
        try:
            return self.reduced(x[0], self.edges, weights.get("edge_weight"), self.find_graph)
        except IndexError:
            if not is_checked_at_once(x[0]):
                raise
            return self.layer.propagate(edge_index, x=x, size=size, **weights)

    def reduced(self, x: Tensor, edges: Tensor, weight: Tensor | None, graph: Callable[[], Graph]) -> Tensor:
        """`graph` gives that of the edges, if it is worth making."""
        is_constant = weight is None or (weight.dim() == 1 and not weight.requires_grad)
        if self.reducers in LINEAR and is_constant and _unsorted.takes(x, edges := as_tensor(edges), weight):
            return _unsorted.reduce(x, weight, edges.long(), self.target_row, self.sizes[1], self.reducers[0])
        ties = "first" if x.is_cuda and torch_geometric.typing.WITH_TORCH_SCATTER else "split_with_zero"
        rows = x if x.dim() == 2 else x.movedim(-2, 0)
        results = propagate(rows, graph(), weight, self.reducers, ties=ties)
        if x.dim() != 2:
            results = [result.movedim(0, -2).contiguous() for result in results]
        return results[0] if len(results) == 1 else self.layer.aggr_module.combine(results)


class WeightedNeighbours(Neighbours):
    """GraphConv."""

    step_arguments = ("x_j", "edge_weight")

    def prepare(  # type: ignore[override]
        self, x: Nodes, edge_index: Tensor, edge_weight: Tensor | None = None, size: Size = None
    ) -> None:
        # PyG multiplies by such an EdgeIndex as by a matrix, which ignores the flow and has other rules for ties.
        is_matrix = isinstance(edge_index, EdgeIndex) and edge_index.is_sorted_by_col
        if is_matrix and (self.is_reversed or self.reducers in (["min"], ["max"])):
            raise Declined("a sorted EdgeIndex with min, max or target_to_source")
        self.take_inputs(x, edge_index, size)
        self.check_edges("edge_weight", edge_weight, *WEIGHT_SHAPES)


class GCN(Neighbours):
    """GCNConv. PyG's forward normalises only edge weights, since all else follows from the edges and is kept."""

    step_arguments = ("x_j", "edge_weight")

    def prepare(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> None:
        layer = self.layer
        self.uses_cache = layer.normalize and layer._cached_edge_index is not None
        if self.uses_cache:
            edge_index, edge_weight = layer._cached_edge_index
        if not isinstance(x, Tensor):
            raise Declined(f"x is a {type(x).__name__}")
        self.take_graph(x, edge_index, None)
        self.check_edges("edge_weight", edge_weight, *WEIGHT_SHAPES)
        self.normalize = layer.normalize and (layer.cached or edge_weight is not None)
        self.dtype = x.dtype

    @property
    def _cached_edge_index(self) -> tuple[Tensor, Tensor] | None:
        return self.layer._cached_edge_index  # type: ignore[no-any-return]

    @_cached_edge_index.setter
    def _cached_edge_index(self, cache: tuple[Tensor, Tensor]) -> None:
        self.layer._cached_edge_index = cache

    def propagate(  # type: ignore[override]
        self, edge_index: Tensor, x: Tensor, edge_weight: Tensor | None
    ) -> Tensor:
        layer = self.layer
        if layer.normalize and not self.normalize:
            options = layer.improved, layer.add_self_loops, layer.flow, self.dtype

            def normalized() -> tuple[Tensor, Tensor]:
                edges, weights = gcn_norm(self.given.edge_index, None, x.shape[-2], *options)
                return edges, constant(weights)

            edge_index, edge_weight = self.derived(("gcn_norm", *options), normalized)
        has_new_loops = layer.normalize and layer.add_self_loops and not self.uses_cache
        graph = partial(self.derived, "remaining loops", lambda: self.graph_with(edge_index))
        return self.reduced(x, edge_index, edge_weight, graph if has_new_loops else self.flowing)


class GINE(Proxy):
    """GINEConv."""

    step_arguments = ("x_j", "edge_attr")

    def __init__(self, layer: MessagePassing) -> None:
        super().__init__(layer)
        if self.reducers not in LINEAR:
            raise Declined(f"no fused call for this layer with aggr={layer.aggr}")

    def prepare(self, x: Nodes, edge_index: Tensor, edge_attr: Tensor | None = None, size: Size = None) -> None:
        self.take_inputs(x, edge_index, size, rank=2)
        self.check_edges("edge_attr", edge_attr)
        width = (x if isinstance(x, Tensor) else x[0]).shape[1]
        if edge_attr is None or edge_attr.dim() != 2:
            raise Declined("edge_attr is not [edges, features]")
        if width != (edge_attr.shape[1] if self.layer.lin is None else self.layer.lin.out_channels):
            raise Declined("edge_attr does not match x")

    def propagate(self, edge_index: Tensor, x: Nodes, edge_attr: Tensor, size: Size = None) -> Tensor:
        lin = self.layer.lin
        try:
            return self.reduced(x[0], edge_attr if lin is None else lin(edge_attr))
        except IndexError:
            if not is_checked_at_once(x[0]):
                raise
            return self.layer.propagate(edge_index, x=x, edge_attr=edge_attr, size=size)

    def reduced(self, x: Tensor, features: Tensor) -> Tensor:
        if _unsorted.takes(x, self.edges, features):
            edges = self.edges.long()
            return _unsorted.reduce_relu(x, features, edges, self.target_row, self.sizes[1], self.reducers[0])
        graph = self.find_graph()
        sums = propagate_relu(x, features, graph)
        return sums if self.reducers == ["sum"] else sums / torch.clamp(graph.degree, min=1)[:, None]
