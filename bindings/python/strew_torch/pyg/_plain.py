"""PyG's scatter, segment and softmax on strew's. Each returns None for a call that it leaves to PyG."""

from __future__ import annotations

from typing import Any

import torch
import torch_geometric.typing
from torch import Tensor
from torch_geometric import Index

from .. import _scatter, _segment, _statistics
from .._eager import needs_gradient
from .._kernels import stated_or_least
from . import _unsorted
from ._support import IDS, against_tensor

EXTREMES = {"min": "min", "amin": "min", "max": "max", "amax": "max"}


def ids_for(src: Tensor, ids: Tensor) -> Tensor | None:
    """The ids or offsets as strew takes them, if it takes both tensors."""
    ids = ids.as_tensor() if isinstance(ids, Index) else ids
    if against_tensor("src", src) or against_tensor("ids", ids, IDS) or ids.device != src.device:
        return None
    return ids.long()


def runs_along(index: Tensor, src: Tensor, dim: int) -> bool:
    return bool(-src.dim() <= dim < src.dim() and index.shape == (src.shape[dim],))


class SplitExtreme(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """A min or max whose ties share the gradient. PyG reduces onto zeros, and torch counts that 0 among the ties."""

    @staticmethod
    def forward(ctx: Any, src: Tensor, index: Tensor, dim: int, size: int | None, reduce: str) -> Tensor:
        out = _scatter.scatter(src, index, dim, None, size, reduce)
        ctx.save_for_backward(src, index, out)
        ctx.dim = dim
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        src, index, out = (tensor.detach() for tensor in ctx.saved_tensors)
        winners = out.index_select(ctx.dim, index).eq_(src)
        ties = _scatter.scatter(winners, index, ctx.dim, None, out.shape[ctx.dim], "sum") + (out == 0)
        return (grad / ties).index_select(ctx.dim, index).mul_(winners), None, None, None, None


def scatter(
    src: Tensor, index: Tensor, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor | None:
    ids = ids_for(src, index)
    if ids is None or not runs_along(ids, src, dim):
        return None
    size = None if dim_size is None else int(dim_size)
    if reduce in _unsorted.LINEAR and dim in (0, -2) and _unsorted.takes(src, ids):
        return _unsorted.reduce(src, None, ids, 0, stated_or_least(size, ids), reduce)
    if reduce in EXTREMES:
        if src.is_cuda and torch_geometric.typing.WITH_TORCH_SCATTER:  # There PyG gives it all to the first winner.
            return _scatter.scatter(src, ids, dim, None, size, EXTREMES[reduce])
        extremes: Tensor = SplitExtreme.apply(src, ids, dim, size, EXTREMES[reduce])
        return extremes
    return _scatter.scatter(src, ids, dim, None, size, reduce) if reduce in _scatter.REDUCERS else None


def segment(src: Tensor, ptr: Tensor, reduce: str = "sum") -> Tensor | None:
    offsets = ids_for(src, ptr)
    if offsets is None or reduce not in _segment.REDUCERS:
        return None
    if reduce not in EXTREMES:
        return _segment.segment_csr(src, offsets, None, reduce)
    # PyG calls torch_scatter, or else torch, which has its own rule for ties. Each has its own for NaN and infinity.
    if needs_gradient(src) and not torch_geometric.typing.WITH_TORCH_SCATTER:
        return None
    extremes = _segment.segment_csr(src, offsets, None, reduce)
    return extremes if extremes.isfinite().all() else None


def softmax(
    src: Tensor, index: Tensor | None = None, ptr: Tensor | None = None, num_nodes: int | None = None, dim: int = 0
) -> Tensor | None:
    if ptr is not None:  # It comes first in PyG too.
        offsets = ids_for(src, ptr)
        if offsets is None or offsets.dim() != 1 or len(offsets) == 0 or offsets[0] != 0:
            return None
        index, num_nodes = torch.repeat_interleave(offsets.diff()), len(offsets) - 1
    ids = None if index is None else ids_for(src, index)
    if ids is None or not runs_along(ids, src, dim):
        return None
    weights = _statistics.scatter_softmax(src, ids, dim, None if num_nodes is None else int(num_nodes))
    return weights.clone() if needs_gradient(src) else weights  # The gradient reads them, and PyG's may be changed.
