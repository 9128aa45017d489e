"""Running reductions within groups. Their derivatives are made of scans too, so they have those of any order."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from ._arguments import Groups
from ._checks import NUMBERS, check_choice, check_tensors, check_type
from ._groups import Partition, by_index, by_offsets
from ._native import reducer_code, run, types
from ._operator import define
from ._reductions import reduce
from ._tensors import line_along, widened

REDUCERS = {"sum": "sum", "add": "sum", "mul": "prod", "min": "min", "max": "max"}


def scan(src: Tensor, ids: Tensor, kind: str, dim: int, reducer: str, is_exclusive: bool) -> Tensor:
    kernel, out = f"scan-{types(src, ids)}-{reducer}", src.new_empty(src.shape)
    run(kernel, dim, src, Groups.of(kind, ids), out, reducer_code(reducer), is_exclusive)
    return out


def forwards(items: Tensor, call: SimpleNamespace, reducer: str = "sum") -> Tensor:
    return running(items, call.ids, call.kind, call.dim, reducer, call.is_exclusive)


def backwards(items: Tensor, call: SimpleNamespace) -> Tensor:
    """For each item, the sum over the results that it is part of."""
    dim = call.dim
    ids = items.shape[dim] - call.ids.flip(dim) if call.kind == "offsets" else call.ids.flip(dim)
    return running(items.flip(dim), ids, call.kind, dim, "sum", call.is_exclusive).flip(dim)


def product_gradient(x: Tensor, call: SimpleNamespace, grad: Tensor) -> Tensor:
    """Each result passes on the product of its other items. One zero among those makes it 0, but not its derivative."""
    is_zero = (x == 0).to(x.dtype)
    nonzero, zeros = x + is_zero, x * is_zero
    terms, count, zero = grad * forwards(nonzero, call, "prod"), forwards(is_zero, call), forwards(zeros, call)
    to_nonzero = backwards(terms * torch.where(count == 1, zero, count == 0), call)
    to_zero = backwards(terms * torch.where(count == 2, zero, count == 1), call)
    return torch.where(x == 0, to_zero - zeros * backwards(terms * (count == 2), call), to_nonzero) / nonzero


def extremum_gradient(x: Tensor, call: SimpleNamespace, grad: Tensor) -> Tensor:
    """Each result passes all to the last item that equalled or beat those before it. Places count from 1."""
    dim, n = call.dim, x.shape[call.dim]
    is_record = (x == running(x, call.ids, call.kind, dim, call.reducer, False)) | x.isnan()
    places = line_along(x, dim, n) + 1
    return reduce(grad, forwards(places * is_record, call, "max"), "index", dim, n + 1, "sum").narrow(dim, 1, n)


def gradient(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    if call.reducer == "sum":
        return backwards(grad, call)
    if call.reducer == "prod":
        return product_gradient(widened(call.src), call, widened(grad)).to(grad.dtype)
    return extremum_gradient(call.src.detach(), call, widened(grad)).to(grad.dtype)


def save(call: SimpleNamespace) -> dict[str, Any]:
    return {**vars(call), "out": None, "src": None if call.reducer == "sum" else call.src}


running = define(scan, lambda src, *_: src.new_empty(src.shape), save=save, gradient=gradient, widens=True)


def scanned(src: Tensor, groups: Partition, reducer: str, exclusive: bool) -> Tensor:
    check_tensors(src=src)
    check_type("src", src, NUMBERS)
    check_choice("reduce", reducer, REDUCERS)
    return running(src, groups.ids, groups.kind, groups.dim, REDUCERS[reducer], bool(exclusive))


def scatter_scan(src: Tensor, index: Tensor, dim: int = -1, reduce: str = "sum", exclusive: bool = False) -> Tensor:
    """For each item, the "sum", "mul", "min" or "max" of its group's items up to itself. The index is as in scatter.

    An `exclusive` scan stops before the item, so a group starts with 0, or with 1 for "mul".
    """
    return scanned(src, by_index(src, index, dim, None, None), reduce, exclusive)


def segment_scan_csr(src: Tensor, indptr: Tensor, reduce: str = "sum", exclusive: bool = False) -> Tensor:
    """As scatter_scan, within the segments of segment_csr. An item outside all segments gets 0."""
    return scanned(src, by_offsets(src, indptr, None), reduce, exclusive)
