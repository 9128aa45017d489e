"""One small call of each kind, as a function of tensors of doubles."""

from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

import strew_torch as st
import torch
from strew_torch import _native, _operator

INDEX = torch.tensor([3, 0, 3, 1, 0, 3])  # Group 2 is empty, and group 1 has one item.
SORTED = INDEX.sort().values
INDPTR = torch.tensor([1, 3, 3, 5])  # The first and the last item are in no group.
ITEMS, GROUPS = (6, 2), (4, 2)


@contextmanager
def without_kernels():
    """Runs CPU tensors as those of a device that the build has no kernels for."""
    with (
        patch.object(_operator, "is_plain", return_value=False),
        patch.object(_operator, "has_kernels", return_value=False),
        patch.object(_native, "verb_of", side_effect=AssertionError),
    ):
        yield


class Call(NamedTuple):
    function: object  # of the ids, then of the values
    ids: torch.Tensor
    shapes: list

    def values(self, *batch):
        return [torch.randn(*batch, *shape, dtype=torch.float64, requires_grad=True) for shape in self.shapes]

    def __call__(self, *values):
        return self.function(self.ids, *values)


def scatter(function, **options):
    return Call(lambda index, x: function(x, index, 0, dim_size=4, **options), INDEX, [ITEMS])


def scatter_into(function, **options):
    return Call(lambda index, x, old: function(x, index, 0, old.square(), **options), INDEX, [ITEMS, GROUPS])


def scatter_into_large(**options):
    def function(index, x, old):
        return st.scatter(x, index, 0, torch.constant_pad_nd(old.square(), [0, 0, 0, 60]), **options)[:4]

    return Call(function, INDEX, [ITEMS, GROUPS])


def weighted(reduce, weights):
    return Call(lambda index, x, w: st.weighted_scatter(x, w, index, 0, 4, reduce), INDEX, [ITEMS, weights])


def bag(*weights, **options):
    def function(ids, table, w=None):
        offsets = INDPTR.to(ids.device)
        return st.embedding_bag(ids, table, offsets, per_sample_weights=w, include_last_offset=True, **options)

    return Call(function, INDEX, [GROUPS, *weights])


CALLS = {
    **{name: scatter(st.scatter, reduce=name) for name in ("sum", "mul", "mean", "min", "max")},
    **{f"{name} into out": scatter_into(st.scatter, reduce=name) for name in ("sum", "mul", "mean", "max")},
    **{f"{name} into a large out": scatter_into_large(reduce=name) for name in ("sum", "max")},
    "std": scatter(st.scatter_std),
    "biased std": scatter(st.scatter_std, unbiased=False),
    "std into out": scatter_into(st.scatter_std),
    "logsumexp": Call(lambda index, x: st.scatter_logsumexp(x, index, 0, dim_size=4).exp(), INDEX, [ITEMS]),
    "logsumexp into out": scatter_into(st.scatter_logsumexp),
    "softmax": scatter(st.scatter_softmax),
    "log_softmax": scatter(st.scatter_log_softmax),
    "coo": Call(lambda index, x: st.segment_mean_coo(x, index, dim_size=4), SORTED, [ITEMS]),
    "csr": Call(lambda indptr, x: st.segment_mean_csr(x, indptr), INDPTR, [ITEMS]),
    "csr max": Call(lambda indptr, x: st.segment_max_csr(x, indptr)[0], INDPTR, [ITEMS]),
    "gather_coo": Call(lambda index, x: st.gather_coo(x, index), SORTED, [GROUPS]),
    "gather_csr": Call(lambda indptr, x: st.gather_csr(x, indptr, x.repeat(2, 1)), INDPTR, [(3, 2)]),
    "weighted": weighted("sum", (6,)),
    "weighted max": weighted("max", (3, 6)),
    "weight sets": weighted("mean", (3, 6)),
    "bag": bag(mode="mean", padding_idx=0),
    "bag max": bag(mode="max"),
    "bag min": bag(mode="min"),
    "weighted bag": bag((6,), mode="sum", padding_idx=3),
    "weighted bag mean": bag((6,), mode="mean", padding_idx=3),
    "weighted bag max": bag((6,), mode="max"),
}
