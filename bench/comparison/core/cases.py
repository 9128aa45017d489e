"""The table of cases."""

from __future__ import annotations

from collections.abc import Iterator

from ..cases import GROUPS, ITEMS_BY_WIDTH, TINY, TYPES, Case, Family, Generated, Input, Sources

GROUPINGS = {"scatter": "index", "coo": "sorted_index", "csr": "offsets"}
OPERATIONS = tuple(GROUPINGS)
REDUCERS = ("sum", "mean", "max", "argmax")
GRAPH_WIDTHS = (1, 16, 64, 128)

# Types other than float run on a few cases, with uniform groups.
OTHER_TYPES = ("double", "int32-ids", "half", "bfloat16")
OTHER_TYPE_WIDTHS = (1, 64)
OTHER_TYPE_REDUCERS = ("sum", "max")


def generated(distribution: str, items: int) -> Generated:
    if distribution == "sparse":
        # Ten times more groups than items. With all the items the output would take up to 6 GB, and 12 more for
        # positions; with a twentieth of them it is half as large as the items of the other distributions.
        return Generated(distribution, items // 20, items // 2)
    return Generated(distribution, items, 16 if distribution == "few" else GROUPS)


def inputs(sources: Sources) -> Iterator[Input]:
    for distribution in sources.distributions:
        if distribution == "tiny":
            yield Input(TINY, 16)
        elif distribution in ("uniform", "zipf", "hub", "few", "sparse"):
            yield from (Input(generated(distribution, items), width) for width, items in ITEMS_BY_WIDTH.items())
    yield from (Input(graph, width) for graph in sources.graphs for width in GRAPH_WIDTHS)
    if "uniform" in sources.distributions:
        for types in OTHER_TYPES:
            yield from (Input(generated("uniform", ITEMS_BY_WIDTH[w]), w, types) for w in OTHER_TYPE_WIDTHS)


def cases(sources: Sources) -> Iterator[Case]:
    for data in inputs(sources):
        reducers = REDUCERS if data.types == "float" else OTHER_TYPE_REDUCERS
        yield from (Case(data, operation, reducer) for operation in OPERATIONS for reducer in reducers)


def kernels(case: Case) -> list[str]:
    return ["-".join(["reduce-stored", *TYPES[case.input.types], case.reducer])]


FAMILY = Family("core", "Scatter, COO and CSR", OPERATIONS, REDUCERS, cases, kernels, (3, 1))
