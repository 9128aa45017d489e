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
