"""The forward cases of `tables`, quantised."""

from __future__ import annotations

from collections.abc import Iterator

from ..cases import Case, Family, Sources
from ..tables.cases import FORWARD, NEEDS, cases_of, kernels


def cases(sources: Sources) -> Iterator[Case]:
    return (case for types in ("quantized8", "quantized4") for case in cases_of(sources, FORWARD, types))


FAMILY = Family("quantized_tables", "Many quantised tables", (FORWARD,), ("sum",), cases, kernels, (1, 1), needs=NEEDS)
