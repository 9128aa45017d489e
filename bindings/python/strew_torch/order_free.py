"""Sums and means whose bits depend only on which values each group has, and so not on the order of the items.

The functions work as their namesakes do, on floats of at most 32 bits. Their gradients depend on no order either.
"""

from __future__ import annotations

import torch
from torch import Tensor

from . import _order_free_operators as operators
from ._bags import bag_offsets
from ._checks import as_ids, check_choice, check_sample_weights, check_tensors, check_type, dimension
from ._groups import Partition, by_index, by_offsets, lined_up
from ._tensors import HALVES, widened

__all__ = ["embedding_bag", "index_select", "scatter", "segment_csr"]

FLOATS = (torch.float32, *HALVES)
REDUCERS = {"sum": "sum", "add": "sum", "mean": "mean"}


def reduced(src: Tensor, groups: Partition, reducer: str) -> Tensor:
    check_tensors(src=src)
    check_type("src", src, FLOATS)
    check_choice("reduce", reducer, REDUCERS)
    return operators.reduce(src, *groups, REDUCERS[reducer])


def scatter(src: Tensor, index: Tensor, dim: int = -1, *, dim_size: int | None = None, reduce: str = "sum") -> Tensor:
    """As strew_torch.scatter, with "sum" or "mean"."""
    return reduced(src, by_index(src, index, dim, None, dim_size), reduce)


def segment_csr(src: Tensor, indptr: Tensor, *, reduce: str = "sum") -> Tensor:
    """As strew_torch.segment_csr. It gives the same bits as scatter does for the same groups."""
    return reduced(src, by_offsets(src, indptr, None), reduce)


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """As torch.index_select, whose gradient is a sum for each slice."""
    check_tensors(input=input, index=index)
    check_type("input", input, FLOATS)
    if index.dim() != 1:
        raise ValueError(f"index has {index.dim()} dimensions, but must have 1")
    dim = dimension(dim, input)
    return operators.gather(input, lined_up("index", index, input, dim), "index", dim, index.shape[0])


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    *,
    mode: str = "mean",
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
) -> Tensor:
    """As strew_torch.embedding_bag, with "sum" or "mean". It needs a temporary with a row for each id."""
    check_tensors(input=input, weight=weight, offsets=offsets, per_sample_weights=per_sample_weights)
    check_type("weight", weight, FLOATS)
    check_choice("mode", mode, ("sum", "mean"))
    if weight.dim() != 2:
        raise ValueError(f"weight has {weight.dim()} dimensions, but must have 2")
    indptr, dtype = bag_offsets(input, offsets, include_last_offset), weight.dtype
    rows = index_select(weight, 0, as_ids("input", input).flatten())
    if per_sample_weights is not None:
        check_sample_weights(per_sample_weights, input)
        rows = widened(rows) * per_sample_weights.reshape(-1, 1)
        dtype = torch.promote_types(dtype, per_sample_weights.dtype)
    return segment_csr(rows, indptr, reduce=mode).to(dtype)
