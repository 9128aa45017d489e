"""The items' gradient, written by hand from the fastest steps, in place, in memory that is there beforehand.

Autograd takes the same steps, and more, with new memory for each. These peers keep what it would keep of the forward
pass, even where that is the size of the items.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch

from .. import optional
from ..core.steps import Steps
from ..trial import Peers


@dataclass(frozen=True)
class Forward:
    items: torch.Tensor
    out: list[torch.Tensor]  # where a side reads it
    grad_out: torch.Tensor


def segment_reduce(steps: Steps, reducer: str, forward: Forward) -> Peers:
    if steps.operation == "csr":
        arguments = forward.grad_out, (forward.out or [steps.data.per_group()])[0], forward.items, reducer
        backward, offsets = torch.ops.aten._segment_reduce_backward, steps.data.offsets
        yield "segment_reduce backward", lambda: backward(*arguments, offsets=offsets)


def of_sum(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    expand = steps.expand(out)
    yield steps.names("expand"), lambda: expand(forward.grad_out)
    yield from segment_reduce(steps, "sum", forward)


def of_mean(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    expand, sizes, shares = steps.expand(out), steps.sizes(), steps.data.per_group()
    yield steps.names("expand"), lambda: expand(torch.div(forward.grad_out, sizes, out=shares))
    yield from segment_reduce(steps, "mean", forward)


def with_spare_row(out: torch.Tensor) -> torch.Tensor:
    """For the position of empty groups."""
    return out.new_empty((len(out) + 1, *out.shape[1:]))


def of_argmax(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    positions, grad, rows, width = forward.out[1], forward.grad_out, with_spare_row(out), steps.data.width
    yield "scatter_", lambda: rows.zero_().scatter_(0, positions, grad)[:-1]
    places = (positions.view(-1, width) * width + torch.arange(width)).flatten()
    yield "index_put_", lambda: rows.zero_().view(-1).index_put_((places,), grad.view(-1))[:-width]


def of_max(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    """With no saved positions, a peer compares with the result and counts ties, as torch does, or searches again."""
    items, (largest,), grad, spare = forward.items, forward.out, forward.grad_out, with_spare_row(out)
    ties, expand = steps.reduce("sum", out), steps.expand(spare[:-1])

    def compare() -> torch.Tensor:
        torch.eq(items, expand(largest), out=out)
        return out.mul_(expand(torch.div(grad, counts := ties(), out=counts)))

    yield f"compare, {steps.names('expand', 'sum')}", compare
    positions, is_empty = steps.reduce("argmax", items), (steps.data.counts == 0).nonzero()[:, 0]

    def search() -> torch.Tensor:
        return spare.zero_().scatter_(0, positions().long().index_fill_(0, is_empty, len(out)), grad)[:-1]

    yield f"{steps.names('argmax')}, scatter_", search
    yield from segment_reduce(steps, "max", forward)


def of_logsumexp(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    expand = steps.expand(out)
    shares = torch.sub(forward.items, expand(forward.out[0])).exp_()
    yield f"saved shares, {steps.names('expand')}", lambda: expand(forward.grad_out).mul_(shares)


def of_stddev(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    expand, total, factors = steps.expand(out), steps.reduce("sum", out), steps.data.per_group()
    out.copy_(forward.items)
    centred = forward.items - expand(total() / steps.sizes())
    torch.square(centred, out=out)
    slopes = (total() * steps.sizes(less=1)).rsqrt_().nan_to_num_(posinf=0)
    yield (
        f"saved deviations, {steps.names('expand')}",
        lambda: expand(torch.mul(forward.grad_out, slopes, out=factors)).mul_(centred),
    )


def of_softmax(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    (shares,), grad = forward.out, forward.grad_out
    total, expand = steps.reduce("sum", out), steps.expand(out)

    def call() -> torch.Tensor:
        torch.mul(shares, grad, out=out)
        return torch.sub(grad, expand(total()), out=out).mul_(shares)

    yield steps.names("sum", "expand"), call
    if steps.operation == "csr":
        yield from optional.pyg_softmax_backward(shares, grad, steps.data.offsets)


def of_log_softmax(steps: Steps, forward: Forward, out: torch.Tensor) -> Peers:
    shares, grad = forward.out[0].exp(), forward.grad_out
    total, expand = steps.reduce("sum", grad), steps.expand(out)
    yield (
        f"saved shares, {steps.names('sum', 'expand')}",
        lambda: torch.addcmul(grad, shares, expand(total()), value=-1, out=out),
    )


COMPOSITES = (of_sum, of_mean, of_argmax, of_max, of_logsumexp, of_stddev, of_softmax, of_log_softmax)


def peers_for(steps: Steps, reducer: str, forward: Forward, out: torch.Tensor) -> Peers:
    return next(peers for peers in COMPOSITES if peers.__name__ == f"of_{reducer}")(steps, forward, out)
