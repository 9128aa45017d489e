"""A covering set of the core family's inputs and forms of groups, for families whose peers are too slow for all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..cases import ITEMS_BY_WIDTH, Input, Sources, first_turn
from .cases import OPERATIONS, inputs

EVERY_FORM_WIDTH = 16  # up to this width, uniform groups and a hub come in every form


def cover(sources: Sources, reducers: Sequence[str], each: int) -> Iterator[tuple[Input, str, str]]:
    """Float inputs, forms and reducers. Most inputs come in one form, with `each` of the reducers."""
    for data in inputs(sources):
        if data.types != "float":
            continue
        turn = first_turn(data.ids) + list(ITEMS_BY_WIDTH).index(data.width)
        is_tiny = data.ids.name == "tiny"
        every_form = is_tiny or (data.ids.name in ("uniform", "hub") and data.width <= EVERY_FORM_WIDTH)
        for shift in range(len(OPERATIONS) if every_form else 1):
            form, first = OPERATIONS[(turn + shift) % len(OPERATIONS)], (turn + 2 * shift) * each
            for step in range(len(reducers) if is_tiny else each):
                yield data, form, reducers[(first + step) % len(reducers)]
