"""What the tests of strew_torch.pyg share: a graph, a model, and the comparison with plain PyG."""

import copy
import inspect
import os
import sys
import traceback
from contextlib import contextmanager
from unittest import mock

import pytest
import torch
from strew_torch import _native, pyg
from strew_torch._build import build
from strew_torch._catalog import graph_kernels, kernels_of
from torch.utils._pytree import tree_leaves, tree_map

# PyG 2.8 calls torch.jit.script when it is imported, and the newest torch has only the private name.
with mock.patch.object(torch.jit, "script", torch.jit._script.script, create=True):
    from torch_geometric import nn

NODES, TARGETS, EDGES, WIDTH = 23, 17, 90, 6

# Where torch_scatter is the stand-in, plain PyG's segments reach these verbs in the backward pass.
HAS_STAND_IN = "torch_scatter._conventions" in sys.modules
STAND_IN_GRADIENTS = {"gather", "reduce_backward"} if HAS_STAND_IN else set()
UNSORTED = ("gathered-float32-int64-sum", "gathered-float32-int64-mean", "weighted_gathered-float32-int64-sum")

needs_torchscript = pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this torch has no TorchScript")


def build_kernels():
    """Compiled together, which is quicker than one by one on first use."""
    plain = [kernels_of(name, "float32", "int64") for name in ("sum", "mul", "mean", "min", "max", "softmax")]
    plain.append([f"reduce-{kind}" for kind in UNSORTED])
    build(sorted(set(graph_kernels("float32")).union(*plain)), len(os.sched_getaffinity(0)))


def edges(sources=NODES, targets=NODES):
    """With loops, repeats, and a last node that has no edge."""
    drawn = torch.stack([torch.randint(sources - 1, (EDGES - 4,)), torch.randint(targets - 1, (EDGES - 4,))])
    drawn = drawn[:, drawn[0] != drawn[1]]
    special = torch.tensor([[2, 5, 1], [2, 5, 3]])
    return torch.cat([drawn, special[:, :2], special[:, 2:].expand(2, EDGES - 2 - drawn.shape[1])], 1)


def features(*shape):
    return torch.randn(*(shape or (NODES, WIDTH)))


def tied(*shape):
    """Values among which a min or max has ties, also at 0."""
    return torch.randint(-1, 2, shape or (NODES, WIDTH)).float()


def graph_of_node():
    return torch.arange(NODES) // 8


class Net(torch.nn.Module):
    """Two fused layers, one that is not, and pooling."""

    def __init__(self):
        super().__init__()
        self.gcn = nn.GCNConv(WIDTH, WIDTH)
        self.gat = nn.GATConv(WIDTH, 3, heads=2)
        self.other = nn.LEConv(WIDTH, WIDTH)

    def forward(self, x, edge_index, batch):
        x = self.gat(self.gcn(x, edge_index).relu(), edge_index)
        return nn.global_mean_pool(self.other(x, edge_index), batch)


@contextmanager
def kernels_run():
    """The verbs of the C interface that are called meanwhile, but for those inside the stand-in for torch_scatter.

    A fused layer's sum over unsorted edges counts as propagate.
    """
    verbs, verb_of = [], _native.verb_of

    def recorded(kernel):
        callers = {frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe())}
        if "torch_scatter" not in {name.partition(".")[0] for name in callers}:
            is_unsorted = {"strew_torch.pyg._convolutions", "strew_torch.pyg._unsorted"} <= callers
            verbs.append("propagate" if is_unsorted else kernel.partition("-")[0])
        return verb_of(kernel)

    with mock.patch.object(_native, "verb_of", recorded):
        yield verbs


def is_float(value):
    return isinstance(value, torch.Tensor) and value.is_floating_point() and not value.is_sparse_csr


def outcome(model, *args, **kwargs):
    """The results, and the gradients of the inputs and the parameters."""
    args, kwargs = tree_map(lambda v: v.detach().clone().requires_grad_() if is_float(v) else v, (args, kwargs))
    torch.manual_seed(1)
    results = tree_leaves(model(*args, **kwargs))
    torch.manual_seed(2)
    loss = sum((result * torch.randn(result.shape)).sum() for result in results if is_float(result))
    leaves = [*filter(is_float, tree_leaves((args, kwargs))), *model.parameters()]
    return results, torch.autograd.grad(loss, leaves, allow_unused=True, materialize_grads=True)


def assert_close(found, expected, tolerance=2e-5):
    torch.testing.assert_close(found, expected, rtol=tolerance, atol=tolerance)


def compared(model, *args, tolerance=2e-5, **kwargs):
    """Checks an accelerated copy against the model. Returns its report, and the verbs that it called."""
    accelerated = pyg.accelerate(copy.deepcopy(model))
    with kernels_run() as verbs:
        expected = outcome(model, *args, **kwargs)
        assert set(verbs) <= STAND_IN_GRADIENTS
        verbs.clear()
        found = outcome(accelerated, *args, **kwargs)
    assert_close(found, expected, tolerance)
    return pyg.report(accelerated), verbs


def assert_fused(model, *args, **kwargs):
    report, verbs = compared(model, *args, **kwargs)
    assert report and all(route.is_fused for route in report.values()), report
    assert {"propagate", "propagate_statistics", "attention"} & set(verbs)
    return verbs
