"""The table of cases: a covering set, in which what is not run everywhere takes turns."""

from __future__ import annotations

from collections.abc import Iterator

from ..cases import GROUPS, ITEMS_BY_WIDTH, TINY, TYPES, Case, Family, File, Generated, Input, Sources, first_turn
from ..core.cases import generated
from ..core.covering import cover
from ..fused.cases import BAG_LENGTHS, BAG_WIDTHS, BAGS, DISTRIBUTIONS, MESSAGE_WIDTHS, with_several_weights
from ..statistics.cases import SCALES

# "grad-" and the forward operation. "-compact" gives the table's gradient as distinct ids and their rows.
OF_ITEMS = ("grad-scatter", "grad-coo", "grad-csr")
OF_TABLES = ("grad-bag", "grad-bag-compact", "grad-message-csr", "grad-message-index")
UPDATES = ("index-add", "index-add-last-axis", "index-put")
OPERATIONS = (*OF_ITEMS, *OF_TABLES, "grad-weighted-scatter", *UPDATES)

# For argmax both sides saved the positions, and for max neither did. The peers' own calls always save them, so those
# meet only argmax. weighted-sum gives the weights' gradient too, and fixed-weights does not.
ITEM_REDUCERS = ("sum", "max", "softmax", "mean", "logsumexp", "argmax", "stddev", "log_softmax")
BAG_REDUCERS = ("sum", "weighted-sum", "mean", "argmax", "max")
REDUCERS = (*ITEM_REDUCERS, "weighted-sum", "fixed-weights", "last")

MESSAGE_TURNS = (
    ("grad-message-csr", "weighted-sum"),
    ("grad-message-index", "fixed-weights"),
    ("grad-message-index", "weighted-sum"),
    ("grad-message-csr", "fixed-weights"),
    ("grad-message-index", "mean"),
)

# Types, width, operation and reducer, with uniform groups.
OTHER_TYPES = (
    ("double", 16, "grad-csr", "mean"),
    ("int32-ids", 1, "grad-scatter", "sum"),
    ("bfloat16", 64, "grad-coo", "softmax"),
    ("half", 16, "index-add", "sum"),
)

UPDATE_ITEMS = {1: 8_000_000, 4: 4_000_000, 16: 2_000_000, 32: 1_000_000, 128: 500_000}


def bag_cases(source: Generated | File, turn: int, widths: tuple[int, ...]) -> Iterator[Case]:
    for step, width in enumerate(widths, turn):
        yield Case(Input(source, width), "grad-bag", BAG_REDUCERS[step % 5])
        yield Case(Input(source, width), "grad-bag-compact", BAG_REDUCERS[step % 3])


def table_cases(sources: Sources) -> Iterator[Case]:
    distributions = [name for name in DISTRIBUTIONS if name in sources.distributions]
    for shift, distribution in enumerate(("uniform", "zipf")):
        for turn, length in enumerate(BAG_LENGTHS if distribution in distributions else ()):
            # The peers take seconds over the longest bags, so these come in one width.
            widths = (BAG_WIDTHS[shift],) if length == BAG_LENGTHS[-1] else BAG_WIDTHS
            yield from bag_cases(Generated(distribution, BAGS * length, BAGS, f"-{length}"), 2 * turn + shift, widths)
    for file in sources.bag_files:
        yield from bag_cases(file, first_turn(file), BAG_WIDTHS[:2])

    graphs: list[str | File] = [*distributions, *sources.graphs]
    for graph in graphs:
        for step, width in enumerate((1, *MESSAGE_WIDTHS)):
            source = Generated(graph, ITEMS_BY_WIDTH[width], GROUPS) if isinstance(graph, str) else graph
            yield Case(Input(source, width), *MESSAGE_TURNS[(first_turn(source) + step) % len(MESSAGE_TURNS)])

    for distribution in distributions:
        for width in (1, 16, 128) if distribution == "uniform" else (16,):
            source = Generated(distribution, ITEMS_BY_WIDTH[width], GROUPS)
            yield Case(Input(source, width), "grad-weighted-scatter", "weighted-sum")
    yield from (Case(data, "grad-weighted-scatter", "weighted-sum") for data in with_several_weights(distributions))


def update_cases(sources: Sources) -> Iterator[Case]:
    """Ids that are all "distinct" go with uniform groups, and ids that are all the "same" with a hub."""
    for wanted, distribution in (("uniform", "distinct"), ("hub", "same"), ("zipf", "zipf")):
        for width, items in UPDATE_ITEMS.items() if wanted in sources.distributions else ():
            data = Input(Generated(distribution, items, GROUPS if wanted == "zipf" else items), width)
            yield Case(data, "index-add", "sum")
            if width in (1, 16, 128):
                yield Case(data, "index-put", "last")
            if width == 4:
                yield Case(data, "index-add-last-axis", "sum")
    if "tiny" in sources.distributions:
        yield Case(Input(TINY, 16), "index-add", "sum")
        yield Case(Input(TINY, 16), "index-put", "last")


def cases(sources: Sources) -> Iterator[Case]:
    yield from (Case(data, f"grad-{form}", reducer) for data, form, reducer in cover(sources, ITEM_REDUCERS, 1))
    for types, width, operation, reducer in OTHER_TYPES if "uniform" in sources.distributions else ():
        yield Case(Input(generated("uniform", ITEMS_BY_WIDTH[width]), width, types), operation, reducer)
    yield from table_cases(sources)
    yield from update_cases(sources)


def has_weights(case: Case) -> bool:
    return case.reducer in ("weighted-sum", "fixed-weights")


def kernels(case: Case) -> list[str]:
    types = "-".join(TYPES[case.input.types])
    if case.operation in UPDATES:
        return [f"index_update-{types}-{case.operation.split('-')[1]}"]
    if case.operation in OF_TABLES:
        form, reducer = ("weighted_gathered", "sum") if has_weights(case) else ("gathered", case.reducer)
        gradient = "compact" if case.operation.endswith("-compact") else "dense"
        return [f"bag_backward-{form}-{types}-{reducer}-{gradient}"]
    if case.operation not in OF_ITEMS:
        return [f"weighted_scatter_backward-{types}-sum-both"]
    if case.reducer in SCALES:
        return [f"softmax_backward-{types}-{SCALES[case.reducer]}"]
    return [f"reduce_backward-{types}-{case.reducer}-fresh"]


FAMILY = Family(
    "backward", "Backward passes and index_add", OPERATIONS, REDUCERS, cases, kernels, (2.5, 0.8), {"max": "argmax"}
)
