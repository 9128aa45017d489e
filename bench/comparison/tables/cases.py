"""The table of cases: one model, served and trained on batches of several shapes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice

from ..cases import TYPES, Case, Family, Generated, Input, Sources

FEATURES = 26
# Rows and widths, in all their pairs.
SHAPES = tuple(islice(zip(cycle((1_000, 5_000, 20_000, 100_000, 400_000)), cycle((16, 32, 64, 128))), FEATURES))
BATCHES = (64, 2048)
BAG_LENGTHS = (1, 20)  # on average

FORWARD = "tables"
STEPS = {"tables-adagrad": "adagrad", "tables-rowwise": "rowwise_adagrad"}
RULES = ("sgd", "adagrad", "rowwise_adagrad", "adam")  # in the order of strew_rule


def cases_of(sources: Sources, operation: str, types: str) -> Iterator[Case]:
    """The groups of a case are its batch, and its width is that of the widest table."""
    for distribution in (d for d in ("uniform", "zipf") if d in sources.distributions):
        for batch in BATCHES:
            for length in BAG_LENGTHS:
                ids = Generated(distribution, batch * length, batch, f"-{batch}x{length}")
                yield Case(Input(ids, max(width for _, width in SHAPES), types), operation, "sum")


def cases(sources: Sources) -> Iterator[Case]:
    return (case for operation in (FORWARD, *STEPS) for case in cases_of(sources, operation, "float"))


def types_of(case: Case) -> tuple[str, str]:
    """Of values and ids. FBGEMM's default for ids is 64 bits in training, and 32 in inference."""
    values, ids = TYPES[case.input.types]
    return (f"{values}_first", "int32") if values.startswith("quantized") else (values, ids)


def kernels(case: Case) -> list[str]:
    values, ids = types_of(case)
    update = [f"embedding_bags_update-{values}-{ids}"] if case.operation in STEPS else []
    return [f"make_tables-{values}", f"embedding_bags-gathered-{values}-{ids}-sum", *update]


NEEDS = ("fbgemm_gpu",)
FAMILY = Family("tables", "Many tables", (FORWARD, *STEPS), ("sum",), cases, kernels, (3, 1.2), needs=NEEDS)
