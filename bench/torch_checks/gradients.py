"""reduce_backward, embedding_bag_backward and weighted_scatter_backward against torch's autograd, in double."""

from __future__ import annotations

from random import Random

import torch
from comparison.arguments import Items
from comparison.library import Library
from torch import Tensor

from .groups import WIDTHS, difference, draw_grouping, draw_values, laid_out, positions, reduced, unwritten
from .variants import BAG_GRADIENT_VARIANTS, GRADIENT_VARIANTS, SCATTER_GRADIENT_VARIANTS

LARGEST = 4  # of draw_values


def draw_ties(random: Random, reducer: str) -> tuple[str, ...]:
    return ("split_ties",) if reducer in ("min", "max", "fused") and random.random() < 0.5 else ()


def backward(random: Random, results: list[Tensor], *inputs: Tensor) -> tuple[list[Tensor], tuple[Tensor, ...]]:
    """Random upstream gradients, and what autograd makes of them."""
    upstream = [draw_values(random, *result.shape) for result in results]
    return upstream, torch.autograd.grad(results, inputs, upstream, materialize_grads=True)


def saved(
    random: Random, results: list[Tensor], items: Tensor, members: list[Tensor], reducer: str, dtype: torch.dtype
) -> list[Tensor]:
    """What strew's forward call leaves."""
    out = [laid_out(random, result, dtype) for result in results]
    return [*out, positions(items, members, reducer)] if reducer.startswith("arg") else out


def check_reducers(library: Library, random: Random) -> str | None:
    variant, grouping, width = random.choice(GRADIENT_VARIANTS), draw_grouping(library, random), random.choice(WIDTHS)
    dtype, reducer, members = getattr(torch, variant.values), variant.reducer, grouping.members()
    options = (*grouping.options, *draw_ties(random, reducer))
    options += (random.choice(("include_self", "keep_empty")),) if variant.has_old else ()
    items, old = draw_values(random, len(grouping.of_items), width), draw_values(random, grouping.count, width)
    if reducer == "prod":  # near 1 or -1, so that no product overflows, and with a zero or two in some groups
        items = (
            (1 + items / 64)
            * torch.where(items < 0, -1, 1)
            * (torch.rand(items.shape) * grouping.sizes_of_items()[:, None] > 0.5)
        )
    items.requires_grad_(), old.requires_grad_()
    results = reduced(items, members, reducer, options, old if variant.has_old else None)
    upstream, (expected, expected_old) = backward(random, results, items, old)

    grad_items, grad_old = unwritten(random, items, dtype), unwritten(random, old, dtype)
    olds = {"old": laid_out(random, old, dtype), "grad_old": grad_old} if variant.has_old else {}
    out = saved(random, results, items, members, reducer, dtype)
    grad_out = [laid_out(random, gradient, dtype) for gradient in upstream]
    with library.asking(*options):
        library.reduce_backward(
            laid_out(random, items, dtype), grouping.argument, out, grad_out, grad_items, reducer, **olds
        )()

    # Only deviations cancel. The least is a step of the values, which magnifies the rounding of the mean.
    spread = 32 * LARGEST if reducer in ("variance", "stddev", "fused") else 0
    sizes, group_sizes = grouping.sizes_of_items(), grouping.sizes().clamp(min=1)
    wrong = difference("grad_items", grad_items, expected, sizes, spread / sizes)
    if variant.has_old:
        wrong = wrong or difference("grad_old", grad_old, expected_old, group_sizes, spread / group_sizes)
    return wrong and f"{reducer} of {variant.values} {list(options)}, width {width}, {grouping}: {wrong}"


