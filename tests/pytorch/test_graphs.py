"""Message passing and attention, beside torch's own operations."""

import graph_references as plain
import pytest
import strew_torch as strew
import torch
from torch.testing import assert_close

from examples import run_examples

S, T, E, H, D = 7, 5, 23, 2, 3
EVERY = ["sum", "mean", "min", "max", "var", "std"]


def propagation(x_shape, weight_shape, reduce):
    def ours(graph, x, weight=None):
        found = strew.propagate(x, graph, weight, reduce, ties="split")
        return found if isinstance(reduce, str) else torch.stack(found)

    def theirs(edges, x, weight=None):
        if isinstance(reduce, str):
            return plain.propagate(x, edges, T, weight, reduce)
        return torch.stack([plain.propagate(x, edges, T, weight, each) for each in reduce])

    return [x_shape, weight_shape][: 1 + bool(weight_shape)], ours, theirs


def with_rows(*row):
    """The cases of scores and attention, for rows of this shape."""
    heads = row[:-1]
    return {
        "edge_dot": (
            [(S, *row), (T, *row)],
            lambda graph, x, y: strew.edge_dot(x, y, graph),
            lambda edges, x, y: plain.edge_dot(x, y, edges),
        ),
        "edge_softmax": (
            [(E, *heads)],
            lambda graph, scores: strew.edge_softmax(scores, graph),
            lambda edges, scores: plain.softmax(scores, edges, T),
        ),
        "gatv2_scores": (
            [(S, *row), (T, *row), row],
            lambda graph, x, y, a: strew.gatv2_scores(x, y, a, graph, 0.3),
            lambda edges, x, y, a: (a * plain.activated(x, y, edges, 0.3)).sum(-1),
        ),
        "attention": (
            [(T, *row), (S, *row), (S, *heads, 4)],
            lambda graph, q, k, v: strew.attention(q, k, v, graph),
            lambda edges, q, k, v: plain.attend(plain.edge_dot(k, q, edges) / D**0.5, v, edges, T),
        ),
        "gat": (
            [(S, *heads), (T, *heads), (S, *row)],
            lambda graph, x, y, v: strew.gat_attention(x, y, v, graph),
            lambda edges, x, y, v: plain.attend(plain.activated(x, y, edges, 0.2), v, edges, T),
        ),
        "gatv2": (
            [(S, *row), (T, *row), (1, *row)],
            lambda graph, x, y, a: strew.gatv2_attention(x, y, a, graph),
            lambda edges, x, y, a: plain.attend((a * plain.activated(x, y, edges, 0.2)).sum(-1), x, edges, T),
        ),
    }


# Each has the shapes of its operands, and then strew's function and torch's.
CASES = {
    **{name: propagation((S, D), None, name) for name in EVERY},
    **{f"weighted_{name}": propagation((S, H, D), (E, H), name) for name in EVERY},
    "list": propagation((S, D), None, EVERY),
    "short_list": propagation((S, D), None, ["mean", "max"]),
    "weighted_short_list": propagation((S, D), (E,), ["min", "sum"]),
    "weighted_list": propagation((S, D), (E, D), ["max", "mean", "std"]),
    "one_column": propagation((S,), (E,), "sum"),
    "edge_weights": propagation((S, H, D), (E, 1), "sum"),
    "filters": propagation((S, D), (E, D), "mean"),
    "shared_filters": propagation((S, H, D), (E, 1, D), "sum"),
    "relu": (
        [(S, D), (E, D)],
        lambda graph, x, y: strew.propagate_relu(x, y, graph),
        lambda edges, x, y: plain.reduce((x[edges[0]] + y).relu(), edges, T),
    ),
    **with_rows(H, D),
    **{f"{name}_without_heads": case for name, case in with_rows(D).items()},
}
FEW = [
    "weighted_sum",
    "max",
    "short_list",
    "weighted_list",
    "relu",
    "edge_dot",
    "gatv2_scores",
    "attention",
    "gat",
    "gatv2",
]


def drawn(name, count=E):
    shapes, ours, theirs = CASES[name]
    edges = plain.random_edges(S, T, count)
    shapes = [(count, *shape[1:]) if shape[0] == E else shape for shape in shapes]
    operands = [torch.randn(shape, requires_grad=True) for shape in shapes]
    graph = strew.Graph(edges, (S, T))
    return operands, lambda *given: ours(graph, *given), lambda *given: theirs(edges, *given)


