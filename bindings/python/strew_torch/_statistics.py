"""Deviations, logsumexp and softmax, with the index, `dim` and `dim_size` of scatter.

They are stable without an epsilon, so `eps` has no effect.
"""

from __future__ import annotations

import torch
from torch import Tensor

from . import _reductions as operators
from ._checks import FLOATS, INTEGERS, check_type
from ._groups import Partition, by_index, reduced, unrounded
from ._kernels import BIASED_STDDEV
from ._out import accumulated
from ._script import scriptable
from ._tensors import divisors, root_of


def floats_by_index(src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> Partition:
    groups = by_index(src, index, dim, out, dim_size)
    if src.dtype not in FLOATS:
        raise ValueError(f"src is {src.dtype}, but must be float32, float64, float16 or bfloat16")
    return groups


def deviations(src: Tensor, groups: Partition) -> Tensor:
    """Integers less their group's mean, as doubles. Halves are subtracted, since the difference may need 65 bits."""
    items, (ids, kind, dim, _) = src.long(), groups
    means = operators.gather(reduced(items, groups, "mean"), ids, kind, dim, src.shape[dim])
    return (items // 2 - means // 2).double() * 2 + (items % 2 - means % 2)


@scriptable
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
    reducer = "stddev" if unbiased else BIASED_STDDEV
    if src.dtype in INTEGERS:  # They have no `out`, which would need their type.
        return reduced(deviations(src, groups), groups, reducer).to(torch.get_default_dtype())
    if out is None:
        return reduced(src, groups, reducer)
    stddev = reduced(unrounded(src), groups, reducer)
    freedom = divisors(groups.ids, groups.kind, groups.dim, out.shape[groups.dim], less=int(unbiased))
    old = unrounded(out) / freedom
    # In these units, no square overflows or underflows.
    unit = torch.maximum(stddev, old.abs().sqrt()).detach().nan_to_num(nan=1, posinf=1)
    unit = unit.masked_fill(unit == 0, 1)
    variance = (stddev / unit).square() + old / unit / unit
    result = root_of(variance)
    return out.copy_(result * unit)


@scriptable
def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """The logarithm of each group's sum of exponentials, or -inf if it is empty. An old value of `out` is an item."""
    return accumulated(src, floats_by_index(src, index, dim, out, dim_size), "logsumexp", out)


@scriptable
def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """Softmax within each group. A group of only -inf gives 0."""
    groups = floats_by_index(src, index, dim, None, dim_size)
    return operators.softmax(src, groups.ids, groups.dim, groups.size, False)


@scriptable
def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The logarithm of scatter_softmax, which does not underflow."""
    groups = floats_by_index(src, index, dim, None, dim_size)
    return operators.softmax(src, groups.ids, groups.dim, groups.size, True)
