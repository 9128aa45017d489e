"""Checks strew's results: against a peer's, or against the checksums of a run in which they agreed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import torch

from .errors import ComparisonError
from .trial import Trial

BLOCK_ELEMENTS = 1 << 18  # keeps the temporaries of a check in cache


def blocks(rows: torch.Tensor) -> Iterator[slice]:
    step = max(1, BLOCK_ELEMENTS // rows.shape[1])
    return (slice(first, first + step) for first in range(0, len(rows), step))


def require_agreement(trial: Trial, theirs: object, description: str) -> None:
    """The peers differ on empty groups, so there the expected value is 0 and the expected position n."""
    their_outputs: Sequence[torch.Tensor] = theirs if isinstance(theirs, (tuple, list)) else [theirs]
    m = len(trial.counts)
    for kind, empty_value, mine, other in zip(
        ("value", "position"), (0, trial.items), trial.outputs, their_outputs, strict=False
    ):
        mine, other = mine.view(m, -1), other.detach().view(m, -1)
        for block in blocks(mine):
            counts = trial.counts[block, None]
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


def checksums(trial: Trial) -> list[float]:
    """For each output, the sum of its magnitudes, weighted by group so that a misplaced row changes it."""
    weights = (torch.arange(len(trial.counts)) % 251 + 1).double()
    matrices = (out.view(len(weights), -1) for out in trial.outputs)
    return [sum(float(rows[b].double().abs().sum(1) @ weights[b]) for b in blocks(rows)) for rows in matrices]


def require_checksums(actual: list[float], saved: list[float], name: str) -> None:
    # Values may round differently after a change; positions may not differ at all.
    for ours, theirs, relative in zip(actual, saved, (1e-7, 0.0), strict=False):
        if not math.isclose(ours, theirs, rel_tol=relative):
            raise ComparisonError(f"{name}: strew's result has checksums {actual}, but the saved run had {saved}")
