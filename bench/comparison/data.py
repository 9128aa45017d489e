"""Ids and values that the families share. They are seeded, so that every run sees the same, whatever its filters."""

from __future__ import annotations

from functools import cache

import torch

from .cases import Generated

ZIPF_EXPONENT = 0.8
HUB_SHARE = 0.9

# Values are multiples of 1/1024 in [-1, 1]. Their float sums are exact in any order, so that the check notices one
# lost item even in a hub.
VALUE_STEPS = 1024


def seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def draw_ids(source: Generated, zipf_exponent: float = ZIPF_EXPONENT) -> torch.Tensor:
    random = seeded(1)
    if source.distribution == "zipf":
        cumulative = torch.arange(1, source.groups + 1, dtype=torch.float64).pow(-zipf_exponent).cumsum(0)
        draws = torch.rand(source.items, dtype=torch.float64, generator=random) * cumulative[-1]
        # Shuffled, so that the large groups are not neighbours.
        return torch.randperm(source.groups, generator=random)[torch.searchsorted(cumulative, draws)]
    if source.distribution == "distinct":
        return torch.randperm(source.groups, generator=random)[: source.items]
    if source.distribution == "same":
        return torch.full((source.items,), source.groups // 3)
    ids = torch.randint(source.groups, (source.items,), generator=random)
    if source.distribution == "hub":
        ids.masked_fill_(torch.rand(source.items, generator=random) < HUB_SHARE, source.groups // 3)
    return ids


def offsets_of(counts: torch.Tensor) -> torch.Tensor:
    return torch.cat([counts.new_zeros(1), counts.cumsum(0)])


class Pool:
    """Multiples of 1/steps in [-1, 1], drawn once for many inputs."""

    def __init__(self, seed: int, steps: int = VALUE_STEPS) -> None:
        self._random, self._steps = seeded(seed), steps
        self._values = torch.empty(0)

    def rows(self, count: int, width: int) -> torch.Tensor:
        if (missing := count * width - len(self._values)) > 0:
            more = torch.empty(missing).random_(-self._steps, self._steps + 1, generator=self._random)
            more /= self._steps
            self._values = torch.cat([self._values, more]) if len(self._values) else more
        return self._values[: count * width].view(count, width)


@cache
def pool(seed: int, steps: int = VALUE_STEPS) -> Pool:
    """Families share their pools, since drawing one takes seconds. Nothing may write to them."""
    return Pool(seed, steps)


def bytes_of(*tensors: torch.Tensor | None) -> int:
    return sum(tensor.nbytes for tensor in tensors if tensor is not None)
