"""Reductions of consecutive slices, and their reverse."""

from __future__ import annotations

from torch import Tensor

from ._checks import check_choice
from ._groups import by_offsets, by_sorted_index, extrema, gathered, reduced, stored
from ._out import accumulated, accumulated_extrema
from ._script import scriptable

REDUCERS = {"sum": "sum", "add": "sum", "mean": "mean", "min": "min", "max": "max"}


@scriptable
def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """As scatter along the last dimension of `index`. Raises IndexError if the ids decrease along it."""
    check_choice("reduce", reduce, REDUCERS)
    return accumulated(src, by_sorted_index(src, index, out, dim_size), REDUCERS[reduce], out)


@scriptable
def segment_sum_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """Each segment's sum, as in segment_coo."""
    return accumulated(src, by_sorted_index(src, index, out, dim_size), "sum", out)


@scriptable
def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """Each segment's mean, as in segment_coo."""
    return accumulated(src, by_sorted_index(src, index, out, dim_size), "mean", out)


@scriptable
def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each segment's least value, as in segment_coo, and its position, as in scatter_min."""
    return accumulated_extrema(src, by_sorted_index(src, index, out, dim_size), "min", out)


@scriptable
def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each segment's greatest value, as in segment_coo, and its position, as in scatter_max."""
    return accumulated_extrema(src, by_sorted_index(src, index, out, dim_size), "max", out)


@scriptable
def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """The slice of `src` for each id of a sorted index. `out` is overwritten."""
    return gathered(src, "index", index, "sorted_index", out)


@scriptable
def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """Reduces the slices from each offset up to the next, along the last dimension of `indptr`.

    - `indptr` lines up with src's first dimensions, and broadcasts. An empty segment gives 0.
    - `out` is overwritten and returned. After an error it is unchanged.
    - Raises IndexError for offsets that decrease or are out of range.
    """
    check_choice("reduce", reduce, REDUCERS)
    return stored(reduced(src, by_offsets(src, indptr, out), REDUCERS[reduce]), out)


@scriptable
def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Each segment's sum, as in segment_csr."""
    return stored(reduced(src, by_offsets(src, indptr, out), "sum"), out)


@scriptable
def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Each segment's mean, as in segment_csr."""
    return stored(reduced(src, by_offsets(src, indptr, out), "mean"), out)


@scriptable
def segment_min_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each segment's least value, as in segment_csr, and its position, as in scatter_min."""
    values, positions = extrema(src, by_offsets(src, indptr, out), "min")
    return stored(values, out), positions


@scriptable
def segment_max_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each segment's greatest value, as in segment_csr, and its position, as in scatter_max."""
    values, positions = extrema(src, by_offsets(src, indptr, out), "max")
    return stored(values, out), positions


@scriptable
def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeats each slice of `src` over its segment, with 0 outside all segments. `out` is overwritten."""
    return gathered(src, "indptr", indptr, "offsets", out)


segment_add_coo = segment_sum_coo
segment_add_csr = segment_sum_csr
