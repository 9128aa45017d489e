"""What each family must compute, as plain formulas. They run in double, on some of the columns at a time."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from gpu.timing.data import Operands

Reference = Callable[[Operands], Tensor]

BLOCK_VALUES = 1 << 27  # bounds the temporaries
OLD_VALUE = 1.0  # of `out`, before an update


def evaluate(reference: Reference, o: Operands) -> Tensor:
    items, width = o.values.shape
    step = max(BLOCK_VALUES // items, 1)
    blocks = [reference(o.columns_in_double(slice(first, first + step))).float() for first in range(0, width, step)]
    return torch.cat(blocks, dim=-1)


def agrees(result: Tensor, expected: Tensor, tolerance: float, scale: float) -> bool:
    """Whether each value is within the tolerance, relative to its own size plus `scale`. NaN never is."""
    pairs = zip(result.reshape(-1).split(BLOCK_VALUES), expected.reshape(-1).split(BLOCK_VALUES), strict=True)
    return all(torch.allclose(got.float(), wanted, rtol=tolerance, atol=tolerance * scale) for got, wanted in pairs)


def add_up(o: Operands, values: Tensor) -> Tensor:
    return values.new_zeros(o.groups, values.shape[1]).index_add_(0, o.ids, values)


def extreme(o: Operands, reducer: str) -> Tensor:
    out = o.values.new_zeros(o.groups, o.values.shape[1])
    return out.scatter_reduce_(0, o.ids[:, None].expand_as(o.values), o.values, reducer, include_self=False)


def sums(o: Operands) -> Tensor:
    return add_up(o, o.values)


def maxima(o: Operands) -> Tensor:
    return extreme(o, "amax")


def update(o: Operands) -> Tensor:
    return sums(o) + OLD_VALUE


def bag(o: Operands) -> Tensor:
    return add_up(o, o.values[o.rows])


def softmax(o: Operands) -> Tensor:
    powers = o.values.exp()
    return powers / add_up(o, powers)[o.ids]


def attention(o: Operands) -> Tensor:
    assert o.scores is not None
    return add_up(o, softmax(replace(o, values=o.scores.double()[:, None])) * o.values[o.rows])


def statistics(o: Operands) -> Tensor:
    counts = add_up(o, torch.ones_like(o.values[:, :1])).clamp(min=1)
    means = sums(o) / counts
    deviations = (add_up(o, (o.values - means[o.ids]).square()) / counts).sqrt()
    return torch.stack([means, extreme(o, "amin"), maxima(o), deviations])


def bag_backward(o: Operands) -> Tensor:
    assert o.rows is not None
    return torch.zeros_like(o.values).index_add_(0, o.rows, sum_backward(o))


def sum_backward(o: Operands) -> Tensor:
    assert o.grads is not None
    return o.grads[o.ids]


def max_backward(o: Operands) -> Tensor:
    wins = (o.values == maxima(o)[o.ids]).double()
    return wins * sum_backward(o) / add_up(o, wins)[o.ids]


def softmax_backward(o: Operands) -> Tensor:
    assert o.grads is not None
    return o.values * (o.grads - add_up(o, o.values * o.grads)[o.ids])