def check_bags(library: Library, random: Random) -> str | None:
    """Through torch's embedding, since its embedding_bag scales by frequency wrongly."""
    variant, width, by_frequency = random.choice(BAG_GRADIENT_VARIANTS), random.choice(WIDTHS), random.random() < 0.3
    grouping, rows = draw_grouping(library, random, drops=not by_frequency), random.choice((1, 2, 7, 100))
    dtype, reducer, n = getattr(torch, variant.values), variant.reducer, len(grouping.of_items)
    options = (*grouping.options, *draw_ties(random, reducer), *["scale_by_frequency"] * by_frequency)
    ids, padding = torch.randint(rows, (n,)), random.randrange(rows) if random.random() < 0.4 else None
    table, weights = draw_values(random, rows, width).requires_grad_(), draw_values(random, n).requires_grad_()
    members = [its[ids[its] != (-1 if padding is None else padding)] for its in grouping.members()]
    items = torch.nn.functional.embedding(ids, table, scale_grad_by_freq=by_frequency)
    items = items * weights[:, None] if variant.is_weighted else items
    results = reduced(items, members, reducer, options)
    (upstream,), (expected, expected_weights) = backward(random, results, table, weights)

    its_table, grad_table = laid_out(random, table, dtype), unwritten(random, table, dtype)
    if padding is not None:
        its_table[padding] = torch.nan
    extras = {"distinct_ids": torch.full((rows,), -1), "count": torch.full((1,), -1)} if variant.is_compact else {}
    if variant.is_weighted and random.random() < 0.7:
        extras["grad_weights"] = unwritten(random, weights, dtype)
    its_weights = weights.detach().to(dtype) if variant.is_weighted else None
    lookups = Items.of(variant.form, its_table, ids, weights=its_weights, padding=padding)
    out, grad_out = saved(random, results, items, members, reducer, dtype), [laid_out(random, upstream, dtype)]
    with library.asking(*options):
        library.bag_backward(lookups, grouping.argument, out, grad_out, grad_table, reducer, **extras)()

    case = f"{variant.kernel} {list(options)}, table of {rows} × {width}, padding {padding}, {grouping}"
    if variant.is_compact:
        named, used = extras["distinct_ids"][: int(extras["count"])], ids[torch.cat(members)].unique()
        if not torch.equal(named, used):
            return f"{case}: the distinct ids are {named.tolist()}, and torch has {used.tolist()}"
        grad_table = torch.zeros_like(grad_table).index_copy(0, named, grad_table[: len(named)])
    # The look-ups of a bag have equal shares. Where those are inexact they all round alike, and the errors add up.
    uses = torch.bincount(ids, minlength=rows)
    drift = uses.sqrt() / 16 if reducer == "mean" or by_frequency else 0
    wrong = difference("grad_table", grad_table, expected, uses, LARGEST * (1 + drift))
    if "grad_weights" in extras:
        wrong = wrong or difference("grad_weights", extras["grad_weights"], expected_weights, width, LARGEST**2)
    return wrong and f"{case}: {wrong}"


def check_weighted_scatter(library: Library, random: Random) -> str | None:
    variant, width, t = random.choice(SCATTER_GRADIENT_VARIANTS), random.choice(WIDTHS), random.choice((0, 0, 1, 3, 8))
    grouping = draw_grouping(library, random, ("index",))
    dtype, reducer, n = getattr(torch, variant.values), variant.reducer, len(grouping.of_items)
    options, members = (*grouping.options, *draw_ties(random, reducer)), grouping.members()
    src, weights = (
        draw_values(random, n, width).requires_grad_(),
        draw_values(random, *[t] * (t > 0), n).requires_grad_(),
    )
    planes = [reduced(src * row[:, None], members, reducer, options)[0] for row in (weights if t else [weights])]
    (upstream,), (expected, expected_weights) = backward(
        random, [torch.stack(planes) if t else planes[0]], src, weights
    )

    grad_src, grad_weights = unwritten(random, src, dtype), unwritten(random, weights, dtype)
    its_src, its_weights, grad_out = (laid_out(random, tensor, dtype) for tensor in (src, weights, upstream))
    with library.asking(*options):
        library.weighted_scatter_backward(
            its_src, its_weights, grouping.of_items, [], [grad_out], grad_src, grad_weights, reducer
        )()
    wrong = difference("grad_src", grad_src, expected, t, LARGEST**2)
    wrong = wrong or difference("grad_weights", grad_weights, expected_weights, width, LARGEST**2)
    return wrong and f"{reducer} of {variant.values} {list(options)}, width {width}, t = {t}, {grouping}: {wrong}"
