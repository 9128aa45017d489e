"""Every call of torch and torch_scatter that reduces groups given in the same form as strew gets them.

A peer must write all of its output, so one that accumulates pays for clearing it. It does not pay for giving empty
groups strew's value, nor for the look-ups, the matrix or the types of ids that it needs: those are made beforehand.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import torch
import torch_scatter

from .workload import Workload

# Returns the values, or a tuple that begins with the values and the positions.
Call = Callable[[], object]
Peers = Iterator[tuple[str, Call]]


def start_value(reducer: str) -> float:
    return -torch.inf if reducer in ("max", "argmax") else 0.0


def scatter_peers(data: Workload, index: torch.Tensor, reducer: str) -> Peers:
    items, out, start = data.items, data.peer_out, start_value(reducer)
    # torch recognises an expanded index, and then reduces whole rows.
    wide = index.long() if data.width == 1 else index.long()[:, None].expand_as(items)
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
    yield from scatter_peers(data, data.sorted_index, reducer)
    items, index, out, start = data.items, data.sorted_index.long(), data.peer_out, start_value(reducer)
    segment = getattr(torch_scatter, f"segment_{reducer.removeprefix('arg')}_coo")
    yield "torch_scatter.segment_coo", lambda: segment(items, index, out.fill_(start))


def csr_peers(data: Workload, reducer: str) -> Peers:
    items, out, name = data.items, data.peer_out, reducer.removeprefix("arg")
    rows, matrix, identity = items.view(data.n, data.width), data.matrix, data.identity
    offsets, short_offsets = data.offsets.long(), data.offsets.int()

    mode = ("sum", "mean", "max").index(name)

    def bag() -> tuple[torch.Tensor, torch.Tensor]:
        values, _, _, positions = torch.embedding_bag(rows, identity, short_offsets, False, mode, False, None, True)
        return values, positions

    yield "embedding_bag", bag

    if reducer == "sum":
        product = torch.addmv if data.width == 1 else torch.addmm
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


def peers_for(data: Workload, operation: str, reducer: str) -> dict[str, Call]:
    if operation == "scatter":
        return dict(scatter_peers(data, data.index, reducer))
    return dict(coo_peers(data, reducer) if operation == "coo" else csr_peers(data, reducer))


def lacks_kernel(error: RuntimeError) -> bool:
    """Whether a peer failed only because torch does not offer it for these types."""
    return "not implemented for" in str(error)


def versions() -> str:
    return f"torch {torch.__version__}, torch_scatter {torch_scatter.__version__}"
