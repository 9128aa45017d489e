"""The speeds that strew aims for on a GPU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from gpu.cases import LARGE, SKEWS, SORTED, UNSORTED, UPDATES, Case
from gpu.comparison import Comparison


@dataclass(frozen=True)
class Score:
    cases: int
    met: int  # A case with no figure, as where strew failed, is not met.
    mean: float
    least: float
    worst_case: Case


@dataclass(frozen=True)
class Target:
    name: str
    bar: float
    covers: Callable[[Case], bool]
    is_share: bool = False  # of the copy bandwidth, rather than a speed-up over the best peer

    def score(self, comparisons: Sequence[Comparison], clock: str) -> Score | None:
        measure = Comparison.bandwidth_share if self.is_share else Comparison.speedup
        covered = [each for each in comparisons if self.covers(each.case)]
        values = {each.case: value for each in covered if (value := measure(each, clock))}
        if not values:
            return None
        worst = min(values, key=values.__getitem__)
        met = sum(value >= self.bar for value in values.values())
        return Score(len(covered), met, geometric_mean(values.values()), values[worst], worst)


def level(skew: str) -> Target:
    return Target(f"Level with the best peer, {skew}", 1, lambda case: case.skew == skew)


# Hubs would lift any mean, so the speed-ups that do not name them count only uniform groups.
TARGETS = (
    *map(level, SKEWS),
    Target(
        "Copy bandwidth, large sorted calls from width 32",
        0.8,
        lambda case: case.family in SORTED and case.items >= LARGE[0] and case.width >= 32,
        is_share=True,
    ),
    Target(
        "Unsorted rows from width 64, uniform",
        2,
        lambda case: case.family in UNSORTED + UPDATES and case.width >= 64 and case.skew == "uniform",
    ),
    Target("With a hub", 5, lambda case: case.skew == "hub"),
    Target("Attention, uniform", 2, lambda case: case.family == "attention" and case.skew == "uniform"),
)
