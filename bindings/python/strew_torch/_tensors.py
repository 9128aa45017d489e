"""Small steps on tensors, by torch's own operations."""

from __future__ import annotations

import math

import torch
from torch import Tensor

HALVES = (torch.float16, torch.bfloat16)


def widened(values: Tensor) -> Tensor:
    """The values in the type in which strew accumulates them."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


def shaped(like: Tensor, dim: int, extent: int) -> list[int]:
    return [extent if k == dim else its for k, its in enumerate(like.shape)]


def padded_to(tensor: Tensor, rank: int) -> Tensor:
    """The tensor with more dimensions of size 1 at its end."""
    return tensor.reshape(*tensor.shape, *[1] * (rank - tensor.dim()))


def merged(tensor: Tensor, start: int, end: int) -> Tensor:
    """The dimensions in [start, end) as one. Unlike flatten, this serves torch.autograd's batched gradients."""
    shape = tensor.shape
    return tensor.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])


def line_along(like: Tensor, dim: int, count: int) -> Tensor:
    """0, 1, ... along `dim`, to broadcast with `like`."""
    return torch.arange(count, device=like.device).reshape([count if k == dim else 1 for k in range(like.dim())])


def root_of(variance: Tensor) -> Tensor:
    """The square root, with the gradient 0 at 0."""
    is_zero = variance == 0
    return variance.masked_fill(is_zero, 1).sqrt().masked_fill(is_zero, 0)


def occurrences(ids: Tensor, dim: int, size: int) -> Tensor:
    """How often each id in [0, size) stands along `dim`."""
    places = ids.long()  # A count may not fit the type of the ids.
    return places.new_zeros(shaped(ids, dim, size)).scatter_add(dim, places, torch.ones_like(places))


def divisors(ids: Tensor, kind: str, dim: int, size: int, less: int = 0) -> Tensor:
    """Each group's count minus `less`, but at least 1. A kernel has checked the ids."""
    counts = ids.diff(dim=dim) if kind == "offsets" else occurrences(ids, dim, size)
    return (counts - less).clamp(min=1)


def groups_by_offsets(offsets: Tensor, dim: int, n: int) -> Tensor:
    """The group of each of n items. Those in none get the number of groups."""
    passed = occurrences(offsets, dim, n + 1).cumsum(dim)
    return (passed.narrow(dim, 0, n) - 1) % offsets.shape[dim]


def joined(first: Tensor, second: Tensor, dim: int) -> Tensor:
    """As torch.cat, which under autocast on the CPU refuses the other type of 16-bit floats."""
    if not first.is_cpu:
        return torch.cat([first, second], dim)
    with torch.autocast("cpu", enabled=False):
        return torch.cat([first, second], dim)


def first_positions(ids: Tensor, dim: int) -> Tensor:
    """For each id, the first position along `dim` of an equal one. Unlike torch.unique, this has a static shape."""
    ordered, order = ids.sort(dim=dim, stable=True)
    starts = (line_along(ids, dim, ids.shape[dim]) * (ordered != ordered.roll(1, dim))).cummax(dim).values
    return order.scatter(dim, order, order.gather(dim, starts)).to(ids.dtype)
