"""The operators weighted_scatter and bag, with their derivatives.

They and their first derivatives store no row for each item. The unfused forms do, for vmap and higher derivatives.
"""

from __future__ import annotations

import torch
from torch import Tensor

from . import _bag_kernels, _kernels
from ._derivatives import pull_back
from ._kernels import resized, weighted_result
from ._operator import define
from ._reductions import gather, reduce
from ._tensors import groups_by_offsets, widened


def unfused_weighted_scatter(
    src: Tensor, weights: Tensor, index: Tensor, dim: int, size: int | None, reducer: str
) -> Tensor:
    along, weight_sets = [extent if k == dim else 1 for k, extent in enumerate(src.shape)], weights.shape[:-1]
    items = widened(src) * weights.reshape(*weight_sets, *along)
    ids = index.reshape([1] * len(weight_sets) + along)
    return reduce(items, ids, "index", dim + len(weight_sets), size, reducer).to(src.dtype)


def unfused_weighted_scatter_backward(
    grad: Tensor, src: Tensor, weights: Tensor, index: Tensor, dim: int, reducer: str, of_weights: bool
) -> Tensor:
    size, name = grad.shape[dim + weights.dim() - 1], "weights" if of_weights else "src"
    arguments = {"src": src, "weights": weights, "index": index, "dim": dim, "size": size, "reducer": reducer}
    return pull_back(unfused_weighted_scatter, arguments, [name], grad)[name]


def zeros_for(table: Tensor, count: int) -> Tensor:
    """To check ids or offsets, zeros are gathered by them and added to them. A compiler cannot drop such a check."""
    return torch.zeros([1], dtype=table.dtype, device=table.device).expand(count)


def checked_ids(ids: Tensor, table: Tensor) -> Tensor:
    return ids + gather(zeros_for(table, table.shape[0]), ids, "index", 0, ids.shape[0]).to(ids.dtype)


def unfused_bag(
    table: Tensor, weights: Tensor | None, ids: Tensor, offsets: Tensor, padding: int | None, reducer: str
) -> Tensor:
    """The bags in separate steps. Padding, and ids that are in no bag, go to an extra bag in front, as zeros."""
    n, m = ids.shape[0], offsets.shape[0] - 1
    checked = offsets + gather(zeros_for(table, m), offsets, "offsets", 0, n).sum().to(offsets.dtype)
    bags = (groups_by_offsets(checked, 0, n) + 1) % (m + 1)
    if padding is not None:
        bags = bags.masked_fill(ids == padding, 0)
    rows = gather(table, ids[:, None], "index", 0, n)
    rows = widened(rows).masked_fill(bags[:, None] == 0, 0)
    items = rows if weights is None else rows * weights[:, None]
    return reduce(items, bags[:, None].to(ids.dtype), "index", 0, m + 1, reducer)[1:].to(table.dtype)


def unfused_bag_backward(
    grad: Tensor,
    table: Tensor,
    weights: Tensor | None,
    ids: Tensor,
    offsets: Tensor,
    padding: int | None,
    reducer: str,
    of_weights: bool,
) -> Tensor:
    name = "weights" if of_weights else "table"
    arguments = {"table": table, "weights": weights, "ids": ids, "offsets": offsets, "padding": padding}
    return pull_back(unfused_bag, {**arguments, "reducer": reducer}, [name], grad)[name]


weighted_scatter_backward = define(
    _kernels.weighted_scatter_backward,
    lambda grad, src, weights, index, dim, reducer, of_weights: src.new_empty((weights if of_weights else src).shape),
    unfused=unfused_weighted_scatter_backward,
    widens=True,
    is_aligned=False,
)
weighted_scatter = define(
    _kernels.weighted_scatter,
    lambda src, weights, index, dim, size, reducer: weighted_result(src, weights, dim, size),
    gradient=lambda name, call, grad: weighted_scatter_backward(
        grad, call.src, call.weights, call.index, call.dim, call.reducer, name == "weights"
    ),
    unfused=unfused_weighted_scatter,
    widens=True,
    is_aligned=False,
)
bag_backward = define(
    _bag_kernels.bag_backward,
    lambda grad, table, weights, ids, offsets, padding, reducer, of_weights: table.new_empty(
        (ids if of_weights else table).shape
    ),
    unfused=unfused_bag_backward,
    is_aligned=False,
)
bag = define(
    _bag_kernels.bag,
    lambda table, weights, ids, offsets, padding, reducer: resized(table, 0, offsets.shape[0] - 1),
    gradient=lambda name, call, grad: bag_backward(
        grad, call.table, call.weights, call.ids, call.offsets, call.padding, call.reducer, name == "weights"
    ),
    unfused=unfused_bag,
    is_aligned=False,
)
