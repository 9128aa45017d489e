"""Checks strew's results: against a peer's, or against the checksums of a run in which they agreed."""

from __future__ import annotations

import math
from collections.abc import Iterator

import torch

from .errors import ComparisonError
from .slack import exact
from .trial import Call, Output, Trial, tensors_of

BLOCK_ELEMENTS = 1 << 18  # keeps the temporaries of a check in cache


def blocks(rows: torch.Tensor) -> Iterator[slice]:
    step = max(1, BLOCK_ELEMENTS // rows.shape[1])
    return (slice(first, first + step) for first in range(0, len(rows), step))


def first_difference(output: Output, theirs: torch.Tensor) -> str | None:
    if theirs.numel() != output.tensor.numel():
        return f"size: {output.tensor.numel()} against {theirs.numel()}"
    mine, other = (tensor.detach().reshape(len(output.counts), -1) for tensor in (output.tensor, theirs))
    for block in blocks(mine):
        counts = output.counts[block, None]
        actual, expected = mine[block], other[block].to(mine.dtype)
        if len(empty := (counts[:, 0] == 0).nonzero()[:, 0]):
            expected = expected.index_fill(0, empty, output.empty)
        if torch.equal(actual, expected):
            continue
        error = (actual - expected).abs_()
        if math.isinf(output.empty):
            error.masked_fill_(actual == expected, 0)
        excess = error.sub_(output.slack(expected, counts))
        if not excess.max() <= 0:  # or is NaN
            row, column = (~(excess <= 0)).nonzero()[0].tolist()
            return (
                f"row {block.start + row}, column {column}: "
                f"{actual[row, column].item()} against {expected[row, column].item()}"
            )
    return None


def require_agreement(trial: Trial, theirs: object, description: str) -> None:
    their_outputs = tensors_of(theirs)
    for k, (output, other) in enumerate(zip(trial.outputs, their_outputs[: len(trial.outputs)], strict=True)):
        if difference := first_difference(output, other):
            raise ComparisonError(f"{description} disagree on output {k}, {difference}")


def run_afresh(call: Call, trial: Trial) -> None:
    """Unless they are updated, the outputs start with values that no result has, so that one left out is noticed."""
    start = torch.nan if trial.old_value is None else trial.old_value
    for output in trial.outputs:
        output.tensor.fill_(start if output.tensor.is_floating_point() else -1)
    call()


def checksum(output: Output) -> float:
    """The sum of magnitudes, weighted by row so that a misplaced one changes it."""
    weights = (torch.arange(len(output.counts)) % 251 + 1).double()
    rows = output.tensor.view(len(weights), -1)
    if math.isinf(output.empty):
        rows = rows.masked_fill(rows == output.empty, 0)
    return sum(float(rows[b].double().abs().sum(1) @ weights[b]) for b in blocks(rows))


def checksums_after(call: Call, trial: Trial) -> list[float]:
    run_afresh(call, trial)
    return [checksum(output) for output in trial.outputs]


def require_checksums(trial: Trial, actual: list[float], saved: list[float], name: str) -> None:
    for output, ours, theirs in zip(trial.outputs, actual, saved, strict=False):
        # Values may round differently after a change; positions may not differ at all.
        relative = (1e-7 if output.slack is exact else 1e-4) if output.tensor.is_floating_point() else 0
        if not math.isclose(ours, theirs, rel_tol=relative):
            raise ComparisonError(f"{name}: strew's result has checksums {actual}, but the saved run had {saved}")
