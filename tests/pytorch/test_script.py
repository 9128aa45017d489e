"""torch.jit's scripts and traces, where torch still has them."""

import io
import pickle

import pytest
import strew_torch as st
import torch
from torch import Tensor
from torch.testing import assert_close

pytestmark = pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="This torch has no TorchScript.")


class Layer(torch.nn.Module):
    def forward(self, x: Tensor, index: Tensor, nodes: Tensor) -> Tensor:
        weights = st.scatter_softmax(x[:, 0], index, dim_size=nodes.size(0))
        out = st.weighted_scatter(x, weights, index, dim_size=nodes.size(0))
        st.scatter_add(x, index, 0, out)  # Only the change to `out` is used.
        pooled = st.embedding_bag(index.unsqueeze(0), out, mode="sum")
        return pooled + st.scatter_max(x, index, 0, dim_size=nodes.size(0))[0] + st.scatter(x, index, 0).size(0)


def graph(nodes, edges):
    return (
        torch.randn(edges, 2, dtype=torch.float64, requires_grad=True),
        torch.randint(nodes, [edges]),
        torch.empty(nodes),
    )


@pytest.mark.filterwarnings("error::torch.jit.TracerWarning")
@pytest.mark.parametrize("is_traced", [False, True])
def test_a_saved_model_takes_graphs_of_any_size(is_traced):
    file = io.BytesIO()
    torch.jit.save(torch.jit.trace(Layer(), graph(3, 10)) if is_traced else torch.jit.script(Layer()), file)
    file.seek(0)
    loaded = torch.jit.load(file)
    for size in (5, 6, 7):  # The third run is optimised.
        arguments = graph(size, 4 * size)
        results = [model(*arguments) for model in (loaded, Layer())]
        assert_close(*((out, torch.autograd.grad(out.sin().sum(), arguments[0])) for out in results))


def test_a_function_keeps_its_name_and_its_manual():
    assert pickle.loads(pickle.dumps(st.scatter_mean)) is st.scatter_mean
    assert st.scatter_mean.__doc__.startswith("Each group's mean")


ON_GRAPHS = {
    "attention": lambda x, edges: st.attention(x, x, x, edges),
    "gat": lambda x, edges: st.gat_attention(x[:, 0], x[:, 1], x, edges),
    "gatv2": lambda x, edges: st.gatv2_attention(x, x, x[0], edges),
    "scores": lambda x, edges: st.edge_softmax(st.edge_dot(x, x, edges) + st.gatv2_scores(x, x, x[0], edges), edges),
}
WITH_SIZES = {
    "propagate": st.propagate,
    "relu": lambda x, edges: st.propagate_relu(x, x[edges[0]], edges),
    "graph": lambda x, edges: st.propagate(x, st.Graph(edges)),
    "graph of a size": lambda x, edges: st.propagate(x, st.Graph(edges, x.size(0))),
    "median": lambda x, edges: st.scatter_median(x[edges[0]], edges[1], 0, x.size(0)),
    "order_free": lambda x, edges: st.order_free.scatter(x[edges[0]], edges[1], 0, dim_size=x.size(0)),
}


@pytest.mark.parametrize("function", ON_GRAPHS.values(), ids=ON_GRAPHS)
def test_a_trace_takes_other_graphs(function):
    traced = torch.jit.trace(function, (torch.randn(4, 2), torch.randint(4, (2, 9))))
    arguments = torch.randn(7, 3), torch.randint(7, (2, 20))
    assert_close(traced(*arguments), function(*arguments))


@pytest.mark.parametrize("function", WITH_SIZES.values(), ids=WITH_SIZES)
def test_a_trace_that_would_fix_a_size_is_refused(function):
    with pytest.raises(NotImplementedError, match="would fix"):
        torch.jit.trace(function, (torch.randn(4, 2), torch.randint(4, (2, 9))))


def test_a_trace_takes_a_graph_made_beforehand():
    graph, x = st.Graph(torch.randint(4, (2, 9)), (4, 5)), torch.randn(4, 3)
    traced = torch.jit.trace(lambda x: st.propagate(x, graph, reduce="mean"), torch.randn(4, 2))
    assert_close(traced(x), st.propagate(x, graph, reduce="mean"))


def test_only_frozen_tables_can_be_traced():
    bags, example = st.EmbeddingBags([(5, 2)]), (torch.arange(3), torch.tensor([0, 3]))
    with pytest.raises(NotImplementedError, match="freeze"):
        torch.jit.trace(bags, example)
    for module in (bags.requires_grad_(False), bags.quantized()):
        torch.jit.save(torch.jit.trace(module, example), file := io.BytesIO())
        batch = torch.arange(5), torch.tensor([0, 1, 5])
        assert_close(torch.jit.load(io.BytesIO(file.getvalue()))(*batch), module(*batch))
