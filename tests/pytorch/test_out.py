"""An update of a large `out` visits only the rows that it touches."""

from functools import partial

import pytest
import strew_torch as st
import torch
from strew_torch import _out
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

ROWS = 500
UPDATES = {
    **{name: partial(st.scatter, reduce=name) for name in ("sum", "mul", "mean", "min", "max")},
    "logsumexp": st.scatter_logsumexp,
}
every_update = pytest.mark.parametrize("update", UPDATES.values(), ids=UPDATES)


def by_sorted_index(src, index, dim, out):
    return st.segment_max_coo(src, index.sort(-1).values, out)


@pytest.mark.parametrize("update", [*UPDATES.values(), st.scatter_min, by_sorted_index])
@pytest.mark.parametrize("index_shape", [(20,), (2, 20), (2, 20, 3)])
def test_equals_the_update_of_all_rows(update, index_shape, monkeypatch):
    if update is by_sorted_index:
        index_shape = (2, 20)
    index = torch.randint(8, index_shape) * 71
    src, old = (torch.randint(1, 5, (2, rows, 3), dtype=torch.float64, requires_grad=True) for rows in (20, ROWS))
    upstream = torch.randn_like(old)

    def outcome():
        out = old.clone()
        results = tree_leaves(update(src, index, 1, out))
        assert results[0] is out
        return results, torch.autograd.grad(out, (src, old), upstream), update(src.detach(), index, 1, old.detach() + 0)

    actual = outcome()
    monkeypatch.setattr(_out, "SPARSE_ROWS_PER_ITEM", ROWS)
    assert_close(actual, outcome())


class LargestNewTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        results = function(*arguments, **options or {})
        if not function._schema.is_mutable and not function.is_view:
            self.size = max([self.size, *(each.numel() for each in tree_leaves(results) if torch.is_tensor(each))])
        return results


@every_update
@pytest.mark.parametrize("requires_grad", [False, True])
def test_makes_nothing_of_the_size_of_out(update, requires_grad):
    src = torch.rand(5, 2, dtype=torch.float64, requires_grad=requires_grad)
    out, upstream = torch.ones(2, ROWS, 2, dtype=torch.float64)
    with LargestNewTensor() as largest:
        result = update(src, torch.tensor([7, 400, 7, 0, 499]), 0, out.detach())
        if requires_grad:
            torch.autograd.grad(result, src, upstream)
    assert 0 < largest.size <= 4 * src.numel()


@every_update
@pytest.mark.parametrize("bad", [-1, ROWS])
def test_a_bad_id_leaves_out_as_it_was(update, bad):
    out = torch.ones(ROWS, dtype=torch.float64)
    with pytest.raises(IndexError, match=str(bad)):
        update(out.new_full([3], 2), torch.tensor([1, 2, bad]), 0, out)
    assert out.eq(1).all()


def test_other_errors_leave_out_as_it_was():
    out = torch.full([ROWS], 100, dtype=torch.int8)
    with pytest.raises(RuntimeError, match="150"):
        st.scatter_mean(out[:2].clone(), torch.tensor([9, 9]), out=out)
    with pytest.raises(IndexError, match="index"):
        st.segment_sum_coo(out[:2].clone(), torch.tensor([9, 8]), out)
    assert out.eq(100).all()


def test_no_items_and_items_that_are_in_out():
    out = torch.arange(ROWS, dtype=torch.float64)
    st.scatter_sum(out[:0], torch.zeros(0, dtype=torch.int64), out=out)
    st.scatter_sum(out[1:4], torch.tensor([2, 3, 2]), out=out)
    assert out[:5].tolist() == [0, 1, 6, 5, 4]


@pytest.mark.parametrize("dtype", [torch.complex128, torch.bool])
def test_sums_of_other_types_touch_few_rows_too(dtype):
    src, index = torch.randn(5, 2, dtype=torch.complex128), torch.tensor([7, 400, 7, 0, 499])
    src, out = src.real > 0 if dtype == torch.bool else src, torch.randint(2, (ROWS, 2)).to(dtype)
    expected = out.index_add(0, index, src)
    with LargestNewTensor() as largest:
        st.scatter_sum(src, index, 0, out)
    assert 0 < largest.size <= 4 * src.numel()
    with pytest.raises(IndexError, match=str(ROWS)):
        st.scatter_sum(src, index + 1, 0, out)
    assert_close(out, expected)
