"""torch_scatter's conventions for an index, for `out` and for `dim_size`, in terms of the operators."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from . import _reductions as operators
from ._checks import FLOATS, INTEGERS, as_ids, as_size, check_out, check_tensors, check_type, dimension


class Groups(NamedTuple):
    """The groups of a call, as the operators take them."""

    ids: Tensor
    kind: str
    dim: int
    size: int | None


def lined_up(name: str, ids: Tensor, src: Tensor, dim: int) -> Tensor:
    """The ids with src's rank. A vector runs along `dim`, and any other tensor lines up with src's first axes."""
    before = dim if ids.dim() == 1 else 0
    after = src.dim() - before - ids.dim()
    shape = [*[1] * before, *ids.shape, *[1] * after]
    if after < 0 or any(k != dim and extent != 1 and extent != src.shape[k] for k, extent in enumerate(shape)):
        raise ValueError(f"{name} has shape {list(ids.shape)}, which does not broadcast to src's {list(src.shape)}")
    return as_ids(name, ids).reshape(shape)


def last_dimension(name: str, ids: Tensor, src: Tensor) -> int:
    if not 1 <= ids.dim() <= src.dim():
        raise ValueError(f"{name} has {ids.dim()} dimensions, but must have from 1 to src's {src.dim()}")
    return int(ids.dim() - 1)


def by_index(src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> Groups:
    """`out` overrides `dim_size`."""
    check_tensors(src=src, index=index, out=out)
    dim = dimension(dim, src)
    if out is not None:
        check_out(out, src, dim)
    ids = lined_up("index", index, src, dim)
    if ids.shape[dim] == 1:
        ids = ids.expand([src.shape[k] if k == dim else -1 for k in range(src.dim())])
    return Groups(ids, "index", dim, as_size(dim_size) if out is None else out.shape[dim])


def by_sorted_index(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Groups:
    check_tensors(src=src, index=index)
    ids, _, dim, size = by_index(src, index, last_dimension("index", index, src), out, dim_size)
    return Groups(ids, "sorted_index", dim, size)


def by_offsets(src: Tensor, indptr: Tensor, out: Tensor | None) -> Groups:
    check_tensors(src=src, indptr=indptr, out=out)
    dim = last_dimension("indptr", indptr, src)
    if indptr.shape[dim] == 0:
        raise ValueError("indptr is empty, but needs one entry more than there are segments")
    if out is not None:
        check_out(out, src, dim, indptr.shape[dim] - 1)
    return Groups(lined_up("indptr", indptr, src, dim), "offsets", dim, indptr.shape[dim] - 1)


def stored(result: Tensor, out: Tensor | None) -> Tensor:
    return result if out is None else out.copy_(result)


def reduced(src: Tensor, groups: Groups, reducer: str) -> Tensor:
    if reducer == "sum" and src.dtype == torch.bool:
        return operators.reduce(src.to(torch.uint8), *groups, "max").bool()
    if reducer in ("sum", "mean") and src.is_complex():
        parts = reduced(torch.view_as_real(src.resolve_conj()), groups._replace(ids=groups.ids[..., None]), reducer)
        return torch.complex(parts[..., 0], parts[..., 1])
    check_type("src", src, FLOATS + INTEGERS)
    if reducer in ("min", "max") and src.requires_grad and torch.is_grad_enabled():
        return extrema(src, groups, reducer)[0]  # With positions, the backward pass need not search again.
    return operators.reduce(src, *groups, reducer)


def extrema(src: Tensor, groups: Groups, reducer: str) -> tuple[Tensor, Tensor]:
    check_type("src", src, FLOATS + INTEGERS)
    return operators.arg_reduce(src, *groups, f"arg{reducer}")


def unrounded(src: Tensor) -> Tensor:
    """Widens 16-bit floats for a result that is not final, which would else be rounded twice, and could overflow."""
    return operators.widened(src) if src.dtype in FLOATS else src


def reduced_with_old(src: Tensor, groups: Groups, reducer: str, old: Tensor) -> Tensor:
    """Reduces with each old value as one more item of its group. The groups are by an index in any order."""
    ids, kind, dim, size = groups
    own = torch.arange(old.shape[dim], dtype=ids.dtype if old.shape[dim] < 2**31 else torch.int64, device=ids.device)
    own = own.reshape([old.shape[dim] if k == dim else 1 for k in range(ids.dim())])
    own = own.expand([-1 if k == dim else extent for k, extent in enumerate(ids.shape)])
    return reduced(torch.cat([src, old], dim), Groups(torch.cat([ids, own], dim), kind, dim, size), reducer)


def accumulated(src: Tensor, groups: Groups, reducer: str, out: Tensor | None) -> Tensor:
    """Reduces into the old values of `out`. They add to the sum of a mean, not its count, so zeros change nothing."""
    if out is None:
        return reduced(src, groups, reducer)
    if reducer in ("min", "max"):
        return accumulated_extrema(src, groups, reducer, out)[0]
    if reducer == "sum":
        return out.add_(reduced(unrounded(src), groups, reducer))
    if reducer in ("prod", "logsumexp"):  # The items' own result could be out of range, or too coarse for a gradient.
        return out.copy_(reduced_with_old(src, groups, reducer, out))
    mean = reduced(unrounded(src), groups, "mean")
    counts = operators.divisors(groups.ids, groups.kind, groups.dim, out.shape[groups.dim])
    if src.dtype not in INTEGERS:
        return out.copy_(mean + operators.widened(out) / counts)
    remainder = reduced(src.long(), groups, "sum") - mean * counts  # Exact even if both terms wrap
    share = out // counts + (out % counts + remainder) // counts
    return out.copy_(operators.checked_add(mean, share.to(out.dtype), groups.dim))


def accumulated_extrema(src: Tensor, groups: Groups, reducer: str, out: Tensor | None) -> tuple[Tensor, Tensor]:
    """Extrema and positions. An old value wins ties, and then has the position of an empty group."""
    values, positions = extrema(src, groups, reducer)
    if out is None:
        return values, positions
    nowhere = src.shape[groups.dim]
    stays = (positions == nowhere) | (out != out) | (out <= values if reducer == "min" else out >= values)
    return out.copy_(torch.where(stays, out, values)), positions.masked_fill(stays, nowhere)


def gathered(src: Tensor, name: str, ids: Tensor, kind: str, out: Tensor | None) -> Tensor:
    check_tensors(**{"src": src, name: ids, "out": out})
    check_type("src", src, FLOATS + INTEGERS)
    dim = last_dimension(name, ids, src)
    size = None if kind == "offsets" else ids.shape[dim]
    if out is not None:
        check_out(out, src, dim, size)
        size = out.shape[dim]
    return stored(operators.gather(src, lined_up(name, ids, src, dim), kind, dim, size), out)
