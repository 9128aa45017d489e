"""16-bit floats, mixed types and autocast, and that the wheel has the kernels for them."""

import pytest
import strew_torch as st
import torch
from calls import CALLS
from strew_torch import _native
from strew_torch._catalog import prebuilt
from torch import Tensor
from torch.testing import assert_close


@pytest.fixture
def kernels(monkeypatch):
    """Those that the test runs."""
    used = set()
    monkeypatch.setattr(_native, "verb_of", lambda kernel, find=_native.verb_of: used.add(kernel) or find(kernel))
    return used


def with_gradients(function, values):
    out = function(*values)
    return out, torch.autograd.grad(out, values, torch.ones_like(out), materialize_grads=True)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_autocast_changes_nothing_and_every_kernel_is_prebuilt(call, kernels):
    wide = [(each.detach() * 8).round().div(8).requires_grad_() for each in call.values()]
    expected = with_gradients(call, wide)
    kernels.clear()
    for dtype, cast_to in [(torch.bfloat16, torch.float16), (torch.float32, torch.bfloat16)]:
        values = [each.detach().to(dtype).requires_grad_() for each in wide]
        with torch.autocast("cpu", cast_to):
            actual = with_gradients(call, values)
        assert actual[0].dtype == dtype
        assert_close(actual, with_gradients(call, values), rtol=0, atol=0)
        assert_close(actual, expected, check_dtype=False, rtol=0.03, atol=0.03)
    torch.func.jvp(call, tuple(values), tuple(values))  # This takes second derivatives too.
    assert kernels <= set(prebuilt())


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
@pytest.mark.parametrize(
    "types",
    [
        (torch.bfloat16, torch.float32),
        (torch.float32, torch.float16),
        (torch.bfloat16, torch.float16),
        (torch.float32, torch.float64),
    ],
)
def test_weights_and_values_promote_as_their_product_does(reduce, types):
    ids = torch.tensor([[70, 2, 71], [5, 99, 0]])
    bags = torch.tensor([0, 0, 0, 1, 1, 1])
    values = [
        torch.randn(shape).to(dtype).requires_grad_() for shape, dtype in zip([(100, 3), (6,)], types, strict=True)
    ]
    expected = with_gradients(lambda x, w: st.scatter(x[ids.flatten()] * w[:, None], bags, 0, reduce=reduce), values)
    for function in (
        lambda x, w: st.weighted_scatter(x[ids.flatten()], w, bags, reduce=reduce),
        lambda x, w: st.embedding_bag(ids, x, mode=reduce, per_sample_weights=w.view(2, 3)),
    ):
        with torch.autocast("cpu"):
            assert_close(with_gradients(function, values), expected)


@pytest.mark.parametrize("mode", ["sum", "mean", "min", "max"])
@pytest.mark.parametrize(
    "options", [{}, {"padding_idx": 2}, {"padding_idx": 2, "scale_grad_by_freq": True}, {"max_norm": 50.0}]
)
def test_a_bag_widens_only_the_rows_that_it_reads(mode, options, kernels, monkeypatch):
    def pooled(table):
        return st.embedding_bag(torch.tensor([[70, 2, 70], [5, 70, 2], [2, 2, 2]]), table, mode=mode, **options)

    narrow = torch.randn(100, 3).bfloat16().requires_grad_()
    out, (gradient,) = with_gradients(pooled, [narrow.detach().float().requires_grad_()])
    widened = []
    monkeypatch.setattr(
        Tensor,
        "to",
        lambda x, *to, convert=Tensor.to: widened.append(len(x) * (to[0] == torch.float32)) or convert(x, *to),
    )
    assert_close(with_gradients(pooled, [narrow]), (out.bfloat16(), (gradient.bfloat16(),)), rtol=0, atol=0)
    assert 0 < max(widened) <= 10
    assert kernels <= set(prebuilt())
