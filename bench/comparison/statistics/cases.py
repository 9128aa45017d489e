"""The table of cases: a covering set of the core family's inputs."""

from __future__ import annotations

from collections.abc import Iterator

from ..cases import ITEMS_BY_WIDTH, TYPES, Case, Family, Input, Sources
from ..core.cases import OPERATIONS, generated
from ..core.covering import cover

REDUCERS = ("softmax", "stddev", "log_softmax", "fused", "logsumexp")
SCALES = {"softmax": "linear", "log_softmax": "log"}
FUSED = ("mean", "min", "max", "stddev")

# Types, width, form and reducer, with uniform groups.
OTHER_TYPES = (
    ("double", 1, "csr", "softmax"),
    ("double", 16, "scatter", "stddev"),
    ("int32-ids", 4, "scatter", "softmax"),
    ("half", 64, "csr", "logsumexp"),
    ("bfloat16", 16, "coo", "softmax"),
)


def cases(sources: Sources) -> Iterator[Case]:
    yield from (Case(*parts) for parts in cover(sources, REDUCERS, 2))
    for types, width, operation, reducer in OTHER_TYPES if "uniform" in sources.distributions else ():
        yield Case(Input(generated("uniform", ITEMS_BY_WIDTH[width]), width, types), operation, reducer)


def kernels(case: Case) -> list[str]:
    types = "-".join(TYPES[case.input.types])
    if case.reducer in SCALES:
        return [f"softmax-{types}-{SCALES[case.reducer]}"]
    if case.reducer == "fused":
        return [f"fused_statistics-{types}", *(f"reduce-stored-{types}-{name}" for name in FUSED)]
    return [f"reduce-stored-{types}-{case.reducer}"]


FAMILY = Family(
    "statistics", "Softmax, logsumexp, stddev and fused reducers", OPERATIONS, REDUCERS, cases, kernels, (8, 2)
)
