"""Statistics as a skilled user composes them: from the fastest steps, in place, in memory that is there beforehand.

PyG's softmax by segment_csr and gather_csr is one of these composites, and its stddev another. They do without what
strew does for empty and masked groups, and get the groups' sizes for nothing.
"""

from __future__ import annotations

from collections.abc import Callable

import torch

from .. import optional
from ..core.steps import Steps
from ..trial import Peers
from .own_calls import own_calls

# torch_scatter's own composites use some of the same steps, so only the cost of a call can favour them.
OWN_COMPOSITE_ELEMENTS = 1 << 20


def softmax(steps: Steps, out: torch.Tensor) -> Peers:
    items, spare = steps.data.items, torch.empty_like(out)
    largest, total, expand = steps.reduce("max", items), steps.reduce("sum", out), steps.expand(spare)

    def call() -> torch.Tensor:
        torch.sub(items, expand(largest()), out=out).exp_()
        return out.div_(expand(total()))

    yield steps.names("max", "expand", "sum"), call
    if steps.operation == "csr":
        yield from optional.pyg_softmax(items, steps.data.offsets)


def logsumexp_in(steps: Steps, spare: torch.Tensor) -> Callable[[], torch.Tensor]:
    items = steps.data.items
    largest, total, expand = steps.reduce("max", items), steps.reduce("sum", spare), steps.expand(spare)

    def call() -> torch.Tensor:
        shift = largest()
        torch.sub(items, expand(shift), out=spare).exp_()
        return total().clamp_(min=1).log_().add_(shift)  # MKL is slow over the logarithm of an empty group's 0

    return call


def logsumexp(steps: Steps, _: torch.Tensor) -> Peers:
    call = logsumexp_in(steps, torch.empty_like(steps.data.items))
    yield steps.names("max", "expand", "sum"), call


def log_softmax(steps: Steps, out: torch.Tensor) -> Peers:
    totals, expand = logsumexp_in(steps, out), steps.expand(out)
    yield steps.names("max", "expand", "sum"), lambda: torch.sub(steps.data.items, expand(totals()), out=out)


def moments(steps: Steps) -> Callable[[], tuple[torch.Tensor, torch.Tensor]]:
    """The mean and the standard deviation, from the sum of squares: unstable, but it spares an expansion."""
    items, squares, mean = steps.data.items, torch.empty_like(steps.data.items), steps.data.per_group()
    total, total_of_squares = steps.reduce("sum", items), steps.reduce("sum", squares)
    sizes, divisors = steps.sizes(), steps.sizes(less=1)

    def call() -> tuple[torch.Tensor, torch.Tensor]:
        sums = total()
        torch.div(sums, sizes, out=mean)
        torch.mul(items, items, out=squares)
        return mean, total_of_squares().addcmul_(sums, mean, value=-1).clamp_(min=0).div_(divisors).sqrt_()

    return call


def stddev(steps: Steps, _: torch.Tensor) -> Peers:
    call = moments(steps)
    yield f"squares, {steps.names('sum')}", lambda: call()[1]


def fused(steps: Steps, _: torch.Tensor) -> Peers:
    items = steps.data.items
    mean_and_stddev, least, largest = moments(steps), steps.reduce("min", items), steps.reduce("max", items)

    def call() -> tuple[torch.Tensor, ...]:
        mean, deviation = mean_and_stddev()
        return mean, least(), largest(), deviation

    yield f"squares, {steps.names('sum', 'min', 'max')}", call


COMPOSITES = {peers.__name__: peers for peers in (softmax, log_softmax, logsumexp, stddev, fused)}


def peers_for(steps: Steps, reducer: str, out: torch.Tensor) -> Peers:
    yield from COMPOSITES[reducer](steps, out)
    if reducer != "fused" and steps.data.items.numel() <= OWN_COMPOSITE_ELEMENTS:
        yield from own_calls(steps, reducer)
