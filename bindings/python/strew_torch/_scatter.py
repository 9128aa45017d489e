"""Reductions by an index in any order."""

from __future__ import annotations

from torch import Tensor

from ._checks import check_choice
from ._groups import by_index
from ._out import accumulated, accumulated_extrema
from ._script import scriptable

REDUCERS = {"sum": "sum", "add": "sum", "mul": "prod", "mean": "mean", "min": "min", "max": "max"}


@scriptable
def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces the slices of `src` along `dim` that have the same id.

    - An index of one dimension runs along `dim`. One of more lines up with src's first dimensions, and broadcasts.
    - The result has `dim_size` slices, by default the largest id plus one. An empty group gives 0, or 1 for "mul".
    - `out` is updated in place and returned, and its old values take part. After an error it is unchanged.
    - Raises IndexError for an id that is out of range.
    """
    check_choice("reduce", reduce, REDUCERS)
    return accumulated(src, by_index(src, index, dim, out, dim_size), REDUCERS[reduce], out)


@scriptable
def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Each group's sum, as in scatter."""
    return accumulated(src, by_index(src, index, dim, out, dim_size), "sum", out)


@scriptable
def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Each group's product, as in scatter."""
    return accumulated(src, by_index(src, index, dim, out, dim_size), "prod", out)


@scriptable
def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Each group's mean, as in scatter. That of integers rounds down."""
    return accumulated(src, by_index(src, index, dim, out, dim_size), "mean", out)


@scriptable
def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each group's least value, as in scatter, and its first position, or src.size(dim) where no item won."""
    return accumulated_extrema(src, by_index(src, index, dim, out, dim_size), "min", out)


@scriptable
def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Each group's greatest value, as in scatter, and its first position, or src.size(dim) where no item won."""
    return accumulated_extrema(src, by_index(src, index, dim, out, dim_size), "max", out)


scatter_add = scatter_sum
