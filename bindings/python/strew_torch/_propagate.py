"""Message passing through a graph, with no temporary for the messages.

`graph` may also be an edge_index, whose nodes are then the rows of the tensors. A tensor for the edges is in the
caller's order. Floats of different types promote, as in torch.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import overload

from torch import Tensor

from . import _graph_operators as operators
from ._checks import check_choice, check_shape
from ._graph import Graph
from ._graph_arguments import check_rank, edges_of, paired, promoted
from ._graph_kernels import STATISTICS
from ._tensors import padded_to, root_of, widened

# The statistic that each reducer follows from.
REDUCERS = {"sum": "sum", "add": "sum", "mean": "sum", "min": "min", "max": "max", "var": "variance", "std": "variance"}
TIES = ("first", "split", "split_with_zero")


def fitted_weights(weight: Tensor, x: Tensor, edges: int) -> Tensor:
    """The weights with as few dimensions as they need, and each of those of x's size."""
    if not 1 <= weight.dim() <= x.dim() or weight.shape[0] != edges:
        fits = False
    else:
        fits = all(extent == 1 or extent == x.shape[k] for k, extent in enumerate(weight.shape) if k > 0)
    if not fits:
        raise ValueError(
            f"weight has shape {list(weight.shape)}, but must start as the messages do, which are "
            f"{[edges, *x.shape[1:]]}: a size of 1 broadcasts, and later dimensions may be left out"
        )
    while weight.dim() > 1 and weight.shape[-1] == 1:
        weight = weight.squeeze(-1)
    shape = (edges, *x.shape[1 : weight.dim()])
    return weight if weight.shape == shape else weight.expand(shape)


def finished(statistic: Tensor, reducer: str, edge_index: Tensor, sources: int, targets: int) -> Tensor:
    if reducer == "mean":
        counts = operators.degree(edge_index, sources, targets).clamp(min=1)
        return statistic / padded_to(counts.to(statistic.dtype), statistic.dim())
    return root_of(statistic) if reducer == "std" else statistic


@overload
def propagate(
    x: Tensor, graph: Graph | Tensor, weight: Tensor | None = None, reduce: str = "sum", *, ties: str = "first"
) -> Tensor: ...
@overload
def propagate(
    x: Tensor,
    graph: Graph | Tensor,
    weight: Tensor | None = None,
    reduce: list[str] | tuple[str, ...] = ...,
    *,
    ties: str = "first",
) -> list[Tensor]: ...
def propagate(
    x: Tensor,
    graph: Graph | Tensor,
    weight: Tensor | None = None,
    reduce: str | Sequence[str] = "sum",
    *,
    ties: str = "first",
) -> Tensor | list[Tensor]:
    """For each target, reduces weight[e] * x[s] over the edges e that reach it from a source s.

    - `weight` is [E], or [E, heads] for an x of [N, heads, d], or has a value for each element of a message.
    - `reduce` is "sum", "mean", "min", "max", "var" or "std", of which the last two divide by the number of edges. A
      list of them gives a list of results, from one pass. A target with no edge gets 0.
    - The gradient of a min or max goes to the first edge that won. With `ties="split"` all share it, and with
      "split_with_zero" a result of 0 counts one more winner, as in PyG.
    """
    if not isinstance(reduce, Iterable):
        raise TypeError(f"reduce must be a string or a list of them, not {type(reduce).__name__}")
    reducers = [reduce] if isinstance(reduce, str) else list(reduce)
    if not reducers:
        raise ValueError("reduce is empty, but needs a reducer")
    for reducer in reducers:
        check_choice("reduce", reducer, REDUCERS)
    check_choice("ties", ties, TIES)
    if weight is None:
        (x,) = promoted(x=x)
    else:
        x, weight = promoted(x=x, weight=weight)
    edge_index, targets = edges_of(graph, x)
    dtype, needed = x.dtype, list(dict.fromkeys(REDUCERS[reducer] for reducer in reducers))
    message = "source"
    if weight is not None:
        weight = fitted_weights(weight, x, edge_index.shape[1])
        message = "product" if weight.dim() == x.dim() > 1 and needed == ["sum"] else "weighted_source"
    if "mean" in reducers or "std" in reducers:  # They would else be rounded twice, and could overflow.
        x, weight = widened(x), None if weight is None else widened(weight)

    if len(needed) == 1:
        found = {needed[0]: operators.propagate(x, weight, edge_index, targets, message, needed[0], ties)}
    else:
        every = operators.propagate_statistics(x, weight, edge_index, targets, message, ties, "variance" in needed)
        found = dict(zip(STATISTICS, every, strict=True))
    sources = graph.num_sources if isinstance(graph, Graph) else x.shape[0]
    results: list[Tensor] = []
    for reducer in reducers:
        result = finished(found[REDUCERS[reducer]], reducer, edge_index, sources, targets).to(dtype)
        results.append(result.clone() if any(result is other for other in results) else result)
    return results[0] if isinstance(reduce, str) else results


def propagate_relu(x: Tensor, edge_attr: Tensor, graph: Graph | Tensor) -> Tensor:
    """For each target, the sum of relu(x[s] + edge_attr[e]), as in GINE."""
    x, edge_attr = promoted(x=x, edge_attr=edge_attr)
    edge_index, targets = edges_of(graph, x)
    check_shape("edge_attr", edge_attr, (edge_index.shape[1], *x.shape[1:]))
    return operators.propagate(x, edge_attr, edge_index, targets, "relu_of_sum", "sum", "first")


def edge_dot(x_source: Tensor, x_target: Tensor, graph: Graph | Tensor) -> Tensor:
    """For each edge, the dot product of its ends' rows: [E] from [N, d], and [E, heads] from [N, heads, d]."""
    x_source, x_target = promoted(x_source=x_source, x_target=x_target)
    check_rank("x_source", x_source)
    edge_index = paired(graph, ("x_source", "x_target"), x_source, x_target)
    return operators.score_edges(x_source, x_target, None, edge_index, "dot", 1.0)
