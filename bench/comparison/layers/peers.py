"""PyG's layers without their dense parts, which leaves the work that strew does."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import Identity
from torch_geometric.nn import GATConv, GATv2Conv, GINEConv, SimpleConv, TransformerConv
from torch_geometric.nn.models.schnet import CFConv

from ..data import offsets_of
from .workload import LEAKY_SLOPE, Graph

# Takes the layer's operands.
Forward = Callable[..., Tensor]
Forwards = Iterator[tuple[str, Forward]]


def graph_sum(graph: Graph, _: tuple[int, ...]) -> Forwards:
    conv = SimpleConv()
    yield "SimpleConv", lambda x: conv((x, None), graph.edge_index, size=graph.size)
    parts = offsets_of(graph.in_degrees).int(), graph.edge_index[0].int(), torch.ones(graph.n)
    adjacency = torch.sparse_csr_tensor(*parts, graph.size[::-1])
    yield "SimpleConv, sparse adjacency", lambda x: conv((x, None), adjacency)


def gine(graph: Graph, _: tuple[int, ...]) -> Forwards:
    conv = GINEConv(Identity())
    yield "GINEConv", lambda x, edge: conv((x, None), graph.edge_index, edge, graph.size)


def schnet(graph: Graph, _: tuple[int, ...]) -> Forwards:
    conv = CFConv(1, 1, 1, Identity(), cutoff=1)

    def forward(x: Tensor, filters: Tensor, cutoff: Tensor) -> object:
        return conv.propagate(graph.edge_index, x=x, W=filters * cutoff.view(-1, 1), size=graph.size)

    yield "CFConv", forward


def gat(graph: Graph, row: tuple[int, ...]) -> Forwards:
    conv = GATConv(1, row[1], row[0], negative_slope=LEAKY_SLOPE)

    def forward(x: Tensor, as_source: Tensor, as_target: Tensor) -> object:
        alpha = conv.edge_updater(graph.edge_index, alpha=(as_source, as_target), edge_attr=None, size=graph.size)
        return conv.propagate(graph.edge_index, x=(x, None), alpha=alpha, size=graph.size)

    yield "GATConv", forward


def gatv2(graph: Graph, row: tuple[int, ...]) -> Forwards:
    conv = GATv2Conv(1, row[1], row[0], negative_slope=LEAKY_SLOPE, add_self_loops=False, bias=False)
    conv.lin_l = conv.lin_r = Identity()
    del conv.att  # so that a plain tensor can take its place

    def forward(left: Tensor, right: Tensor, a: Tensor) -> object:
        conv.att = a
        return conv((left.flatten(1), right.flatten(1)), graph.edge_index).view(-1, *row)

    yield "GATv2Conv", forward


def transformer(graph: Graph, row: tuple[int, ...]) -> Forwards:
    conv = TransformerConv(1, row[1], row[0])

    def forward(value: Tensor, key: Tensor, query: Tensor) -> object:
        return conv.propagate(graph.edge_index, query=query, key=key, value=value, edge_attr=None)

    yield "TransformerConv", forward


FORWARDS = {
    "graph-sum": graph_sum,
    "gine": gine,
    "schnet": schnet,
    "gat": gat,
    "gatv2": gatv2,
    "transformer": transformer,
}


def step(forward: Forward, operands: Sequence[Tensor], grad_out: Tensor | None) -> list[Tensor]:
    """The result, and with `grad_out` the gradient of each operand too."""
    if grad_out is None:
        with torch.no_grad():
            return [forward(*operands)]
    leaves = [operand.detach().requires_grad_() for operand in operands]
    out = forward(*leaves)
    return [out, *torch.autograd.grad(out, leaves, grad_out.to(out.dtype))]
