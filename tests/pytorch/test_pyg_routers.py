"""PyG's scatter, segment and softmax run on strew inside an accelerated model, and nowhere else."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from pyg_models import (
    EDGES,
    NODES,
    WIDTH,
    assert_close,
    build_kernels,
    compared,
    edges,
    features,
    graph_of_node,
    kernels_run,
    needs_torchscript,
    tied,
)
from strew_torch import pyg
from torch.utils.checkpoint import checkpoint
from torch_geometric import nn
from torch_geometric.typing import WITH_TORCH_SCATTER
from torch_geometric.utils import _scatter, scatter, segment, softmax

setup_module = build_kernels

OFFSETS = torch.tensor([0, 4, 4, 15, NODES])


class Calling(torch.nn.Module):
    """A user's model, which finds PyG's functions by the names that this file imported."""

    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *arguments):
        return self.function(*arguments)


def verbs_of(function, *arguments):
    return compared(Calling(function), *arguments)[1]


@pytest.mark.parametrize("reduce", ["sum", "add", "mean", "mul", "min", "max", "amax"])
def test_scatter(reduce):
    index = edges()[1]
    assert "reduce" in verbs_of(lambda x: scatter(x, index, reduce=reduce), tied(EDGES))
    assert "reduce" in verbs_of(lambda x: scatter(x, index.int(), -2, NODES, reduce), tied(2, EDGES, 3))


@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_segment(reduce):
    verbs = verbs_of(lambda x: segment(x, OFFSETS, reduce), tied())
    assert ("reduce" in verbs) == (reduce in ("sum", "mean") or WITH_TORCH_SCATTER)
    x = tied().index_fill(0, torch.arange(4), -torch.inf)
    assert_close(pyg.accelerate(Calling(lambda: segment(x, OFFSETS, reduce)))(), segment(x, OFFSETS, reduce))


def test_softmax():
    index = edges()[1]
    assert "softmax" in verbs_of(lambda x: softmax(x, index).mul_(2), features(EDGES, 3))
    assert "softmax" in verbs_of(lambda x: softmax(x, index, num_nodes=NODES, dim=-1), features(2, EDGES))
    assert "softmax" in verbs_of(lambda x: softmax(x, ptr=OFFSETS), features())


@pytest.mark.parametrize("pool", [nn.global_add_pool, nn.global_mean_pool, nn.global_max_pool])
def test_second_derivatives(pool):
    def force(x):
        return torch.autograd.grad(pool(x, 2 * graph_of_node()).square().sum(), x, create_graph=True)

    assert "reduce" in verbs_of(force, tied() + 0.5)


@pytest.mark.parametrize("reduce", ["sum", "mean"])
def test_strided_rows_ids_and_gradients(reduce):
    index = edges().t().contiguous()[:, 1]
    assert "reduce" in verbs_of(lambda x: scatter(x.t(), index, reduce=reduce).sum(0), features(WIDTH, EDGES))
    assert "reduce" in verbs_of(lambda x: scatter(x, index[:0], 0, 3, reduce), features(0, WIDTH))


def test_what_strew_leaves_to_pyg():
    index = torch.randperm(NODES)
    assert not verbs_of(lambda x: scatter(x, index, reduce="any"), features())
    assert not verbs_of(lambda x: x * scatter(index, index, reduce="mean")[:, None], features())
    assert not verbs_of(lambda x: softmax(x, index), features().double())


@pytest.mark.parametrize("pool", [nn.global_add_pool, nn.global_mean_pool, nn.global_max_pool])
def test_pooling(pool):
    assert "reduce" in compared(nn.Sequential("x, batch", [(pool, "x, batch -> x")]), tied(), graph_of_node())[1]


@pytest.mark.parametrize(
    ("make", "verb"),
    [
        (lambda: nn.PNAConv(WIDTH, 4, ["mean", "max", "min", "std"], ["amplification"], torch.ones(5)), "reduce"),
        (lambda: nn.EdgeConv(torch.nn.Linear(2 * WIDTH, 4)), "reduce"),
        (lambda: nn.GENConv(WIDTH, WIDTH, norm=None), "softmax"),
        (lambda: nn.AGNNConv(), "softmax"),
    ],
)
def test_other_layers(make, verb):
    assert verb in compared(make(), features(), edges(), tolerance=2e-4)[1]


def test_other_threads_and_later_calls_are_left_alone():
    def pool():
        return nn.global_add_pool(features(), graph_of_node())

    def interrupted():
        raise KeyboardInterrupt

    with kernels_run() as verbs, ThreadPoolExecutor(1) as thread:
        pyg.accelerate(Calling(lambda: thread.submit(pool).result()))()
        with pytest.raises(KeyboardInterrupt):
            pyg.accelerate(Calling(interrupted))()
        pool()
    assert not verbs


@needs_torchscript
def test_a_router_can_be_pickled_and_scripted():
    before = _scatter.scatter
    pyg.accelerate(Calling(None))
    assert scatter is not before
    assert pickle.loads(pickle.dumps((scatter, before))) == (scatter, before)
    x, index = features(), graph_of_node()
    assert_close(torch.jit.script(scatter)(x, index), before(x, index))


class Checkpointed(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.fused, self.other = nn.GATConv(WIDTH, WIDTH), nn.AGNNConv()

    def block(self, x, edge_index):
        return nn.global_max_pool(self.other(self.fused(x, edge_index), edge_index), graph_of_node())

    def forward(self, x, edge_index):
        return checkpoint(self.block, x, edge_index, use_reentrant=False)


def test_a_checkpoint_takes_the_same_path_twice():
    assert {"attention", "softmax"} <= set(compared(Checkpointed(), features(), edges())[1])
