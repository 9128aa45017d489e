"""Random groups and values, and torch's dense operations applied to one group after another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import torch
from comparison.arguments import Groups
from comparison.library import Library
from torch import Tensor

WIDTHS = (1, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 64, 100, 129)
GROUPINGS = ("index", "sorted_index", "offsets", "starts", "size", "plan")
DROPPED = -1


@dataclass(frozen=True)
class Grouping:
    name: str
    argument: Groups
    of_items: Tensor  # each item's group, or DROPPED
    count: int
    options: tuple[str, ...]

    def members(self) -> list[Tensor]:
        return [(self.of_items == group).nonzero()[:, 0] for group in range(self.count)]

    def sizes(self) -> Tensor:
        return torch.bincount(self.of_items + 1, minlength=self.count + 1)[1:]

    def sizes_of_items(self) -> Tensor:
        return self.sizes()[self.of_items].clamp(min=1)

    def __str__(self) -> str:
        return f"{len(self.of_items)} items in {self.count} groups by {self.name}"


def draw_grouping(library: Library, random: Random, names: tuple[str, ...] = GROUPINGS, drops: bool = True) -> Grouping:
    name, count, longest = random.choice(names), random.choice((1, 2, 5, 17)), random.choice((1, 3, 10, 70))
    lengths = [random.randint(0, longest) if random.random() < 0.8 else 0 for _ in range(count)]
    if name == "size":
        lengths = [random.randint(1, longest)] * count
    elif random.random() < 0.02:  # long enough to be cut into chunks
        lengths[random.randrange(count)] = random.randint(5_000, 20_000)
    ids, drops = torch.repeat_interleave(torch.tensor(lengths)), drops and random.random() < 0.3

    if name in ("index", "plan"):
        ids = ids[torch.randperm(len(ids))]
    if name == "plan":
        return Grouping(name, library.make_plan(ids, count), ids, count, ())
    if name == "index" and drops:
        is_bad, bad_id = torch.rand(len(ids)) < 0.2, random.choice((-1, count))
        # No id is too large for a softmax that is not told the number of groups.
        argument = Groups.of(name, ids.masked_fill(is_bad, bad_id), size=count if bad_id == count else 0)
        return Grouping(name, argument, ids.masked_fill(is_bad, DROPPED), count, ("skip_out_of_range",))
    if name in ("offsets", "starts"):
        before, after = (random.randint(0, 3) * drops for _ in range(2))
        offsets = torch.tensor([before, *lengths]).cumsum(0)
        ids = torch.nn.functional.pad(ids, (before, after if name == "offsets" else 0), value=DROPPED)
        return Grouping(name, Groups.of(name, offsets if name == "offsets" else offsets[:-1]), ids, count, ())
    return Grouping(name, Groups.of(name, size=lengths[0]) if name == "size" else Groups.of(name, ids), ids, count, ())


def draw_values(random: Random, *shape: int) -> Tensor:
    """Doubles that every type holds exactly, with zeros and ties, and at times with whole groups that are constant."""
    steps = random.choice((1, 4, 32))
    return torch.randint(-steps, steps + 1, shape).double() / 8


def laid_out(random: Random, values: Tensor, dtype: torch.dtype) -> Tensor:
    """A copy for strew, at times with gaps between the rows, and misaligned."""
    margin = random.choice((0, 0, 1))
    return torch.nn.functional.pad(values.detach(), (margin, margin)).to(dtype)[..., margin : margin + values.shape[-1]]


def unwritten(random: Random, like: Tensor, dtype: torch.dtype) -> Tensor:
    return laid_out(random, torch.full_like(like, torch.nan), dtype)


def spread(of_rows: Callable[..., Tensor]) -> Callable[[Tensor], Tensor]:
    """torch has NaN for a single row, and strew 0."""
    return lambda rows: of_rows(rows, 0) if len(rows) > 1 else rows[0] * 0


# Of the rows of a group that is not empty. max and min give the gradient to the first, and amax and amin split it.
DENSE: dict[str, Callable[[Tensor], Tensor]] = {
    "sum": lambda rows: rows.sum(0),
    "mean": lambda rows: rows.mean(0),
    "sqrt_n": lambda rows: rows.sum(0) / len(rows) ** 0.5,
    "prod": lambda rows: rows.prod(0),
    "max": lambda rows: rows.max(0).values,
    "min": lambda rows: rows.min(0).values,
    "amax": lambda rows: rows.amax(0),
    "amin": lambda rows: rows.amin(0),
    "first": lambda rows: rows[0],
    "last": lambda rows: rows[-1],
    "logsumexp": lambda rows: rows.logsumexp(0),
    "variance": spread(torch.var),
    "stddev": spread(torch.std),
}
EMPTY = {"prod": 1.0, "logsumexp": -torch.inf}


def reduced(
    items: Tensor, members: list[Tensor], reducer: str, options: tuple[str, ...], old: Tensor | None = None
) -> list[Tensor]:
    """strew's outputs, but for positions, in a form that autograd can follow."""
    if reducer == "fused":
        return [reduced(items, members, part, options)[0] for part in ("mean", "min", "max", "stddev")]
    name = reducer.removeprefix("arg")
    of_rows = DENSE[f"a{name}" if "split_ties" in options and name in ("min", "max") else name]

    def of_group(group: int, rows: Tensor) -> Tensor:
        if old is not None and ("include_self" in options or not len(rows)):
            rows = torch.cat([old[group, None], rows])
            return of_rows(rows) if "include_self" in options else rows[0]
        return of_rows(rows) if len(rows) else rows.sum(0) + EMPTY.get(name, 0.0)

    return [torch.stack([of_group(group, items[its]) for group, its in enumerate(members)])]


def positions(items: Tensor, members: list[Tensor], reducer: str) -> Tensor:
    search, nowhere = getattr(torch, reducer), torch.full(items.shape[1:], len(items))
    return torch.stack([its[search(items[its], 0)] if len(its) else nowhere for its in members])


def normalized(items: Tensor, members: list[Tensor], kind: str) -> Tensor:
    """By softmax or log_softmax."""
    out = torch.full_like(items, 0 if kind == "softmax" else -torch.inf)
    shares = torch.cat([getattr(torch, kind)(items[its], 0) for its in members])
    # The upstream gradient of a masked item never counts.
    return out.index_copy(0, torch.cat(members), shares.masked_fill(shares == -torch.inf, -torch.inf))


def difference(
    name: str, actual: Tensor, expected: Tensor, terms: Tensor | int = 1, scale: Tensor | float = 0
) -> str | None:
    """Allows for rounding in sums of `terms` values, relative to the result plus `scale`; both are given by row."""
    terms, scale = (torch.as_tensor(x).double().view(-1, *[1] * (expected.dim() - 1)) for x in (terms, scale))
    slack = (16 + 4 * terms.sqrt()) * torch.finfo(actual.dtype).eps * (expected.abs().nan_to_num(posinf=0) + scale)
    wrong = ~((actual == expected) | ((actual - expected).abs() <= slack))  # true for NaN
    if not wrong.any():
        return None
    place = tuple(wrong.nonzero()[0].tolist())
    return f"{name}{list(place)} is {actual[place].item()}, and torch has {expected[place].item()}"
