"""Signatures, types, threads and errors."""

import gc
import inspect
import math
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import strew_torch as st
import torch
from calls import CALLS, INDEX
from torch.testing import assert_close

X = torch.arange(12.0, dtype=torch.float64).reshape(6, 2)


def ids(*values):
    return torch.tensor(values, dtype=torch.int64)


def test_has_the_names_and_signatures_of_its_peers():
    torch_scatter = pytest.importorskip("torch_scatter")
    peers = {
        name: getattr(torch_scatter, name) for name in torch_scatter.__all__ if name.startswith(("sc", "se", "ga"))
    }
    peers["embedding_bag"] = torch.nn.functional.embedding_bag

    def parameters(function):
        return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]

    assert set(peers) < set(st.__all__) and all(hasattr(st, name) for name in st.__all__)
    assert {name: parameters(getattr(st, name)) for name in peers} == {k: parameters(f) for k, f in peers.items()}


def test_the_example_in_the_manual():
    page = (Path(__file__).parents[2] / "docs/pytorch.md").read_text()
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["messages"].grad.eq(0.5).all()


def test_answers_where_torch_scatter_has_others():
    def doubles(*values):
        return torch.tensor(values, dtype=torch.float64)

    values, positions = st.scatter_max(doubles(-math.inf, 1, math.nan), ids(0, 1, 1), dim_size=3)
    assert_close((values, positions), (doubles(-math.inf, math.nan, 0), ids(0, 2, 3)), equal_nan=True)
    assert st.scatter_logsumexp(doubles(-math.inf, 0), ids(0, 1), dim_size=3).tolist() == [-math.inf, 0, -math.inf]
    assert st.scatter_mean(torch.tensor([100, 100, -1, -2], dtype=torch.int8), ids(0, 0, 1, 1)).tolist() == [100, -2]
    assert st.scatter_mean(torch.full([2], 60000, dtype=torch.float16), ids(0, 0).int()).tolist() == [60000]
    assert st.segment_csr(X, ids(0)).shape == (0, 2)


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_an_empty_indptr_gives_an_empty_result(reduce):
    x = X.clone().requires_grad_()
    out = st.segment_csr(x, ids(), reduce=reduce)
    assert out.shape == st.gather_csr(out, ids()).shape == (0, 2)
    assert torch.autograd.grad(st.gather_csr(out, ids()).sum(), x)[0].eq(0).all()


def test_out_is_the_tensor_returned():
    out = torch.ones(4, 2, dtype=torch.float64)
    assert st.scatter_sum(X, INDEX, 0, out, dim_size=99) is out
    assert st.scatter_max(X, INDEX, 0, out)[0] is out
    assert st.segment_csr(X, ids(0, 1, 2, 3, 4), out) is out
    assert_close(out, X[:4])


def test_out_may_be_src():
    x = X.clone()
    assert_close(st.scatter_sum(x, torch.arange(5, -1, -1), 0, out=x), X + X.flip(0))


def test_an_index_broadcasts_along_dim_too():
    assert_close(st.scatter_mean(X, ids(1), 0), torch.stack([X[0] * 0, X.mean(0)]))
    assert_close(st.scatter_sum(X, torch.tensor(0), 1), X.sum(1, keepdim=True))


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, torch.int16])
def test_narrow_ids(dtype):
    assert_close(st.scatter_sum(X, INDEX.to(dtype), 0), st.scatter_sum(X, INDEX, 0))


def test_integers_may_be_tensors():
    def summed(x):
        return st.scatter_sum(x, INDEX, torch.tensor(0), dim_size=INDEX.max() + 2)

    assert_close(torch.vmap(summed)(torch.stack([-X, X]))[1], st.scatter_sum(X, INDEX, 0, dim_size=5))
    padding = torch.tensor(-3)
    assert_close(st.embedding_bag(INDEX[None], X, padding_idx=padding), X[[0, 1, 0]].mean(0, keepdim=True))
    assert padding == -3


def test_types_that_torch_scatter_only_sums():
    torch_scatter = pytest.importorskip("torch_scatter")
    for src in (X > 6, torch.complex(X, X.flip(0)).conj()):
        assert_close(st.scatter_sum(src, INDEX, 0), torch_scatter.scatter_sum(src, INDEX, 0))
    assert torch.autograd.gradcheck(lambda z: st.scatter_sum(z, INDEX, 0), torch.complex(X, -X).requires_grad_())


def test_a_lazily_negated_view():
    assert_close(st.scatter_sum(torch.complex(X, X).conj().imag, INDEX, 0), st.scatter_sum(-X, INDEX, 0))


def test_the_deviation_of_integers_is_floating():
    torch.set_default_dtype(torch.float64)
    try:
        assert_close(st.scatter_std(X.long(), INDEX, 0), st.scatter_std(X, INDEX, 0))
    finally:
        torch.set_default_dtype(torch.float32)


def test_max_norm_scales_the_rows_in_use():
    ours, theirs, bags = X.clone(), X.clone(), INDEX.reshape(2, 3)
    assert_close(st.embedding_bag(bags, ours, max_norm=2), torch.nn.functional.embedding_bag(bags, theirs, max_norm=2))
    assert torch.equal(ours, theirs) and not torch.equal(ours, X)


@pytest.mark.parametrize("bad", [-1, 6])
def test_a_bad_id_stops_max_norm_before_it_scales_a_row(bad):
    table = X.clone()
    with pytest.raises(IndexError, match=str(bad)):
        st.embedding_bag(ids(1, bad)[None], table, max_norm=0.1)
    assert torch.equal(table, X)


def test_vmap_checks_the_ids_that_are_in_no_bag():
    with pytest.raises(IndexError, match="9"):
        torch.vmap(lambda its: st.embedding_bag(its, X, ids(0, 2), include_last_offset=True))(ids(0, 1, 9)[None])


