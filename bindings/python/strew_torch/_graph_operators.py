"""The operators on graphs, with their derivatives.

They and their first derivatives store no row for an edge. Sums and dot products are each other's derivatives, so the
same holds for their higher ones. The other operators use their unfused forms for those, and all do for vmap.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from . import _graph_kernels as kernels
from ._derivatives import pull_back
from ._graph_kernels import STATISTICS, attention_like, scores_like, shaped_as, statistics_like
from ._kernels import resized
from ._operator import define
from ._reductions import gather, reduce, softmax
from ._tensors import merged, occurrences, padded_to, widened


def at_edges(per_node: Tensor, ids: Tensor) -> Tensor:
    return gather(per_node, padded_to(ids.long(), per_node.dim()), "index", 0, ids.shape[0])


def softmax_by_target(scores: Tensor, edge_index: Tensor, targets: int | None) -> Tensor:
    return softmax(scores, padded_to(edge_index[1].long(), scores.dim()), 0, targets, False)


def unfused_degree(edge_index: Tensor, sources: int, targets: int) -> Tensor:
    return occurrences(edge_index[1], 0, targets)


def unfused_propagate(
    x: Tensor, y: Tensor | None, edge_index: Tensor, targets: int, message: str, reducer: str, ties: str
) -> Tensor:
    items, ids = at_edges(widened(x), edge_index[0]), padded_to(edge_index[1].long(), x.dim())
    if y is not None:
        items = (items + y).relu() if message == "relu_of_sum" else items * padded_to(y, x.dim())

    def total(terms: Tensor, by: str = "sum") -> Tensor:
        return reduce(terms, ids, "index", 0, targets, by)

    if reducer == "variance":
        result = total((items - at_edges(total(items, "mean"), edge_index[1])).square(), "mean")
    elif reducer == "sum" or ties == "first":
        result = total(items, reducer)
    else:  # The shares are constants, and what they weigh is 0, so this adds only a gradient.
        best = total(items.detach(), reducer)
        wins = items == at_edges(best, edge_index[1])
        winners = total(wins.to(items.dtype)) + ((best == 0) & (ties == "split_with_zero"))
        result = best + total(torch.where(wins, items - items.detach(), 0).nan_to_num(0)) / winners.clamp(min=1)
    return result.to(x.dtype)


def unfused_statistics(
    x: Tensor, y: Tensor | None, edge_index: Tensor, targets: int, message: str, ties: str, has_variance: bool
) -> tuple[Tensor, ...]:
    return tuple(
        unfused_propagate(x, y, edge_index, targets, message, name, ties)
        if has_variance or name != "variance"
        else x[:0] * 0
        for name in STATISTICS
    )


def in_full(found: dict[str, Tensor], names: Sequence[str], like: Tensor) -> tuple[Tensor, ...]:
    """Gradients as a backward operator returns them."""
    return tuple(found[name] if name in found else like.new_zeros(0) for name in names)


def only_wanted(found: Sequence[Tensor], names: Sequence[str], wanted: Sequence[str]) -> dict[str, Tensor]:
    """Those of a backward operator's gradients that autograd has asked for."""
    return {name: gradient for name, gradient in zip(names, found, strict=True) if name in wanted}


def unfused_propagate_backward(
    grad: Tensor,
    x: Tensor,
    y: Tensor | None,
    old: Tensor | None,
    edge_index: Tensor,
    message: str,
    reducer: str,
    splits_ties: bool,
    of_y: bool,
) -> tuple[Tensor, ...]:
    ties = "split_with_zero" if old is not None else "split" if splits_ties else "first"
    arguments = {"x": x, "y": y, "edge_index": edge_index, "targets": grad.shape[0], "message": message}
    arguments |= {"reducer": reducer, "ties": ties}
    return in_full(pull_back(unfused_propagate, arguments, ["x", "y"][: 1 + of_y], grad), ("x", "y"), grad)


def is_linear(message: str, reducer: str) -> bool:
    return reducer == "sum" and message in ("source", "weighted_source")


def spread_to_sources(grad: Tensor, y: Tensor | None, edge_index: Tensor, sources: int) -> Tensor:
    """The sum through the reversed graph."""
    x = grad.new_zeros(()).expand(sources, *grad.shape[1:])  # Only its shape is read.
    message = "source" if y is None else "weighted_source"
    return propagate_backward(grad, x, y, None, edge_index, message, "sum", False, False)[0]


