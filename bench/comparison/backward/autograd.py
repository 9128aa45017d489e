"""The items' gradient as autograd gives it, for each forward call that torch and torch_scatter offer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import torch
import torch_scatter
from torch import Tensor

from ..core.workload import Workload
from ..statistics.own_calls import scatter_name
from ..trial import Peers, tensors_of
from .item_peers import Forward


def forward_calls(data: Workload, form: str, reducer: str, items: Tensor) -> Iterator[tuple[str, Callable[[], Tensor]]]:
    index, name = data.group_of_items(form).long(), reducer.removeprefix("arg")
    if name not in ("sum", "mean", "max"):
        yield scatter_name(name), partial(getattr(torch_scatter, scatter_name(name)), items, index, 0, dim_size=data.m)
        return
    yield "scatter", partial(torch_scatter.scatter, items, index, 0, dim_size=data.m, reduce=name)
    if name == "sum":
        yield "index_add", lambda: torch.zeros_like(data.peer_out).index_add(0, index, items)
    if form == "coo":
        yield "segment_coo", partial(torch_scatter.segment_coo, items, index, dim_size=data.m, reduce=name)
    if form == "csr":
        yield "segment_csr", partial(torch_scatter.segment_csr, items, data.offsets.long(), reduce=name)
    if form == "csr" and reducer != "argmax":
        yield "segment_reduce", partial(torch.segment_reduce, items, name, offsets=data.offsets, unsafe=True)


def mended(gradient: Tensor, data: Workload, form: str, by_hand: Callable[[], Peers]) -> Tensor:
    """torch_scatter's exponentials also pass a gradient through the maximum, in two terms that cancel only up to the
    rounding of the whole group's sum. So at each group's largest item, a peer written by hand stands in for it."""
    _, positions = torch_scatter.scatter_max(data.items, data.group_of_items(form).long(), 0, dim_size=data.m)
    (formula,) = tensors_of(next(by_hand())[1]())
    largest = formula.gather(0, positions.clamp(max=data.n - 1))
    return torch.cat([gradient, gradient[:1]]).scatter_(0, positions, largest)[:-1]


def autograd_peers(data: Workload, form: str, reducer: str, forward: Forward, by_hand: Callable[[], Peers]) -> Peers:
    items = forward.items.detach().requires_grad_()

    def backward(out: Tensor) -> Callable[[], Tensor]:
        (gradient,) = torch.autograd.grad(out, items, forward.grad_out, retain_graph=True)
        if reducer in ("logsumexp", "softmax", "log_softmax"):
            return partial(mended, gradient, data, form, by_hand)
        return partial(torch.nan_to_num, gradient)  # torch_scatter gives NaN for the deviation of one item

    for name, call in forward_calls(data, form, reducer, items):
        yield f"autograd of {name}", partial(backward, call())
