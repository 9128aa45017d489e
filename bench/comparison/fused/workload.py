"""The data of a case. Sums of its values are exact in float, so that the check notices one lost item even in a hub."""

from __future__ import annotations

import os
from functools import cached_property

import torch

from ..arguments import Quantized
from ..cases import File, Generated
from ..data import draw_ids, offsets_of, seeded
from ..errors import ComparisonError
from ..library import Edges, Library

TABLE_ROWS = 1_000_000
BAG_ZIPF_EXPONENT = 1.05

# Coarser than for stored items: products take twice the bits, and sums of relus do not cancel.
VALUE_STEPS = 32


def draw_bags(source: Generated) -> Edges:
    """Bags of one length. The distribution is that of the ids."""
    ids = draw_ids(Generated(source.distribution, source.items, TABLE_ROWS), BAG_ZIPF_EXPONENT)
    return Edges(ids, torch.arange(source.items) // (source.items // source.groups), TABLE_ROWS, source.groups)


def draw_graph(source: Generated) -> Edges:
    """The distribution is that of the targets. Sources are uniform."""
    sources = torch.randint(source.groups, (source.items,), generator=seeded(3))
    return Edges(sources, draw_ids(source), source.groups, source.groups)


def draw_weights(*shape: int) -> torch.Tensor:
    """Odd multiples of 1/4 in (-1, 1): never 0 or 1, which a peer might skip."""
    return torch.randint(-2, 2, shape, generator=seeded(4)).mul(2).add(1) / 4


def draw_quantized(rows: int, width: int, bits: int) -> Quantized:
    """Random codes. Each row's scale is one of four powers of two, so that no value is rounded."""
    random, parameter = seeded(5), torch.float32 if bits == 8 else torch.float16
    codes = torch.empty(rows, width * bits // 64, dtype=torch.int64).random_(-(2**63), None, generator=random)
    bias = -torch.exp2(-torch.randint(4, (rows, 1), generator=random).float())
    parameters = torch.cat([-bias / 2 ** (bits - 1), bias], 1).to(parameter)
    return Quantized(torch.cat([codes.view(torch.uint8), parameters.view(torch.uint8)], 1), bits, width)


def require_memory(source: Generated | File, rows: int, width: int) -> None:
    """The ids of a file decide the table's size, and one stray id can make it absurd."""
    needed, installed = rows * width * 4, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if 3 * needed > installed:  # drawing it takes copies
        raise ComparisonError(
            f"{source.name}: its ids need a table of {rows} × {width} floats, {needed / 1e9:.1f} GB, "
            f"which is too much for this machine's {installed / 1e9:.1f} GB"
        )


class Graph:
    """Weighted edges from the rows of a table to groups. Bags are graphs whose targets are sorted."""

    def __init__(self, edges: Edges, weights: torch.Tensor | None = None) -> None:
        self.sources, self.targets = edges.sources, edges.targets
        self.n, self.rows, self.m = len(edges.sources), edges.source_count, edges.target_count
        self.weights = draw_weights(self.n) if weights is None else weights
        self.counts = torch.bincount(self.targets, minlength=self.m)
        self.offsets = offsets_of(self.counts)

    @cached_property
    def rows_read(self) -> int:
        return int(torch.bincount(self.sources).count_nonzero())

    @cached_property
    def by_target(self) -> Graph:
        """The same edges as a CSR matrix has them: by target, then by source."""
        order = torch.argsort(self.targets * self.rows + self.sources, stable=True)
        return Graph(Edges(self.sources[order], self.targets[order], self.rows, self.m), self.weights[order])

    @cached_property
    def short(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Offsets and sources in 32 bits, for the peers. MKL would convert 64-bit ones in every call."""
        return self.offsets.int(), self.sources.int()

    def csr(self, values: torch.Tensor) -> torch.Tensor:
        return torch.sparse_csr_tensor(*self.short, values, (self.m, self.rows))

    def coo(self, values: torch.Tensor) -> torch.Tensor:
        return torch.sparse_coo_tensor(torch.stack([self.targets, self.sources]), values, (self.m, self.rows))


def graph_of(library: Library, source: Generated | File, as_bags: bool) -> Graph:
    if isinstance(source, File):
        return Graph(library.read(source))
    return Graph(draw_bags(source) if as_bags else draw_graph(source))