def weight_gradient(x: Tensor, grad: Tensor, y: Tensor, edge_index: Tensor) -> Tensor:
    x, grad = (merged(each, y.dim(), each.dim()) for each in (x, grad))
    return score_edges(x, grad, None, edge_index, "dot", 1.0)


def save_propagation(call: SimpleNamespace) -> dict[str, Any]:
    """Keeps only what the gradient reads, so that the caller may free the rest, or change it in place."""
    kept = {**vars(call), "sources": call.x.shape[0], "out": None}
    if is_linear(call.message, call.reducer) and (call.y is None or not call.y.requires_grad):
        kept["x"] = None
    if call.ties == "split_with_zero" and call.reducer in ("min", "max"):
        kept["is_zero"] = call.out == 0
    return kept


def propagation_gradients(wanted: Sequence[str], call: SimpleNamespace, grad: Tensor) -> dict[str, Tensor]:
    if is_linear(call.message, call.reducer):
        rules = {
            "x": lambda: spread_to_sources(grad, call.y, call.edge_index, call.sources),
            "y": lambda: weight_gradient(call.x, grad, call.y, call.edge_index),
        }
        return {name: rules[name]() for name in wanted}
    old, splits_ties = None, call.ties != "first"
    if call.ties == "split_with_zero" and call.reducer in ("min", "max"):  # Elsewhere, one that loses
        old = grad.new_full((), torch.inf if call.reducer == "min" else -torch.inf).masked_fill(call.is_zero, 0)
    of_y = "y" in wanted or call.message == "weighted_source"  # These rare calls get one kernel, and not two.
    found = propagate_backward(
        grad, call.x, call.y, old, call.edge_index, call.message, call.reducer, splits_ties, of_y
    )
    return only_wanted(found, ("x", "y"), wanted)


def save_statistics(call: SimpleNamespace) -> dict[str, Any]:
    kept = {**vars(call), "sources": call.x.shape[0], "out": None}
    if call.ties == "split_with_zero":
        kept |= {f"{name}_is_zero": call.out[STATISTICS.index(name)] == 0 for name in ("min", "max")}
    return kept


def statistics_gradients(wanted: Sequence[str], call: SimpleNamespace, *grads: Tensor | None) -> dict[str, Tensor]:
    found: dict[str, Tensor] = {}
    for reducer, grad in zip(STATISTICS, grads, strict=True):
        if grad is not None and (call.has_variance or reducer != "variance"):
            part = SimpleNamespace(**vars(call), reducer=reducer, is_zero=getattr(call, f"{reducer}_is_zero", None))
            for name, term in propagation_gradients(wanted, part, grad).items():
                found[name] = found[name] + term if name in found else term
    return found


def second_gradients(wanted: Sequence[str], call: SimpleNamespace, *grads: Tensor | None) -> dict[str, Tensor]:
    """Those of propagate_backward."""
    if call.of_y or not is_linear(call.message, call.reducer):
        return pull_back(unfused_propagate_backward, vars(call), wanted, *grads)
    if (of_x := grads[0]) is None:
        return {}
    rules = {
        "grad": lambda: propagate(of_x, call.y, call.edge_index, call.grad.shape[0], call.message, "sum", "first"),
        "y": lambda: weight_gradient(of_x, call.grad, call.y, call.edge_index),
    }
    return {name: rules[name]() for name in wanted if name in rules}


def unfused_scores(x: Tensor, y: Tensor, a: Tensor | None, edge_index: Tensor, score: str, factor: float) -> Tensor:
    source, target = at_edges(widened(x), edge_index[0]), at_edges(widened(y), edge_index[1])
    if score == "dot":
        return ((source * target).sum(-1) * factor).to(x.dtype)
    activated = torch.nn.functional.leaky_relu(source + target, factor)
    return (activated if a is None else (a * activated).sum(-1)).to(x.dtype)


def unfused_scores_backward(
    grad: Tensor, x: Tensor, y: Tensor, a: Tensor, edge_index: Tensor, score: str, factor: float
) -> tuple[Tensor, ...]:
    arguments = {"x": x, "y": y, "a": a, "edge_index": edge_index, "score": score, "factor": factor}
    return in_full(pull_back(unfused_scores, arguments, ["x", "y", "a"], grad), ("x", "y", "a"), grad)


