"""The data of a case."""

from __future__ import annotations

from functools import cached_property

import torch

from ..data import offsets_of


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

    def groups(self, operation: str) -> torch.Tensor:
        return {"scatter": self.index, "coo": self.sorted_index, "csr": self.offsets}[operation]

    def outputs(self, reducer: str) -> list[torch.Tensor]:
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
