"""The basic operators by torch's own operations, for a device or a type that this build has no kernels for.

They take the arguments that _kernels.py describes. Off the CPU, only torch checks the ids, and only their range.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ._eager import needs_gradient
from ._kernels import BIASED_STDDEV, stated_or_least
from ._tensors import groups_by_offsets, joined, line_along, root_of, shaped, widened


def with_zeros_after(values: Tensor, dim: int) -> Tensor:
    return joined(values, values.new_zeros(shaped(values, dim, 1)), dim)


def check_ids(ids: Tensor, kind: str, dim: int, groups: int, items: int) -> None:
    """Only on the CPU, where reading them waits for nothing."""
    if not ids.is_cpu or ids.numel() == 0:
        return
    name, end = ("an offset", items + 1) if kind == "offsets" else ("an id", groups)
    for bound in map(int, ids.aminmax()):
        if not 0 <= bound < end:
            raise IndexError(f"{name} is {bound}, which is out of the range [0, {end})")
    if kind != "index" and (ids.diff(dim=dim) < 0).any():
        raise IndexError(f"{name} is less than the one before it, but they must be sorted")


class Grouped:
    """An id for each element of `src`. By offsets, there is an extra group at the end for the items in none."""

    def __init__(self, src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None) -> None:
        self.dim, self.size = dim, stated_or_least(size, ids)
        check_ids(ids, kind, dim, self.size, src.shape[dim])
        self.ids = groups_by_offsets(ids, dim, src.shape[dim]) if kind == "offsets" else ids.long()
        self.extent = self.size + (kind == "offsets")
        self.index = self.ids.expand(src.shape)

    def reduced(self, items: Tensor, reducer: str, start: float) -> Tensor:
        return items.new_full(shaped(items, self.dim, self.extent), start).scatter_reduce(
            self.dim, self.index, items, reducer, include_self=reducer == "prod"
        )

    def sums(self, items: Tensor) -> Tensor:
        sums = items.new_zeros(shaped(items, self.dim, self.extent))
        return sums.scatter_add(self.dim, self.ids.expand(items.shape), items)

    def counts(self, less: int = 0) -> Tensor:
        return (self.sums(torch.ones_like(self.ids)) - less).clamp(min=1)

    def spread(self, per_group: Tensor) -> Tensor:
        return per_group.gather(self.dim, self.index)

    def shifted(self, items: Tensor) -> tuple[Tensor, Tensor]:
        """The items less a number for each group, so that no exponential overflows, and those numbers."""
        shifts = self.reduced(items.detach(), "amax", 0).nan_to_num(nan=0, posinf=0, neginf=0)
        return items - self.spread(shifts), shifts

    def result(self, per_group: Tensor) -> Tensor:
        return per_group if self.extent == self.size else per_group.narrow(self.dim, 0, self.size).contiguous()


def arg_reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> tuple[Tensor, Tensor]:
    groups, n, items = Grouped(src, ids, kind, dim, size), src.shape[dim], src.detach()
    wins = items.isnan() | (items == groups.spread(groups.reduced(items, f"a{reducer.removeprefix('arg')}", 0)))
    positions = groups.result(groups.reduced(torch.where(wins, line_along(src, dim, n), n), "amin", n))
    return with_zeros_after(src, dim).gather(dim, positions), positions


def reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> Tensor:
    if reducer in ("min", "max"):
        return arg_reduce(src, ids, kind, dim, size, reducer)[0]
    groups, items = Grouped(src, ids, kind, dim, size), widened(src) if src.is_floating_point() else src.long()
    if reducer == "sum":
        result = groups.sums(items)
    elif reducer == "mean":
        result = groups.sums(items).div(groups.counts(), rounding_mode=None if src.is_floating_point() else "floor")
    elif reducer == "prod":
        result = groups.reduced(items, "prod", 1)
    elif reducer == "logsumexp":  # The masks keep NaN out of the gradient at 0.
        shifted, shifts = groups.shifted(items)
        sums = groups.sums(shifted.exp())
        result = sums.masked_fill(sums == 0, 1).log().masked_fill(sums == 0, -torch.inf) + shifts
    else:
        deviations = items
        for _ in range(2):  # The mean is rounded, so it is removed twice.
            deviations = deviations - groups.spread(groups.sums(deviations) / groups.counts())
        variance = groups.sums(deviations.square()) / groups.counts(less=int(reducer != BIASED_STDDEV))
        result = root_of(variance)
    return groups.result(result).to(src.dtype)


def product_gradient(grad: Tensor, src: Tensor, ids: Tensor, kind: str, dim: int) -> Tensor:
    """Each item's is its group's times the product of the others."""
    groups, is_zero = Grouped(src, ids, kind, dim, grad.shape[dim]), src == 0
    nonzero = widened(src).masked_fill(is_zero, 1)
    others = groups.spread(groups.reduced(nonzero, "prod", 1)) / nonzero
    others = others.masked_fill(groups.spread(groups.sums(is_zero.long())) > is_zero, 0)
    return (groups.spread(with_zeros_after(grad, dim)) * others).to(grad.dtype)


def at_ids(src: Tensor, ids: Tensor, dim: int) -> Tensor:
    """Unlike torch.gather, indexing keeps no `src` for the backward pass."""
    checked = ids.long().masked_fill(ids < 0, src.shape[dim])  # It would take a negative id from the end.
    return src[tuple(checked if k == dim else line_along(src, k, extent) for k, extent in enumerate(src.shape))]


def gather(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None) -> Tensor:
    n = stated_or_least(size, ids, past_largest=0)
    check_ids(ids, kind, dim, src.shape[dim], n)
    if kind == "offsets":
        src, ids = with_zeros_after(src, dim), groups_by_offsets(ids, dim, n)
    return at_ids(widened(src) if needs_gradient(src) else src, ids, dim).to(src.dtype)  # The gradient is a sum.


def softmax(src: Tensor, ids: Tensor, dim: int, size: int | None, is_log: bool) -> Tensor:
    groups = Grouped(src, ids, "index", dim, size)
    shifted = groups.shifted(widened(src))[0]
    terms = shifted.exp()
    sums = groups.sums(terms)
    sums = sums.masked_fill(sums == 0, 1).masked_fill(sums == torch.inf, torch.nan)
    if not is_log:
        return (terms / groups.spread(sums)).to(src.dtype)
    result = shifted - groups.spread(sums.log())
    return result.masked_fill(result == -torch.inf, -torch.inf).to(src.dtype)  # A masked item has no gradient.
