"""embedding_bag_backward, for bags and for messages, and weighted_scatter_backward."""

from __future__ import annotations

from functools import lru_cache, partial

import torch

from ..arguments import Groups, Items
from ..cases import Case
from ..data import bytes_of, pool
from ..fused.workload import VALUE_STEPS, Graph, draw_weights, graph_of, require_memory
from ..library import Library
from ..screen import Screen
from ..slack import exact, rounded
from ..trial import Output, Trial
from .cases import has_weights
from .table_peers import Bags, peers_for, weighted_scatter_peers, winners


def one_each(tensor: torch.Tensor) -> Output:
    return Output(tensor, torch.ones(len(tensor), dtype=torch.int64))


def saved_maxima(graph: Graph, table: torch.Tensor) -> list[torch.Tensor]:
    """What strew's argmax gives. torch has the winning row, whose first look-up in the bag is the position."""
    values, rows = winners(graph, table)
    keys, order = (graph.targets * graph.rows + graph.sources).sort(stable=True)
    found = torch.searchsorted(keys, torch.arange(graph.m)[:, None] * graph.rows + rows).clamp_(max=graph.n - 1)
    return [values, order[found].masked_fill_(graph.counts[:, None] == 0, graph.n)]


class TableTrials:
    def __init__(self, library: Library, screen: Screen) -> None:
        self._library, self._screen = library, screen
        self._tables, self._upstream = pool(2, VALUE_STEPS), pool(6, VALUE_STEPS)
        self._graph = lru_cache(maxsize=1)(partial(graph_of, library))

    def make(self, case: Case) -> Trial:
        graph = self._graph(case.input.ids, case.operation.startswith("grad-bag"))
        require_memory(case.input.ids, graph.rows, case.input.width)
        if case.operation == "grad-weighted-scatter":
            return self._weighted_scatter(case, graph)
        return self._bags(case, graph.by_target if case.operation.endswith("-csr") else graph)

    def _bags(self, case: Case, graph: Graph) -> Trial:
        width, is_sorted = case.input.width, not case.operation.endswith("-index")
        table, grad_out = self._tables.rows(graph.rows, width), self._upstream.rows(graph.m, width)
        weights, reducer = (graph.weights, "sum") if has_weights(case) else (None, case.reducer)
        ids = graph.offsets if is_sorted else graph.targets
        saved = saved_maxima(graph, table) if reducer == "argmax" else []

        uses, slack = torch.bincount(graph.sources, minlength=graph.rows), rounded(1) if reducer == "mean" else exact
        if case.operation.endswith("-compact"):  # a caller who does not know the count leaves room for the most
            room, used = min(graph.n, graph.rows), graph.rows_read
            grad_table, distinct = torch.empty(room, width), torch.empty(room, dtype=torch.int64)
            extras = {"distinct_ids": distinct, "count": torch.empty(1, dtype=torch.int64)}
            outputs = [Output(grad_table[:used], uses[uses > 0], slack), one_each(distinct[:used])]
        else:
            grad_table, extras = torch.empty_like(table), {}
            outputs = [Output(grad_table, uses, slack)]
        read = bytes_of(grad_out, graph.sources, ids, weights, *saved[1:])
        if case.reducer == "weighted-sum":
            extras["grad_weights"] = torch.empty(graph.n)
            outputs.append(one_each(extras["grad_weights"]))
        if case.reducer in ("weighted-sum", "max"):
            read += graph.rows_read * table[0].nbytes

        items = Items.of(
            "weighted_gathered" if has_weights(case) else "gathered", table, graph.sources, weights=weights
        )
        groups, peer_out = Groups.of("offsets" if is_sorted else "index", ids), torch.empty_like(grad_table)
        bags = Bags(graph, is_sorted, table, weights, grad_out)
        return Trial(
            strew=self._library.bag_backward(items, groups, saved, [grad_out], grad_table, reducer, **extras),
            outputs=outputs,
            peers=lambda: peers_for(case, bags, self._screen, peer_out),
            own_calls=lambda: peers_for(case, bags, self._screen, peer_out, only_own=True),
            peer_out=peer_out,
            items=graph.n,
            groups=graph.m,
            input_bytes=read,
        )

    def _weighted_scatter(self, case: Case, graph: Graph) -> Trial:
        has_rows, t, width = case.input.weight_rows > 0, max(case.input.weight_rows, 1), case.input.width
        src, weights = self._tables.rows(graph.n, width), draw_weights(t, graph.n)
        grad_out = self._upstream.rows(t * graph.m, width).view(t, graph.m, width)
        grad_src, grad_weights, peer_out = torch.empty_like(src), torch.empty_like(weights), torch.empty_like(src)
        its_weights, its_grad_out, its_grad_weights = (
            x if has_rows else x[0] for x in (weights, grad_out, grad_weights)
        )
        return Trial(
            strew=self._library.weighted_scatter_backward(
                src, its_weights, graph.targets, [], [its_grad_out], grad_src, its_grad_weights, "sum"
            ),
            outputs=[one_each(grad_src), one_each(grad_weights.view(-1))],
            peers=lambda: weighted_scatter_peers(src, weights, graph.targets, grad_out, peer_out),
            peer_out=peer_out,
            items=graph.n,
            groups=t * graph.m,
            input_bytes=bytes_of(src, weights, graph.targets, grad_out),
        )
