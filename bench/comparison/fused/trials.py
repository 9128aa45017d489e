"""Puts together the data, the peers and strew's call."""

from __future__ import annotations

from functools import lru_cache, partial

import torch

from ..arguments import Groups, Items, Quantized, Table
from ..cases import TYPES, Case
from ..data import bytes_of, pool
from ..library import Library
from ..screen import Screen
from ..trial import Call, Output, Peers, Trial
from . import peers
from .cases import form_of
from .workload import VALUE_STEPS, Graph, draw_quantized, draw_weights, graph_of, require_memory


def bytes_read(table: Table, rows: int) -> int:
    """The bytes of the rows in use. A row counts once, however often it is looked up."""
    return rows * bytes_of((table.packed if isinstance(table, Quantized) else table)[0])


class Trials:
    def __init__(self, library: Library, _: Screen) -> None:
        self._library = library
        self._tables, self._others = pool(2, VALUE_STEPS), pool(6, VALUE_STEPS)
        self._graph = lru_cache(maxsize=1)(partial(graph_of, library))
        self._quantized = lru_cache(maxsize=6)(draw_quantized)

    def make(self, case: Case) -> Trial:
        graph = self._graph(case.input.ids, case.operation == "bag")
        require_memory(case.input.ids, graph.rows, case.input.width)
        if case.operation.endswith("-csr"):
            graph = graph.by_target
        if case.operation == "weighted-scatter":
            return self._weighted_scatter(case, graph)
        return self._dot(case, graph) if case.operation.startswith("dot") else self._reduce(case, graph)

    def _table(self, case: Case, rows: int) -> tuple[Table, torch.dtype]:
        """The table, and the type of weights and results."""
        name = TYPES[case.input.types][0]
        if name.startswith("quantized"):
            return self._quantized(rows, case.input.width, int(name.removeprefix("quantized"))), torch.float32
        dtype = getattr(torch, name)
        return self._tables.rows(rows, case.input.width).to(dtype), dtype

    def _reduce(self, case: Case, graph: Graph) -> Trial:
        form, reducer, width = form_of(case), case.reducer.removeprefix("weighted-"), case.input.width
        table, dtype = self._table(case, graph.rows)
        addend = self._others.rows(graph.n, width) if case.operation.startswith("relu") else None
        out, peer_out = (torch.full((graph.m, width), torch.nan, dtype=dtype) for _ in range(2))

        def weights_of(edges: Graph) -> torch.Tensor | None:
            return edges.weights.to(dtype) if form == "weighted_gathered" else None

        def call(edges: Graph, groups: Groups) -> Call:
            if addend is not None:
                return self._library.relu_message(table, edges.sources, addend, groups, [out], reducer)
            items = Items.of(form, table, edges.sources, weights=weights_of(edges))
            return self._library.reduce(items, groups, [out], reducer)

        is_unsorted = case.operation.endswith("-index")
        ids = graph.targets if is_unsorted else graph.offsets
        groups, peers_graph, twins = Groups.of("index" if is_unsorted else "offsets", ids), graph, {}
        if case.operation == "message-plan":  # strew keeps the edges in their order; the others get them sorted
            groups, peers_graph = self._library.make_plan(graph.targets, graph.m), graph.by_target
            twins = {"CSR": call(peers_graph, Groups.of("offsets", graph.offsets))}

        def its_peers() -> Peers:
            if isinstance(table, Quantized) or (addend is None and not is_unsorted):
                return peers.bag_peers(peers_graph, table, weights_of(peers_graph), reducer, peer_out)
            if addend is None:
                return peers.index_peers(graph, table, weights_of(graph), reducer, peer_out)
            return peers.relu_peers(graph, table, addend, not is_unsorted, peer_out)

        read = bytes_read(table, graph.rows_read) + bytes_of(graph.sources, ids, weights_of(graph), addend)
        outputs = [Output(out, graph.counts)]
        return Trial(call(graph, groups), outputs, its_peers, peer_out, graph.n, graph.m, read, twins=twins)

    def _dot(self, case: Case, graph: Graph) -> Trial:
        is_sorted, width = case.operation == "dot-csr", case.input.width
        of_target, of_source = self._others.rows(graph.m, width), self._tables.rows(graph.rows, width)
        form, ids = ("expanded", graph.offsets) if is_sorted else ("gathered", graph.targets)
        out, peer_out = (torch.full((graph.n,), torch.nan) for _ in range(2))
        rows_read = graph.rows_read + int(graph.counts.count_nonzero())
        return Trial(
            strew=self._library.dot(
                Items.of(form, of_target, ids), Items.of("gathered", of_source, graph.sources), out
            ),
            outputs=[Output(out, torch.ones(graph.n, dtype=torch.int64))],
            peers=lambda: peers.dot_peers(graph, of_target, of_source, is_sorted, peer_out),
            peer_out=peer_out,
            items=graph.n,
            groups=graph.n,
            input_bytes=bytes_read(of_source, rows_read) + bytes_of(ids, graph.sources),
        )

    def _weighted_scatter(self, case: Case, graph: Graph) -> Trial:
        has_rows, t = case.input.weight_rows > 0, max(case.input.weight_rows, 1)
        src, weights = self._tables.rows(graph.n, case.input.width), draw_weights(t, graph.n)
        out, peer_out = (torch.full((t, graph.m, case.input.width), torch.nan) for _ in range(2))
        its_weights, its_out = (weights, out) if has_rows else (weights[0], out[0])
        return Trial(
            strew=self._library.weighted_scatter(src, its_weights, graph.targets, [its_out], "sum"),
            outputs=[Output(out, graph.counts.repeat(t))],
            peers=lambda: peers.weighted_scatter_peers(src, weights, graph.targets, peer_out),
            peer_out=peer_out,
            items=graph.n,
            groups=t * graph.m,
            input_bytes=bytes_of(src, weights, graph.targets),
        )