def score_gradients(wanted: Sequence[str], call: SimpleNamespace, grad: Tensor) -> dict[str, Tensor]:
    if call.score != "dot":
        found = score_edges_backward(grad, call.x, call.y, call.a, call.edge_index, call.score, call.factor)
        return only_wanted(found, ("x", "y", "a"), wanted)
    weight = grad if call.factor == 1 else grad * call.factor
    rules = {
        "x": lambda: spread_to_sources(call.y, weight, call.edge_index, call.x.shape[0]),
        "y": lambda: propagate(call.x, weight, call.edge_index, call.y.shape[0], "weighted_source", "sum", "first"),
    }
    return {name: rules[name]() for name in wanted}


ATTENDED = ("x", "y", "a", "values")


def unfused_attention(
    x: Tensor, y: Tensor, a: Tensor | None, values: Tensor | None, edge_index: Tensor, score: str, factor: float
) -> tuple[Tensor, Tensor]:
    """No derivative of it reads the statistics, so they are zeros."""
    scores = (unfused_scores if score == "gat" else score_edges)(x, y, a, edge_index, score, factor)
    weights = softmax_by_target(scores, edge_index, y.shape[0])
    out = propagate(x if values is None else values, weights, edge_index, y.shape[0], "weighted_source", "sum", "first")
    return out, out.new_zeros((*out.shape[:-1], 2))


def unfused_attention_backward(grad: Tensor, out: Tensor, stats: Tensor, *forward: object) -> tuple[Tensor, ...]:
    arguments = dict(zip((*ATTENDED, "edge_index", "score", "factor"), forward, strict=True))
    given = [name for name in ATTENDED if arguments[name] is not None]
    return in_full(pull_back(unfused_attention, arguments, given, grad), ATTENDED, grad)


def attention_gradients(
    wanted: Sequence[str], call: SimpleNamespace, grad: Tensor | None, _: Tensor | None
) -> dict[str, Tensor]:
    if grad is None:
        return {}
    results, operands = (call.out.detach(), call.stats.detach()), (call.x, call.y, call.a, call.values)
    found = attention_backward(grad, *results, *operands, call.edge_index, call.score, call.factor)
    return only_wanted(found, ATTENDED, wanted)


degree = define(
    kernels.count_edges,
    lambda edge_index, sources, targets: edge_index.new_empty(targets, dtype=torch.int64),
    unfused=unfused_degree,
    is_aligned=False,
)
propagate_backward = define(
    kernels.propagate_backward,
    lambda grad, x, y, *rest: (shaped_as(x, x), shaped_as(y if rest[-1] else None, x)),
    gradients=second_gradients,
    unfused=unfused_propagate_backward,
    is_aligned=False,
    widens=True,
)
propagate = define(
    kernels.propagate,
    lambda x, y, edge_index, targets, *_: resized(x, 0, targets),
    save=save_propagation,
    gradients=propagation_gradients,
    unfused=unfused_propagate,
    is_aligned=False,
    widens=True,
)
propagate_statistics = define(
    kernels.propagate_statistics,
    lambda x, y, edge_index, targets, message, ties, has_variance: statistics_like(x, targets, has_variance),
    save=save_statistics,
    gradients=statistics_gradients,
    unfused=unfused_statistics,
    is_aligned=False,
    widens=True,
)
score_edges_backward = define(
    kernels.score_edges_backward,
    lambda grad, x, y, a, *_: tuple(shaped_as(each, x) for each in (x, y, a)),
    unfused=unfused_scores_backward,
    is_aligned=False,
    widens=True,
)
score_edges = define(
    kernels.score_edges,
    lambda x, y, a, edge_index, *_: scores_like(x, edge_index),
    gradients=score_gradients,
    unfused=unfused_scores,
    is_aligned=False,
    widens=True,
)
# These two take no 16-bit floats, since the gradient reads the result before it is rounded.
attention_backward = define(
    kernels.attention_backward,
    lambda grad, out, stats, x, y, a, values, *_: tuple(shaped_as(each, x) for each in (x, y, a, values)),
    unfused=unfused_attention_backward,
    is_aligned=False,
)
attention = define(
    kernels.attention,
    lambda x, y, a, values, *_: attention_like(x, y, values),
    save=lambda call: {**vars(call), "out": call.out[0], "stats": call.out[1]},
    gradients=attention_gradients,
    unfused=unfused_attention,
    is_aligned=False,
)
