"""The operators' bodies: each makes a result, and has strew fill it.

But for weighted scatter, a call's tensors have the same rank. `dim` is not negative. `kind` is "index",
"sorted_index" or "offsets", and says what `ids` holds. `size` is the result's extent along `dim`, or None for the least
that the ids allow.
"""

from __future__ import annotations

from ctypes import c_int

import torch
from torch import Tensor

from ._arguments import Groups, Items, Outputs
from ._native import reducer_code, run, types
from ._tensors import divisors

BIASED_STDDEV = "biased_stddev"  # a reducer here, and an option of stddev in C


def resized(like: Tensor, dim: int, size: int | None) -> Tensor:
    """An empty tensor with another extent along `dim`. The extent is None only while tracing."""
    shape = list(like.shape)
    shape[dim] = torch.library.get_ctx().new_dynamic_size() if size is None else size
    return like.new_empty(shape)


def with_positions(values: Tensor) -> tuple[Tensor, Tensor]:
    return values, torch.empty_like(values, dtype=torch.int64)


def stated_or_least(size: int | None, ids: Tensor, past_largest: int = 1) -> int:
    if size is not None:
        return size
    return max(int(ids.max()) + past_largest, 0) if ids.numel() else 0


def in_c(reducer: str) -> tuple[str, tuple[str, ...]]:
    return ("stddev", ("population",)) if reducer == BIASED_STDDEV else (reducer, ())


def reduce_into(out: list[Tensor], src: Tensor, ids: Tensor, kind: str, dim: int, reducer: str) -> None:
    name, options = in_c(reducer)
    kernel = f"reduce-stored-{types(src, ids)}-{name}"
    run(
        kernel, dim, Items.of("stored", src), Groups.of(kind, ids), Outputs.of(out), reducer_code(name), options=options
    )


def reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> Tensor:
    out = resized(src, dim, stated_or_least(size, ids))
    reduce_into([out], src, ids, kind, dim, reducer)
    return out


def arg_reduce(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None, reducer: str) -> tuple[Tensor, Tensor]:
    out, positions = with_positions(resized(src, dim, stated_or_least(size, ids)))
    reduce_into([out, positions], src, ids, kind, dim, reducer)
    return out, positions


def gather(src: Tensor, ids: Tensor, kind: str, dim: int, size: int | None) -> Tensor:
    out = resized(src, dim, stated_or_least(size, ids, past_largest=0))
    run(f"gather-{types(src, ids)}", dim, src, Groups.of(kind, ids), out)
    return out


def softmax(src: Tensor, ids: Tensor, dim: int, size: int | None, is_log: bool) -> Tensor:
    """Here `size` is the number of groups."""
    if size == 0 and ids.numel():  # In C, 0 stands for any number.
        raise IndexError("dim_size is 0, but index is not empty")
    kernel, out = f"softmax-{types(src, ids)}-{'log' if is_log else 'linear'}", src.new_empty(src.shape)
    run(kernel, dim, src, Groups.of("index", ids, size=size or 0), out, c_int(is_log))
    return out


def reduce_backward(
    grad: Tensor, src: Tensor, saved: Tensor | None, ids: Tensor, kind: str, dim: int, reducer: str
) -> Tensor:
    """`saved` has the positions of argmax, which serves for argmin too."""
    (name, options), result = in_c(reducer), src.new_empty(src.shape)
    out = Outputs.of([grad] if saved is None else [grad, saved])  # No kernel here reads the forward values.
    fields = (src, Groups.of(kind, ids), out, Outputs.of([grad]), result, None, None, reducer_code(name))
    run(f"reduce_backward-{types(src, ids)}-{name}-fresh", dim, *fields, options=options)
    return result


def softmax_backward(grad: Tensor, out: Tensor, ids: Tensor, dim: int, size: int | None, is_log: bool) -> Tensor:
    kernel, result = f"softmax_backward-{types(out, ids)}-{'log' if is_log else 'linear'}", out.new_empty(out.shape)
    run(kernel, dim, out, Groups.of("index", ids, size=size or 0), grad, result, c_int(is_log))
    return result


def checked_add(a: Tensor, b: Tensor, dim: int) -> Tensor:
    """The sum of integers of one shape, if their type holds it. Only the rule for vmap reads `dim`."""
    total = torch.add(a, b, out=a.new_empty(a.shape))
    if (wraps := (total < a) != (b < 0)).any():
        raise RuntimeError(f"out is {a.dtype}, which cannot hold the result {int(a[wraps][0]) + int(b[wraps][0])}")
    return total


def weighted_result(src: Tensor, weights: Tensor, dim: int, size: int | None) -> Tensor:
    stacked = src.expand(weights.shape[0], *src.shape) if weights.dim() == 2 else src
    return resized(stacked, dim + weights.dim() - 1, size)


def weighted_scatter(src: Tensor, weights: Tensor, index: Tensor, dim: int, size: int | None, reducer: str) -> Tensor:
    out = weighted_result(src, weights, dim, stated_or_least(size, index))
    kernel = f"weighted_scatter-{types(src, index)}-{reducer}"
    run(kernel, dim, src, weights, index, Outputs.of([out]), reducer_code(reducer))
    return out


def weighted_scatter_backward(
    grad: Tensor, src: Tensor, weights: Tensor, index: Tensor, dim: int, reducer: str, of_weights: bool
) -> Tensor:
    """The reducer is "sum" or "mean"."""
    if reducer == "mean":
        along = dim + weights.dim() - 1
        counts = divisors(index, "index", 0, grad.shape[along])
        grad = grad / counts.reshape(counts.shape[0], *[1] * (grad.dim() - along - 1))
    result = src.new_empty((weights if of_weights else src).shape)
    wanted, gradients = ("weights_only", (None, result)) if of_weights else ("src_only", (result, None))
    kernel = f"weighted_scatter_backward-{types(src, index)}-sum-{wanted}"
    run(kernel, dim, src, weights, index, Outputs(), Outputs.of([grad]), *gradients, reducer_code("sum"))
    return result
