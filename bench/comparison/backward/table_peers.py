"""The gradients of a table and of weights: the kernels behind torch's autograd, and what a skilled user would write.

Peers get each item's group, the groups' sizes and the forward pass's matrix for nothing. Like strew, they do not get
the items sorted by id.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from .. import optional
from ..cases import Case
from ..core.peers import BAG_MODES, reduce_by_index
from ..fused.peers import after, dot_peers, flat, product
from ..fused.workload import Graph
from ..screen import Screen
from ..trial import Call, Peers, tensors_of

aten = torch.ops.aten

# What autograd runs for embedding_bag, for a sparse product, and for a scatter of gathered rows
OWN_CALLS = ("backward", "coalesce", "COO product", "sampled_addmm", "gather, index_add_")
TEMPORARY_BYTES = 1 << 30  # peers that would write more for the items' gradient cannot win, and may not fit


@dataclass(frozen=True)
class Bags:
    graph: Graph
    is_sorted: bool
    table: Tensor
    weights: Tensor | None
    grad_out: Tensor

    @property
    def items_fit(self) -> bool:
        return bool(self.graph.n * self.table[0].nbytes <= TEMPORARY_BYTES)


def winners(graph: Graph, table: Tensor) -> tuple[Tensor, Tensor]:
    """The maxima of sorted bags, and their rows in the table."""
    values, _, _, rows = torch.embedding_bag(table, graph.sources, graph.offsets, False, 2, False, None, True)
    return values, rows


def dense_kernel(bags: Bags, mode: str, rows: Tensor) -> Tensor:
    graph = bags.graph
    return aten._embedding_bag_dense_backward(
        bags.grad_out,
        graph.sources,
        graph.targets,
        graph.counts,
        rows,
        graph.rows,
        False,
        BAG_MODES.index(mode),
        bags.weights,
    )


def of_maxima(bags: Bags, is_saved: bool, out: Tensor) -> Peers:
    graph, search = bags.graph, partial(winners, bags.graph, bags.table)
    saved, grad = search()[1], bags.grad_out * (graph.counts[:, None] > 0)

    def rows() -> Tensor:
        return saved if is_saved else search()[1]

    yield "embedding_bag backward", lambda: dense_kernel(bags, "max", rows())
    yield "scatter_add_", lambda: out.zero_().scatter_add_(0, rows(), grad)


def sorted_bags(bags: Bags, grad: Tensor, is_compact: bool) -> tuple[Tensor, Tensor]:
    """With the items sorted by id, the backward pass is a forward one, and FBGEMM takes it."""
    ids, order = bags.graph.short[1].sort(stable=True)
    if is_compact:
        ids, uses = ids.unique_consecutive(return_counts=True)
    else:
        uses = torch.bincount(ids, minlength=bags.graph.rows)
    weights = None if bags.weights is None else bags.weights.index_select(0, order)
    lookups, starts = bags.graph.targets.index_select(0, order), uses.cumsum(0).sub_(uses)
    return torch.embedding_bag(grad, lookups, starts, False, 0, False, weights)[0], ids


def gather_into(messages: Tensor, bags: Bags, grad: Tensor) -> Tensor:
    torch.index_select(flat(grad), 0, bags.graph.targets, out=flat(messages))
    return messages if bags.weights is None else messages.mul_(bags.weights[:, None])


def dense_sums(bags: Bags, grad: Tensor, out: Tensor) -> Peers:
    graph = bags.graph
    yield "sort, embedding_bag", lambda: sorted_bags(bags, grad, is_compact=False)
    values = grad.new_ones(graph.n) if bags.weights is None else bags.weights
    matrix = graph.csr(values) if bags.is_sorted else graph.coo(values)
    yield from optional.scipy_product(matrix, grad, transposed=True)
    transposed = graph.coo(values).t()
    yield "COO product", lambda: product(transposed, grad, out)
    if bags.items_fit:
        messages = grad.new_empty(graph.n, grad.shape[1])
        scatters = reduce_by_index(flat(messages), graph.sources, flat(out), "sum")
        yield from after("gather", partial(gather_into, messages, bags, grad), scatters)


def compact_sums(bags: Bags, grad: Tensor, out: Tensor) -> Peers:
    graph = bags.graph
    yield "sort, embedding_bag", lambda: sorted_bags(bags, grad, is_compact=True)
    if not bags.items_fit:
        return
    messages = grad.new_empty(graph.n, grad.shape[1])

    def coalesce() -> tuple[Tensor, Tensor]:
        """As embedding_bag's sparse gradient, which has a row for each item until the optimiser coalesces it."""
        rows = gather_into(messages, bags, grad)
        gradient = torch.sparse_coo_tensor(graph.sources[None], rows, bags.table.shape).coalesce()
        return gradient.values(), gradient.indices()

    def renumber() -> tuple[Tensor, Tensor]:
        ids, places = graph.short[1].unique(return_inverse=True)
        rows = gather_into(messages, bags, grad)
        return out[: len(ids)].zero_().scatter_add_(0, places[:, None].expand_as(rows), rows), ids

    yield "sparse gradient, coalesce", coalesce
    yield "unique, gather, scatter_add_", renumber