@pytest.mark.parametrize("name", ["sum", "softmax", "weighted"])
def test_meta_tensors_and_inference_mode(name):
    call = CALLS[name]
    values = call.values()
    with torch.inference_mode():
        expected = call(*values)
    assert_close(call(*values), expected)
    assert call.function(call.ids.to("meta"), *(each.to("meta") for each in values)).shape == expected.shape


def test_a_call_holds_no_tensor_afterwards():
    gc.disable()
    try:
        src = X.clone().requires_grad_()
        out = st.scatter_softmax(src, INDEX, 0)
        references = [weakref.ref(src), weakref.ref(out)]
        del src, out
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()


def test_bits_are_the_same_for_any_threads_and_concurrent_callers():
    src, index = torch.randn(200_000, 4), torch.randint(50, [200_000])
    expected = st.scatter_sum(src, index, 0)
    torch.set_num_threads(3)
    with ThreadPoolExecutor(3) as pool:
        assert all(torch.equal(each, expected) for each in pool.map(lambda _: st.scatter_sum(src, index, 0), range(3)))


ERRORS = [
    (IndexError, "-1", lambda: st.scatter(X, INDEX - 1, 0)),
    (IndexError, "3", lambda: st.scatter(X, INDEX, 0, dim_size=3)),
    (IndexError, "3", lambda: st.scatter_softmax(X, INDEX, 0, dim_size=3)),
    (IndexError, "dim_size is 0", lambda: st.scatter_softmax(X, INDEX, 0, dim_size=0)),
    (IndexError, "index", lambda: st.segment_coo(X, INDEX)),
    (IndexError, "index", lambda: st.gather_coo(X, ids(0, 6))),
    (IndexError, "offsets", lambda: st.segment_csr(X, ids(0, 4, 2))),
    (IndexError, "offsets", lambda: st.segment_csr(X, ids(0, 7))),
    (IndexError, "ids", lambda: st.embedding_bag(ids(0, 6), X, ids(0))),
    (IndexError, "offsets", lambda: st.embedding_bag(ids(0, 1).int(), X.float(), ids(0, 2**32 + 1), mode="sum")),
    (IndexError, "padding_idx is 6", lambda: st.embedding_bag(INDEX, X, ids(0), padding_idx=6)),
    (IndexError, "dim is 2", lambda: st.scatter(X, INDEX, 2)),
    (IndexError, "0 dimensions", lambda: st.scatter(X[0, 0], INDEX)),
    (ValueError, "6 entries", lambda: st.scatter(X, INDEX)),
    (ValueError, r"index has shape \[6, 3\]", lambda: st.scatter(X, INDEX[:, None].expand(6, 3), 0)),
    (ValueError, "3 dimensions", lambda: st.segment_coo(X, INDEX[:, None, None])),
    (ValueError, "offsets has 2 entries", lambda: st.gather_csr(X, ids(0, 1))),
    (ValueError, "out has shape", lambda: st.scatter(X, INDEX, 0, X.new_zeros(4, 3))),
    (ValueError, "out has size 4", lambda: st.segment_csr(X, ids(0, 6), X.new_zeros(4, 2))),
    (ValueError, "dim_size is -1", lambda: st.scatter(X, INDEX, 0, dim_size=-1)),
    (ValueError, "reduce is 'mul'", lambda: st.segment_csr(X, ids(0, 6), reduce="mul")),
    (ValueError, "at most 8", lambda: st.scatter(X.reshape(6, 2, *[1] * 7), INDEX, 0)),
    (ValueError, "src is torch.int64", lambda: st.scatter_softmax(INDEX, INDEX)),
    (ValueError, r"weights \[2\]", lambda: st.weighted_scatter(X, X[0], INDEX)),
    (ValueError, "offsets", lambda: st.embedding_bag(INDEX, X)),
    (ValueError, "per_sample_weights", lambda: st.embedding_bag(INDEX, X, ids(0), per_sample_weights=X[0])),
    (TypeError, "index is torch.float64", lambda: st.scatter(X, X)),
    (TypeError, "index must be a tensor", lambda: st.scatter(X, [0, 1])),
    (TypeError, "index must be a tensor", lambda: st.scatter(X, None)),
    (TypeError, "dim must be an integer, not NoneType", lambda: st.scatter(X, INDEX.sort().values, None)),
    (TypeError, "dim_size must be an integer, not float", lambda: st.scatter(X, INDEX, 0, dim_size=4.0)),
    (TypeError, "padding_idx must be an integer", lambda: st.embedding_bag(INDEX, X, ids(0), padding_idx=1.0)),
    (TypeError, "src is torch.bool", lambda: st.scatter_mean(X > 0, INDEX, 0)),
    (TypeError, "out is torch.float32", lambda: st.scatter(X, INDEX, 0, torch.zeros(4, 2))),
    (TypeError, "out is torch.int64", lambda: st.scatter_std(INDEX, INDEX, 0, INDEX[:4].clone())),
    (NotImplementedError, "dense", lambda: st.scatter(X.to_sparse(), INDEX, 0)),
    (ValueError, "one device", lambda: st.scatter(X, INDEX.to("meta"), 0, dim_size=4)),
]


@pytest.mark.parametrize(("error", "message", "call"), ERRORS)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("reduce", ["sum", "mul", "mean", "max"])
def test_a_bad_id_leaves_out_as_it_was(reduce):
    out = X[:4].clone()
    with pytest.raises(IndexError):
        st.scatter(X, ids(0, 1, 2, 3, 3, 4), 0, out, reduce=reduce)
    assert torch.equal(out, X[:4])
