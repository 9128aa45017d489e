"""The `self` that PyG's own forward gets in one call of a fused layer."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeAlias, TypeVar

import torch
from torch import Tensor
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing, aggr

from .._graph import Graph, graph_of
from ._support import IDS, against_tensor

Derived = TypeVar("Derived")
Nodes: TypeAlias = Tensor | tuple[Tensor, Tensor | None]
Size: TypeAlias = tuple[Any, Any] | None  # Either number may be None too.

REDUCERS = {
    aggr.SumAggregation: "sum",
    aggr.MeanAggregation: "mean",
    aggr.MinAggregation: "min",
    aggr.MaxAggregation: "max",
}
GLOBAL_HOOKS = [
    getattr(torch.nn.modules.module, f"_global_{way}_{kind}")
    for way in ("forward", "backward")
    for kind in ("pre_hooks", "hooks")
]


class Declined(Exception):
    """The layer keeps PyG's path. So does bad input, which gets PyG's own error there."""


def decline(reason: str | None) -> None:
    if reason:
        raise Declined(reason)


def as_tensor(edge_index: Tensor) -> Tensor:
    return edge_index.as_tensor() if isinstance(edge_index, EdgeIndex) else edge_index


def reducers_of(aggregation: aggr.Aggregation) -> list[str]:
    if type(aggregation) is not aggr.MultiAggregation:
        return [reducer_of(aggregation)]
    check_untouched(aggregation)
    return [reducer_of(part) for part in aggregation.aggrs]


def reducer_of(aggregation: aggr.Aggregation) -> str:
    if type(aggregation) not in REDUCERS:
        raise Declined(f"no fused call for {type(aggregation).__name__}")
    check_untouched(aggregation)
    return REDUCERS[type(aggregation)]


def check_untouched(module: aggr.Aggregation) -> None:
    """A fused call skips the aggregation, and so its hooks and its own methods."""
    if module._forward_hooks or module._forward_pre_hooks or module._backward_hooks or module._backward_pre_hooks:
        raise Declined("a hook on the aggregation")
    if any(GLOBAL_HOOKS):
        raise Declined("a hook on all modules")
    if "forward" in module.__dict__ or "reduce" in module.__dict__:
        raise Declined("a method of the aggregation was replaced")


class Proxy:
    """Has the layer's attributes, but a `propagate` and an `edge_updater` of its own.

    The constructor checks the layer's options, and `prepare` the arguments of forward. Both may raise Declined, and
    neither changes the layer.
    """

    # The arguments of PyG's `message` and `edge_update` whose meaning it knows.
    step_arguments: ClassVar[tuple[str, ...]]
    prepare: Callable[..., None]

    def __init__(self, layer: MessagePassing) -> None:
        self.layer = layer
        self.reducers = reducers_of(layer.aggr_module)
        self.is_reversed = layer.flow == "target_to_source"
        self.target_row = 0 if self.is_reversed else 1

    def __getattr__(self, name: str) -> Any:
        return getattr(self.layer, name)

    def take_inputs(self, x: Nodes, edge_index: Tensor, size: Size, rank: int | None = None) -> None:
        """Checks all but the ids themselves, and counts the nodes. Their features may have to have a rank."""
        if isinstance(edge_index, EdgeIndex):
            # PyG then reduces segments, which have other rules for ties.
            if {"min", "max"} & set(self.reducers) and torch.are_deterministic_algorithms_enabled():
                raise Declined("an EdgeIndex with min or max, under deterministic algorithms")
            edge_index, size = edge_index.as_tensor(), edge_index.sparse_size()
        decline(against_tensor("edge_index", edge_index, IDS))
        if edge_index.dim() != 2 or edge_index.shape[0] != 2:
            raise Declined("edge_index is not [2, edges]")

        source, target = x if isinstance(x, (tuple, list)) and len(x) == 2 else (x, None)
        sizes: list[Any] = [None, None] if size is None else list(size)
        for side, features in enumerate([source] if target is None else [source, target]):
            decline(against_tensor("x", features))
            if features.dim() < 2 or rank not in (None, features.dim()) or features.device != edge_index.device:
                raise Declined(f"x is {list(features.shape)} on {features.device}")
            if self.layer.node_dim not in (-2, features.dim() - 2):
                raise Declined(f"node_dim is {self.layer.node_dim}")
            if sizes[side] not in (None, features.shape[-2]):
                raise Declined("size does not match x")
            sizes[side] = features.shape[-2]
        sources, targets = int(sizes[0]), int(sizes[0] if sizes[1] is None else sizes[1])
        if source is x and sources != targets:
            raise Declined("size does not match x")

        # PyG's generated propagate, and the one that it falls back to, take a pair in opposite orders for this flow.
        if self.is_reversed and (sources != targets or type(self.layer).propagate is MessagePassing.propagate):
            raise Declined("target_to_source between two sets of nodes")
        self.edges, self.sizes = edge_index, (sources, targets)

    def take_graph(self, x: Nodes, edge_index: Tensor, size: Size, rank: int | None = None) -> None:
        """As take_inputs, and finds the graph of the edges as given."""
        self.take_inputs(x, edge_index, size, rank)
        try:
            self.given = graph_of(self.edges, self.sizes)
        except IndexError as error:
            raise Declined("edge_index is out of range") from error

    def find_graph(self) -> Graph:
        """After take_inputs, the graph in the direction of the layer's flow. Raises IndexError for a bad id."""
        self.given = graph_of(self.edges, self.sizes)
        return self.flowing()

    def check_edges(self, name: str, values: Tensor | None, *shapes: tuple[int, ...]) -> None:
        """Checks a tensor with a row for each edge. With `shapes`, a row must have one of them."""
        if values is not None:
            decline(against_tensor(name, values))
            is_known = values.shape[:1] == (self.edges.shape[1],) and (not shapes or values.shape[1:] in shapes)
            if not is_known or values.device != self.edges.device:
                raise Declined(f"{name} is {list(values.shape)} on {values.device}")

    def derived(self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        """What follows from the given edges, made once for all layers and steps."""
        return self.given.derived(("pyg", self.is_reversed, key), make)

    def graph_with(self, edge_index: Tensor) -> Graph:
        """The graph of other edges between the same nodes, in the direction of the layer's flow."""
        edge_index = as_tensor(edge_index)
        return Graph(edge_index.flip(0) if self.is_reversed else edge_index, self.sizes)

    def flowing(self) -> Graph:
        """The given edges in the direction of the layer's flow."""
        return self.derived("flow", lambda: self.graph_with(self.given.edge_index)) if self.is_reversed else self.given