def of_table(bags: Bags, mode: str, is_compact: bool, out: Tensor) -> Peers:
    sums = compact_sums if is_compact else dense_sums
    if mode == "mean":
        sizes, shares = bags.graph.counts.clamp(min=1).float()[:, None], torch.empty_like(bags.grad_out)
        yield from after("divide", lambda: torch.div(bags.grad_out, sizes, out=shares), sums(bags, shares, out))
    else:
        yield from sums(bags, bags.grad_out, out)
    if is_compact:
        return
    yield "embedding_bag backward", lambda: dense_kernel(bags, mode, bags.graph.counts)
    if mode == "sum" and bags.is_sorted:
        matrix = bags.graph.csr(out.new_ones(bags.graph.n) if bags.weights is None else bags.weights)
        yield from optional.graphblas_product(matrix, bags.grad_out, "sum", transposed=True)


def sampled_dots(rows: Tensor, table: Tensor, ids: Tensor, groups: Tensor) -> Tensor:
    """<rows[groups[i]], table[ids[i]]>. Given the groups, the kernel reads no offsets."""
    return aten._embedding_bag_per_sample_weights_backward(rows, table, ids, groups[:1], groups, 0)


def of_weights(bags: Bags) -> Peers:
    graph = bags.graph
    yield "per_sample_weights backward", lambda: sampled_dots(bags.grad_out, bags.table, graph.sources, graph.targets)
    if bags.items_fit:
        yield from dot_peers(graph, bags.grad_out, bags.table, bags.is_sorted, torch.empty(graph.n))


def peers_for(case: Case, bags: Bags, screen: Screen, out: Tensor, only_own: bool = False) -> Peers:
    def chosen(peers: Peers) -> Peers:
        """Where a sparse gradient would not fit in memory, the others stand in."""
        every = dict(peers)
        own = {name: call for name, call in every.items() if only_own and name.endswith(OWN_CALLS)}
        return iter((own or every).items())

    if case.reducer in ("max", "argmax"):
        yield from chosen(of_maxima(bags, case.reducer == "argmax", out))
        return
    is_compact = case.operation.endswith("-compact")
    tables = chosen(of_table(bags, "mean" if case.reducer == "mean" else "sum", is_compact, out))
    if case.reducer != "weighted-sum":
        yield from tables
        return

    def fastest(step: str, peers: Peers) -> tuple[str, Call]:
        calls = dict(peers)
        name = screen.fastest(replace(case, reducer=step), bags.graph.n, calls)
        return name, calls[name]

    (table_name, table), (weights_name, weights) = (
        fastest("table", tables),
        fastest("weights", chosen(of_weights(bags))),
    )

    def both() -> Callable[[], tuple[object, ...]]:
        first, second = table(), weights()
        return lambda: (*tensors_of(first)[: 1 + is_compact], second)

    yield f"{table_name}; {weights_name}", both


def weighted_scatter_peers(src: Tensor, weights: Tensor, index: Tensor, grad_out: Tensor, out: Tensor) -> Peers:
    """With weights [t, n] and grad_out [t, m, d]."""
    (t, n), m, rows = weights.shape, grad_out.shape[1], grad_out.flatten(0, 1)
    ids, items = (index[:, None] + m * torch.arange(t)).flatten(), torch.arange(n).repeat_interleave(t)
    short_ids, offsets, factors = ids.int(), torch.arange(0, n * t + 1, t, dtype=torch.int32), weights.T.flatten()

    def dots() -> Tensor:
        return sampled_dots(src, rows, ids, items).view(n, t).T

    def bags() -> Tensor:
        return torch.embedding_bag(rows, short_ids, offsets, False, 0, False, factors, True)[0]

    yield "embedding_bag; per_sample_weights backward", lambda: (bags(), dots())
    matrix = torch.sparse_csr_tensor(offsets, short_ids, factors, (n, t * m))
    pattern = torch.sparse_csr_tensor(offsets, short_ids, torch.zeros_like(factors), (n, t * m))

    def products() -> tuple[Tensor, Tensor]:
        sampled = torch.sparse.sampled_addmm(pattern, src, rows.T, beta=0, out=pattern)
        return product(matrix, rows, out), sampled.values().view(n, t).T

    yield "sparse product; sampled_addmm", products
    if t == 1:
        spare, grad_weights = torch.empty_like(src), torch.empty(n)

        def gather() -> tuple[Tensor, Tensor]:
            torch.index_select(flat(rows), 0, index, out=flat(out))
            each = torch.mul(out, src, out=spare)
            return out.mul_(weights.T), each if src.shape[1] == 1 else torch.sum(each, 1, out=grad_weights)

        yield "gather, multiply", gather
