import pytest
import strew_torch as st
import torch
from calls import CALLS, INDEX
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
def test_first_derivatives(call):
    assert gradcheck(call, call.values())


@every_call
def test_second_derivatives(call):
    assert gradgradcheck(call, call.values())


@pytest.mark.parametrize("items", [[2, 0, 3], [2, 0, 0], [0, 0, 0]])
def test_derivatives_of_a_product_with_zeros(items):
    def product(x):
        return st.scatter_mul(x, torch.zeros(3, dtype=torch.int64))

    x = torch.tensor(items, dtype=torch.float64, requires_grad=True)
    assert gradcheck(product, x) and gradgradcheck(product, x)


@pytest.mark.parametrize("function", [st.scatter_softmax, st.scatter_log_softmax, st.scatter_logsumexp])
def test_a_masked_group_has_no_derivatives(function):
    x = torch.tensor([-torch.inf, -torch.inf, 1, 2], dtype=torch.float64, requires_grad=True)
    out = function(x, torch.tensor([0, 0, 1, 1]))
    upstream = torch.rand_like(out, requires_grad=True)
    (first,) = torch.autograd.grad(out, x, upstream, create_graph=True)
    second, of_upstream = torch.autograd.grad(first, [x, upstream], torch.rand_like(x))
    assert first[:2].tolist() == second[:2].tolist() == [0, 0]
    assert of_upstream[0] == 0 and second[2:].ne(0).all()


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_items_and_result_may_change_before_the_backward_pass(reduce):
    x = torch.randn(6, dtype=torch.float64, requires_grad=True)
    (expected,) = torch.autograd.grad(st.scatter(x, INDEX, reduce=reduce).sum() * 2, x)
    items = x.clone()
    out = st.scatter(items, INDEX, reduce=reduce)
    items.zero_()
    assert_close(torch.autograd.grad(out.mul_(2).sum(), x)[0], expected)


@pytest.mark.parametrize("by_frequency", [False, True])
def test_a_sparse_gradient_has_only_the_rows_in_use(by_frequency):
    table = torch.randn(1000, 2, dtype=torch.float64, requires_grad=True)
    ids = torch.tensor([[7, 900, 7], [5, 7, 5]])
    st.embedding_bag(ids, table, None, None, 2, by_frequency, "sum", True, padding_idx=5).sum().backward()
    gradient = table.grad.coalesce()
    assert gradient.indices().tolist() == [[7, 900]]
    assert gradient.values().tolist() == [[1, 1] if by_frequency else [3, 3], [1, 1]]


@every_call
def test_forward_derivatives(call):
    assert gradcheck(call, call.values(), check_forward_ad=True, check_backward_ad=False, fast_mode=True)


def test_frequencies_do_not_scale_a_tangent():
    def pooled(table):
        return st.embedding_bag(INDEX.reshape(2, 3), table, scale_grad_by_freq=True, mode="sum")

    table, tangent = torch.randn(2, 4, 2, dtype=torch.float64)
    assert_close(torch.func.jvp(pooled, (table,), (tangent,))[1], pooled(tangent))


@pytest.mark.parametrize("name", ["mul", "max", "std", "logsumexp into out", "softmax", "csr", "weighted bag"])
def test_hessians_by_forward_mode(name):
    call = CALLS[name]

    def loss(x):
        return call(x, *others).sin().sum()

    x, *others = (each.detach() for each in call.values())
    expected = torch.autograd.functional.hessian(loss, x)
    assert_close(torch.func.hessian(loss)(x), expected)
    assert_close(torch.func.jacfwd(torch.func.jacfwd(loss))(x), expected)
