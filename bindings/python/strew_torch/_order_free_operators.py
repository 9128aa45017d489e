"""Sums and means whose bits depend on no order of the items, and the look-up whose gradient is such a sum.

Each is the other's gradient, so their derivatives of every order depend on no order either.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from torch import Tensor

from . import _kernels
from ._arguments import Groups, Items, Outputs
from ._kernels import resized, stated_or_least
from ._native import reducer_code, run, types
from ._operator import define
from ._tensors import divisors


def order_free_reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> Tensor:
    kernel, out = f"order_free_reduce-stored-{types(src, ids)}-{reducer}", resized(src, dim, stated_or_least(size, ids))
    run(kernel, dim, Items.of("stored", src), Groups.of(kind, ids), Outputs.of([out]), reducer_code(reducer))
    return out


def order_free_gather(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None) -> Tensor:
    return _kernels.gather(src, ids, kind, dim, size)


def save(call: SimpleNamespace) -> dict[str, Any]:
    return {**vars(call), "src": None, "out": None, "count": call.src.shape[call.dim]}


def reduction_gradient(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    if call.reducer == "mean":
        grad = (grad.float() / divisors(call.ids, call.kind, call.dim, grad.shape[call.dim])).to(grad.dtype)
    return gather(grad, call.ids, call.kind, call.dim, call.count)


reduce = define(
    order_free_reduce,
    lambda src, ids, kind, dim, size, reducer: resized(src, dim, size),
    save=save,
    gradient=reduction_gradient,
    widens=True,
)
gather = define(
    order_free_gather,
    lambda src, ids, kind, dim, size: resized(src, dim, size),
    save=save,
    gradient=lambda _, call, grad: reduce(grad, call.ids, call.kind, call.dim, call.count, "sum"),
)
