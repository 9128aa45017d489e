"""The logsumexp of groups."""

from __future__ import annotations

import strew_torch
import torch
from strew_torch._script import scriptable
from torch import Tensor

from .._conventions import apart


@scriptable
def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """As strew_torch's, but without `out`, a group that is empty or has only -inf gives 0."""
    result = strew_torch.scatter_logsumexp(apart(src), index, dim, out, dim_size, eps)
    return result.masked_fill_(result == -torch.inf, 0) if out is None else result
