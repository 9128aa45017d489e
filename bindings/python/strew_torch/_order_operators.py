"""The operators quantile, pick and top_k, with their derivatives. Their arguments are as in _kernels.py."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from ._arguments import Groups
from ._kernels import resized, stated_or_least, with_positions
from ._native import run, types
from ._operator import define
from ._reductions import gather
from ._tensors import line_along, merged, occurrences, widened

# How a quantile that is one of the items finds its rank.
ROUNDINGS = {"lower": torch.floor, "higher": torch.ceil, "nearest": torch.round}


def linear_quantile(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, q: float) -> Tensor:
    out = resized(src, dim, stated_or_least(size, ids))
    run(f"quantile-{types(src, ids)}", dim, src, Groups.of(kind, ids), out, q)
    return out


def linear_quantile_backward(grad: Tensor, src: Tensor, ids: Tensor, kind: str, dim: int, q: float) -> Tensor:
    result = src.new_empty(src.shape)
    run(f"quantile_backward-{types(src, ids)}", dim, src, Groups.of(kind, ids), grad, result, q)
    return result


def unfused_quantile_backward(grad: Tensor, src: Tensor, ids: Tensor, kind: str, dim: int, q: float) -> Tensor:
    upstream = widened(grad)
    shares = quantile_backward(torch.ones_like(upstream), widened(src).detach(), ids, kind, dim, q)
    return (shares * gather(upstream, ids, kind, dim, src.shape[dim]).masked_fill(shares == 0, 0)).to(grad.dtype)


class Ranking:
    """Each group's items in rising order."""

    def __init__(self, src: Tensor, ids: Tensor, kind: str, dim: int, size: int) -> None:
        if size == 0 and kind != "offsets" and ids.numel():  # In C, 0 stands for any number.
            raise IndexError("dim_size is 0, but index is not empty")
        self.src, self.dim, self.order = src, dim, src.new_empty(src.shape, dtype=torch.int64)
        run(f"argsort-{types(src, ids)}", dim, src, Groups.of(kind, ids, size=size), self.order)
        self.counts = ids.long().diff(dim=dim) if kind == "offsets" else occurrences(ids, dim, size)

    def at(self, ranks: Tensor) -> tuple[Tensor, Tensor]:
        """Values and positions, with 0 at n for a rank that a group lacks. `ranks` has one more axis, after `dim`."""
        dim, n, counts = self.dim, self.src.shape[self.dim], self.counts.unsqueeze(self.dim + 1)
        shape = [*self.src.shape[:dim], counts.shape[dim], ranks.shape[dim + 1], *self.src.shape[dim + 1 :]]
        if n == 0:
            return self.src.new_zeros(shape), self.order.new_zeros(shape)
        is_absent = (ranks < 0) | (ranks >= counts)
        places = (counts.cumsum(dim) - counts + ranks).masked_fill(is_absent, 0).expand(shape).flatten(dim, dim + 1)
        positions = self.order.gather(dim, places)
        values = self.src.gather(dim, positions)
        return values.view(shape).masked_fill(is_absent, 0), positions.view(shape).masked_fill(is_absent, n)


def slots(src: Tensor, dim: int, size: int | None, k: int) -> tuple[Tensor, Tensor]:
    """Empty values and positions, with [size, k] in the place of `dim`."""
    slotted = src.unsqueeze(dim + 1).expand(*src.shape[: dim + 1], k, *src.shape[dim + 1 :])
    return with_positions(resized(slotted, dim, size))


def picked_quantile(
    src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, q: float, rounding: str
) -> tuple[Tensor, Tensor]:
    """As top_k with one slot. In a group with a NaN, it picks the last."""
    ranking = Ranking(src, ids, kind, dim, stated_or_least(size, ids))
    last = ranking.counts.unsqueeze(dim + 1) - 1
    ranks = ROUNDINGS[rounding](last.double() * q).long()
    return ranking.at(torch.where(ranking.at(last)[0].isnan(), last, ranks))


def top_k(
    src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, k: int, largest: bool
) -> tuple[Tensor, Tensor]:
    """The smallest are the largest of the reversed items. That fails only for NaN, which must stay the largest."""
    size = stated_or_least(size, ids)
    reverse = torch.neg if src.is_floating_point() else torch.bitwise_not
    values, positions = slots(src, dim, size, k)
    run(f"top_k-{types(src, ids)}", dim, src if largest else reverse(src), Groups.of(kind, ids), values, positions)
    if largest:
        return values, positions
    if values.isnan().any():
        return Ranking(src, ids, kind, dim, size).at(line_along(values, dim + 1, k))
    return reverse(values).masked_fill_(positions == src.shape[dim], 0), positions


def save_positions(call: SimpleNamespace) -> dict[str, Any]:
    return {"shape": call.src.shape, "dim": call.dim, "positions": call.out[1]}


def gradient_by_positions(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    dim, n = call.dim, call.shape[call.dim]
    room = grad.new_zeros([*call.shape[:dim], n + 1, *call.shape[dim + 1 :]])
    return room.scatter(dim, merged(call.positions, dim, dim + 2), merged(grad, dim, dim + 2)).narrow(dim, 0, n)


quantile_backward = define(
    linear_quantile_backward,
    lambda grad, src, *_: src.new_empty(src.shape),
    unfused=unfused_quantile_backward,
    widens=True,
)
quantile = define(
    linear_quantile,
    lambda src, ids, kind, dim, size, q: resized(src, dim, size),
    gradient=lambda _, call, grad: quantile_backward(grad, call.src, call.ids, call.kind, call.dim, call.q),
    widens=True,
)
pick = define(
    picked_quantile,
    lambda src, ids, kind, dim, size, *_: slots(src, dim, size, 1),
    save=save_positions,
    gradient=gradient_by_positions,
    widens=True,
)
extremes = define(
    top_k,
    lambda src, ids, kind, dim, size, k, largest: slots(src, dim, size, k),
    save=save_positions,
    gradient=gradient_by_positions,
    widens=True,
)
