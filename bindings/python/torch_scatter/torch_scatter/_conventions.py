"""Turns strew's results into the original's, where code may rely on a difference."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor


def bound_of(values: Tensor, reduce: str) -> float:
    """Where the original starts its search for an extremum. Only an item beyond it counts."""
    limits = torch.finfo(values.dtype)
    return float(limits.max if reduce == "min" else limits.min)


def is_masked(values: Tensor, reduce: str) -> Tensor:
    return values >= bound_of(values, reduce) if reduce == "min" else values <= bound_of(values, reduce)


def masked_as_zero(values: Tensor, reduce: str, out: Tensor | None) -> Tensor:
    """By an index, a group whose items are all masked, as by -inf for a maximum, counts as empty."""
    if reduce not in ("min", "max") or out is not None or not values.is_floating_point():
        return values
    return values.masked_fill_(is_masked(values, reduce), 0)


def masked_as_bound(values: Tensor, reduce: str) -> Tensor:
    """By offsets, such a group gives a finite number, which a softmax can subtract."""
    if reduce not in ("min", "max") or not values.is_floating_point():
        return values
    return values.masked_fill_(is_masked(values, reduce), bound_of(values, reduce))


def masked_as_empty(results: tuple[Tensor, Tensor], reduce: str, out: Tensor | None, n: int) -> tuple[Tensor, Tensor]:
    """As masked_as_zero, with the position n."""
    values, positions = results
    if out is not None or not values.is_floating_point():
        return results
    mask = is_masked(values, reduce)
    return values.masked_fill_(mask, 0), positions.masked_fill(mask, n)


def is_signed_integral(src: object) -> bool:
    return getattr(src, "dtype", None) in (torch.int64, torch.int32, torch.int16, torch.int8)


def rounded_towards_zero(mean: Callable[[Tensor], Tensor], src: Tensor) -> Tensor:
    """A mean of integers in segments, from one that rounds down. To round up, it rounds the complements down."""
    down = mean(src)
    return torch.where(down < 0, ~mean(~src), down)


def apart(tensor: Tensor) -> Tensor:
    """A copy if autograd records it. strew's gradient reads this tensor, which the original lets the caller change."""
    is_recorded = isinstance(tensor, Tensor) and tensor.requires_grad and torch.is_grad_enabled()
    return tensor.clone() if is_recorded else tensor
