"""Attention over each target's edges.

The fused forms store nothing for an edge, and their gradients two numbers for each head. Rows are [heads, d], or [d]
without heads. An edge whose score is -inf counts nowhere, and a target with no other edge gets 0.
"""

from __future__ import annotations

from torch import Tensor

from . import _graph_operators as operators
from ._checks import as_float, check_edge_index, check_shape
from ._graph import Graph
from ._graph_arguments import check_rank, paired, promoted
from ._tensors import widened


def attend(
    x: Tensor, y: Tensor, a: Tensor | None, value: Tensor | None, edge_index: Tensor, score: str, factor: float
) -> Tensor:
    a, value = (None if each is None else widened(each) for each in (a, value))
    return operators.attention(widened(x), widened(y), a, value, edge_index, score, factor)[0].to(x.dtype)


def attention(
    query: Tensor, key: Tensor, value: Tensor, graph: Graph | Tensor, scale: float | Tensor | None = None
) -> Tensor:
    """For each target t, the sum of value[s] by the softmax of scale * <query[t], key[s]>, by default with 1 / √d."""
    query, key, value = promoted(query=query, key=key, value=value)
    check_rank("key", key)
    check_rank("value", value)
    edge_index = paired(graph, ("key", "query"), key, query)
    check_shape("value", value, (*key.shape[:-1], value.shape[-1]))
    scale = max(key.shape[-1], 1) ** -0.5 if scale is None else scale
    if isinstance(scale, Tensor):  # It may need a gradient, or follow from a size in a trace.
        query, scale = widened(query) * scale.reshape(()), 1.0
    return attend(key, query, None, value, edge_index, "dot", as_float("scale", scale))


def gat_attention(
    score_source: Tensor, score_target: Tensor, value: Tensor, graph: Graph | Tensor, negative_slope: float = 0.2
) -> Tensor:
    """As attention, by leaky_relu(score_source[s] + score_target[t]). Those are [N, heads], or [N] without heads."""
    score_source, score_target, value = promoted(score_source=score_source, score_target=score_target, value=value)
    check_rank("value", value)
    check_shape("score_source", score_source, value.shape[:-1])
    edge_index = paired(graph, ("score_source", "score_target"), score_source, score_target)
    return attend(
        score_source, score_target, None, value, edge_index, "gat", as_float("negative_slope", negative_slope)
    )


def gatv2_operands(
    x_source: Tensor, x_target: Tensor, att: Tensor, graph: Graph | Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    x_source, x_target, att = promoted(x_source=x_source, x_target=x_target, att=att)
    check_rank("x_source", x_source)
    edge_index = paired(graph, ("x_source", "x_target"), x_source, x_target)
    check_shape("att", att, (*[1] * (att.dim() == x_source.dim()), *x_source.shape[1:]))
    return x_source, x_target, att.reshape(1, *x_source.shape[1:]), edge_index


def gatv2_attention(
    x_source: Tensor, x_target: Tensor, att: Tensor, graph: Graph | Tensor, negative_slope: float = 0.2
) -> Tensor:
    """As attention to x_source[s], by <att, leaky_relu(x_source[s] + x_target[t])>. `att` has the shape of a row."""
    x_source, x_target, att, edge_index = gatv2_operands(x_source, x_target, att, graph)
    return attend(x_source, x_target, att, None, edge_index, "gatv2", as_float("negative_slope", negative_slope))


def gatv2_scores(
    x_source: Tensor, x_target: Tensor, att: Tensor, graph: Graph | Tensor, negative_slope: float = 0.2
) -> Tensor:
    """The scores of gatv2_attention: [E, heads], or [E] without heads."""
    slope = as_float("negative_slope", negative_slope)
    return operators.score_edges(*gatv2_operands(x_source, x_target, att, graph), "gatv2", slope)


def edge_softmax(scores: Tensor, graph: Graph | Tensor) -> Tensor:
    """The softmax of scores, which have a row for each edge, over the edges of each target."""
    (scores,) = promoted(scores=scores)
    if isinstance(graph, Graph):
        edge_index, targets = graph.edge_index, graph.num_targets
    else:
        check_edge_index(graph)
        edge_index, targets = graph, None
    check_shape("scores", scores, (edge_index.shape[1], *scores.shape[1:]))
    return operators.softmax_by_target(scores, edge_index, targets)
