"""A covering set of the core family's inputs and forms of groups, for families whose peers are too slow for all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..cases import ITEMS_BY_WIDTH, Generated, Input, Sources, first_turn
from .cases import OPERATIONS, generated, inputs

EVERY_FORM_WIDTHS = (1, 4, 16)  # at which uniform groups and a hub come in every form

# Widths that the core family lacks, for each of its generated distributions.
NARROW_WIDTHS = (2, 3, 5, 6, 7, 8)
NARROW_ITEMS = 1_000_000


def float_inputs(sources: Sources) -> Iterator[tuple[Input, int]]:
    """Each with its turn among the inputs of its source."""
    for data in inputs(sources):
        if data.types != "float":
            continue
        yield data, list(ITEMS_BY_WIDTH).index(data.width)
        if isinstance(data.ids, Generated):
            for turn, width in enumerate(NARROW_WIDTHS):
                if data.width == max(below for below in ITEMS_BY_WIDTH if below < width):  # Widths must ascend.
                    yield Input(generated(data.ids.distribution, NARROW_ITEMS), width), turn


def cover(sources: Sources, reducers: Sequence[str], each: int) -> Iterator[tuple[Input, str, str]]:
    """Float inputs, forms and reducers. Most inputs come in one form, with `each` of the reducers."""
    for data, own_turn in float_inputs(sources):
        turn = first_turn(data.ids) + own_turn
        is_tiny = data.ids.name == "tiny"
        every_form = is_tiny or (data.ids.name in ("uniform", "hub") and data.width in EVERY_FORM_WIDTHS)
        for shift in range(len(OPERATIONS) if every_form else 1):
            form, first = OPERATIONS[(turn + shift) % len(OPERATIONS)], (turn + 2 * shift) * each
            for step in range(len(reducers) if is_tiny else each):
                yield data, form, reducers[(first + step) % len(reducers)]
