"""Deviations, logsumexp and softmax, with the index, `dim` and `dim_size` of scatter.

They are stable without an epsilon, so `eps` has no effect.
"""

from __future__ import annotations

import torch
from torch import Tensor

from . import _reductions as operators
from ._checks import FLOATS, INTEGERS, check_type
from ._groups import Groups, by_index, reduced
from ._kernels import BIASED_STDDEV


def floats_by_index(src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> Groups:
    groups = by_index(src, index, dim, out, dim_size)
    if src.dtype not in FLOATS:
        raise ValueError(f"src is {src.dtype}, but must be float32, float64, float16 or bfloat16")
    return groups


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """Each group's standard deviation, or 0 for too few items. Old values of `out` add to the squared deviations."""
    groups = by_index(src, index, dim, out, dim_size)
    if out is not None:
        check_type("out", out, FLOATS)
    items = src.to(torch.get_default_dtype()) if src.dtype in INTEGERS else src
    stddev = reduced(items, groups, "stddev" if unbiased else BIASED_STDDEV)
    if out is None:
        return stddev
    freedom = operators.divisors(groups.ids, groups.kind, groups.dim, out.shape[groups.dim], less=int(unbiased))
    variance = operators.widened(stddev).square() + operators.widened(out) / freedom
    result = variance.masked_fill(variance == 0, 1).sqrt().masked_fill(variance == 0, 0)  # The gradient at 0 is 0.
    return out.copy_(result)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """The logarithm of each group's sum of exponentials, or -inf if it is empty. An old value of `out` is an item."""
    groups = floats_by_index(src, index, dim, out, dim_size)
    if out is None:
        return reduced(src, groups, "logsumexp")
    # A result in 16 bits would be too coarse for the gradient, and that of torch.logaddexp is NaN for -inf and -inf.
    pairs = torch.stack([operators.widened(out), reduced(operators.widened(src), groups, "logsumexp")]).flatten(1)
    one_group = pairs.new_zeros([2, 1], dtype=torch.int64)
    return out.copy_(operators.reduce(pairs, one_group, "index", 0, 1, "logsumexp").view(out.shape))


def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """Softmax within each group. A group of only -inf gives 0."""
    groups = floats_by_index(src, index, dim, None, dim_size)
    return operators.softmax(src, groups.ids, groups.dim, groups.size, False)


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The logarithm of scatter_softmax, which does not underflow."""
    groups = floats_by_index(src, index, dim, None, dim_size)
    return operators.softmax(src, groups.ids, groups.dim, groups.size, True)
