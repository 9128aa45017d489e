"""A call skips torch's dispatcher only where nothing needs to see it."""

import ctypes

import pytest
import strew_torch as st
import torch
from calls import INDEX
from strew_torch import _native
from strew_torch._arguments import Array, How, Items
from strew_torch._eager import is_plain
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

X = torch.arange(12.0, dtype=torch.float64).reshape(6, 2)
SUMS = torch.zeros(4, 2, dtype=torch.float64).index_add(0, INDEX, X)


def summed(x):
    return st.scatter_sum(x, INDEX, 0, dim_size=4)


class Subclass(torch.Tensor):
    pass


def test_ordinary_tensors_take_the_short_way():
    with torch.inference_mode():
        inferred = X.clone()
        assert is_plain([inferred])
    with torch.autocast("cpu"), torch.no_grad():
        assert is_plain([X, X.t(), None, inferred, torch.nn.Parameter(X)])


def test_special_tensors_keep_their_meaning():
    assert type(summed(X.as_subclass(Subclass))) is Subclass
    assert_close(summed(torch._neg_view(X)), -SUMS)
    assert summed(torch._efficientzerotensor(X.shape, dtype=X.dtype)).eq(0).all()
    assert_close(
        torch.func.functionalize(lambda x: torch.ops.strew.reduce(x, INDEX[:, None], "index", 0, 4, "sum"))(X), SUMS
    )

    escaped = []
    torch.func.grad(lambda x: escaped.append(x * 1) or x.sum())(X)
    assert_close(summed(escaped[0]), SUMS)


def test_batched_gradients():
    expected = torch.autograd.functional.jacobian(summed, X)
    assert_close(torch.autograd.functional.jacobian(summed, X, vectorize=True), expected)


@pytest.mark.parametrize("base", [TorchDispatchMode, TorchFunctionMode])
def test_a_mode_sees_the_operator(base):
    def note(self, function, types, arguments=(), options=None):
        seen.append(function)
        return function(*arguments, **options or {})

    seen, hook = [], "__torch_dispatch__" if base is TorchDispatchMode else "__torch_function__"
    with type("Noting", (base,), {hook: note})():
        assert_close(summed(X), SUMS)
    assert torch.ops.strew.reduce.default in seen


def test_the_profiler_sees_the_operator():
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        summed(X)
    assert "strew::reduce" in [event.name for event in profile.events()]


def test_a_change_to_the_ids_before_the_backward_pass_is_an_error():
    index = INDEX.clone()
    out = st.scatter_sum(X.clone().requires_grad_(), index, 0)
    index.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        out.sum().backward()


def test_fields_are_aligned_as_in_c(monkeypatch):
    calls = []
    monkeypatch.setattr(_native, "verb_of", lambda kernel: calls.append)
    items, pointer, byte = Items.of("gathered", X, INDEX, padding=1), ctypes.pointer(ctypes.c_int()), ctypes.c_int8(5)
    _native.run("any", 1, True, X, byte, ctypes.c_float(2), 3, byte, items, byte, 0.5, byte, pointer, None, byte)
    numbers = ctypes.c_float(2), ctypes.c_int64(3)
    fields = ctypes.c_int(1), Array.of(X), byte, *numbers, byte, items, byte, ctypes.c_double(0.5), byte, pointer
    fields = How.of("par", ["along_dim"], 1), *fields, Array.of(None), byte
    in_c = type("Call", (ctypes.Structure,), {"_fields_": [(f"at{k}", type(its)) for k, its in enumerate(fields)]})
    assert calls == [bytes(in_c(*fields))]


def test_fx_keeps_a_call_that_only_changes_out():
    def into(x):
        out = x.new_zeros(4, 2)
        st.scatter_sum(x, INDEX, 0, out)
        return out

    traced = torch.fx.symbolic_trace(into)
    traced.graph.eliminate_dead_code()
    traced.recompile()
    assert_close(traced(X), SUMS)


def test_fx_follows_any_argument():
    assert_close(torch.fx.symbolic_trace(lambda index: st.scatter_sum(X, index, 0))(INDEX), SUMS)
    assert_close(torch.fx.symbolic_trace(lambda y: st.scatter_sum(X, INDEX, 0, dim_size=y.size(0)))(SUMS), SUMS)
