"""torch_scatter's conventions for an index and for `dim_size`, in terms of the operators."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from . import _reductions as operators
from ._checks import FLOATS, NUMBERS, as_ids, as_size, check_dense, check_out, check_type, dimension
from ._tensors import shaped, widened


class Partition(NamedTuple):
    """The groups of a call, as the operators take them."""

    ids: Tensor
    kind: str
    dim: int
    size: int | None


def lined_up(name: str, ids: Tensor, src: Tensor, dim: int) -> Tensor:
    """The ids with src's rank. A vector runs along `dim`, and any other tensor lines up with src's first axes."""
    rank, ids = src.dim(), as_ids(name, ids)
    if ids.dim() == 1:
        if rank <= 2:  # The usual cases, at half the cost
            return ids if rank == 1 else ids.unsqueeze(1 - dim)
        return ids.reshape([ids.shape[0] if k == dim else 1 for k in range(rank)])
    shape = [*ids.shape, *[1] * (rank - ids.dim())]
    if len(shape) > rank or any(k != dim and extent != 1 and extent != src.shape[k] for k, extent in enumerate(shape)):
        raise ValueError(f"{name} has shape {list(ids.shape)}, which does not broadcast to src's {list(src.shape)}")
    return ids.reshape(shape)


def last_dimension(name: str, ids: Tensor, src: Tensor) -> int:
    if not 1 <= ids.dim() <= src.dim():
        raise ValueError(f"{name} has {ids.dim()} dimensions, but must have from 1 to src's {src.dim()}")
    return int(ids.dim() - 1)


def by_index(src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> Partition:
    """`out` overrides `dim_size`."""
    check_dense(src=src, index=index, out=out)
    dim = dimension(dim, src)
    if out is not None:
        check_out(out, src, dim)
    ids = lined_up("index", index, src, dim)
    if ids.shape[dim] == 1:
        ids = ids.expand([src.shape[k] if k == dim else -1 for k in range(src.dim())])
    return Partition(ids, "index", dim, as_size(dim_size) if out is None else out.shape[dim])


def by_sorted_index(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Partition:
    check_dense(src=src, index=index)
    ids, _, dim, size = by_index(src, index, last_dimension("index", index, src), out, dim_size)
    return Partition(ids, "sorted_index", dim, size)


def as_offsets(indptr: Tensor, dim: int) -> Tensor:
    """No offsets stand for no segments, as a single one does."""
    return indptr if indptr.shape[dim] else indptr.new_zeros(shaped(indptr, dim, 1))


def by_offsets(src: Tensor, indptr: Tensor, out: Tensor | None) -> Partition:
    check_dense(src=src, indptr=indptr, out=out)
    dim = last_dimension("indptr", indptr, src)
    offsets = as_offsets(indptr, dim)
    size = offsets.shape[dim] - 1
    if out is not None:
        check_out(out, src, dim, size)
    return Partition(lined_up("indptr", offsets, src, dim), "offsets", dim, size)


def stored(result: Tensor, out: Tensor | None) -> Tensor:
    return result if out is None else out.copy_(result)


def reduced(src: Tensor, groups: Partition, reducer: str) -> Tensor:
    if src.dtype not in NUMBERS:
        if reducer == "sum" and src.dtype == torch.bool:
            return operators.reduce(src.long(), *groups, "sum").bool()
        if reducer in ("sum", "mean") and src.is_complex():
            parts = reduced(torch.view_as_real(src.resolve_conj()), groups._replace(ids=groups.ids[..., None]), reducer)
            return torch.complex(parts[..., 0], parts[..., 1])
        check_type("src", src, NUMBERS)
    if reducer in ("min", "max") and src.requires_grad and torch.is_grad_enabled():
        return extrema(src, groups, reducer)[0]  # With positions, the backward pass need not search again.
    return operators.reduce(src, *groups, reducer)


def extrema(src: Tensor, groups: Partition, reducer: str) -> tuple[Tensor, Tensor]:
    check_type("src", src, NUMBERS)
    return operators.arg_reduce(src, *groups, f"arg{reducer}")


def unrounded(src: Tensor) -> Tensor:
    """Widens 16-bit floats for a result that is not final, which would else be rounded twice, and could overflow."""
    return widened(src) if src.dtype in FLOATS else src


def gathered(src: Tensor, name: str, ids: Tensor, kind: str, out: Tensor | None) -> Tensor:
    check_dense(**{"src": src, name: ids, "out": out})
    check_type("src", src, NUMBERS)
    dim = last_dimension(name, ids, src)
    ids, size = (as_offsets(ids, dim), None) if kind == "offsets" else (ids, ids.shape[dim])
    if out is not None:
        check_out(out, src, dim, size)
        size = out.shape[dim]
    return stored(operators.gather(src, lined_up(name, ids, src, dim), kind, dim, size), out)
