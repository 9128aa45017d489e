"""Reductions by offsets, and their reverse. strew_torch's functions of the same names describe them."""

from __future__ import annotations

import strew_torch
from strew_torch import gather_csr, segment_add_csr, segment_sum_csr
from strew_torch._script import scriptable
from torch import Tensor

from ._conventions import is_signed_integral, masked_as_bound, rounded_towards_zero

__all__ = [
    "gather_csr",
    "segment_add_csr",
    "segment_csr",
    "segment_max_csr",
    "segment_mean_csr",
    "segment_min_csr",
    "segment_sum_csr",
]


@scriptable
def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """Reduces the slices of `src` from each offset up to the next, along the last dimension of `indptr`."""
    if reduce == "mean" and is_signed_integral(src):
        means = rounded_towards_zero(lambda items: strew_torch.segment_mean_csr(items, indptr), src)
        return means if out is None else strew_torch.segment_mean_csr(src, indptr, out).copy_(means)
    return masked_as_bound(strew_torch.segment_csr(src, indptr, out, reduce), reduce)


@scriptable
def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Each segment's mean."""
    return segment_csr(src, indptr, out, "mean")


@scriptable
def segment_min_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each segment's least value, and its position."""
    values, positions = strew_torch.segment_min_csr(src, indptr, out)
    return masked_as_bound(values, "min"), positions


@scriptable
def segment_max_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each segment's greatest value, and its position."""
    values, positions = strew_torch.segment_max_csr(src, indptr, out)
    return masked_as_bound(values, "max"), positions
