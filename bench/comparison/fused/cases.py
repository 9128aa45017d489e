"""The table of cases: a covering set, in which what is not run everywhere takes turns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..cases import GROUPS, ITEMS_BY_WIDTH, TYPES, Case, Family, File, Generated, Input, Sources, first_turn

# After the dash comes the form of the groups: offsets, an unsorted target for each edge, or a plan of those targets.
OPERATIONS = (
    "bag",
    "message-csr",
    "message-index",
    "message-plan",
    "relu-csr",
    "relu-index",
    "dot-csr",
    "dot-index",
    "weighted-scatter",
)
REDUCERS = ("sum", "weighted-sum", "mean", "max")

BAGS = 16_384
BAG_LENGTHS = (1, 40, 400)
BAG_WIDTHS = (32, 64, 128)
FLOAT_BAG_TURNS = ("weighted-sum", "mean", "max")
SUMS = ("sum", "weighted-sum")

DISTRIBUTIONS = ("uniform", "zipf", "hub")
MESSAGE_WIDTHS = (16, 64, 128)
EVERY_MESSAGE = (("message-csr", "weighted-sum"), ("message-index", "weighted-sum"))
MESSAGE_TURNS = (
    (("message-plan", "weighted-sum"), ("message-csr", "mean"), ("dot-index", "sum")),
    (("message-csr", "max"), ("message-index", "mean"), ("relu-csr", "sum")),
    (("message-index", "max"), ("relu-index", "sum"), ("dot-csr", "sum")),
)

# Distribution, items, width, rows of weights, groups.
SEVERAL_WEIGHTS = (
    ("uniform", 400_000, 128, 8, 1_000),
    ("uniform", 1_000_000, 16, 4, 1_000),
    ("zipf", 400_000, 64, 3, 50_000),
)


def bag_cases(source: Generated | File, turn: int, with_halves: bool) -> Iterator[Case]:
    for step, width in enumerate(BAG_WIDTHS, turn):
        for reducer in ("sum", FLOAT_BAG_TURNS[step % 3]):
            yield Case(Input(source, width), "bag", reducer)
        yield Case(Input(source, width, "quantized8"), "bag", SUMS[step % 2])
        yield Case(Input(source, width, "quantized4"), "bag", SUMS[(step + 1) % 2])
        if with_halves and width > BAG_WIDTHS[0]:
            yield Case(Input(source, width, "half"), "bag", SUMS[step % 2])
            yield Case(Input(source, width, "bfloat16"), "bag", SUMS[(step + 1) % 2])


def message_cases(source: Generated | File, width: int) -> Iterator[Case]:
    turn = MESSAGE_TURNS[(first_turn(source) + MESSAGE_WIDTHS.index(width)) % 3] if width > 1 else ()
    return (Case(Input(source, width), operation, reducer) for operation, reducer in (*EVERY_MESSAGE, *turn))


def with_several_weights(distributions: Sequence[str]) -> Iterator[Input]:
    for distribution, items, width, rows, groups in SEVERAL_WEIGHTS:
        if distribution in distributions:
            yield Input(Generated(distribution, items, groups, f"-t{rows}"), width, weight_rows=rows)


def cases(sources: Sources) -> Iterator[Case]:
    distributions = [name for name in DISTRIBUTIONS if name in sources.distributions]
    for shift, distribution in enumerate(("uniform", "zipf")):
        for turn, length in enumerate(BAG_LENGTHS if distribution in distributions else (), shift):
            yield from bag_cases(Generated(distribution, BAGS * length, BAGS, f"-{length}"), turn, length == 40)
    for file in sources.bag_files:
        yield from bag_cases(file, first_turn(file), with_halves=False)

    for distribution in distributions:
        for width in (1, *MESSAGE_WIDTHS):
            yield from message_cases(Generated(distribution, ITEMS_BY_WIDTH[width], GROUPS), width)
    for graph in sources.graphs:
        for width in (1, *MESSAGE_WIDTHS):
            yield from message_cases(graph, width)

    for distribution in distributions:
        for width in (1, 16, 128):
            source = Generated(distribution, ITEMS_BY_WIDTH[width], GROUPS)
            yield Case(Input(source, width), "weighted-scatter", "weighted-sum")
    yield from (Case(data, "weighted-scatter", "weighted-sum") for data in with_several_weights(distributions))


def form_of(case: Case) -> str:
    """The C interface's name for the items of a bag or a message."""
    return "weighted_gathered" if case.reducer == "weighted-sum" else "gathered"


def kernels(case: Case) -> list[str]:
    values, ids = TYPES[case.input.types]
    if case.operation == "weighted-scatter":
        return [f"weighted_scatter-{values}-{ids}-sum"]
    if case.operation.startswith("dot"):
        return [f"dot-{'expanded' if case.operation == 'dot-csr' else 'gathered'}-gathered-{values}-{ids}"]
    if case.operation.startswith("relu"):
        return [f"relu_message-{values}-{ids}-{case.reducer}"]
    reduce = f"reduce-{form_of(case)}-{values}-{ids}-{case.reducer.removeprefix('weighted-')}"
    return [reduce, f"make_plan-{ids}"] if case.operation == "message-plan" else [reduce]


FAMILY = Family("fused", "Bags, message passing and weighted scatter", OPERATIONS, REDUCERS, cases, kernels, (3, 1))
