"""Reductions of weighted and looked-up rows, with no temporary for those rows."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from . import _fused as operators
from ._bag_kernels import rows_in_use
from ._checks import (
    FLOATS,
    as_ids,
    as_int,
    as_size,
    check_choice,
    check_dense,
    check_sample_weights,
    check_type,
    dimension,
)
from ._reductions import gather
from ._script import scriptable
from ._tensors import divisors

REDUCERS = ("sum", "mean", "min", "max")


@scriptable
def weighted_scatter(
    src: Tensor, weights: Tensor, index: Tensor, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """As scatter, of each slice of `src` times its weight. A mean divides by the count.

    `index` has shape [n]. `weights` has shape [n], or [t, n] for t results along a new first dimension. The
    result has the type of the product.
    """
    check_dense(src=src, weights=weights, index=index)
    check_type("src", src, FLOATS)
    check_type("weights", weights, FLOATS)
    check_choice("reduce", reduce, REDUCERS)
    dim = dimension(dim, src)
    n = src.shape[dim]
    if index.shape != (n,) or weights.dim() not in (1, 2) or weights.shape[-1] != n:
        raise ValueError(
            f"index has shape {list(index.shape)} and weights {list(weights.shape)}, "
            f"but they must be [{n}], and [{n}] or [t, {n}]"
        )
    if src.dtype != weights.dtype:
        dtype = torch.promote_types(src.dtype, weights.dtype)
        src, weights = src.to(dtype), weights.to(dtype)
    run = operators.weighted_scatter if reduce in ("sum", "mean") else operators.unfused_weighted_scatter
    return run(src, weights, as_ids("index", index), dim, as_size(dim_size), reduce)


def bag_offsets(ids: Tensor, offsets: Tensor | None, include_last_offset: bool) -> Tensor:
    """The offsets of the bags, with a last one for the end."""
    if ids.dim() == 2 and offsets is None:
        return torch.arange(ids.shape[0] + 1, device=ids.device) * ids.shape[1]
    if ids.dim() != 1 or offsets is None or offsets.dim() != 1:
        raise ValueError("input must have two dimensions and no offsets, or one dimension and offsets of one")
    if include_last_offset and offsets.shape[0] == 0:
        raise ValueError("offsets is empty, but include_last_offset needs one entry more than there are bags")
    offsets = as_ids("offsets", offsets).long()
    return offsets if include_last_offset else torch.cat([offsets, offsets.new_full([1], ids.shape[0])])


class DividedGradient(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """The identity on a table, but that the gradient of each row is divided."""

    generate_vmap_rule = True

    @staticmethod
    def forward(table: Tensor, divisors: Tensor) -> Tensor:
        return table.view_as(table)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
        ctx.save_for_backward(inputs[1])
        if not torch.compiler.is_compiling():
            ctx.save_for_forward(inputs[1])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad / ctx.saved_tensors[0][:, None], None


class DividedWithTangent(DividedGradient):
    """The same for forward mode too, whose rule torch.compile refuses."""

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return tangent.view_as(tangent)


@scriptable
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """As torch.nn.functional.embedding_bag, but every option goes with every mode, and the mode may be "min"."""
    check_dense(input=input, weight=weight, offsets=offsets, per_sample_weights=per_sample_weights)
    check_type("weight", weight, FLOATS)
    check_choice("mode", mode, REDUCERS)
    if weight.dim() != 2:
        raise ValueError(f"weight has {weight.dim()} dimensions, but must have 2")
    rows = weight.shape[0]
    if padding_idx is not None:
        padding_idx = as_int("padding_idx", padding_idx)
        if not -rows <= padding_idx < rows:
            raise IndexError(f"padding_idx is {padding_idx}, but weight has {rows} rows")
        padding_idx %= rows
    if per_sample_weights is not None:
        check_sample_weights(per_sample_weights, input)
        per_sample_weights = per_sample_weights.flatten()

    # Kernels take one type for both. Offsets are the fewer, and none that is valid changes in the narrower type.
    ids, offsets = as_ids("input", input).flatten(), bag_offsets(input, offsets, include_last_offset)
    if ids.dtype == torch.int32 and ids.shape[0] < 2**31 - 1:
        offsets = offsets.clamp(-(2**31), 2**31 - 1).int()
    else:
        ids = ids.long()

    if max_norm is not None:
        torch.embedding_renorm_(weight.detach(), operators.checked_ids(ids, weight), max_norm, norm_type)
    if sparse and weight.requires_grad and torch.is_grad_enabled():
        # The bags are of the distinct rows, whose look-up has a sparse gradient.
        distinct, places = ids.unique(return_inverse=True)
        weight = torch.nn.functional.embedding(distinct, weight, padding_idx, sparse=True)
        if padding_idx is not None:
            match = (distinct == padding_idx).nonzero()
            padding_idx = int(match) if len(match) else None
        ids = places.to(ids.dtype)
    dtype = weight.dtype if per_sample_weights is None else torch.promote_types(weight.dtype, per_sample_weights.dtype)
    is_divided = scale_grad_by_freq and torch.is_grad_enabled()
    is_unfused = per_sample_weights is not None and mode in ("min", "max")
    # In 16 bits, a row's gradient could overflow before it is divided, and each unfused item's would be rounded.
    working = torch.promote_types(dtype, torch.float32) if is_divided or is_unfused else dtype
    if weight.dtype != working:
        weight, ids, padding_idx, _ = rows_in_use(weight, ids, padding_idx, gather)
        weight = weight.to(working)
    if is_divided:
        uses = divisors(operators.checked_ids(ids, weight), "index", 0, weight.shape[0])
        weight = (DividedGradient if torch.compiler.is_compiling() else DividedWithTangent).apply(weight, uses)
    weights = None if per_sample_weights is None else per_sample_weights.to(working)
    run = operators.unfused_bag if is_unfused else operators.bag
    return run(weight, weights, ids, offsets, padding_idx, mode).to(dtype)
