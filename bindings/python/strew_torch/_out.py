"""Reductions into the old values of `out`, with torch_scatter's meaning, at the cost of the rows that they touch."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import _portable
from . import _reductions as operators
from ._checks import INTEGERS, NUMBERS
from ._eager import is_transformed
from ._groups import Partition, extrema, reduced, unrounded
from ._tensors import divisors, first_positions, joined, line_along, shaped, widened

# With more rows than this for each item, finding those that are touched is quicker than visiting all.
SPARSE_ROWS_PER_ITEM = 8


def reduced_with_old(src: Tensor, groups: Partition, reducer: str, old: Tensor) -> Tensor:
    """Reduces with each old value as the first item of its group. Nothing checks the order of the ids."""
    ids, _, dim, size = groups
    rows = old.shape[dim]
    own = line_along(ids, dim, rows).to(ids.dtype if rows < 2**31 else torch.int64).expand(shaped(ids, dim, rows))
    return reduced(joined(old, src, dim), Partition(torch.cat([own, ids], dim), "index", dim, size), reducer)


def mean_with_old(src: Tensor, groups: Partition, old: Tensor) -> Tensor:
    """The old values add to the sum, but not to the count, so zeros change nothing."""
    mean = reduced(unrounded(src), groups, "mean")
    counts = divisors(groups.ids, groups.kind, groups.dim, old.shape[groups.dim])
    if src.dtype not in INTEGERS:
        return mean + widened(old) / counts
    remainder = reduced(src.long(), groups, "sum") - mean * counts  # Exact even if both terms wrap
    share = old // counts + (old % counts + remainder) // counts
    return operators.checked_add(mean, share.to(old.dtype), groups.dim)


def extrema_with_old(src: Tensor, groups: Partition, reducer: str, old: Tensor) -> tuple[Tensor, Tensor]:
    """An old value wins ties, and then has the position of an empty group."""
    values, positions = extrema(src, groups, reducer)
    nowhere = src.shape[groups.dim]
    stays = (positions == nowhere) | (old != old) | (old <= values if reducer == "min" else old >= values)
    return torch.where(stays, old, values), positions.masked_fill(stays, nowhere)


def combined(src: Tensor, groups: Partition, reducer: str, old: Tensor) -> Tensor:
    if reducer == "sum":
        return old + reduced(unrounded(src), groups, reducer)
    if reducer == "mean":
        return mean_with_old(src, groups, old)
    # The items' own product or logsumexp could be out of range, or too coarse for a gradient.
    return reduced_with_old(src, groups, reducer, old)


def touches_few_rows(src: Tensor, out: Tensor, dim: int) -> bool:
    """Not under torch.func or forward mode, where rows that are written twice would lose their tangents."""
    is_sparse = statically_known_true(out.shape[dim] > SPARSE_ROWS_PER_ITEM * src.shape[dim])
    return is_sparse and (out.dtype in NUMBERS or out.dtype == torch.bool or out.is_complex()) and not is_transformed()


class TouchedRows:
    """Stands for `out` by a row for each item. A group takes the place of its first item, and the others stay empty."""

    def __init__(self, out: Tensor, groups: Partition) -> None:
        self.ids, kind, self.dim, _ = groups
        n = self.ids.shape[self.dim]
        if out.dtype in NUMBERS:
            self.old = operators.gather(out, self.ids, kind, self.dim, n)  # This checks the ids.
        else:  # No kernel gathers these. Zeros check the ids, and are added so that a compiler cannot drop them.
            zeros = out.new_zeros((), dtype=torch.float32).expand(shaped(self.ids, self.dim, out.shape[self.dim]))
            self.ids = self.ids + operators.gather(zeros, self.ids, kind, self.dim, n).to(self.ids.dtype)
            self.old = _portable.at_ids(out, self.ids, self.dim)
        self.groups = Partition(first_positions(self.ids, self.dim), kind, self.dim, n)

    def store(self, rows: Tensor, into: Tensor) -> Tensor:
        """All items of a group write its row, in any order. Only the first takes the gradient."""
        firsts, dim = self.groups.ids, self.dim
        copies = rows.detach().gather(dim, firsts.long().expand(rows.shape))
        if rows.requires_grad:
            copies = torch.where(firsts == line_along(firsts, dim, firsts.shape[dim]), rows, copies)
        return into.scatter_(dim, self.ids.long().expand(rows.shape), copies.to(into.dtype))


def accumulated(src: Tensor, groups: Partition, reducer: str, out: Tensor | None) -> Tensor:
    """Reduces, into `out` if there is one."""
    if out is None:
        return reduced(src, groups, reducer)
    if touches_few_rows(src, out, groups.dim):
        rows = TouchedRows(out, groups)
        return rows.store(combined(src, rows.groups, reducer, rows.old), out)
    if reducer == "sum":
        return out.add_(reduced(unrounded(src), groups, reducer))
    if reducer in ("min", "max"):  # This copies no items.
        return out.copy_(extrema_with_old(src, groups, reducer, out)[0])
    return out.copy_(combined(src, groups, reducer, out))


def accumulated_extrema(src: Tensor, groups: Partition, reducer: str, out: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same, with positions."""
    if out is None:
        return extrema(src, groups, reducer)
    if touches_few_rows(src, out, groups.dim):
        rows = TouchedRows(out, groups)
        values, positions = extrema_with_old(src, rows.groups, reducer, rows.old)
        nowhere = positions.new_full(out.shape, src.shape[groups.dim])
        return rows.store(values, out), rows.store(positions, nowhere)
    values, positions = extrema_with_old(src, groups, reducer, out)
    return out.copy_(values), positions
