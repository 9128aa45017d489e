"""What the functions on graphs check of their arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce as fold

import torch
from torch import Tensor

from ._checks import FLOATS, check_edge_index, check_tensors, check_type
from ._graph import Graph


def promoted(**tensors: Tensor) -> list[Tensor]:
    """Checks tensors of floats, and converts them to their common type."""
    check_tensors(**tensors)
    for name, tensor in tensors.items():
        check_type(name, tensor, FLOATS)
    dtype = fold(torch.promote_types, [tensor.dtype for tensor in tensors.values()])
    return [tensor if tensor.dtype == dtype else tensor.to(dtype) for tensor in tensors.values()]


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


def paired(graph: Graph | Tensor, names: Sequence[str], x_source: Tensor, x_target: Tensor) -> Tensor:
    """The edge_index, once the rows of both ends of an edge are known to have one shape."""
    edge_index, _ = edges_of(graph, x_source, x_target)
    if x_source.shape[1:] != x_target.shape[1:]:
        shapes = f"{names[0]} has shape {list(x_source.shape)} and {names[1]} {list(x_target.shape)}"
        raise ValueError(f"{shapes}: only their first dimensions may differ")
    return edge_index


def check_rank(name: str, x: Tensor) -> None:
    if x.dim() not in (2, 3):
        raise ValueError(f"{name} has shape {list(x.shape)}, but must be [N, d] or [N, heads, d]")
