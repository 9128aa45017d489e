"""The data of a case."""

from __future__ import annotations

from functools import cached_property, lru_cache

import torch

from ..arguments import Groups
from ..cases import TYPES, File, Generated, Input
from ..data import draw_ids, offsets_of, pool
from ..library import Library
from .cases import GROUPINGS


class Workload:
    """Items, their groups in each form, and outputs. The sorted forms apply the sorted ids to the same items."""

    def __init__(self, items: torch.Tensor, index: torch.Tensor, groups: int) -> None:
        self.items = items  # [n] at width 1, where the peers are faster without a second axis; else [n, width]
        self.index = index
        self.n, self.m = len(index), groups
        self.width = items.numel() // self.n
        self.counts = torch.bincount(index, minlength=groups)
        self.offsets = offsets_of(self.counts).to(index.dtype)
        self.sorted_index = torch.repeat_interleave(self.counts).to(index.dtype)

    def ids(self, operation: str) -> torch.Tensor:
        return {"scatter": self.index, "coo": self.sorted_index, "csr": self.offsets}[operation]

    def groups(self, operation: str) -> Groups:
        """With their number, which the peers know too, and a softmax would otherwise search for."""
        return Groups.of(GROUPINGS[operation], self.ids(operation), size=self.m)

    def group_of_items(self, operation: str) -> torch.Tensor:
        return self.index if operation == "scatter" else self.sorted_index

    def per_group(self) -> torch.Tensor:
        return self.items.new_empty((self.m, *self.items.shape[1:]))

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
    """Makes workloads and keeps the last, since cases with one input come one after another."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._ids = lru_cache(maxsize=1)(self._make_ids)
        self.of = lru_cache(maxsize=1)(self._make)

    def _make_ids(self, source: Generated | File) -> tuple[torch.Tensor, int]:
        if isinstance(source, Generated):
            return draw_ids(source), source.groups
        edges = self._library.read(source)
        return edges.targets, edges.target_count

    def _make(self, data: Input) -> Workload:
        ids, groups = self._ids(data.ids)
        value_type, id_type = (getattr(torch, name) for name in TYPES[data.types])
        return Workload(pool(2).rows(len(ids), data.width).squeeze(1).to(value_type), ids.to(id_type), groups)
