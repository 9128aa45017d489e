"""The table of cases: some of each other family, each set beside a variant of itself."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..backward import cases as backward
from ..cases import GROUPS, ITEMS_BY_WIDTH, TINY, Case, Family, Generated, Input, Sources
from ..core import cases as core
from ..fused import cases as fused
from ..statistics import cases as statistics

# The operations, reducers and widths, by the family that makes their calls.
SUBJECTS = (
    (core.FAMILY, ("scatter", "coo", "csr"), ("sum", "max"), (1, 16, 64)),
    (fused.FAMILY, ("message-csr", "message-index"), ("weighted-sum",), (16, 64)),
    (statistics.FAMILY, ("scatter", "csr"), ("softmax", "stddev"), (1, 16)),
    (backward.FAMILY, ("grad-scatter", "grad-csr"), ("mean", "softmax"), (16,)),
    (backward.FAMILY, ("grad-message-index",), ("fixed-weights",), (16, 64)),
)

# A case's operation is one of these, a colon, and that of its subject.
VARIANTS = ("hub", "tenfold", "par", "checks")
OPERATIONS = tuple(dict.fromkeys(f"{v}:{o}" for v in VARIANTS for _, operations, _, _ in SUBJECTS for o in operations))
CHECKED_WIDTH = 16  # the checks should be cheap from this width


def source_of(variant: str, width: int) -> Generated:
    if variant == "par":
        return TINY
    return Generated("hub" if variant == "hub" else "uniform", ITEMS_BY_WIDTH[width], GROUPS)


def cases(sources: Sources) -> Iterator[Case]:
    for _, operations, reducers, widths in SUBJECTS:
        for width in widths:
            for variant in VARIANTS:
                source = source_of(variant, width)
                if source.distribution in sources.distributions and (variant != "checks" or width >= CHECKED_WIDTH):
                    yield from (Case(Input(source, width), f"{variant}:{o}", r) for o in operations for r in reducers)


def parts_of(case: Case) -> tuple[str, Family, Case]:
    """The variant, and the subject as its own family knows it."""
    variant, operation = case.operation.split(":")
    family = next(
        family for family, operations, reducers, _ in SUBJECTS if operation in operations and case.reducer in reducers
    )
    return variant, family, replace(case, operation=operation)


def kernels(case: Case) -> list[str]:
    variant, family, subject = parts_of(case)
    names = family.kernels(subject)
    return names + [f"{name}-seq" for name in names if variant == "par"]


FAMILY = Family("everywhere", "strew against itself", OPERATIONS, (), cases, kernels, None)
