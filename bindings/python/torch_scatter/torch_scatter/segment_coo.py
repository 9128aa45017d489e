"""Reductions by a sorted index, and their reverse. strew_torch's functions of the same names describe them."""

from __future__ import annotations

import strew_torch
from strew_torch import gather_coo, segment_add_coo, segment_sum_coo
from strew_torch._script import scriptable
from torch import Tensor

from ._conventions import is_signed_integral, masked_as_empty, masked_as_zero, rounded_towards_zero

__all__ = [
    "gather_coo",
    "segment_add_coo",
    "segment_coo",
    "segment_max_coo",
    "segment_mean_coo",
    "segment_min_coo",
    "segment_sum_coo",
]


@scriptable
def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """Reduces the slices of `src` that have the same id, along the last dimension of `index`."""
    if reduce == "mean" and out is None and is_signed_integral(src):
        return rounded_towards_zero(lambda items: strew_torch.segment_mean_coo(items, index, None, dim_size), src)
    return masked_as_zero(strew_torch.segment_coo(src, index, out, dim_size, reduce), reduce, out)


@scriptable
def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """Each segment's mean."""
    return segment_coo(src, index, out, dim_size, "mean")


@scriptable
def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each segment's least value, and its position."""
    results = strew_torch.segment_min_coo(src, index, out, dim_size)
    return masked_as_empty(results, "min", out, src.shape[index.dim() - 1])


@scriptable
def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each segment's greatest value, and its position."""
    results = strew_torch.segment_max_coo(src, index, out, dim_size)
    return masked_as_empty(results, "max", out, src.shape[index.dim() - 1])
