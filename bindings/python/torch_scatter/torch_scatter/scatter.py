"""Reductions by an index in any order. strew_torch's functions of the same names describe them."""

from __future__ import annotations

import strew_torch
from strew_torch import scatter_add, scatter_mean, scatter_mul, scatter_sum
from strew_torch._script import scriptable
from torch import Tensor

from ._conventions import masked_as_empty, masked_as_zero
from .utils import broadcast

__all__ = [
    "broadcast",
    "scatter",
    "scatter_add",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_mul",
    "scatter_sum",
]


@scriptable
def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces the slices of `src` along `dim` that have the same id."""
    return masked_as_zero(strew_torch.scatter(src, index, dim, out, dim_size, reduce), reduce, out)


@scriptable
def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each group's least value, and its position."""
    return masked_as_empty(strew_torch.scatter_min(src, index, dim, out, dim_size), "min", out, src.shape[dim])


@scriptable
def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each group's greatest value, and its position."""
    return masked_as_empty(strew_torch.scatter_max(src, index, dim, out, dim_size), "max", out, src.shape[dim])
