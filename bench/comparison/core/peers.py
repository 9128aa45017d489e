"""Every call of torch and torch_scatter that reduces groups given in the same form as strew gets them.

A peer must write all of its output, so one that accumulates pays for clearing it. It does not pay for giving empty
groups strew's value, nor for the look-ups, the matrix or the types of ids that it needs: those are made beforehand.
"""

from __future__ import annotations

import torch
import torch_scatter

from ..trial import Peers
from .workload import Workload


def start_value(reducer: str) -> float:
    return -torch.inf if reducer in ("max", "argmax") else 0.0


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
        name, own = ("amax", True) if reducer == "max" else ("mean", False)
        yield "scatter_reduce_", lambda: out.fill_(start).scatter_reduce_(0, wide, items, name, include_self=own)
        yield "index_reduce_", lambda: out.fill_(start).index_reduce_(0, index, items, name, include_self=own)
    scatter = torch_scatter.scatter_mean if reducer == "mean" else torch_scatter.scatter_max
    long_index = index.long()
    yield "torch_scatter.scatter", lambda: scatter(items, long_index, 0, out.fill_(start))


def coo_peers(data: Workload, reducer: str) -> Peers:
    yield from reduce_by_index(data.items, data.sorted_index, data.peer_out, reducer)
    items, index, out, start = data.items, data.sorted_index.long(), data.peer_out, start_value(reducer)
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
    mode = ("sum", "mean", "max").index(name)

    def bag() -> tuple[torch.Tensor, torch.Tensor]:
        values, _, _, positions = torch.embedding_bag(rows, identity, short_offsets, False, mode, False, None, True)
        return values, positions

    yield "embedding_bag", bag

    if reducer == "sum":
        product = torch.addmv if items.dim() == 1 else torch.addmm
        yield "sparse product", lambda: product(out, matrix, items, beta=0, out=out)
    if reducer == "argmax":
        # The operator behind sparse.mm finds positions when a gradient is wanted.
        tracked = rows.detach().requires_grad_()
        yield "sparse.mm reduce", lambda: torch.ops.aten._sparse_mm_reduce_impl(matrix, tracked, "amax")
    else:
        yield "sparse.mm reduce", lambda: torch.sparse.mm(matrix, rows, "amax" if name == "max" else name)
        yield "segment_reduce", lambda: torch.segment_reduce(items, name, offsets=offsets, unsafe=True)

    segment = getattr(torch_scatter, f"segment_{name}_csr")
    yield "torch_scatter.segment_csr", lambda: segment(items, offsets, out)


def peers_for(data: Workload, operation: str, reducer: str) -> Peers:
    if operation == "scatter":
        return reduce_by_index(data.items, data.index, data.peer_out, reducer)
    if operation == "coo":
        return coo_peers(data, reducer)
    return reduce_by_offsets(data.items, data.offsets, data.identity, data.matrix, data.peer_out, reducer)
