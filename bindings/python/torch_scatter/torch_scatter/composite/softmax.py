"""The softmax within groups, and its logarithm."""

from __future__ import annotations

import strew_torch
from strew_torch._script import scriptable
from torch import Tensor

from .._conventions import apart


@scriptable
def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """As strew_torch's, but the result may be changed in place."""
    return apart(strew_torch.scatter_softmax(src, index, dim, dim_size))


@scriptable
def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """As strew_torch's, but the result may be changed in place."""
    return apart(strew_torch.scatter_log_softmax(src, index, dim, eps, dim_size))
