"""Statistics as torch_scatter offers them. It takes only an index, which it gets for nothing."""

from __future__ import annotations

import torch
import torch_scatter

from ..core.steps import Steps
from ..trial import Call, Peers

STD_EPSILON = 1e-6  # what scatter_std adds to its divisor


def scatter_name(reducer: str) -> str:
    return f"scatter_{'std' if reducer == 'stddev' else reducer}"


def own_calls(steps: Steps, reducer: str) -> Peers:
    data = steps.data
    index = data.group_of_items(steps.operation).long()

    def scatter(name: str) -> torch.Tensor:
        return getattr(torch_scatter, scatter_name(name))(data.items, index, 0, dim_size=data.m)

    if reducer not in ("stddev", "fused"):
        yield f"torch_scatter.{scatter_name(reducer)}", lambda: scatter(reducer)
        return
    sizes, freedom = steps.sizes(), steps.sizes(less=1)

    def with_deviation(*others: torch.Tensor) -> Call:
        """Its epsilon shows in doubles, so that is taken out again, after the timing."""
        deviation = scatter("stddev")
        return lambda: (*others, deviation * (1 + STD_EPSILON / freedom).sqrt())

    if reducer == "stddev":
        yield "torch_scatter.scatter_std", with_deviation
        return
    total, least, largest = (steps.reduce(name, data.items) for name in ("sum", "min", "max"))
    yield (
        f"{steps.names('sum', 'min', 'max')}, torch_scatter.scatter_std",
        lambda: with_deviation(total() / sizes, least(), largest()),
    )
