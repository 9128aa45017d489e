"""What a device without kernels runs, tried on the CPU, and a machine without a compiler."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
import strew_torch as st
import torch
from calls import CALLS, without_kernels
from strew_torch import _build, _cuda, _eager, _native, _operator
from torch._subclasses import FakeTensorMode
from torch.testing import assert_close


def assert_same(function):
    expected = function()
    with without_kernels():
        assert_close(function(), expected, equal_nan=True)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_results_and_gradients_are_those_of_the_kernels(call):
    def outcome():
        out = call(*values)
        return out, torch.autograd.grad(out.sin().sum(), values, materialize_grads=True)

    values = call.values()
    assert_same(outcome)


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16, torch.int64])
@pytest.mark.parametrize("n", [0, 30])
def test_ties_extremes_and_ids_for_each_line(dtype, n):
    src, index = torch.randint(-3, 4, (2, n, 3)).to(dtype), torch.randint(9, (2, n))
    indptr = torch.randint(n + 1, (2, 7)).sort().values
    if dtype.is_floating_point:
        src[src == -3], src[:, :2, 0], src[:, 2:3, 1] = -torch.inf, torch.nan, torch.inf
        assert_same(lambda: st.scatter_logsumexp(src, index, 1))
        assert_same(lambda: st.scatter_log_softmax(src, index, 1))
    assert_same(lambda: st.scatter_max(src, index, 1, dim_size=10))
    assert_same(lambda: st.segment_max_csr(src, indptr))
    assert_same(lambda: st.segment_mean_coo(src, index.sort().values))
    assert_same(lambda: st.gather_csr(st.segment_sum_csr(src, indptr), indptr))


def test_the_gradient_of_a_gather_is_rounded_once():
    src = torch.ones(1, dtype=torch.bfloat16, requires_grad=True)
    with without_kernels():
        st.gather_csr(src, torch.tensor([0, 512])).sum().backward()
    assert src.grad == 512


@pytest.mark.parametrize("bad", [-1, 6])
def test_torch_refuses_a_bad_id(bad):
    for function in (lambda *its: st.scatter_sum(*its, dim_size=6), st.gather_coo):
        with without_kernels(), pytest.raises((IndexError, RuntimeError), match="out of"):
            function(torch.ones(6), torch.full([6], bad))


@pytest.mark.skipif(_cuda.is_built(), reason="This build has kernels for CUDA.")
def test_cuda_tensors_fall_back_in_a_build_without_cuda():
    assert torch._C.DispatchKeySet(torch._C.DispatchKey.CUDA).raw_repr() & _eager.SPECIAL_TENSORS
    with FakeTensorMode(), patch.object(_operator, "has_kernels", wraps=_operator.has_kernels) as asked:
        out = st.scatter_sum(
            torch.empty(6, device="cuda"), torch.empty(6, dtype=torch.int64, device="cuda"), dim_size=4
        )
    assert (out.device.type, out.shape, asked.call_count) == ("cuda", (4,), 1)


@contextmanager
def without_a_compiler():
    with patch.object(_native, "verb_of", side_effect=_build.no_compiler()):
        yield


@pytest.mark.parametrize("name", [name for name in CALLS if "bag" not in name and "weight" not in name])
def test_without_a_compiler_results_and_gradients_stay(name):
    def outcome():
        out = CALLS[name](*values)
        return out, torch.autograd.grad(out.sin().sum(), values, materialize_grads=True)

    values = CALLS[name].values()
    with torch.no_grad():
        values[0][0] = 0
    expected = outcome()
    with without_a_compiler():
        assert_close(outcome(), expected)


def test_without_a_compiler_bad_ids_and_offsets_are_refused():
    x = torch.ones(3, dtype=torch.float64)
    mistakes = [(st.segment_csr, [0, 2, 1]), (st.segment_csr, [0, 4]), (st.segment_coo, [0, 2, 1])]
    for function, ids in [*mistakes, (st.scatter, [0, -1, 1]), (st.gather_coo, [3]), (st.gather_csr, [0, 2, 1, 3])]:
        with without_a_compiler(), pytest.raises(IndexError):
            function(x, torch.tensor(ids))


def test_without_a_compiler_a_compiled_call_falls_back_too():
    x, index = torch.tensor([1.0, 2, 4], dtype=torch.float64, requires_grad=True), torch.tensor([1, 0, 1])
    product = torch.compile(lambda x: st.scatter_mul(x, index, dim_size=2), backend="aot_eager", fullgraph=True)
    with without_a_compiler():
        product(x).sum().backward()
    assert x.grad.tolist() == [4, 1, 1]
