"""Huge and tiny values, common offsets, finite masks and long groups."""

import pytest
import strew_torch as st
import torch
from torch.testing import assert_close


def one_group(function, values, dtype=torch.float32, old=None):
    """The result, and the gradients of the items and of the old value."""
    src = torch.tensor(values, dtype=dtype, requires_grad=True)
    before = torch.tensor([old or 0], dtype=dtype, requires_grad=True)
    result = function(src, torch.zeros(len(values), dtype=torch.int64), 0, None if old is None else before.clone())
    result.backward()
    return result.item(), src.grad.tolist(), None if old is None else before.grad.item()


def near(expected, tolerance=1e-5):
    return pytest.approx(expected, rel=tolerance, abs=0)


def test_a_mean_does_not_depend_on_the_number_of_other_groups():
    n = 4_000_000
    means = st.scatter_mean(torch.full([n], 0.1), torch.zeros(n, dtype=torch.int64), dim_size=n)
    assert means[0].item() == near(0.1, 1e-4)


@pytest.mark.parametrize(("dtype", "value"), [(torch.float32, -1e9), (torch.bfloat16, 300)])
def test_equal_items_share_the_gradient_of_logsumexp(dtype, value):
    assert one_group(st.scatter_logsumexp, [value] * 4, dtype)[1] == near([0.25] * 4)
    _, of_items, of_old = one_group(st.scatter_logsumexp, [value] * 3, dtype, old=value)
    assert [*of_items, of_old] == near([0.25] * 4)


def test_a_product_may_leave_the_range_on_its_way():
    assert one_group(st.scatter_mul, [1e-200, 1e-150], torch.float64)[1] == near([1e-150, 1e-200])
    assert one_group(st.scatter_mul, [1e200, 1e200], torch.float64, old=1e-200)[0] == near(1e200)
    assert one_group(st.scatter_mul, [1e200, 1e200], torch.float64, old=0)[0] == 0


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("old", [None, 0])
def test_a_deviation_whose_square_is_out_of_range(scale, old):
    result, gradient, _ = one_group(st.scatter_std, [k * scale for k in (1, 3, 5)], torch.float64, old)
    assert result == near(2 * scale)
    assert gradient == pytest.approx([-0.5, 0, 0.5])


def test_the_second_derivative_of_a_deviation_ignores_a_common_offset():
    def hessian(offset):
        src = torch.tensor([0, 1, 4], dtype=torch.float64) + offset
        return torch.autograd.functional.hessian(lambda x: st.scatter_std(x, torch.tensor([0, 0, 0]))[0], src)

    assert_close(hessian(2.0**52), hessian(0))


def test_the_deviation_of_large_integers():
    src, index = torch.tensor([2**62, 2**62 + 1, -(2**63), 2**63 - 1]), torch.tensor([0, 0, 1, 1])
    assert st.scatter_std(src, index, unbiased=False).tolist() == [0.5, 2.0**63]


def test_an_integer_mean_with_out_is_exact_or_an_error():
    index = torch.tensor([0, 0])
    assert st.scatter_mean(torch.tensor([2**62 + 1, 2**62]), index, out=torch.tensor([3])).item() == 2**62 + 2
    out = torch.tensor([100], dtype=torch.int8)
    with pytest.raises(RuntimeError, match=r"out is torch\.int8.* 150"):
        st.scatter_mean(torch.tensor([100, 100], dtype=torch.int8), index, out=out)
    assert out.item() == 100


def test_16_bits_hold_only_the_final_result():
    halves = torch.tensor([60000, 60000], dtype=torch.float16)
    assert st.scatter_sum(halves, torch.tensor([0, 0]), out=-halves[:1]).item() == 60000

    table = torch.ones(1, 1, dtype=torch.float16, requires_grad=True)
    bags = st.embedding_bag(torch.zeros(2, 1, dtype=torch.int32), table, mode="sum", scale_grad_by_freq=True)
    bags.backward(halves[:, None])
    assert table.grad.item() == 60000
