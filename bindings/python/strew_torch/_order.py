"""Quantiles and top-k, with the index, `dim` and `dim_size` of scatter, or the offsets of segment_csr."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from . import _order_operators as operators
from ._checks import NUMBERS, as_float, as_int, check_choice, check_constant, check_tensors, check_type
from ._groups import Partition, by_index, by_offsets

INTERPOLATIONS = ("linear", *operators.ROUNDINGS)


def quantiles(src: Tensor, groups: Partition, q: float | Sequence[float] | Tensor, interpolation: str) -> Tensor:
    check_tensors(src=src)
    check_type("src", src, NUMBERS)
    check_choice("interpolation", interpolation, INTERPOLATIONS)
    check_constant("q", q)
    given = q.tolist() if not isinstance(q, (int, float, Sequence)) and hasattr(q, "tolist") else q
    if isinstance(given, Sequence):
        if len(given) == 0 or isinstance(given, str):
            raise ValueError(f"q is {given!r}, but must be one or more numbers")
        return torch.stack([quantiles(src, groups, each, interpolation) for each in given])
    if not 0 <= (level := as_float("q", given)) <= 1:
        raise ValueError(f"q is {given}, but must be in [0, 1]")
    if interpolation == "linear":
        return operators.quantile(src, *groups, level)
    return operators.pick(src, *groups, level, interpolation)[0].squeeze(groups.dim + 1)


def extremes(src: Tensor, groups: Partition, k: int, largest: bool) -> tuple[Tensor, Tensor]:
    check_tensors(src=src)
    check_type("src", src, NUMBERS)
    if (k := as_int("k", k)) < 0:
        raise ValueError(f"k is {k}, but must not be negative")
    return operators.extremes(src, *groups, k, bool(largest))


def scatter_quantile(
    src: Tensor,
    index: Tensor,
    q: float | Sequence[float] | Tensor,
    dim: int = -1,
    dim_size: int | None = None,
    interpolation: str = "linear",
) -> Tensor:
    """Each group's quantile, as by torch.quantile. An empty group gives 0, and one with a NaN gives NaN.

    - `interpolation` is "linear", "lower", "higher" or "nearest". Between integers, "linear" rounds down.
    - Several q give results along a new first dimension.
    """
    return quantiles(src, by_index(src, index, dim, None, dim_size), q, interpolation)


def scatter_median(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None, interpolation: str = "linear"
) -> Tensor:
    """The quantile 0.5: by default NumPy's median, and with "lower" that of torch and PyG."""
    return scatter_quantile(src, index, 0.5, dim, dim_size, interpolation)


def scatter_topk(
    src: Tensor, index: Tensor, k: int, dim: int = -1, dim_size: int | None = None, largest: bool = True
) -> tuple[Tensor, Tensor]:
    """Each group's k largest or smallest values, in order, and their positions, with [dim_size, k] in place of `dim`.

    NaN is the largest, and the first of equals comes first. A small group fills up with 0 at position src.size(dim).
    """
    return extremes(src, by_index(src, index, dim, None, dim_size), k, largest)


def segment_quantile_csr(
    src: Tensor, indptr: Tensor, q: float | Sequence[float] | Tensor, interpolation: str = "linear"
) -> Tensor:
    """Each segment's quantile, as in scatter_quantile."""
    return quantiles(src, by_offsets(src, indptr, None), q, interpolation)


def segment_median_csr(src: Tensor, indptr: Tensor, interpolation: str = "linear") -> Tensor:
    """Each segment's median, as in scatter_median."""
    return segment_quantile_csr(src, indptr, 0.5, interpolation)


def segment_topk_csr(src: Tensor, indptr: Tensor, k: int, largest: bool = True) -> tuple[Tensor, Tensor]:
    """Each segment's k largest or smallest values and their positions, as in scatter_topk."""
    return extremes(src, by_offsets(src, indptr, None), k, largest)
