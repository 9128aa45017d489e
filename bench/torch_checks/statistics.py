"""logsumexp, variance, stddev and fuse, and softmax in both directions, against torch's on each group."""

from __future__ import annotations

from random import Random

import torch
from comparison.arguments import Items
from comparison.library import Library

from .groups import WIDTHS, Grouping, difference, draw_grouping, draw_values, laid_out, normalized, reduced, unwritten
from .variants import SOFTMAX_VARIANTS, STATISTICS_VARIANTS


def draw_scores(random: Random, grouping: Grouping, width: int) -> torch.Tensor:
    """At times far from 0, and with masks. torch is wrong about a group that is all masked, so each keeps an item."""
    scores = draw_values(random, len(grouping.of_items), width) + random.choice((0, 0, 1000, -1000))
    is_masked = torch.rand(scores.shape) < random.choice((0, 0, 0.3))
    for members in filter(len, grouping.members()):
        is_masked[members[random.randrange(len(members))]] = False
    return scores.masked_fill(is_masked, -torch.inf)


def check_reducers(library: Library, random: Random) -> str | None:
    variant, grouping, width = random.choice(STATISTICS_VARIANTS), draw_grouping(library, random), random.choice(WIDTHS)
    dtype, reducer = getattr(torch, variant.values), variant.reducer
    shift = 0 if reducer == "logsumexp" else random.choice((0, 0, 100))
    items = (
        draw_scores(random, grouping, width)
        if reducer == "logsumexp"
        else draw_values(random, len(grouping.of_items), width) + shift
    )
    expected = reduced(items, grouping.members(), reducer, ())
    outputs = [unwritten(random, its, dtype) for its in expected]
    with library.asking(*grouping.options):
        library.reduce(Items.of("stored", laid_out(random, items, dtype)), grouping.argument, outputs, reducer)()

    for k, (actual, theirs) in enumerate(zip(outputs, expected, strict=True)):
        # A stable variance loses digits in proportion to the shift; one from the sum of squares, to its square.
        if wrong := difference(f"output {k} at ", actual, theirs, grouping.sizes(), 1 + shift / 8):
            return f"{reducer} of {variant.values}, width {width}, {grouping}: {wrong}"
    return None


def check_softmax(library: Library, random: Random) -> str | None:
    variant, grouping, width = random.choice(SOFTMAX_VARIANTS), draw_grouping(library, random), random.choice(WIDTHS)
    dtype, kind = getattr(torch, variant.values), variant.reducer
    scores = draw_scores(random, grouping, width)
    expected, items = normalized(scores, grouping.members(), kind), laid_out(random, scores, dtype)
    out = random.choice((items, unwritten(random, expected, dtype)))
    with library.asking(*grouping.options):
        library.softmax(items, grouping.argument, out, kind)()
    wrong = difference("out", out, expected, grouping.sizes_of_items(), kind == "log_softmax")
    return wrong and f"{kind} of {variant.values}{' in place' * (out is items)}, width {width}, {grouping}: {wrong}"


def check_softmax_backward(library: Library, random: Random) -> str | None:
    variant, grouping, width = random.choice(SOFTMAX_VARIANTS), draw_grouping(library, random), random.choice(WIDTHS)
    dtype, kind = getattr(torch, variant.values), variant.reducer
    scores = draw_scores(random, grouping, width).requires_grad_()
    result, upstream = normalized(scores, grouping.members(), kind), draw_values(random, *scores.shape)
    (expected,) = torch.autograd.grad(result, scores, upstream)

    out, grad_out = (laid_out(random, tensor, dtype) for tensor in (result, upstream))
    place, grad_items = random.choice(
        (("out", out), ("grad_out", grad_out), ("its own", unwritten(random, scores, dtype)))
    )
    with library.asking(*grouping.options):
        library.softmax_backward(out, grouping.argument, grad_out, grad_items, kind)()
    sizes = grouping.sizes_of_items()
    wrong = difference("grad_items", grad_items, expected, sizes, 16 / sizes if kind == "softmax" else 4)
    return wrong and f"{kind}_backward of {variant.values} into {place}, width {width}, {grouping}: {wrong}"
