"""The data of a case. It is seeded, so that every run sees the same, whatever its filters."""

from __future__ import annotations

from functools import cached_property

import torch

from .cases import TYPES, Generated, Graph, Input
from .library import Library

ZIPF_EXPONENT = 0.8
HUB_SHARE = 0.9

# Values are multiples of 1/1024 in [-1, 1]. Their float sums are exact in any order, so that the check notices one
# lost item even in a hub.
VALUE_STEPS = 1024


def draw_ids(source: Generated) -> torch.Tensor:
    random = torch.Generator().manual_seed(1)
    if source.name == "zipf":
        cumulative = torch.arange(1, source.groups + 1, dtype=torch.float64).pow(-ZIPF_EXPONENT).cumsum(0)
        draws = torch.rand(source.items, dtype=torch.float64, generator=random) * cumulative[-1]
        # Shuffled, so that the large groups are not neighbours.
        return torch.randperm(source.groups, generator=random)[torch.searchsorted(cumulative, draws)]
    ids = torch.randint(source.groups, (source.items,), generator=random)
    if source.name == "hub":
        ids.masked_fill_(torch.rand(source.items, generator=random) < HUB_SHARE, source.groups // 3)
    return ids


class Workload:
    """Items, their groups in each form, and outputs. The sorted forms apply the sorted ids to the same items."""

    def __init__(self, items: torch.Tensor, index: torch.Tensor, groups: int) -> None:
        self.items = items  # [n] at width 1, where the peers are faster without a second axis; else [n, width]
        self.index = index
        self.n, self.m = len(index), groups
        self.width = items.numel() // self.n
        self.counts = torch.bincount(index, minlength=groups)
        self.offsets = torch.cat([self.counts.new_zeros(1), self.counts.cumsum(0)]).to(index.dtype)
        self.sorted_index = torch.repeat_interleave(self.counts).to(index.dtype)

    def groups(self, operation: str) -> torch.Tensor:
        return {"scatter": self.index, "coo": self.sorted_index, "csr": self.offsets}[operation]

    def outputs(self, reducer: str) -> list[torch.Tensor]:
        """For strew, holding values that no result has, so that an element left unwritten fails the check."""
        values = self.items.new_full((self.m, *self.items.shape[1:]), torch.nan)
        return [values, torch.full(values.shape, -1)] if reducer == "argmax" else [values]

    @cached_property
    def peer_out(self) -> torch.Tensor:
        return self.items.new_zeros((self.m, *self.items.shape[1:]))

    @cached_property
    def identity(self) -> torch.Tensor:
        """0 … n - 1: the look-ups that turn a bag or a sparse product into a segment reduction."""
        return torch.arange(self.n, dtype=torch.int32)

    @cached_property
    def matrix(self) -> torch.Tensor:
        """[m, n], with a one for each item of a group. MKL would convert 64-bit indices in every call."""
        return torch.sparse_csr_tensor(self.offsets.int(), self.identity, self.items.new_ones(self.n), (self.m, self.n))


class Workloads:
    """Makes workloads, reusing one pool of values and the last ids."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._values = torch.empty(0)
        self._source: Generated | Graph | None = None
        self._ids, self._groups = torch.empty(0), 0

    def make(self, data: Input) -> Workload:
        if data.ids != self._source:
            self._source = data.ids
            if isinstance(data.ids, Graph):
                self._ids, self._groups = self._library.read_graph(data.ids.path)
            else:
                self._ids, self._groups = draw_ids(data.ids), data.ids.groups
        size = len(self._ids) * data.width
        if len(self._values) < size:
            random = torch.Generator().manual_seed(2)
            self._values = torch.empty(size).random_(-VALUE_STEPS, VALUE_STEPS + 1, generator=random).div_(VALUE_STEPS)
        value_type, id_type = (getattr(torch, name) for name in TYPES[data.types])
        items = self._values[:size].view(-1, data.width).squeeze(1).to(value_type)
        return Workload(items, self._ids.to(id_type), self._groups)
