"""index_add and index_put against torch's, along any axis. Sums of the values are exact, so results must be equal."""

from __future__ import annotations

from random import Random

import torch
from comparison.library import Library

from .groups import WIDTHS, draw_values, laid_out
from .variants import UPDATE_VARIANTS


def check(library: Library, random: Random) -> str | None:
    variant, shape = random.choice(UPDATE_VARIANTS), [random.choice((1, 2, 5)) for _ in range(random.randint(0, 2))]
    axis, dtype, update = random.randint(0, len(shape)), getattr(torch, variant.values), variant.reducer
    if axis < len(shape):
        shape[-1] = random.choice(WIDTHS)
    n, rows = (
        random.choice((0, 1, 5, 40, 300) if random.random() < 0.97 else (20_000,)),
        random.choice((1, 3, 50, 2000)),
    )
    index = torch.randint(rows, (n,))
    index.masked_fill_(torch.rand(n) < random.choice((0, 0, 0.5, 1)), random.randrange(rows))
    src, old = (draw_values(random, *shape[:axis], extent, *shape[axis:]) for extent in (n, rows))
    if update == "add":
        expected = old.index_add(axis, index, src)
    else:  # torch lets any duplicate win, so it gets only the last
        last = torch.full((rows,), -1).scatter_reduce(0, index, torch.arange(n), "amax")
        expected = old.index_copy(axis, index[last[last >= 0]], src.index_select(axis, last[last >= 0]))

    out = laid_out(random, old, dtype)
    with library.asking(dim=axis):
        library.index_update(laid_out(random, src, dtype), index, out, update)()
    if torch.equal(out, expected.to(dtype)):
        return None
    place = tuple((out != expected.to(dtype)).nonzero()[0].tolist())
    return (
        f"index_{update} of {variant.values} {list(src.shape)} into {list(out.shape)} along axis {axis}: "
        f"out{list(place)} is {out[place].item()}, and torch has {expected[place].item()}"
    )
