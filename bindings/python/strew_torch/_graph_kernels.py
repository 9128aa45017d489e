"""The bodies of the operators on graphs: each makes its results, and has strew fill them.

A tensor for the edges is in the caller's order. A result that a call does not have is an empty tensor.
"""

from __future__ import annotations

from ctypes import c_int

import torch
from torch import Tensor

from ._arguments import Outputs
from ._edge_cache import SortedEdges, sorted_edges
from ._kernels import resized
from ._native import name_of, reducer_code, run

# In the order of the header's enumerations, and of the members of strew_propagate_statistics_call.
MESSAGES = ("source", "weighted_source", "product", "relu_of_sum")
SCORES = ("dot", "gat", "gatv2")
STATISTICS = ("sum", "min", "max", "variance")


def shaped_as(like: Tensor | None, other: Tensor) -> Tensor:
    return other.new_empty(0 if like is None else like.shape)


def count_edges(edge_index: Tensor, sources: int, targets: int) -> Tensor:
    edges = sorted_edges(edge_index, sources, targets)
    if edges.degree is None:
        edges.degree = torch.bincount(edge_index[1], minlength=targets)
    return edges.degree.clone()


def message_of(edges: SortedEdges, y: Tensor | None, message: str) -> tuple[c_int, Tensor | None]:
    """The code of the message, and `y` in the order that it takes."""
    if y is not None and message == "weighted_source":
        y = edges.in_graph_order(y)
    return c_int(MESSAGES.index(message)), y


def propagate(
    x: Tensor, y: Tensor | None, edge_index: Tensor, targets: int, message: str, reducer: str, ties: str
) -> Tensor:
    """Only the gradient reads `ties`."""
    edges, out = sorted_edges(edge_index, x.shape[0], targets), resized(x, 0, targets)
    code, y = message_of(edges, y, message)
    fields = (edges.handle, code, x, None, y, None, Outputs.of([out]), reducer_code(reducer))
    run(f"propagate-{message}-{name_of(x.dtype)}-{reducer}", 0, *fields, options=("population",))
    return out


def propagate_statistics(
    x: Tensor, y: Tensor | None, edge_index: Tensor, targets: int, message: str, ties: str, has_variance: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    edges = sorted_edges(edge_index, x.shape[0], targets)
    (code, y), (total, least, greatest, variance) = (
        message_of(edges, y, message),
        statistics_like(x, targets, has_variance),
    )
    fields = (edges.handle, code, x, None, y, None, total, least, greatest, variance if has_variance else None)
    kernel = f"propagate_statistics-{message}-{name_of(x.dtype)}-{'with' if has_variance else 'without'}_variance"
    run(kernel, 0, *fields, options=("population",))
    return total, least, greatest, variance


def statistics_like(x: Tensor, targets: int, has_variance: bool) -> tuple[Tensor, ...]:
    return tuple(resized(x, 0, targets if has_variance or name != "variance" else 0) for name in STATISTICS)


def propagate_backward(
    grad: Tensor,
    x: Tensor,
    y: Tensor | None,
    old: Tensor | None,
    edge_index: Tensor,
    message: str,
    reducer: str,
    splits_ties: bool,
    of_y: bool,
) -> tuple[Tensor, Tensor]:
    """The gradients of x and y. `old` has one more item for each result of a min or a max."""
    edges = sorted_edges(edge_index, x.shape[0], grad.shape[0])
    code, y = message_of(edges, y, message)
    grad_x, grad_y = shaped_as(x, x), shaped_as(y if of_y else None, x)
    options = ("population", *["split_ties"] * splits_ties, *["include_self"] * (old is not None))
    kernel = f"propagate_backward-{message}-{name_of(x.dtype)}-{reducer}-{'of_x_and_y' if of_y else 'of_x'}"
    fields = (edges.handle, code, x, grad_x, y, grad_y if of_y else None, old, grad.contiguous(), reducer_code(reducer))
    run(kernel, 0, *fields, options=options)
    return grad_x, edges.in_caller_order(grad_y) if of_y and message == "weighted_source" else grad_y


def scores_like(x: Tensor, edge_index: Tensor) -> Tensor:
    return x.new_empty((edge_index.shape[1], *x.shape[1:-1]))


def score_edges(x: Tensor, y: Tensor, a: Tensor | None, edge_index: Tensor, score: str, factor: float) -> Tensor:
    edges, out = sorted_edges(edge_index, x.shape[0], y.shape[0]), scores_like(x, edge_index)
    fields = (edges.handle, c_int(SCORES.index(score)), x, None, y, None, a, None, float(factor), out)
    run(f"score_edges-{score}_score-{name_of(x.dtype)}", 0, *fields)
    return edges.in_caller_order(out)


def score_edges_backward(
    grad: Tensor, x: Tensor, y: Tensor, a: Tensor, edge_index: Tensor, score: str, factor: float
) -> tuple[Tensor, Tensor, Tensor]:
    edges = sorted_edges(edge_index, x.shape[0], y.shape[0])
    grad_x, grad_y, grad_a = (shaped_as(each, x) for each in (x, y, a))
    fields = (edges.handle, c_int(SCORES.index(score)), x, grad_x, y, grad_y, a, grad_a, float(factor))
    run(f"score_edges_backward-{score}_score-{name_of(x.dtype)}", 0, *fields, edges.in_graph_order(grad))
    return grad_x, grad_y, grad_a


def attention_like(x: Tensor, y: Tensor, values: Tensor | None) -> tuple[Tensor, Tensor]:
    out = resized(x if values is None else values, 0, y.shape[0])
    return out, out.new_empty((*out.shape[:-1], 2))


def attention(
    x: Tensor, y: Tensor, a: Tensor | None, values: Tensor | None, edge_index: Tensor, score: str, factor: float
) -> tuple[Tensor, Tensor]:
    """The result, and the statistics of its softmax."""
    edges, (out, stats) = sorted_edges(edge_index, x.shape[0], y.shape[0]), attention_like(x, y, values)
    if out.numel() == 0:
        return out, stats.zero_()
    fields = (edges.handle, c_int(SCORES.index(score)), x, None, y, None, a, None, float(factor), values, None)
    run(f"attention-{score}_score-{name_of(x.dtype)}", 0, *fields, out, stats)
    return out, stats


def attention_backward(
    grad: Tensor,
    out: Tensor,
    stats: Tensor,
    x: Tensor,
    y: Tensor,
    a: Tensor | None,
    values: Tensor | None,
    edge_index: Tensor,
    score: str,
    factor: float,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    edges = sorted_edges(edge_index, x.shape[0], y.shape[0])
    grad_x, grad_y, grad_a, grad_values = (shaped_as(each, x) for each in (x, y, a, values))
    if out.numel() == 0:
        return grad_x.zero_(), grad_y.zero_(), grad_a.zero_(), grad_values.zero_()
    operands = (x, grad_x, y, grad_y, a, grad_a, float(factor), values, grad_values)
    fields = (edges.handle, c_int(SCORES.index(score)), *operands, out, stats, grad.contiguous())
    run(f"attention_backward-{score}_score-{name_of(x.dtype)}", 0, *fields)
    return grad_x, grad_y, grad_a, grad_values
