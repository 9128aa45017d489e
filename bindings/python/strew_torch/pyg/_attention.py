"""Proxies for the attention layers.

One fused call stores nothing for each edge. Dropout, edge features and a caller who asks for them need the weights,
so they take three: scores, their softmax, and a weighted sum. Weights are in PyG's order, and get its dropout mask.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import add_self_loops, remove_self_loops

from .._attention import attention, edge_softmax, gat_attention, gatv2_attention, gatv2_scores
from .._graph import Graph
from .._graph_operators import at_edges
from .._propagate import edge_dot, propagate
from ._proxy import Declined, Nodes, Proxy, Size

SOFTMAX_ARGUMENTS = ("edge_attr", "index", "ptr", "dim_size", "size_i")


class Attention(Proxy):
    def __init__(self, layer: MessagePassing) -> None:
        super().__init__(layer)
        if self.reducers != ["sum"]:
            raise Declined(f"no fused call for this layer with aggr={layer.aggr}")

    def take_call(self, x: Nodes, edge_index: Tensor, edge_attr: Tensor | None, size: Size, returns: object) -> None:
        self.take_graph(x, edge_index, size, rank=2)
        self.check_edges("edge_attr", edge_attr)
        self.has_edge_features = edge_attr is not None and self.layer.lin_edge is not None
        self.returns_weights = returns is not None
        has_dropout = self.layer.training and self.layer.dropout != 0
        self.needs_weights = self.has_edge_features or self.returns_weights or has_dropout

    def take_pair(self, x: Nodes, edge_index: Tensor, edge_attr: Tensor | None, returns: object) -> None:
        """As take_call, for layers that need the targets' features, and edge_dim for those of the edges."""
        if isinstance(x, (tuple, list)) and x[-1] is None:
            raise Declined("x has no targets")
        if edge_attr is not None and self.layer.lin_edge is None:
            raise Declined("edge_attr without edge_dim")
        self.take_call(x, edge_index, edge_attr, None, returns)

    def changeable(self, out: Tensor, is_added_to: bool) -> Tensor:
        """A fused call's gradient reads its result. If forward adds nothing to that, the caller gets a copy."""
        return out.clone() if out.requires_grad and self.layer.concat and not is_added_to else out

    def weights(self, scores: Tensor, graph: Graph) -> Tensor:
        weights = edge_softmax(scores, graph)
        return weights.clone() if self.returns_weights and weights.requires_grad else weights  # For the same reason.

    def dropped(self, weights: Tensor) -> Tensor:
        return functional.dropout(weights, self.layer.dropout, self.layer.training)


class AttentionWithLoops(Attention):
    """PyG's forward adds the self loops only where it has a use for them. The graph with loops is kept."""

    def take_loops(self, count: int) -> None:
        def with_loops() -> Graph:
            return self.graph_with(add_self_loops(remove_self_loops(self.given.edge_index)[0], num_nodes=count)[0])

        self.graph = self.derived(("loops", count), with_loops) if self.layer.add_self_loops else self.flowing()
        self.add_self_loops = self.layer.add_self_loops and (self.has_edge_features or self.returns_weights)

    def edge_updater(self, edge_index: Tensor, edge_attr: Tensor | None, **nodes: Any) -> Any:
        """The weights, or what the fused call makes them from."""
        if self.has_edge_features:
            return self.layer.edge_updater(edge_index, edge_attr=edge_attr, **nodes)
        return self.dropped(self.weights(self.scores(**nodes), self.graph)) if self.needs_weights else nodes

    def propagate(self, _: Tensor, x: Nodes, alpha: Any, size: Size = None) -> Tensor:
        if self.needs_weights:
            return propagate(x[0], self.graph, alpha)
        return self.changeable(self.fused(x[0], **alpha), self.layer.bias is not None)


class GAT(AttentionWithLoops):
    """GATConv."""

    step_arguments = ("x_j", "alpha", "alpha_i", "alpha_j", *SOFTMAX_ARGUMENTS)

    def prepare(
        self,
        x: Nodes,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        size: Size = None,
        return_attention_weights: bool | None = None,
    ) -> None:
        self.take_call(x, edge_index, edge_attr, size, return_attention_weights or None)
        sides = [x] if isinstance(x, Tensor) else [side for side in x if side is not None]
        count = min(len(side) for side in sides) if size is None or not self.layer.add_self_loops else min(size)
        if self.layer.add_self_loops and count > self.given.num_targets:
            raise Declined("size does not match x")
        self.take_loops(int(count))

    def halves(self, alpha: tuple[Tensor, Tensor | None]) -> tuple[Tensor, Tensor]:
        source, target = alpha
        return source, source.new_zeros(self.graph.num_targets, source.shape[1]) if target is None else target

    def scores(self, alpha: tuple[Tensor, Tensor | None], size: Size = None) -> Tensor:
        (source, target), (sources, targets) = self.halves(alpha), self.graph.edge_index
        sums = at_edges(source, sources) + at_edges(target, targets)
        return functional.leaky_relu(sums, self.layer.negative_slope)

    def fused(self, values: Tensor, alpha: tuple[Tensor, Tensor | None], size: Size = None) -> Tensor:
        return gat_attention(*self.halves(alpha), values, self.graph, self.layer.negative_slope)


class GATv2(AttentionWithLoops):
    """GATv2Conv."""

    step_arguments = ("x_i", "x_j", "alpha", *SOFTMAX_ARGUMENTS)

    def prepare(
        self,
        x: Nodes,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> None:
        self.take_pair(x, edge_index, edge_attr, return_attention_weights)
        self.take_loops(min(self.given.num_sources, self.given.num_targets))

    def scores(self, x: tuple[Tensor, Tensor]) -> Tensor:
        return gatv2_scores(*x, self.layer.att, self.graph, self.layer.negative_slope)

    def fused(self, _: Tensor, x: tuple[Tensor, Tensor]) -> Tensor:
        return gatv2_attention(*x, self.layer.att, self.graph, self.layer.negative_slope)


class Transformer(Attention):
    """TransformerConv."""

    step_arguments = ("query_i", "key_j", "value_j", *SOFTMAX_ARGUMENTS)

    def prepare(
        self,
        x: Nodes,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> None:
        if edge_attr is None and self.layer.lin_edge is not None:
            raise Declined("edge_dim without edge_attr")
        self.take_pair(x, edge_index, edge_attr, return_attention_weights)

    def propagate(self, _: Tensor, query: Tensor, key: Tensor, value: Tensor, edge_attr: Tensor | None) -> Tensor:
        graph, self._alpha = self.flowing(), None
        if not self.needs_weights:
            return self.changeable(attention(query, key, value, graph), self.layer.root_weight)
        scores = edge_dot(key, query, graph)
        if edge_attr is not None:  # It adds to key and value, so the edges are a second set of sources.
            features = self.layer.lin_edge(edge_attr).view(-1, *query.shape[1:])
            from_edges = self.derived("from edges", lambda: incidence(graph))
            scores = scores + edge_dot(features, query, from_edges)
        self._alpha = self.weights(scores * query.shape[2] ** -0.5, graph)
        weights = self.dropped(self._alpha)
        out = propagate(value, graph, weights)
        return out if edge_attr is None else out + propagate(features, from_edges, weights)


def incidence(graph: Graph) -> Graph:
    """The graph that leads from each edge to its target."""
    targets = graph.edge_index[1]
    edges = torch.arange(graph.num_edges, dtype=targets.dtype, device=targets.device)
    return Graph(torch.stack([edges, targets]), (graph.num_edges, graph.num_targets))
