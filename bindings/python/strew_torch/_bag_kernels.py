"""The bodies of the bags' operators.

Kernels exist for sums, means and maxima, and for weighted sums. A minimum is the maximum of the negated table, and a
weighted mean a sum over the counts. 16-bit floats have only the forward sums and the plain mean, and else are widened.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import _kernels
from ._arguments import Groups, Items, Outputs
from ._native import reducer_code, run, types
from ._tensors import HALVES, first_positions, widened


class Rows(NamedTuple):
    """A table, with look-ups in it."""

    table: Tensor
    ids: Tensor
    padding: int | None
    origins: Tensor | None = None  # each row's place in a larger table


def rows_in_use(
    table: Tensor, ids: Tensor, padding: int | None, gather: Callable[..., Tensor] = _kernels.gather
) -> Rows:
    """The same look-ups, in a copy of the rows that they read unless that is larger. Equal ids stay equal."""
    if statically_known_true(ids.shape[0] >= table.shape[0]):
        return Rows(table, ids, padding)
    origins = ids if padding is None else torch.cat([ids, ids.new_full([1], padding)])
    rows, places = gather(table, origins[:, None], "index", 0, origins.shape[0]), first_positions(ids, 0)
    if padding is None:
        return Rows(rows, places, None, origins)
    return Rows(rows, places.masked_fill(ids == padding, ids.shape[0]), ids.shape[0], origins)


def for_kernel(table: Tensor, ids: Tensor, padding: int | None, reducer: str) -> Rows:
    """Widens and negates as the kernels need it."""
    if table.dtype not in HALVES and reducer != "min":
        return Rows(table, ids, padding)
    rows = rows_in_use(table, ids, padding)
    return rows._replace(table=-widened(rows.table) if reducer == "min" else widened(rows.table))


def in_c(rows: Rows, weights: Tensor | None, reducer: str) -> tuple[str, Items, str]:
    """The part of a kernel's name that describes the look-ups and the reducer, and those two."""
    table, ids, padding, _ = rows
    if weights is None:
        form, reducer = "gathered", "max" if reducer == "min" else reducer
    else:
        form, reducer, weights = "weighted_gathered", "sum", weights.to(table.dtype)
    return (
        f"{form}-{types(table, ids)}-{reducer}",
        Items.of(form, table, ids, weights=weights, padding=padding),
        reducer,
    )


def bag_sizes(ids: Tensor, offsets: Tensor, padding: int | None) -> Tensor:
    """A column of counts, without the padding, and at least 1."""
    if padding is not None:
        offsets = torch.constant_pad_nd((ids != padding).cumsum(0), [1, 0]).index_select(0, offsets)
    return offsets.diff().clamp(min=1)[:, None]


def bag(
    table: Tensor, weights: Tensor | None, ids: Tensor, offsets: Tensor, padding: int | None, reducer: str
) -> Tensor:
    """With weights, the reducer is "sum" or "mean"."""
    has_kernel = reducer == "sum" or (reducer == "mean" and weights is None)
    rows = Rows(table, ids, padding) if has_kernel else for_kernel(table, ids, padding, reducer)
    (name, items, by), out = in_c(rows, weights, reducer), _kernels.resized(rows.table, 0, offsets.shape[0] - 1)
    run(f"reduce-{name}", 0, items, Groups.of("offsets", offsets), Outputs.of([out]), reducer_code(by))
    if has_kernel:
        return out
    if reducer != "max":
        out = 0 - out if reducer == "min" else out / bag_sizes(ids, offsets, padding)  # An empty bag gives +0.
    return out.to(table.dtype)


def bag_backward(
    grad: Tensor,
    table: Tensor,
    weights: Tensor | None,
    ids: Tensor,
    offsets: Tensor,
    padding: int | None,
    reducer: str,
    of_weights: bool,
) -> Tensor:
    rows, upstream = for_kernel(table, ids, padding, reducer), widened(grad)
    if weights is not None and reducer == "mean":
        upstream = upstream / bag_sizes(ids, offsets, padding)
    (name, items, by), result = (
        in_c(rows, weights, reducer),
        upstream.new_empty((ids if of_weights else rows.table).shape),
    )
    wanted, gradients = ("absent", (None, None, None, result)) if of_weights else ("dense", (result, None, None, None))
    fields = (items, Groups.of("offsets", offsets), Outputs(), Outputs.of([upstream]), *gradients, reducer_code(by))
    run(f"bag_backward-{name}-{wanted}", 0, *fields)
    if of_weights or rows.origins is None:
        return result.to(table.dtype)
    # Of the copies of a row, only the first has a gradient, so this sum rounds nothing.
    return _kernels.reduce(result.to(table.dtype), rows.origins[:, None], "index", 0, table.shape[0], "sum")
