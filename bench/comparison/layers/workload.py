"""The graph of a case, and the operands of its layer."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ..cases import File, Generated
from ..data import pool, seeded
from ..fused.workload import VALUE_STEPS, draw_graph, draw_weights
from ..library import Edges, Library
from .cases import BIPARTITE, IRREGULAR

LEAKY_SLOPE = 0.2


def draw_irregular(edges: int, source_count: int, target_count: int) -> Edges:
    """A hub at either end, self-loops and repeated edges, in no order. Nodes 0, 5, 10 and the last are isolated."""
    random = seeded(7)

    def ends(count: int) -> Tensor:
        connected = torch.tensor([node for node in range(count - 1) if node % 5])
        return connected[torch.randint(len(connected), (edges,), generator=random)]

    sources, targets = ends(source_count), ends(target_count)
    into_hub, from_hub, loops, originals, repeats = (slice(k, None, 8) for k in range(5))
    targets[into_hub] = 1
    sources[from_hub] = 2
    sources[loops] = targets[loops] = ends(min(source_count, target_count))[loops]
    sources[repeats], targets[repeats] = sources[originals].clone(), targets[originals].clone()
    order = torch.randperm(edges, generator=random)
    return Edges(sources[order], targets[order], source_count, target_count)


def edges_of(library: Library, source: Generated | File) -> Edges:
    if isinstance(source, File):
        return library.read(source)
    if source in (IRREGULAR, BIPARTITE):
        return draw_irregular(source.items, IRREGULAR.groups, source.groups)
    return draw_graph(source)


class Graph:
    """strew gets the edges as they come. PyG gets them in the order that make_graph promises, sorted by torch."""

    def __init__(self, library: Library, source: Generated | File) -> None:
        edges = edges_of(library, source)
        self.handle = library.make_graph(edges)
        self.edge_index = torch.stack([edges.sources, edges.targets])[:, torch.argsort(edges.targets, stable=True)]
        self.n, self.size = len(edges.sources), (edges.source_count, edges.target_count)
        self.out_degrees = torch.bincount(edges.sources, minlength=edges.source_count)
        self.in_degrees = torch.bincount(edges.targets, minlength=edges.target_count)


@dataclass(frozen=True)
class Operand:
    values: Tensor
    terms: Tensor  # the edges behind each row of its gradient
    is_mean: bool = False  # whether their softmax weights add up to 1


def draw(seed: int, rows: int, *shape: int) -> Tensor:
    """So coarse that sums of products are exact, and that the kink of a relu is often met."""
    return pool(seed, VALUE_STEPS).rows(rows, torch.Size(shape).numel()).view(rows, *shape)


def draw_grad_out(targets: int, row: tuple[int, ...]) -> Tensor:
    """Every other node gets no gradient in one head, as behind a relu. Its other heads must not suffer."""
    values, nodes = draw(9, targets, *row).clone(), torch.arange(0, targets, 2)
    values[nodes, nodes // 2 % row[0]] = 0
    return values


def operands_of(layer: str, graph: Graph, row: tuple[int, ...]) -> list[Operand]:
    """In the order of strew_layer_kind. `row` is the shape of a message."""

    def of_sources(seed: int, shape: tuple[int, ...]) -> Operand:
        return Operand(draw(seed, graph.size[0], *shape), graph.out_degrees)

    def of_targets(shape: tuple[int, ...]) -> Operand:
        return Operand(draw(8, graph.size[1], *shape), graph.in_degrees, is_mean=True)

    def of_edges(values: Tensor) -> Operand:
        return Operand(values, torch.ones(graph.n, dtype=torch.int64))

    x = of_sources(2, row)
    match layer:
        case "gine":
            return [x, of_edges(draw(6, graph.n, *row))]
        case "schnet":
            return [x, of_edges(draw(6, graph.n, *row)), of_edges(draw_weights(graph.n))]
        case "gat":
            return [x, of_sources(6, row[:1]), of_targets(row[:1])]
        case "gatv2":
            return [x, of_targets(row), Operand(draw(6, 1, *row), torch.tensor([graph.n]))]
        case "transformer":
            return [x, of_sources(6, row), of_targets(row)]
    return [x]
