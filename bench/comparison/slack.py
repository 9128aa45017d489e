"""How far strew's result may be from a peer's, given the peer's rows and the number of items behind each."""

from __future__ import annotations

from collections.abc import Callable

import torch

Slack = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def exact(expected: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """Sums of the values are exact in float, but some peers accumulate 16-bit types as they are."""
    if not expected.is_floating_point():
        return expected.new_zeros(())
    scale = expected.abs() + counts if expected.element_size() == 2 else expected.abs()
    return scale * (2 * torch.finfo(expected.dtype).eps)


def rounded(magnitude: float = 0, shared: float = 0) -> Slack:
    """For inexact terms, which peers add left to right, so that their error grows with the group.

    Where terms cancel, it follows their size rather than the result's: `magnitude`, plus `shared` over the count.
    """

    def slack(expected: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
        sizes = counts.clamp(min=1).float()
        relative = (sizes / 4 + 16) * torch.finfo(expected.dtype).eps
        return (expected.abs().nan_to_num_(posinf=0) + (magnitude + shared / sizes)).mul_(relative)

    return slack


def root_of_difference(expected: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """A standard deviation from the mean of squares keeps only half its digits."""
    return rounded()(expected, counts).add_(2 * torch.finfo(expected.dtype).eps ** 0.5)
