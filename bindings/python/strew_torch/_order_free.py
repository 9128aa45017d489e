"""Sums and means whose bits depend on no order of the items, and the look-up whose gradient is such a sum.

Each is the other's gradient, so their derivatives of every order depend on no order either.
"""

from __future__ import annotations

from types import SimpleNamespace

import torch
from torch import Tensor

from . import _kernels
from ._arguments import Groups, Items, Outputs
from ._kernels import resized, stated_or_least
from ._native import reducer_code, run, types
from ._operator import define
from ._tensors import divisors, widened


def check_order_free(src: Tensor, reducer: str) -> None:
    if reducer not in ("sum", "mean"):
        raise ValueError("order_free serves only sums and means")
    if src.dtype in (torch.float64, torch.complex128):
        raise TypeError(f"order_free adds floats of at most 32 bits, but got {src.dtype}")


def order_free_reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> Tensor:
    kernel, out = f"order_free_reduce-stored-{types(src, ids)}-{reducer}", resized(src, dim, stated_or_least(size, ids))
    run(kernel, dim, Items.of("stored", src), Groups.of(kind, ids), Outputs.of([out]), reducer_code(reducer))
    return out


def order_free_gather(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None) -> Tensor:
    return _kernels.gather(src, ids, kind, dim, size)


def reduction_gradient(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    if call.reducer == "mean":
        grad = (widened(grad) / divisors(call.ids, call.kind, call.dim, grad.shape[call.dim])).to(grad.dtype)
    return gather(grad, call.ids, call.kind, call.dim, call.count)


reduce = define(
    order_free_reduce,
    lambda src, ids, kind, dim, size, reducer: resized(src, dim, size),
    save=lambda call: {**vars(call), "src": None, "out": None, "count": call.src.shape[call.dim]},
    gradient=reduction_gradient,
    widens=True,
)
gather = define(
    order_free_gather,
    lambda src, ids, kind, dim, size: resized(src, dim, size),
    save=lambda call: {**vars(call), "src": None, "out": None, "count": call.src.shape[call.dim]},
    gradient=lambda _, call, grad: reduce(grad, call.ids, call.kind, call.dim, call.count, "sum"),
)
