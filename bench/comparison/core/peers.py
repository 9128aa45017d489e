"""Every call of torch and torch_scatter that reduces groups given in the same form as strew gets them.

A peer must write all of its output, so one that accumulates pays for clearing it. It does not pay for giving empty
groups strew's value, nor for the look-ups, the matrix or the types of ids that it needs: those are made beforehand.
"""

from __future__ import annotations

import math

import torch
import torch_scatter

from .. import optional
from ..trial import Peers
from .workload import Workload

BAG_MODES = ("sum", "mean", "max")


def start_value(reducer: str) -> float:
    return {"max": -math.inf, "argmax": -math.inf, "min": math.inf}.get(reducer, 0.0)


def reduce_by_index(items: torch.Tensor, index: torch.Tensor, out: torch.Tensor, reducer: str) -> Peers:
    start = start_value(reducer)
    # torch recognises an expanded index, and then reduces whole rows.
    wide = index.long() if items.dim() == 1 else index.long()[:, None].expand_as(items)
    if reducer == "sum":  # torch_scatter's scatter_sum is scatter_add_
        yield "scatter_add_", lambda: out.zero_().scatter_add_(0, wide, items)
        yield "index_add_", lambda: out.zero_().index_add_(0, index, items)
        return
    if reducer != "argmax":
        # A maximum that starts from -inf spares torch the extra scatter of include_self=False.
        name, own = ("mean", False) if reducer == "mean" else (f"a{reducer}", True)
        yield "scatter_reduce_", lambda: out.fill_(start).scatter_reduce_(0, wide, items, name, include_self=own)
        yield "index_reduce_", lambda: out.fill_(start).index_reduce_(0, index, items, name, include_self=own)
    scatter = getattr(torch_scatter, f"scatter_{reducer.removeprefix('arg')}")
    long_index = index.long()
    yield "torch_scatter.scatter", lambda: scatter(items, long_index, 0, out.fill_(start))


def reduce_by_sorted_index(items: torch.Tensor, index: torch.Tensor, out: torch.Tensor, reducer: str) -> Peers:
    yield from reduce_by_index(items, index, out, reducer)
    index, start = index.long(), start_value(reducer)
    segment = getattr(torch_scatter, f"segment_{reducer.removeprefix('arg')}_coo")
    yield "torch_scatter.segment_coo", lambda: segment(items, index, out.fill_(start))


def reduce_by_offsets(
    items: torch.Tensor,
    offsets: torch.Tensor,
    identity: torch.Tensor,
    matrix: torch.Tensor,
    out: torch.Tensor,
    reducer: str,
) -> Peers:
    """`identity` and `matrix` are as a Workload has them."""
    rows, name = items.view(len(items), -1), reducer.removeprefix("arg")
    offsets, short_offsets = offsets.long(), offsets.int()

    def bag() -> tuple[torch.Tensor, torch.Tensor]:
        mode = BAG_MODES.index(name)
        values, _, _, positions = torch.embedding_bag(rows, identity, short_offsets, False, mode, False, None, True)
        return values, positions

    if name in BAG_MODES:
        yield "embedding_bag", bag

    if reducer == "sum":
        product = torch.addmv if items.dim() == 1 else torch.addmm
        yield "sparse product", lambda: product(out, matrix, items, beta=0, out=out)
    if reducer == "argmax":
        # The operator behind sparse.mm finds positions when a gradient is wanted.
        tracked = rows.detach().requires_grad_()
        yield "sparse.mm reduce", lambda: torch.ops.aten._sparse_mm_reduce_impl(matrix, tracked, "amax")
    else:
        yield "sparse.mm reduce", lambda: torch.sparse.mm(matrix, rows, f"a{name}" if name in ("min", "max") else name)
        yield "segment_reduce", lambda: torch.segment_reduce(items, name, offsets=offsets, unsafe=True)

    segment = getattr(torch_scatter, f"segment_{name}_csr")
    yield "torch_scatter.segment_csr", lambda: segment(items, offsets, out)


def reductions(data: Workload, operation: str, reducer: str, items: torch.Tensor, out: torch.Tensor) -> Peers:
    """Of any items in the workload's groups. They are read anew in each call."""
    if operation == "csr":
        yield from reduce_by_offsets(items, data.offsets, data.identity, data.matrix, out, reducer)
        if reducer == "sum":
            yield from optional.scipy_product(data.matrix, items)
    else:
        reduce = reduce_by_index if operation == "scatter" else reduce_by_sorted_index
        yield from reduce(items, data.ids(operation), out, reducer)
        if reducer == "sum":
            yield from optional.scipy_scatter(data.ids(operation), data.m, items)


def peers_for(data: Workload, operation: str, reducer: str) -> Peers:
    yield from reductions(data, operation, reducer, data.items, data.peer_out)
    if operation == "csr":
        yield from optional.graphblas_product(data.matrix, data.items, reducer)
