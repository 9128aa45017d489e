"""The seeded data: one large graph whose nodes are classified, and batches of small ones that are."""

from __future__ import annotations

import gzip
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from comparison.data import ZIPF_EXPONENT, seeded
from comparison.errors import ComparisonError
from torch import Tensor
from torch_geometric.utils import remove_self_loops, to_undirected

from .settings import Settings

CLASSES, BOND_TYPES = 16, 4
BATCHES = 20
ATOMS, RINGS = (12, 35), 2  # as in ZINC: 23 atoms and 25 bonds on average


@dataclass(frozen=True)
class Batch:
    x: Tensor
    edge_index: Tensor
    edge_attr: Tensor
    graph_of_node: Tensor | None
    labels: Tensor


def read_edges(path: Path) -> Tensor:
    """The lines that begin with two ids, which are renumbered from 0."""
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    pairs = [(int(source), int(target)) for source, target in re.findall(r"^(\d+)[ \t,]+(\d+)", text, re.MULTILINE)]
    if not pairs:
        raise ComparisonError(f"{path} has no line that begins with two ids")
    return torch.tensor(pairs).t().unique(return_inverse=True)[1]


def draw_edges(nodes: int, count: int, random: torch.Generator) -> Tensor:
    """One end follows Zipf's law, and the other is even."""
    shares = torch.arange(1, nodes + 1).pow(-ZIPF_EXPONENT)[torch.randperm(nodes, generator=random)]
    hubs = torch.multinomial(shares, count, replacement=True, generator=random)
    return torch.stack([hubs, torch.randint(nodes, (count,), generator=random)])


def batch_of(edges: Tensor, graph_of_node: Tensor | None, width: int, random: torch.Generator) -> Batch:
    """Undirected and sorted, as PyG's data sets are. A sparse matrix would treat loops and repeats differently."""
    nodes = int(edges.max()) + 1 if graph_of_node is None else len(graph_of_node)
    edge_index = to_undirected(remove_self_loops(edges)[0], num_nodes=nodes)
    answers = nodes if graph_of_node is None else int(graph_of_node[-1]) + 1
    return Batch(
        torch.randn(nodes, width, generator=random),
        edge_index,
        torch.randn(edge_index.shape[1], BOND_TYPES, generator=random),
        graph_of_node,
        torch.randint(CLASSES, (answers,), generator=random),
    )


def molecules(count: int, width: int, random: torch.Generator) -> Batch:
    """Each is a tree whose atoms hang on one of the three before them, with bonds that close rings."""
    sizes = torch.randint(*ATOMS, (count,), generator=random)
    firsts, graph_of_node = sizes.cumsum(0) - sizes, torch.repeat_interleave(sizes)
    atoms = torch.arange(len(graph_of_node))
    parents = torch.maximum(atoms - torch.randint(1, 4, atoms.shape, generator=random), firsts[graph_of_node])
    closers = (firsts + 5 + torch.rand(RINGS, count, generator=random) * (sizes - 6)).long().flatten()
    edges = torch.stack([torch.cat([atoms, closers]), torch.cat([parents, closers - 5])])
    return batch_of(edges, graph_of_node, width, random)


@cache
def batches_of(workload: str, settings: Settings) -> list[Batch]:
    random = seeded(1)
    if workload == "molecules":
        return [molecules(settings.molecules, settings.width, random) for _ in range(BATCHES)]
    if settings.graph:
        return [batch_of(read_edges(Path(settings.graph)), None, settings.width, random)]
    return [batch_of(draw_edges(settings.nodes, settings.edges // 2, random), None, settings.width, random)]


def description(workload: str, settings: Settings) -> str:
    if workload == "molecules":
        return f"Batches of {settings.molecules} molecules"
    (graph,) = batches_of(workload, settings)
    name = Path(settings.graph).name if settings.graph else "A generated graph"
    return f"{name}, with {len(graph.x):,} nodes and {graph.edge_index.shape[1]:,} edges"
