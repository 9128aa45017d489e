"""Sums over the neighbours in a small graph, by its edges as they come.

Each batch of small graphs has new edges, and sorting them costs more than the few calls on them would save.
"""

from __future__ import annotations

from types import SimpleNamespace

import torch
from torch import Tensor

from .._arguments import Groups, Items, Outputs
from .._native import reducer_code, run
from .._operator import define

MOST_EDGES = 1 << 15


def takes(x: Tensor, weight: Tensor | None, edges: int) -> bool:
    if weight is not None and (weight.dim() != 1 or weight.dtype != torch.float32 or weight.requires_grad):
        return False
    return bool(edges <= MOST_EDGES and x.is_cpu and x.dim() == 2 and x.dtype == torch.float32)


def sum_unsorted(x: Tensor, weight: Tensor | None, sources: Tensor, targets: Tensor, size: int) -> Tensor:
    out, form = x.new_empty((size, x.shape[1])), "gathered" if weight is None else "weighted_gathered"
    fields = Items.of(form, x, sources, weights=weight), Groups.of("index", targets), Outputs.of([out])
    run(f"reduce-{form}-float32-int64-sum", 0, *fields, reducer_code("sum"))
    return out


def against_the_edges(_: str, call: SimpleNamespace, grad: Tensor) -> Tensor:
    return total(grad, call.weight, call.targets, call.sources, call.rows)


total = define(
    sum_unsorted,
    lambda x, weight, sources, targets, size: x.new_empty((size, x.shape[1])),
    save=lambda call: {"weight": call.weight, "sources": call.sources, "targets": call.targets, "rows": len(call.x)},
    gradient=against_the_edges,
    unfused=lambda x, weight, sources, targets, size: x.new_zeros((size, x.shape[1])).index_add(
        0, targets, x[sources] if weight is None else x[sources] * weight[:, None]
    ),
    is_aligned=False,
)


def mean(x: Tensor, weight: Tensor | None, sources: Tensor, targets: Tensor, size: int) -> Tensor:
    return total(x, weight, sources, targets, size) / targets.bincount(minlength=size).clamp_(min=1).unsqueeze(1)


REDUCERS = {"sum": total, "mean": mean}
