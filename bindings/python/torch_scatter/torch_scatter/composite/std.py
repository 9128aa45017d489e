"""The standard deviation of groups."""

from __future__ import annotations

import strew_torch
from strew_torch._script import scriptable
from torch import Tensor

from .._conventions import apart


@scriptable
def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """As strew_torch's, but `src` may be changed in place before the backward pass."""
    return strew_torch.scatter_std(apart(src), index, dim, out, dim_size, unbiased)
