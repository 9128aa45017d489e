"""Sums that depend on no order: the same bits for shuffled items, in results and in gradients."""

from functools import partial

import pytest
import torch
from strew_torch import order_free
from strew_torch._build import build
from strew_torch._catalog import kernels_of
from torch.testing import assert_close

assert_same_bits = partial(assert_close, rtol=0, atol=0)
NODES, EDGES = 7, 500


@pytest.fixture(scope="module", autouse=True)
def kernels():
    build(kernels_of("order_free", "bfloat16", "int64"))


def spread_out(*shape):
    return (torch.randn(shape) * 10 ** torch.randn(shape)).requires_grad_()


def layer(x, edges, reduce="mean"):
    return order_free.scatter(order_free.index_select(x, 0, edges[0]), edges[1], 0, dim_size=NODES + 1, reduce=reduce)


def layer_by_torch(x, edges, reduce="mean"):
    out, index = x.new_zeros(NODES + 1, x.shape[1]), edges[1, :, None].expand(-1, x.shape[1])
    return out.scatter_reduce(0, index, x[edges[0]], reduce, include_self=False)


def derivatives(function, x, *arguments):
    out = function(x, *arguments)
    (first,) = torch.autograd.grad(out, x, out, create_graph=True)
    return (
        out,
        first,
        torch.autograd.grad(first, x, x)[0],
        torch.func.jvp(lambda x: function(x, *arguments), (x,), (x,))[1],
    )


@pytest.mark.parametrize("reduce", ["sum", "mean"])
def test_shuffled_edges_give_the_same_bits(reduce):
    x, edges = spread_out(NODES, 5), torch.randint(NODES, (2, EDGES))
    shuffled = edges[:, torch.randperm(EDGES)]
    actual = derivatives(layer, x, edges, reduce)
    assert_same_bits(actual, derivatives(layer, x, shuffled, reduce))
    assert_close(actual, derivatives(layer_by_torch, x.double(), edges, reduce), check_dtype=False, rtol=1e-4, atol=0)
    assert not torch.equal(layer_by_torch(x, edges, reduce), layer_by_torch(x, shuffled, reduce))


def test_offsets_give_the_bits_of_an_index():
    x, (index, order) = spread_out(2, EDGES), (unsorted := torch.randint(NODES, (EDGES,))).sort()
    indptr = torch.searchsorted(index, torch.arange(NODES + 1))[None]
    by_offsets = derivatives(lambda x: order_free.segment_csr(x[:, order], indptr, reduce="mean"), x)
    assert_same_bits(by_offsets, derivatives(lambda x: order_free.scatter(x, unsorted, reduce="mean"), x))


def test_shuffled_bags_give_the_same_bits():
    table, ids, weights = spread_out(NODES, 5), torch.randint(NODES, (4, 50)), torch.rand(4, 50)
    bags, places = torch.tensor([3, 2, 1, 0]), torch.randperm(50)

    def pooled(table, ids, weights, by=order_free.embedding_bag):
        return by(ids, table, mode="sum", per_sample_weights=weights)

    actual = derivatives(pooled, table, ids, weights)
    shuffled = derivatives(lambda x: pooled(x, ids[bags][:, places], weights[bags][:, places])[bags], table)
    assert_same_bits(actual, shuffled)
    expected = pooled(table.double(), ids, weights.double(), torch.nn.functional.embedding_bag)
    assert_close(actual[0], expected.float(), rtol=1e-4, atol=1e-4)


def test_compile_vmap_autocast_and_16_bits():
    x, edges = spread_out(NODES, 5), torch.randint(NODES, (2, EDGES))
    torch.compiler.reset()
    outs = torch.compile(layer, fullgraph=True, backend="aot_eager")(x, edges), layer(x, edges)
    assert_same_bits(*((out, torch.autograd.grad(out, x, out)) for out in outs))
    assert_same_bits(torch.vmap(layer, (0, None))(torch.stack([x, -x]), edges), torch.stack([outs[1], -outs[1]]))
    with torch.autocast("cpu"):
        assert_same_bits(layer(x.bfloat16(), edges), layer(x.bfloat16().float(), edges).bfloat16())


def test_mistakes():
    x, index = torch.ones(2), torch.tensor([0, 2])
    with pytest.raises(TypeError, match="float64"):
        order_free.scatter(x.double(), index)
    with pytest.raises(ValueError, match="reduce is 'max'"):
        order_free.scatter(x, index, reduce="max")
    with pytest.raises(IndexError, match="= 2"):
        order_free.scatter(x, index, dim_size=2)
    with pytest.raises(IndexError, match="= 2"):
        order_free.embedding_bag(index[None], x[:, None])