def with_gradients(f, operands):
    out = f(*operands)
    grad = torch.linspace(-1, 2, out.numel()).view_as(out).to(out.dtype)
    return out, torch.autograd.grad(out, [each for each in operands if each.requires_grad], grad)


def assert_agree(found, expected):
    assert_close(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("count", [E, 0])
@pytest.mark.parametrize("name", CASES)
def test_results_and_gradients(name, count):
    operands, ours, theirs = drawn(name, count)
    assert_agree(with_gradients(ours, operands), with_gradients(theirs, operands))


@pytest.mark.parametrize("name", ["weighted_sum", "weighted_max", "filters", "relu", "edge_dot", "gatv2"])
def test_one_gradient_of_strided_operands(name):
    operands, ours, theirs = drawn(name)
    for k in range(len(operands)):
        some = [each.detach().mT.contiguous().mT.requires_grad_(j == k) for j, each in enumerate(operands)]
        assert_agree(with_gradients(ours, some), with_gradients(theirs, some))


def test_one_tensor_as_query_key_and_value():
    edges, x = plain.random_edges(S, S, E), torch.randn(S, H, D, requires_grad=True)
    assert_agree(
        with_gradients(lambda x: strew.attention(x, x, x, edges, 1), [x]),
        with_gradients(lambda x: plain.attend(plain.edge_dot(x, x, edges), x, edges, S), [x]),
    )


@pytest.mark.parametrize("name", FEW)
def test_second_and_forward_derivatives_and_vmap(name):
    operands, ours, theirs = drawn(name)
    tangents = tuple(map(torch.randn_like, operands))
    batches = [torch.stack(pair) for pair in zip(operands, tangents, strict=True)]

    def derivatives(f):
        first = torch.autograd.grad(f(*operands).sin().sum(), operands, create_graph=True)
        second = torch.autograd.grad(sum(each.square().sum() for each in first), operands)
        return second, torch.func.jvp(f, tuple(operands), tangents)

    assert_agree(derivatives(ours), derivatives(theirs))
    assert_agree(torch.vmap(ours)(*batches), torch.stack([theirs(*operands), theirs(*tangents)]))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("name", [*FEW, "std", "edge_softmax"])
def test_16_bit_floats_are_rounded_once_and_promote(name, dtype):
    operands, ours, _ = drawn(name)
    short = [each.detach().to(dtype).requires_grad_() for each in operands]
    wide = [each.detach().float() for each in short]
    with torch.autocast("cpu", dtype):
        out, gradients = with_gradients(ours, short)
        assert torch.equal(out, ours(*wide).to(dtype))
        assert torch.equal(ours(wide[0], *short[1:]), ours(*wide))
    assert {gradient.dtype for gradient in gradients} == {dtype}


def test_all_compile_into_one_graph():
    cases = [drawn(name) for name in FEW]
    edges, operands = plain.random_edges(S, S, E), [each for case in cases for each in case[0]]

    def everything(*_):
        x = cases[0][0][0]
        direct = [strew.propagate(x, edges.flip(0), reduce="mean"), strew.propagate(x, strew.Graph(edges, S))]
        return torch.cat([out.flatten() for out in direct + [ours(*its) for its, ours, _ in cases]])

    compiled = torch.compile(everything, fullgraph=True, backend="aot_eager")
    assert_close(with_gradients(compiled, operands), with_gradients(everything, operands))


@pytest.mark.parametrize("reduce", ["max", ["max", "sum"]])
@pytest.mark.parametrize(
    ("ties", "expected"),
    [("first", [1, 0, 1, 0]), ("split", [1 / 2] * 4), ("split_with_zero", [1 / 2, 1 / 2, 1 / 3, 1 / 3])],
)
def test_ties(reduce, ties, expected):
    x = torch.tensor([-2.0, -2, 0, 0], requires_grad=True)

    def best(x):
        return strew.propagate(x, torch.tensor([[0, 1, 2, 3], [0, 0, 1, 1]]), None, reduce, ties=ties)

    def loss(x):
        return (best(x) if reduce == "max" else best(x)[0]).sum()

    expected = torch.tensor(expected, dtype=x.dtype)
    assert_close(torch.autograd.grad(loss(x), x)[0], expected)
    assert_close(torch.func.jacfwd(loss)(x), expected)


@pytest.mark.parametrize("name", CASES)
def test_batched_gradients(name):
    operands, ours, theirs = drawn(name)
    assert_agree(*(torch.autograd.functional.jacobian(f, tuple(operands), vectorize=f is ours) for f in (ours, theirs)))


def test_rows_of_width_0():
    edges, x = plain.random_edges(S, S, E), torch.ones(S, H, 0, requires_grad=True)
    score, att = torch.ones(S, H, requires_grad=True), torch.ones(H, 0, requires_grad=True)
    outs = [strew.gat_attention(score, score, x, edges), strew.gatv2_attention(x, x, att, edges)]
    outs += [strew.attention(x, x, x, edges), strew.propagate(x, edges), strew.propagate(x, edges, reduce="max")]
    scores = [strew.gatv2_scores(x, x, att, edges), strew.edge_dot(x, x, edges)]
    assert [out.shape for out in outs] == [x.shape] * 5
    assert_close(scores, [torch.zeros(E, H)] * 2)
    sum(out.sum() for out in outs + scores).backward()
    assert_close(score.grad, torch.zeros(S, H))


def test_a_scale_gets_its_gradient():
    edges, x, scale = plain.random_edges(S, S, E), torch.randn(S, H, D), torch.tensor(0.7, requires_grad=True)
    assert_agree(
        with_gradients(lambda scale: strew.attention(x, x, x, edges, scale), [scale]),
        with_gradients(lambda scale: plain.attend(plain.edge_dot(x, x, edges) * scale, x, edges, S), [scale]),
    )


def test_each_result_of_a_list_is_a_tensor_of_its_own():
    first, second = strew.propagate(X, EDGES, reduce=["sum", "add"])
    first.zero_()
    assert second.tolist() == [[0, 0], [1, 1], [1, 1]]


X, EDGES = torch.ones(3, 2), torch.tensor([[0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (IndexError, r"edge_index\[1, 1\] = 2 is out of range", lambda: strew.Graph(EDGES, 2)),
        (IndexError, r"edge_index\[0, 0\] = -1", lambda: strew.propagate(X, EDGES - 1)),
        (ValueError, r"must be \[2, E\]", lambda: strew.Graph(EDGES[0])),
        (TypeError, "edge_index is torch.float32", lambda: strew.propagate(X, EDGES.float())),
        (TypeError, "x is torch.int64", lambda: strew.propagate(X.long(), EDGES)),
        (ValueError, "num_nodes is -1", lambda: strew.Graph(EDGES, -1)),
        (ValueError, "the graph has 4 sources", lambda: strew.propagate(X, strew.Graph(EDGES, 4))),
        (ValueError, r"weight has shape \[3\]", lambda: strew.propagate(X, EDGES, torch.ones(3))),
        (ValueError, r"weight has shape \[2, 3\]", lambda: strew.propagate(X, EDGES, torch.ones(2, 3))),
        (ValueError, "reduce is 'prod'", lambda: strew.propagate(X, EDGES, reduce=["sum", "prod"])),
        (IndexError, r"use Graph\(edge_index, \(sources, targets", lambda: strew.propagate(X[:2], EDGES)),
        (TypeError, "reduce must be a string", lambda: strew.propagate(X, EDGES, reduce=None)),
        (TypeError, "negative_slope must be a number", lambda: strew.gatv2_scores(X, X, X[0], EDGES, None)),
        (ValueError, "reduce is empty", lambda: strew.propagate(X, EDGES, reduce=[])),
        (ValueError, "only their first dimensions", lambda: strew.edge_dot(X, torch.ones(3, 1), EDGES)),
        (ValueError, r"att has shape \[3\]", lambda: strew.gatv2_attention(X, X, torch.ones(3), EDGES)),
        (ValueError, r"scores has shape \[3, 2\]", lambda: strew.edge_softmax(X, EDGES)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_the_manual():
    run_examples("pytorch-graphs.md")


@pytest.mark.parametrize("width", [4, 16, 40])
def test_the_gradient_sees_the_same_huge_scores_as_the_result(width):
    """Each target's winner takes all, so the gradient of the values counts its wins."""
    edges = torch.stack([torch.randperm(40), torch.arange(40) // 4])
    query, key = torch.randn(10, 4, width) * 1e5, torch.randn(40, 4, width) * 1e5
    value = torch.randn(40, 4, width, requires_grad=True)
    strew.attention(query, key, value, edges).sum().backward()
    assert_close(value.grad.sum(0), torch.full((4, width), 10.0))
