"""Statistics as torch_scatter offers them. It takes only an index, which it gets for nothing."""

from __future__ import annotations

import torch
import torch_scatter

from ..core.steps import Steps
from ..trial import Peers


def scatter_name(reducer: str) -> str:
    return f"scatter_{'std' if reducer == 'stddev' else reducer}"


def own_calls(steps: Steps, reducer: str) -> Peers:
    data = steps.data
    index = data.group_of_items(steps.operation).long()

    def scatter(name: str) -> torch.Tensor:
        return getattr(torch_scatter, scatter_name(name))(data.items, index, 0, dim_size=data.m)

    if reducer != "fused":
        yield f"torch_scatter.{scatter_name(reducer)}", lambda: scatter(reducer)
        return
    total, least, largest = (steps.reduce(name, data.items) for name in ("sum", "min", "max"))
    sizes = steps.sizes()
    yield (
        f"{steps.names('sum', 'min', 'max')}, torch_scatter.scatter_std",
        lambda: (total() / sizes, least(), largest(), scatter("stddev")),
    )
