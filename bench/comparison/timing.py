"""Interleaved timing."""

from __future__ import annotations

import math
import resource
from collections.abc import Callable, Mapping
from time import perf_counter

SAMPLE_SECONDS = 1e-3  # shorter calls are timed in batches
CASE_SECONDS = 0.15  # further rounds are run while they fit in this time
MAX_ROUNDS = 15


def page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def timed(call: Callable[[], object]) -> tuple[object, float]:
    start = perf_counter()
    result = call()
    return result, perf_counter() - start


def seconds(call: Callable[[], object], repeats: int = 1) -> float:
    start = perf_counter()
    for _ in range(repeats):
        call()
    return (perf_counter() - start) / repeats


def interleave(
    calls: Mapping[str, Callable[[], object]], earlier: Mapping[str, float], rounds: int
) -> dict[str, float]:
    """The best time of each call, over `rounds` rounds or more and its `earlier` time."""
    best = dict(earlier)
    deadline = perf_counter() + CASE_SECONDS
    for done in range(max(rounds, MAX_ROUNDS)):
        if done >= rounds and perf_counter() + sum(best.values()) > deadline:
            break
        for name, call in calls.items():
            best[name] = min(best[name], seconds(call, math.ceil(SAMPLE_SECONDS / best[name])))
    return best
