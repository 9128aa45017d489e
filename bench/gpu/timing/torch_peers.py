"""The peers in torch and PyG, at their best: `out` is there already, and so is what a forward pass would save."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from gpu.timing.contenders import Call, Contender, Problem, without_infinities
from gpu.timing.device import Launch


class Tensors:
    """A problem as torch likes it: one column is a vector, for which it has other kernels."""

    def __init__(self, problem: Problem) -> None:
        o = problem.operands
        self.given, self.groups, self.ids = o.arrays(), o.groups, o.ids
        self.values, self.out = o.values.squeeze(-1), problem.out.squeeze(-1)
        self.index = o.ids[:, None].expand_as(o.values).squeeze(-1)  # An id for each value

    @property
    def grads(self) -> Tensor:
        return self.given["grads"].squeeze(-1)

    def per_group(self, value: float) -> Tensor:
        return self.values.new_full((self.groups, *self.values.shape[1:]), value)

    def add_up(self, values: Tensor) -> Tensor:
        return self.per_group(0).scatter_add_(0, self.index, values)

    def extreme(self, values: Tensor, reducer: str) -> Tensor:
        return self.per_group(-math.inf if reducer == "amax" else math.inf).scatter_reduce_(
            0, self.index, values, reducer
        )

    def segments(self, values: Tensor, reducer: str) -> Tensor:
        result: Tensor = torch.segment_reduce(values, reducer, offsets=self.given["offsets"], unsafe=True)
        return result


def peer(make: Callable[[Tensors], Launch]) -> Contender:
    return lambda problem: Call(make(Tensors(problem)), normalise=without_infinities)


index_add = peer(lambda t: lambda: t.out.zero_().index_add_(0, t.ids, t.values))
scatter_add = peer(lambda t: lambda: t.out.zero_().scatter_add_(0, t.index, t.values))
index_add_in_place = peer(lambda t: partial(t.out.index_add_, 0, t.ids, t.values))
scatter_add_in_place = peer(lambda t: partial(t.out.scatter_add_, 0, t.index, t.values))
scatter_reduce = peer(lambda t: lambda: t.out.fill_(-math.inf).scatter_reduce_(0, t.index, t.values, "amax"))
index_reduce = peer(lambda t: lambda: t.out.fill_(-math.inf).index_reduce_(0, t.ids, t.values, "amax"))
segment_sum = peer(lambda t: partial(t.segments, t.values, "sum"))
segment_max = peer(lambda t: partial(t.segments, t.values, "max"))
index_select = peer(lambda t: partial(torch.index_select, t.grads, 0, t.ids, out=t.out))
gather = peer(lambda t: partial(torch.gather, t.grads, 0, t.index, out=t.out))


@peer
def index_add_in_float(t: Tensors) -> Launch:
    """Sums in bfloat16 lose a large group."""
    total = t.per_group(0).float()
    return lambda: t.out.copy_(total.zero_().index_add_(0, t.ids, t.values.float()))


def bags_of(t: Tensors, weights: Tensor | None = None) -> Tensor:
    rows, table, offsets = t.given["rows"], t.given["values"], t.given["offsets"]
    return torch.nn.functional.embedding_bag(
        rows, table, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


embedding_bag = peer(lambda t: partial(bags_of, t))


@peer
def bag_by_atomics(t: Tensors) -> Launch:
    return lambda: t.out.zero_().index_add_(0, t.ids, t.values.index_select(0, t.given["rows"]))


@peer
def embedding_bag_backward(t: Tensors) -> Launch:
    grads, rows, sizes = t.given["grads"], t.given["rows"], t.given["offsets"].diff()
    kernel = torch.ops.aten._embedding_bag_dense_backward
    return partial(kernel, grads, rows, t.ids, sizes, sizes.new_empty(0), len(t.values), False, 0, None)


@peer
def bag_backward_by_atomics(t: Tensors) -> Launch:
    grads = t.grads
    return lambda: t.out.zero_().index_add_(0, t.given["rows"], grads.index_select(0, t.ids))


def pyg_softmax(t: Tensors, by_offsets: bool) -> Callable[[Tensor], Tensor]:
    from torch_geometric.utils import softmax  # Here, so that a machine without PyG loses only these peers

    groups = {"ptr": t.given["offsets"]} if by_offsets else {"index": t.ids, "num_nodes": t.groups}
    return partial(softmax, **groups)


softmax_by_index = peer(lambda t: partial(pyg_softmax(t, by_offsets=False), t.values))
softmax_by_offsets = peer(lambda t: partial(pyg_softmax(t, by_offsets=True), t.values))


@peer
def attention_by_bags(t: Tensors) -> Launch:
    softmax = pyg_softmax(t, by_offsets=True)
    return lambda: bags_of(t, softmax(t.given["scores"]))


@peer
def attention_by_messages(t: Tensors) -> Launch:
    softmax, out = pyg_softmax(t, by_offsets=False), t.out.view(t.groups, -1)
    rows, table, scores = t.given["rows"], t.given["values"], t.given["scores"]
    return lambda: out.zero_().index_add_(0, t.ids, table.index_select(0, rows).mul_(softmax(scores)[:, None]))


def statistics(t: Tensors, add_up: Callable[[Tensor], Tensor], least: Launch, greatest: Launch) -> Launch:
    """As PyG's aggregations compute them."""
    sizes = t.given["offsets"].diff().clamp(min=1).float()
    divisors = sizes if t.values.dim() == 1 else sizes[:, None]

    def launch() -> object:
        means = add_up(t.values) / divisors
        deviations = (add_up(t.values.square()) / divisors - means.square()).clamp(min=0).sqrt()
        return means, least(), greatest(), deviations

    return launch


@peer
def statistics_by_segments(t: Tensors) -> Launch:
    of_values = partial(t.segments, t.values)
    return statistics(t, partial(t.segments, reducer="sum"), partial(of_values, "min"), partial(of_values, "max"))


@peer
def statistics_by_atomics(t: Tensors) -> Launch:
    return statistics(t, t.add_up, partial(t.extreme, t.values, "amin"), partial(t.extreme, t.values, "amax"))


@peer
def max_backward_by_autograd(t: Tensors) -> Launch:
    values = t.values.detach().requires_grad_()
    maxima = t.per_group(-math.inf).scatter_reduce(0, t.index, values, "amax")
    return partial(torch.autograd.grad, maxima, values, t.grads, retain_graph=True)


@peer
def max_backward_by_formula(t: Tensors) -> Launch:
    maxima, grads = t.extreme(t.values, "amax"), t.grads

    def launch() -> Tensor:
        wins = maxima.index_select(0, t.ids).eq_(t.values)
        return torch.mul(wins, (grads / t.add_up(wins)).index_select(0, t.ids), out=t.out)

    return launch


def softmax_backward(t: Tensors, add_up: Callable[[Tensor], Tensor]) -> Launch:
    grads = t.grads

    def launch() -> Tensor:
        products = t.values * grads
        return torch.addcmul(products, t.values, add_up(products).index_select(0, t.ids), value=-1, out=t.out)

    return launch


softmax_backward_by_segments = peer(lambda t: softmax_backward(t, partial(t.segments, reducer="sum")))
softmax_backward_by_atomics = peer(lambda t: softmax_backward(t, t.add_up))
