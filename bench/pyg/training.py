"""The models, and a training step as each contender takes it."""

from __future__ import annotations

from collections.abc import Callable

import strew_torch
import torch
from torch import Tensor
from torch.nn import Linear, Module, ModuleList, ReLU, Sequential, functional
from torch_geometric import nn
from torch_geometric.utils import to_torch_csr_tensor

from .settings import Settings
from .workloads import BOND_TYPES, CLASSES, Batch

LAYERS, HEADS = 2, 4


def convolution(model: str, settings: Settings, is_cached: bool) -> Module:
    width = settings.width
    attention = {"in_channels": width, "out_channels": width // HEADS, "heads": HEADS, "dropout": settings.dropout}
    makers: dict[str, Callable[[], Module]] = {
        "GCN": lambda: nn.GCNConv(width, width, cached=is_cached),
        "SAGE": lambda: nn.SAGEConv(width, width),
        "GIN": lambda: nn.GINConv(perceptron(width)),
        "GINE": lambda: nn.GINEConv(perceptron(width), edge_dim=BOND_TYPES),
        "GAT": lambda: nn.GATConv(**attention),
        "GATv2": lambda: nn.GATv2Conv(**attention),
        "Transformer": lambda: nn.TransformerConv(**attention),
    }
    return makers[model]()


def perceptron(width: int) -> Module:
    return Sequential(Linear(width, width), ReLU(), Linear(width, width))


class Classifier(Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, model: str, settings: Settings, is_cached: bool) -> None:
        super().__init__()
        self.convolutions = ModuleList(convolution(model, settings, is_cached) for _ in range(LAYERS))
        self.head = Linear(settings.width, CLASSES)

    def forward(self, x: Tensor, edges: tuple[Tensor, ...], graph_of_node: Tensor | None) -> Tensor:
        for layer in self.convolutions:
            x = layer(x, *edges).relu()
        return self.head(x if graph_of_node is None else nn.global_mean_pool(x, graph_of_node))


class Trainer:
    """Every contender starts from the same parameters. PyG at its best also keeps GCN's normalisation."""

    def __init__(self, model: str, contender: str, batches: list[Batch], settings: Settings) -> None:
        torch.manual_seed(0)
        self.model = Classifier(model, settings, is_cached=contender in ("compiled", "sparse"))
        self.optimizer = torch.optim.Adam(self.model.parameters())
        self.batches, self.has_edge_features = batches, model == "GINE"
        self.forward = torch.compile(self.model) if contender == "compiled" else self.model
        self.edges = batches[0].edge_index.clone()
        if contender == "sparse":
            self.edges = to_torch_csr_tensor(self.edges.flip(0), size=len(batches[0].x))
        if contender == "strew":
            strew_torch.pyg.accelerate(self.model)

    def step(self, batch: Batch) -> Tensor:
        """Batches bring a new edge_index each time, as from a loader."""
        edge_index = self.edges if len(self.batches) == 1 else batch.edge_index.clone()
        edges = (edge_index, batch.edge_attr) if self.has_edge_features else (edge_index,)
        self.optimizer.zero_grad()
        out = self.forward(batch.x, edges, batch.graph_of_node)
        functional.cross_entropy(out, batch.labels).backward()
        self.optimizer.step()
        return out.detach()

    def epoch(self) -> None:
        for batch in self.batches:
            self.step(batch)

    def first_step(self) -> list[Tensor]:
        """The output, and all gradients in one vector."""
        torch.manual_seed(1)
        out = self.step(self.batches[0])
        return [out, torch.cat([parameter.grad.flatten() for parameter in self.model.parameters()])]
