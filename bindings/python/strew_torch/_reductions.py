"""The operators reduce, arg_reduce, gather and softmax, with their derivatives.

A first derivative is one of strew's kernels. Higher ones are those of its unfused form, which is made of the others.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from . import _kernels, _portable
from ._kernels import BIASED_STDDEV, resized, with_positions
from ._operator import define
from ._tensors import divisors, widened


def unfused_reduce_backward(
    grad: Tensor, src: Tensor, saved: Tensor | None, ids: Tensor, kind: str, dim: int, reducer: str
) -> Tensor:
    n, m = src.shape[dim], grad.shape[dim]
    if reducer == "argmax":
        return resized(grad, dim, n + 1).zero_().scatter(dim, saved, grad).narrow(dim, 0, n)

    def spread(per_group: Tensor) -> Tensor:
        return gather(per_group, ids, kind, dim, n)

    def total(items: Tensor, by: str = "sum") -> Tensor:
        return reduce(items, ids, kind, dim, m, by)

    x, upstream = widened(src), widened(grad)
    if reducer == "mean":
        result = spread(upstream / divisors(ids, kind, dim, m))
    elif reducer == "logsumexp":
        result = spread(upstream) * softmax(x, ids, dim, m, False)
    elif reducer == "prod":  # The product of the others. One zero among those makes it 0, but not its derivative.
        is_zero = (x == 0).to(x.dtype)
        nonzero, zeros = x + is_zero, x * is_zero
        other_zeros = spread(total(is_zero)) - is_zero
        of_zeros = torch.where(other_zeros == 1, spread(total(zeros)) - zeros, other_zeros == 0)
        # The whole product may be out of range where the others' is not. So the kernel gives the value, and
        # factors that are all 1 give the derivatives.
        others = reduce_backward(torch.ones_like(upstream), nonzero.detach(), None, ids, kind, dim, "prod")
        ones = nonzero / nonzero.detach()
        result = spread(upstream * total(ones, "prod")) / ones * others * of_zeros
    else:
        stddev = total(x, reducer)
        freedom = divisors(ids, kind, dim, m, less=int(reducer != BIASED_STDDEV))
        shifted = x - spread(total(x.detach(), "mean"))  # The mean is rounded, so it is removed twice.
        scores = (shifted - spread(total(shifted, "mean"))) / spread(stddev.masked_fill(stddev == 0, 1))
        result = spread((upstream / freedom).masked_fill(stddev == 0, 0)) * scores
    return result.to(grad.dtype)


def portable_reduce_backward(
    grad: Tensor, src: Tensor, saved: Tensor | None, ids: Tensor, kind: str, dim: int, reducer: str
) -> Tensor:
    if reducer == "prod":  # Its unfused form needs the kernel.
        return _portable.product_gradient(grad, src, ids, kind, dim)
    return unfused_reduce_backward(grad, src, saved, ids, kind, dim, reducer)


def unfused_softmax_backward(
    grad: Tensor, out: Tensor, ids: Tensor, dim: int, size: int | None, is_log: bool
) -> Tensor:
    def group_sums(items: Tensor) -> Tensor:
        return gather(reduce(items, ids, "index", dim, size, "sum"), ids, "index", dim, items.shape[dim])

    is_masked = out == (-torch.inf if is_log else 0)
    y, upstream = widened(out), widened(grad).masked_fill(is_masked, 0)
    result = upstream - y.exp() * group_sums(upstream) if is_log else y * (upstream - group_sums(y * upstream))
    return result.masked_fill(is_masked, 0).to(grad.dtype)


def save_reduction(call: SimpleNamespace) -> dict[str, Any]:
    """Keeps only what the gradient reads, so that the caller may free the rest, or change it in place."""
    kept = {"shape": call.src.shape, "ids": call.ids, "kind": call.kind, "dim": call.dim, "reducer": call.reducer}
    if call.reducer in ("argmin", "argmax"):
        return {**kept, "src": None, "saved": call.out[1], "reducer": "argmax"}
    src = None if call.reducer in ("sum", "mean") else call.src
    return {**kept, "src": src, "saved": None}


def reduction_gradient(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    if call.reducer == "sum":
        return gather(grad, call.ids, call.kind, call.dim, call.shape[call.dim])
    if call.reducer in ("min", "max"):  # Under torch.func, a call cannot tell that it should keep the positions.
        groups = (call.ids, call.kind, call.dim)
        positions = arg_reduce(call.src.detach(), *groups, grad.shape[call.dim], f"arg{call.reducer}")[1]
        return reduce_backward(grad, call.src.detach(), positions, *groups, "argmax")
    src = grad.new_zeros(()).expand(call.shape) if call.src is None else call.src
    return reduce_backward(grad, src, call.saved, call.ids, call.kind, call.dim, call.reducer)


reduce_backward = define(
    _kernels.reduce_backward,
    lambda grad, src, *_: src.new_empty(src.shape),
    unfused=unfused_reduce_backward,
    portable=portable_reduce_backward,
    widens=True,
)
softmax_backward = define(
    _kernels.softmax_backward,
    lambda grad, out, *_: out.new_empty(out.shape),
    unfused=unfused_softmax_backward,
    portable=unfused_softmax_backward,
    widens=True,
)
reduce = define(
    _kernels.reduce,
    lambda src, ids, kind, dim, size, reducer: resized(src, dim, size),
    portable=_portable.reduce,
    save=save_reduction,
    gradient=reduction_gradient,
    widens=lambda src, ids, kind, dim, size, reducer: reducer != "sum",
)
arg_reduce = define(
    _kernels.arg_reduce,
    lambda src, ids, kind, dim, size, reducer: with_positions(resized(src, dim, size)),
    portable=_portable.arg_reduce,
    save=save_reduction,
    gradient=reduction_gradient,
    widens=True,
)
gather = define(
    _kernels.gather,
    lambda src, ids, kind, dim, size: resized(src, dim, size),
    portable=_portable.gather,
    save=lambda call: {"ids": call.ids, "kind": call.kind, "dim": call.dim, "groups": call.src.shape[call.dim]},
    gradient=lambda _, call, grad: reduce(grad, call.ids, call.kind, call.dim, call.groups, "sum"),
)
softmax = define(
    _kernels.softmax,
    lambda src, *_: src.new_empty(src.shape),
    portable=_portable.softmax,
    save=lambda call: {name: value for name, value in vars(call).items() if name != "src"},
    gradient=lambda _, call, grad: softmax_backward(grad, call.out, call.ids, call.dim, call.size, call.is_log),
    widens=True,
)
checked_add = define(_kernels.checked_add, lambda a, b, dim: a.new_empty(a.shape), portable=_kernels.checked_add)
