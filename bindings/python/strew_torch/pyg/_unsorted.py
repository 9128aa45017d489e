"""Sums and means over the edges of a small graph, as they come.

Each batch of small graphs has new edges, and sorting them costs more than the few calls on them would save. A kernel
then takes less time than an operator's Python, so these are bare autograd functions, for plain calls only.
"""

from __future__ import annotations

import struct
from typing import Any

import torch
from torch import Tensor

from .._arguments import FORMS, LAYOUTS, NO_ARRAY, REDUCERS, TYPE_CODES, array_bytes
from .._eager import is_plain
from .._native import call_with, how_on_cpu

MOST_EDGES = 1 << 15
LINEAR = ("sum", "mean")

FLOAT, ID = TYPE_CODES[torch.float32], TYPE_CODES[torch.int64]
VECTOR, MATRIX = LAYOUTS[1].format, LAYOUTS[2].format
# A strew_reduce_call after its `how`: items, groups, outputs and reducer. Packing it at once is quickest.
CALL = struct.Struct(f"i4x{MATRIX}{VECTOR}{VECTOR}8x  8x{VECTOR}16x  {MATRIX}{len(NO_ARRAY)}x  i4x")
# The same of a strew_reduce_backward_call: items, groups, out, grad_out, grad_items, old, grad_old and reducer.
MEAN_BACKWARD = struct.Struct("{0}s  8x{0}s16x  {0}s{0}x  {0}s{0}x  {0}s {0}x {0}x i4x".format(len(NO_ARRAY)))
MEAN = REDUCERS.index("mean")
KERNELS = {
    (form, how): (f"reduce-{form}-float32-int64-{how}", FORMS.index(form), REDUCERS.index(how))
    for form in FORMS
    for how in LINEAR
}


def takes(x: Tensor, ids: Tensor, per_edge: Tensor | None = None) -> bool:
    """Whether the functions below serve the rows of x, with ids whose last dimension runs along the edges."""
    if per_edge is not None and per_edge.dtype != torch.float32:
        return False
    is_small = ids.shape[-1] <= MOST_EDGES
    return bool(is_small and x.is_cpu and x.dim() == 2 and x.dtype == torch.float32 and is_plain((x, ids, per_edge)))


def by_kernel(x: Tensor, weight: Tensor | None, ids: Tensor, to: int, size: int, how: str) -> Tensor:
    """Reduces the rows of x by a vector of ids. Or reduces weight * x[ids[1 - to]] by ids[to]."""
    rows, width = x.shape
    out, address, count, strides = x.new_empty(size, width), ids.data_ptr(), ids.shape[-1], ids.stride()
    if len(strides) == 1:
        form, sources, targets = "stored", 0, address
    else:
        form, second = "gathered" if weight is None else "weighted_gathered", address + ids.itemsize * strides[0]
        sources, targets = (address, second) if to else (second, address)
    weights = (0, FLOAT, 0, 0, 0) if weight is None else (weight.data_ptr(), FLOAT, 1, *weight.shape, *weight.stride())
    kernel, form_code, how_code = KERNELS[form, how]
    # fmt: off
    call = CALL.pack(
        form_code,
        x.data_ptr(), FLOAT, 2, rows, width, *x.stride(),
        sources, ID, 1, count, strides[-1],
        *weights,
        targets, ID, 1, count, strides[-1],
        out.data_ptr(), FLOAT, 2, size, width, width, 1,
        how_code,
    )
    # fmt: on
    call_with(kernel, how_on_cpu(0, (), torch.get_num_threads()) + call, ())
    return out


def over_counts(sums: Tensor, targets: Tensor) -> Tensor:
    return sums / targets.bincount(minlength=sums.shape[0]).clamp_min_(1).unsqueeze(1)


def spread(grad: Tensor, ids: Tensor, how: str) -> Tensor:
    """The gradient of the rows that a vector of ids has reduced."""
    if how == "sum" or torch.is_grad_enabled() or not is_plain((grad,)):
        return (grad if how == "sum" else over_counts(grad, ids)).index_select(0, ids)
    out = grad.new_empty(ids.shape[0], grad.shape[1])
    call = MEAN_BACKWARD.pack(rows := array_bytes(out), array_bytes(ids), sums := array_bytes(grad), sums, rows, MEAN)
    call_with("reduce_backward-float32-int64-mean-fresh", how_on_cpu(0, (), torch.get_num_threads()) + call, ())
    return out


def summed(grad: Tensor, weight: Tensor | None, ids: Tensor, to: int, size: int) -> Tensor:
    """As by_kernel, for a gradient, which may be differentiated, or batched by a transform."""
    if is_plain((grad,)):
        return reduce(grad, weight, ids, to, size, "sum")
    rows, targets = (grad, ids) if ids.dim() == 1 else (grad[ids[1 - to]], ids[to])
    return grad.new_zeros(size, grad.shape[1]).index_add(0, targets, rows if weight is None else rows * weight[:, None])


class Reduce(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """by_kernel, with a gradient for x."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor | None, ids: Tensor, to: int, size: int, how: str) -> Tensor:
        ctx.save_for_backward(weight, ids)
        ctx.rest = to, x.shape[0], how
        return by_kernel(x, weight, ids, to, size, how)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (weight, ids), (to, rows, how) = ctx.saved_tensors, ctx.rest
        if ids.dim() == 1:
            of_x = spread(grad, ids, how)
        else:
            of_x = summed(over_counts(grad, ids[to]) if how == "mean" else grad, weight, ids, 1 - to, rows)
        return of_x, None, None, None, None, None


class ReduceRelu(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Reduces relu(x[ids[1 - to]] + y) by ids[to]."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, ids: Tensor, to: int, size: int, how: str) -> Tensor:
        sources, targets = ids.unbind()[:: 1 if to else -1]
        messages = x.index_select(0, sources).add_(y).relu_()
        ctx.save_for_backward(messages, sources, targets)
        ctx.rest = x.shape[0], how
        return by_kernel(messages, None, targets, 0, size, how)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (messages, sources, targets), (rows, how) = ctx.saved_tensors, ctx.rest
        of_y = spread(grad, targets, how)
        if torch.is_grad_enabled() or not is_plain((grad,)):
            of_y = torch.ops.aten.threshold_backward.default(of_y, messages, 0)
        else:
            torch.ops.aten.threshold_backward.grad_input(of_y, messages, 0, grad_input=of_y)
        of_x = summed(of_y, None, sources, 0, rows) if ctx.needs_input_grad[0] else None
        return of_x, of_y, None, None, None, None


def reduce(x: Tensor, weight: Tensor | None, ids: Tensor, to: int, size: int, how: str) -> Tensor:
    if weight is not None and how == "mean":  # The wheel has no kernel for it.
        return over_counts(reduce(x, weight, ids, to, size, "sum"), ids[to])
    return (recorded if x.requires_grad and torch.is_grad_enabled() else by_kernel)(x, weight, ids, to, size, how)


# The base class's `apply` is enough. What autograd.Function adds serves torch.func.
recorded = super(torch.autograd.Function, Reduce).apply  # type: ignore[attr-defined, unused-ignore]
reduce_relu = super(torch.autograd.Function, ReduceRelu).apply  # type: ignore[attr-defined, unused-ignore]
