"""torch.library's own checks, torch.compile, torch.vmap and torch.func."""

import pytest
import strew_torch as st
import torch
from calls import CALLS, INDEX, INDPTR
from torch.testing import assert_close
from torch.utils._pytree import tree_map

every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def doubles(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def with_gradients(out, values):
    return out, torch.autograd.grad(out.sin().sum(), values, materialize_grads=True)


IDS, OFFSETS = INDEX[:, None], INDPTR[:, None]
SAMPLES = [
    ("reduce", lambda: (doubles(2, 6).t(), IDS, "index", 0, None, "mean")),
    ("reduce", lambda: (doubles(6, 2), OFFSETS, "offsets", 0, 3, "sum")),
    ("arg_reduce", lambda: (doubles(6, 2), IDS, "index", 0, 4, "argmin")),
    ("gather", lambda: (doubles(3, 2), OFFSETS, "offsets", 0, None)),
    ("softmax", lambda: (doubles(2, 6).t(), IDS, 0, None, False)),
    ("reduce_backward", lambda: (doubles(4, 2), doubles(6, 2), None, IDS, "index", 0, "stddev")),
    ("softmax_backward", lambda: (doubles(6, 2), doubles(6, 2), IDS, 0, 4, True)),
    ("weighted_scatter", lambda: (doubles(6, 2), doubles(3, 6), INDEX, 0, None, "sum")),
    ("weighted_scatter_backward", lambda: (doubles(4, 2), doubles(6, 2), doubles(6), INDEX, 0, "sum", True)),
    ("bag", lambda: (doubles(4, 2), doubles(6), INDEX, INDPTR, 0, "sum")),
    ("bag_backward", lambda: (doubles(3, 2), doubles(4, 2), doubles(6), INDEX, INDPTR, None, "sum", False)),
]


@pytest.mark.parametrize(("name", "arguments"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_opcheck(name, arguments):
    torch.library.opcheck(getattr(torch.ops.strew, name).default, arguments())


@every_call
def test_compiles_into_one_graph(call):
    torch.compiler.reset()
    values, compiled = call.values(), torch.compile(call.function, fullgraph=True, backend="aot_eager")
    assert_close(with_gradients(compiled(call.ids, *values), values), with_gradients(call(*values), values))


def test_frequencies_scale_a_compiled_or_mapped_gradient():
    def pooled(table):
        return st.embedding_bag(INDEX.reshape(2, 3), table, scale_grad_by_freq=True, mode="sum")

    torch.compiler.reset()
    table = doubles(4, 2)
    compiled = torch.compile(pooled, fullgraph=True, backend="aot_eager")
    for out in (compiled(table), torch.vmap(pooled)(table[None])):
        assert torch.autograd.grad(out.sum(), table)[0][:, 0].tolist() == [1, 1, 0, 1]


def attention(x, scores, source, target):
    weights = st.scatter_softmax(scores, target, 0, x.shape[0])
    means = st.scatter_mean(x[source], target, 0, None, x.shape[0])
    return st.weighted_scatter(x[source], weights, target, 0, x.shape[0]) + means


def test_inductor_compiles_once_for_graphs_of_any_size():
    torch.compiler.reset()
    compiled = torch.compile(attention, fullgraph=True, dynamic=True)
    for k, (nodes, edges) in enumerate([(5, 20), (9, 31)]):
        values, graph = (doubles(nodes, 3), doubles(edges)), [torch.randint(nodes, [edges]) for _ in range(2)]
        with torch.compiler.set_stance("fail_on_recompile" if k else "default"):
            actual = compiled(*values, *graph)
        assert_close(with_gradients(actual, values), with_gradients(attention(*values, *graph), values))


@pytest.mark.parametrize("fullgraph", [False, True])
def test_a_compiled_size_follows_the_ids(fullgraph):
    torch.compiler.reset()
    x = doubles(6)
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=fullgraph):
        compiled = torch.compile(st.scatter_mean, fullgraph=fullgraph, backend="aot_eager")
        for index in (INDEX, INDEX * 2):
            assert_close(with_gradients(compiled(x, index), x), with_gradients(st.scatter_mean(x, index), x))


def test_an_exported_program_runs_the_operators():
    class Pool(torch.nn.Module):
        def forward(self, x, index):
            return st.scatter_mean(x, index, 0, dim_size=4)

    x = doubles(6, 2)
    exported = torch.export.export(Pool(), (x.detach(), INDEX)).module()
    assert_close(with_gradients(exported(x, INDEX.flip(0)), x), with_gradients(Pool()(x, INDEX.flip(0)), x))


@pytest.mark.parametrize("is_strict", [False, True])
def test_an_exported_program_takes_graphs_of_any_size(is_strict):
    class Attention(torch.nn.Module):
        forward = staticmethod(attention)

    def graph(nodes, edges):
        return doubles(nodes, 3), doubles(edges), torch.randint(nodes, [edges]), torch.randint(nodes, [edges])

    nodes, edges = torch.export.dims("nodes", "edges")
    shapes = ({0: nodes}, {0: edges}, {0: edges}, {0: edges})
    exported = torch.export.export(Attention(), graph(5, 20), dynamic_shapes=shapes, strict=is_strict).module()
    other = graph(9, 31)
    assert_close(with_gradients(exported(*other), other[:2]), with_gradients(attention(*other), other[:2]))


@every_call
@pytest.mark.parametrize("batches_ids", [False, True])
def test_vmap_equals_a_loop(call, batches_ids):
    values = call.values(3)
    ids = torch.stack([call.ids, call.ids // 2, call.ids.clamp(min=2)]) if batches_ids else call.ids.expand(3, -1)
    expected = torch.stack([call.function(*each) for each in zip(ids, *values, strict=True)])
    mapped = torch.vmap(call.function, (1 if batches_ids else None, *[-1] * len(values)))
    actual = mapped(ids.t() if batches_ids else call.ids, *(each.movedim(0, -1) for each in values))
    assert_close(with_gradients(actual, values), with_gradients(expected, values))


def test_vmap_of_ids_alone_has_the_size_of_the_largest():
    x, ids = torch.tensor([1.0, 2.0]), torch.tensor([[0, 0], [2, 1]])
    assert torch.vmap(st.scatter_sum, (None, 0))(x, ids).tolist() == [[3, 0, 0], [0, 2, 1]]


@pytest.mark.parametrize(("name", "arguments"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_vmap_of_a_bare_operator(name, arguments):
    operator, (first, *rest) = getattr(torch.ops.strew, name), arguments()
    batch = doubles(2, *first.shape)
    mapped = torch.vmap(lambda each: operator(each, *rest))(batch)
    assert_close(tree_map(lambda results: results[1], mapped), operator(batch[1], *rest))


@pytest.mark.parametrize("name", ["sum", "bag"])
def test_vmap_checks_each_sample_s_ids(name):
    call = CALLS[name]
    with pytest.raises(IndexError):
        torch.vmap(call.function)(torch.stack([INDEX + 1, INDEX]), *call.values(2))


@every_call
def test_jacrev(call):
    values = call.values()
    actual = torch.func.jacrev(call, tuple(range(len(values))))(*values)
    assert_close(actual, torch.autograd.functional.jacobian(call, tuple(values)))


@pytest.mark.parametrize("name", ["max", "softmax", "bag"])
def test_gradients_for_each_sample(name):
    torch.compiler.reset()
    call = CALLS[name]
    (x,) = call.values(3)
    (expected,) = with_gradients(torch.stack([call(each) for each in x]), x)[1]
    gradients = torch.vmap(torch.func.grad(lambda each: call.function(INDEX, each).sin().sum()))
    assert_close(gradients(x), expected)
    assert_close(torch.compile(gradients, fullgraph=True, backend="aot_eager")(x.detach()), expected)
