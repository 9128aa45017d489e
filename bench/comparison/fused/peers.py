"""Every way to the same result in torch and torch_scatter, from groups in the same form as strew gets them.

As for stored items, matrices and 32-bit ids are made beforehand. So is the memory for a temporary: a peer pays only for
filling it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import torch

from .. import optional
from ..arguments import Quantized, Table
from ..core.peers import BAG_MODES, reduce_by_index, reduce_by_offsets
from ..trial import Peers
from .workload import Graph


def flat(rows: torch.Tensor) -> torch.Tensor:
    """Drops the second axis at width 1, where the peers are faster without it."""
    return rows.squeeze(1)


def after(step: str, fill: Callable[[], object], peers: Peers) -> Peers:
    """Peers that reduce a temporary, each once `fill` has written it."""

    def both(call: Callable[[], object]) -> object:
        fill()
        return call()

    return ((f"{step}, {name}", partial(both, call)) for name, call in peers)


def product(matrix: torch.Tensor, table: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    if table.shape[1] == 1 and matrix.layout == torch.sparse_csr:
        return torch.addmv(flat(out), matrix, flat(table), beta=0, out=flat(out))
    return torch.addmm(out, matrix, table, beta=0, out=out)


def bag_peers(graph: Graph, table: Table, weights: torch.Tensor | None, reducer: str, out: torch.Tensor) -> Peers:
    """The peers for sorted targets."""
    offsets, ids = graph.short
    if isinstance(table, Quantized):
        name = f"embedding_bag_{'byte' if table.bits == 8 else '4bit'}"
        operator, packed = getattr(torch.ops.quantized, f"{name}_rowwise_offsets"), table.packed
        yield name, lambda: operator(packed, ids, offsets, False, 0, False, weights, None, True)
        return
    rows, mode = table, BAG_MODES.index(reducer)
    yield "embedding_bag", lambda: torch.embedding_bag(rows, ids, offsets, False, mode, False, weights, True)[0]

    matrix = graph.csr(rows.new_ones(graph.n) if weights is None else weights)
    yield "sparse.mm reduce", lambda: torch.sparse.mm(matrix, rows, "amax" if reducer == "max" else reducer)
    if reducer == "sum":
        yield "sparse product", lambda: product(matrix, rows, out)
        yield from optional.scipy_product(matrix, rows)
    if reducer == "mean":
        sizes = graph.counts.clamp(min=1).to(out.dtype)[:, None]
        yield "sparse product", lambda: product(matrix, rows, out).div_(sizes)
    yield from optional.graphblas_product(matrix, rows, reducer)


def index_peers(
    graph: Graph, table: torch.Tensor, weights: torch.Tensor | None, reducer: str, out: torch.Tensor
) -> Peers:
    """The peers for unsorted targets."""
    messages = table.new_empty(graph.n, table.shape[1])

    def gather() -> None:
        torch.index_select(flat(table), 0, graph.sources, out=flat(messages))
        if weights is not None:
            messages.mul_(weights[:, None])

    yield from after("gather", gather, reduce_by_index(flat(messages), graph.targets, flat(out), reducer))
    if reducer != "max":
        matrix = graph.coo(table.new_ones(graph.n) if weights is None else weights)
        sizes = graph.counts.clamp(min=1).to(out.dtype)[:, None]
        total = partial(product, matrix, table, out)
        yield "COO product", total if reducer == "sum" else lambda: total().div_(sizes)
        if reducer == "sum":
            yield from optional.scipy_product(matrix, table)


def relu_peers(graph: Graph, table: torch.Tensor, addend: torch.Tensor, is_sorted: bool, out: torch.Tensor) -> Peers:
    messages = torch.empty_like(addend)
    if is_sorted:
        identity = torch.arange(graph.n, dtype=torch.int32)
        matrix = torch.sparse_csr_tensor(graph.short[0], identity, table.new_ones(graph.n), (graph.m, graph.n))
        peers = reduce_by_offsets(messages, graph.offsets, identity, matrix, out, "sum")
    else:
        peers = reduce_by_index(messages, graph.targets, out, "sum")
    return after(
        "gather", lambda: torch.index_select(table, 0, graph.sources, out=messages).add_(addend).relu_(), peers
    )


def dot_peers(
    graph: Graph, of_target: torch.Tensor, of_source: torch.Tensor, is_sorted: bool, out: torch.Tensor
) -> Peers:
    a, b = (of_source.new_empty(graph.n, of_source.shape[1]) for _ in range(2))

    def gather() -> None:
        torch.index_select(of_target, 0, graph.targets, out=a)
        torch.index_select(of_source, 0, graph.sources, out=b)

    products = {
        "multiply, sum": lambda: torch.sum(a.mul_(b), 1, out=out),
        "bmm": lambda: torch.bmm(a[:, None], b[:, :, None], out=out[:, None, None]),
    }
    yield from after("gather", gather, iter(products.items()))
    if is_sorted:
        # The result is its own pattern, which spares a copy. Its values must be finite even where beta is 0.
        matrix = graph.csr(out.new_zeros(graph.n))
        yield (
            "sampled_addmm",
            lambda: torch.sparse.sampled_addmm(matrix, of_target, of_source.T, beta=0, out=matrix).values(),
        )


def weighted_scatter_peers(src: torch.Tensor, weights: torch.Tensor, index: torch.Tensor, out: torch.Tensor) -> Peers:
    """With weights [t, n] and out [t, m, d]. A row of weights at a time needs only 1/t of the temporary."""
    (t, n), m = weights.shape, out.shape[1]
    scaled = torch.empty_like(src)
    by_row = [dict(reduce_by_index(flat(scaled), index, flat(part), "sum")) for part in out]

    def in_turn(name: str) -> torch.Tensor:
        for row, peers in zip(weights, by_row, strict=True):
            torch.mul(src, row[:, None], out=scaled)
            peers[name]()
        return out

    yield from ((f"multiply, {name}", partial(in_turn, name)) for name in by_row[0])

    # Entries go item by item, so that a row of src is read once.
    entries = torch.stack([(index[:, None] + m * torch.arange(t)).flatten(), torch.arange(n).repeat_interleave(t)])
    matrix = torch.sparse_coo_tensor(entries, weights.T.flatten(), (t * m, n))
    yield "COO product", lambda: product(matrix, src, out.view(t * m, -1))
    yield from optional.scipy_product(matrix, src)
