"""Puts together the data, the peers and strew's call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import torch
from torch import Tensor

from ..cases import Case
from ..data import bytes_of
from ..fused.workload import require_memory
from ..library import Library
from ..screen import Screen
from ..slack import exact
from ..trial import Output, Peers, Trial
from .cases import HEADS_BY_WIDTH, LAYERS, TRAIN, layer_of
from .peers import FORWARDS, Forward, step
from .workload import LEAKY_SLOPE, Graph, Operand, draw_grad_out, operands_of

ATTENTION_ERROR = 1e-5  # against PyG in double, for terms of about 1


def attention_slack(expected: Tensor, counts: Tensor) -> Tensor:
    """The errors of `counts` terms add up at random."""
    return (expected.abs() + counts.sqrt()) * ATTENTION_ERROR


def output_like(operand: Operand, attends: bool) -> Output:
    """No count is 0, so that an isolated node too is compared with PyG's."""
    counts = operand.terms.clamp(min=1, max=1 if operand.is_mean else None)
    return Output(torch.full_like(operand.values, torch.nan), counts, attention_slack if attends else exact)


def checked_in_double(forward: Forward, operands: Sequence[Tensor], grad_out: Tensor | None) -> Callable[[], object]:
    """Runs in float, to be timed. But PyG's sums of a hub then lose more digits than a useful check can allow."""
    step(forward, operands, grad_out)
    return lambda: step(forward, [operand.double() for operand in operands], grad_out)


class Trials:
    def __init__(self, library: Library, _: Screen) -> None:
        self._library = library
        self._graph = lru_cache(maxsize=1)(partial(Graph, library))

    def make(self, case: Case) -> Trial:
        layer, width, attends = layer_of(case), case.input.width, case.reducer == "attention"
        graph = self._graph(case.input.ids)
        require_memory(case.input.ids, max(graph.size), width)
        row = (HEADS_BY_WIDTH[width], width // HEADS_BY_WIDTH[width]) if attends else (width,)
        operands = operands_of(layer, graph, row)
        values = [operand.values for operand in operands]
        upstream = Operand(draw_grad_out(graph.size[1], row), graph.in_degrees, is_mean=True)
        grad_out = upstream.values if case.operation.startswith(TRAIN) else None
        out, *gradients = (output_like(operand, attends) for operand in (upstream, *operands))

        def peers() -> Peers:
            for name, forward in FORWARDS[layer](graph, row):
                yield name, partial(checked_in_double if attends else step, forward, values, grad_out)

        strew = self._library.layer(
            list(LAYERS).index(layer),
            graph.handle,
            values,
            [gradient.tensor for gradient in gradients],
            factor=row[-1] ** -0.5 if layer == "transformer" else LEAKY_SLOPE,
            out=out.tensor,
            stats=torch.empty(graph.size[1], row[0], 2) if attends else None,
            grad_out=grad_out,
        )
        return Trial(
            strew=strew,
            outputs=[out] if grad_out is None else [out, *gradients],
            peers=peers,
            peer_out=torch.empty(0),  # PyG allocates its results
            items=graph.n,
            groups=graph.size[1],
            input_bytes=bytes_of(graph.edge_index, grad_out, *values),
        )
