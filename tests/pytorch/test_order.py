"""Quantiles, top-k and scans, against torch on each group by itself."""

import math
from functools import partial
from random import Random

import pytest
import strew_torch as st
import torch
from calls import INDEX, INDPTR, ITEMS, Call
from peers.tensors import SKEWS, draw_ids
from strew_torch._build import build
from strew_torch._catalog import kernels_of
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

from examples import run_examples

SCANS = {
    "sum": torch.cumsum,
    "mul": torch.cumprod,
    "min": lambda x, dim: x.cummin(dim).values,
    "max": lambda x, dim: x.cummax(dim).values,
}


def scan(reduce, exclusive):
    return Call(lambda index, x: st.scatter_scan(x, index, 0, reduce, exclusive), INDEX, [ITEMS])


CALLS = {
    "quantile": Call(lambda index, x: st.scatter_quantile(x, index, [0.3, 1], 0, 4), INDEX, [ITEMS]),
    "lower median": Call(lambda index, x: st.scatter_median(x, index, 0, 4, "lower"), INDEX, [ITEMS]),
    "csr median": Call(lambda indptr, x: st.segment_median_csr(x, indptr), INDPTR, [ITEMS]),
    "topk": Call(lambda index, x: st.scatter_topk(x, index, 2, 0, 4)[0], INDEX, [ITEMS]),
    "csr smallest": Call(lambda indptr, x: st.segment_topk_csr(x, indptr, 3, largest=False)[0], INDPTR, [ITEMS]),
    "exclusive sum": scan("sum", True),
    "mul": scan("mul", False),
    "exclusive min": scan("min", True),
    "csr max": Call(lambda indptr, x: st.segment_scan_csr(x, indptr, "max"), INDPTR, [ITEMS]),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@pytest.fixture(scope="module", autouse=True)
def kernels():
    doubles = [kernel for name in ("quantile", "topk", "scan") for kernel in kernels_of(name, "float64", "int64")]
    floats = ["quantile-float32-int64", "quantile_backward-float32-int64", "top_k-float32-int64"]
    build([*doubles, *floats, "scan-float32-int64-sum", "top_k-int64-int64", "quantile-int64-int64"])


def with_gradient(out, x):
    weights = torch.arange(out.numel()).view(out.shape).cos()
    return out, torch.autograd.grad(out, x, weights.to(out.dtype))[0] if out.requires_grad else torch.zeros_like(x)


def cases(special=()):
    """Items of shape [2, n, 3] to group along dimension 1, their index, and the number of groups."""
    for seed in range(12):
        torch.manual_seed(seed)
        random = Random(seed)
        n, count = random.choice((1, 7, 60)), random.choice((1, 4, 9))
        x = torch.randn(3, n, 2, dtype=torch.float64).permute(2, 1, 0)
        for value in special:
            x[torch.rand(x.shape) < 0.1] = value
        yield x.requires_grad_(), draw_ids([n], count, random.choice(SKEWS)), count


def as_csr(x, index, count):
    index, order = index.sort(stable=True)
    return x[:, order], torch.searchsorted(index, torch.arange(count + 1))[None]


@pytest.mark.parametrize("interpolation", ["linear", "lower", "higher", "nearest"])
def test_quantiles_are_those_of_torch(interpolation):
    q = torch.tensor([0, 0.25, 0.5, 0.9, 1], dtype=torch.float64)
    for x, index, count in (*cases(), *cases([math.nan])):
        groups = [x[:, index == g] if g in index else x.new_zeros(2, 1, 3) for g in range(count)]
        expected = torch.stack([group.quantile(q, 1, interpolation=interpolation) for group in groups], 2)
        actual = st.scatter_quantile(x, index, q, 1, count, interpolation)
        assert_close(actual, expected, equal_nan=True)
        assert_close(st.segment_quantile_csr(*as_csr(x, index, count), q, interpolation), expected, equal_nan=True)
        if not x.isnan().any():
            assert_close(with_gradient(actual, x), with_gradient(expected, x))


@pytest.mark.parametrize("largest", [True, False])
def test_topk_is_the_start_of_a_stable_sort(largest):
    for x, index, count in (*cases([0, math.inf, -math.inf]), *cases([math.nan, math.inf])):
        n, k = len(index), 4
        expected = torch.full((2, count, k, 3), n)
        for g in range(count):
            members = (index == g).nonzero()[:, 0]
            best = members[x[:, members].argsort(dim=1, descending=largest, stable=True)[:, :k]]
            expected[:, g, : best.shape[1]] = best
        picked = torch.cat([x, x.new_zeros(2, 1, 3)], 1).gather(1, expected.flatten(1, 2)).view(expected.shape)
        values, positions = st.scatter_topk(x, index, k, 1, count, largest)
        assert_close((positions, with_gradient(values, x)), (expected, with_gradient(picked, x)), equal_nan=True)
        assert_close(st.segment_topk_csr(*as_csr(x, index, count), k, largest)[0], picked, equal_nan=True)


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reduce", SCANS)
def test_scans_are_those_of_torch(reduce, exclusive):
    for x, index, count in cases([0, 1] if reduce in ("sum", "mul") else [0, 1, -math.inf, math.nan]):
        expected = torch.zeros_like(x)
        for g in index.unique():
            running = SCANS[reduce](x[:, index == g], 1)
            first = x.new_full((2, 1, 3), reduce == "mul")
            expected[:, index == g] = torch.cat([first, running[:, :-1]], 1) if exclusive else running
        by_index = st.scatter_scan(x, index, 1, reduce, exclusive)
        by_offsets = st.segment_scan_csr(*as_csr(x, index, count), reduce, exclusive)
        wanted = with_gradient(expected, x)
        for actual in (by_index, by_offsets[:, index.argsort(stable=True).argsort()]):
            assert_close(with_gradient(actual, x), wanted, equal_nan=True)


@every_call
def test_derivatives(call):
    assert gradcheck(call, call.values(), check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(call, call.values(), fast_mode=True)


@pytest.mark.parametrize("exclusive", [False, True])
def test_second_derivatives_of_products_with_zeros(exclusive):
    x = torch.tensor([2.0, 0, 3, 0, 5, 0, 7], dtype=torch.float64, requires_grad=True)
    assert gradgradcheck(partial(st.scatter_scan, index=torch.tensor([0]), reduce="mul", exclusive=exclusive), [x])


@every_call
def test_compiles_into_one_graph(call):
    torch.compiler.reset()
    (x,), compiled = call.values(), torch.compile(call.function, fullgraph=True, backend="aot_eager")
    assert_close(with_gradient(compiled(call.ids, x), x), with_gradient(call(x), x))


@every_call
def test_vmap_equals_a_loop(call):
    (batch,) = call.values(3)
    assert_close(with_gradient(torch.vmap(call)(batch), batch), with_gradient(torch.stack([*map(call, batch)]), batch))


@every_call
def test_an_index_may_differ_between_columns(call):
    if call.ids is INDPTR:
        ids, (x,) = torch.stack([INDPTR, torch.tensor([0, 0, 4, 6])]), call.values(2)
        together, apart = call.function(ids, x), torch.stack([call.function(ids[k], x[k]) for k in (0, 1)])
    else:
        ids, (x,) = torch.stack([INDEX, INDEX.flip(0)], 1), call.values()
        together, apart = call.function(ids, x), torch.stack([call.function(ids[:, k], x[:, k]) for k in (0, 1)], -1)
    assert_close(with_gradient(together, x), with_gradient(apart, x))


@every_call
def test_no_items(call):
    x = torch.empty(0, 2, dtype=torch.float64, requires_grad=True)
    out, grad = with_gradient(call.function(INDPTR * 0 if call.ids is INDPTR else INDEX[:0], x), x)
    assert not out.any() and grad.shape == x.shape


@pytest.mark.parametrize("name", ["quantile", "topk", "exclusive sum"])
def test_16_bits_are_rounded_once_and_autocast_keeps_the_type(name):
    x = torch.randn(ITEMS).bfloat16().requires_grad_()
    wide = x.detach().float().requires_grad_()
    with torch.autocast("cpu"):
        narrow_out, wide_out = CALLS[name](x), CALLS[name](wide)
    assert wide_out.dtype == torch.float32
    assert_close(narrow_out, wide_out.bfloat16(), rtol=0, atol=0)
    assert_close(with_gradient(narrow_out, x)[1], with_gradient(wide_out, wide)[1].bfloat16(), rtol=0.02, atol=0.01)


def test_integers():
    lowest, index = torch.iinfo(torch.int64).min, torch.tensor([0, 0, 0, 1, 1])
    x = torch.tensor([5, lowest, 2**60 + 1, -4, -1])
    assert st.scatter_topk(x, index, 3, largest=False)[0].tolist() == [[lowest, 5, 2**60 + 1], [-4, -1, 0]]
    assert st.scatter_median(x, index).tolist() == [5, -3]
    assert st.scatter_scan(x, index, reduce="max").tolist() == [5, 5, 2**60 + 1, -4, -1]


def test_sizes_follow_the_ids_and_k():
    x = torch.randn(6, dtype=torch.float64)
    assert st.scatter_median(x, INDEX).shape == st.scatter_median(x, INDEX, interpolation="lower").shape == (4,)
    assert st.scatter_topk(x, INDEX, 0)[0].shape == (4, 0)
    assert_close(st.scatter_scan(x, INDEX << 50), st.scatter_scan(x, INDEX))


X = torch.zeros(6, dtype=torch.float64)
MISTAKES = [
    (ValueError, "q is 50", lambda: st.scatter_quantile(X, INDEX, 50)),
    (ValueError, "q is nan", lambda: st.scatter_quantile(X, INDEX, [0.5, math.nan], interpolation="lower")),
    (ValueError, "one or more", lambda: st.scatter_quantile(X, INDEX, [])),
    (ValueError, "interpolation is", lambda: st.scatter_median(X, INDEX, interpolation="cubic")),
    (ValueError, "k is -1", lambda: st.scatter_topk(X, INDEX, -1)),
    (TypeError, "k must be an integer", lambda: st.scatter_topk(X, INDEX, 0.5)),
    (ValueError, "reduce is", lambda: st.scatter_scan(X, INDEX, reduce="median")),
    (TypeError, "src is torch.bool", lambda: st.scatter_scan(X.bool(), INDEX)),
    (IndexError, "= 3", lambda: st.scatter_median(X, INDEX, dim_size=3)),
    (IndexError, "= 3", lambda: st.scatter_median(X, INDEX, dim_size=3, interpolation="lower")),
    (IndexError, "dim_size is 0", lambda: st.scatter_median(X, INDEX, dim_size=0, interpolation="lower")),
    (IndexError, "= -1", lambda: st.scatter_topk(X, INDEX - 1, 2)),
    (IndexError, "= -1", lambda: st.scatter_scan(X, INDEX - 1)),
    (IndexError, "offsets", lambda: st.segment_scan_csr(X, INDPTR.flip(0))),
]


@pytest.mark.parametrize(("error", "words", "mistake"), MISTAKES, ids=[words for _, words, _ in MISTAKES])
def test_mistakes(error, words, mistake):
    with pytest.raises(error, match=words):
        mistake()


def test_the_examples_in_the_manual():
    run_examples("pytorch-order.md")


@pytest.mark.parametrize(
    "function",
    [
        lambda x, index: st.scatter_topk(x, index, 2, 0)[0],
        lambda x, index: st.scatter_median(x, index, 0),
        lambda x, index: st.scatter_median(x, index, 0, interpolation="lower"),
        *(lambda x, index, by=by: st.scatter_scan(x, index, 0, by) for by in ("sum", "mul", "max")),
    ],
)
def test_batched_gradients(function):
    x, index = torch.randn(6, 2), torch.tensor([3, 0, 3, 1, 0, 3])
    jacobian = torch.autograd.functional.jacobian
    assert_close(*(jacobian(lambda x: function(x, index), x, vectorize=is_batched) for is_batched in (True, False)))


@pytest.mark.parametrize(
    ("error", "q"),
    [(TypeError, None), (TypeError, [0.5, None]), (NotImplementedError, torch.tensor(0.5, requires_grad=True))],
)
def test_q_must_be_a_constant_number(error, q):
    with pytest.raises(error, match=r"^q "):
        st.scatter_quantile(torch.ones(2), torch.tensor([0, 0]), q)
