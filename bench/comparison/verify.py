"""Checks strew's results: against a peer's, or against the checksums of a run in which they agreed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import torch

from .errors import ComparisonError
from .workload import Workload

BLOCK_ELEMENTS = 1 << 18  # keeps the temporaries of a check in cache


def blocks(data: Workload) -> Iterator[slice]:
    rows = max(1, BLOCK_ELEMENTS // data.width)
    return (slice(first, first + rows) for first in range(0, data.m, rows))


def require_agreement(data: Workload, ours: list[torch.Tensor], theirs: object, description: str) -> None:
    """The peers differ on empty groups, so there the expected value is 0 and the expected position n."""
    their_outputs: Sequence[torch.Tensor] = theirs if isinstance(theirs, (tuple, list)) else [theirs]
    for kind, empty_value, mine, other in zip(("value", "position"), (0, data.n), ours, their_outputs, strict=False):
        mine, other = mine.view(data.m, -1), other.detach().view(data.m, -1)
        for block in blocks(data):
            counts = data.counts[block, None]
            actual, expected = mine[block], other[block].to(mine.dtype)
            empty = (counts[:, 0] == 0).nonzero()[:, 0]
            expected = expected.index_fill(0, empty, empty_value)
            if torch.equal(actual, expected):
                continue
            wrong = ~((actual - expected).abs_() <= tolerance(expected, counts))  # true for NaN
            if wrong.any():
                row, column = wrong.nonzero()[0].tolist()
                raise ComparisonError(
                    f"{description} disagree on the {kind} of group {block.start + row}, column {column}: "
                    f"{actual[row, column].item()} against {expected[row, column].item()}"
                )


def tolerance(expected: torch.Tensor, counts: torch.Tensor) -> torch.Tensor | int:
    if not expected.is_floating_point():
        return 0
    # Sums of the values are exact in float, but some peers accumulate 16-bit types as they are.
    scale = expected.abs() + counts if expected.element_size() == 2 else expected.abs()
    return scale * (2 * torch.finfo(expected.dtype).eps)


def checksums(data: Workload, outputs: list[torch.Tensor]) -> list[float]:
    """For each output, the sum of its magnitudes, weighted by group so that a misplaced row changes it."""
    weights = (torch.arange(data.m) % 251 + 1).double()
    return [
        sum(float(out.view(data.m, -1)[b].double().abs().sum(1) @ weights[b]) for b in blocks(data)) for out in outputs
    ]


def require_checksums(actual: list[float], saved: list[float], name: str) -> None:
    # Values may round differently after a change; positions may not differ at all.
    for ours, theirs, relative in zip(actual, saved, (1e-7, 0.0), strict=False):
        if not math.isclose(ours, theirs, rel_tol=relative):
            raise ComparisonError(f"{name}: strew's result has checksums {actual}, but the saved run had {saved}")
