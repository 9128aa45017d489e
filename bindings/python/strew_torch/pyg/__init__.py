"""Runs models of PyTorch Geometric on strew. See docs/pyg.md in its repository.

PyG is imported by the first call, so that strew_torch does not need it.
"""

from __future__ import annotations

from typing import TypeVar

from torch.nn import Module

from ._report import Report, Route

Model = TypeVar("Model", bound=Module)

__all__ = ["Report", "Route", "accelerate", "report", "restore"]


def accelerate(model: Model) -> Model:
    """Makes the model run on strew, in place, and returns it. Its parameters, results and gradients stay the same.

    - GCNConv, SAGEConv, GraphConv, GINConv, GINEConv, GATConv, GATv2Conv and TransformerConv run on fused calls.
    - Other layers, and those with a hook, an option or an input that has no fused call, keep PyG's own path.
    - On that path, and in pooling, PyG's `scatter`, `segment` and `softmax` are strew's while the model runs.
    """
    from . import _model

    _model.accelerate(model)
    return model


def restore(model: Model) -> Model:
    """Undoes `accelerate`, in place, and returns the model."""
    from . import _model

    _model.restore(model)
    return model


def report(model: Module) -> Report:
    """Which of the model's message passing layers are fused, and why the others are not. It prints as a table.

    It goes by each layer's present options and hooks, and by the inputs of its last call.
    """
    from . import _model

    return _model.report(model)
