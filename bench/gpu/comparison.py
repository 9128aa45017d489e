"""Sets strew's figure in each case beside those of the other contenders."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gpu.cases import Case
from gpu.records import STREW, Figure


@dataclass
class Comparison:
    case: Case
    figures: dict[str, Figure] = field(default_factory=dict)

    def own_seconds(self, clock: str) -> float | None:
        own = self.figures.get(STREW)
        return own.seconds.get(clock) if own else None

    def best_peer(self, clock: str) -> tuple[float, str] | None:
        """A peer that no graph can capture competes there with its time by events, which is what its users get."""
        times = [
            (seconds, name)
            for name, figure in self.figures.items()
            if name != STREW and (seconds := figure.seconds.get(clock, figure.seconds.get("events")))
        ]
        return min(times, default=None)

    def speedup(self, clock: str) -> float | None:
        """The best peer's time over strew's."""
        own, best = self.own_seconds(clock), self.best_peer(clock)
        return best[0] / own if own and best else None

    def bandwidth_share(self, clock: str) -> float | None:
        own = self.own_seconds(clock)
        return self.figures[STREW].copy_seconds / own if own else None


def compare(figures: Iterable[Figure]) -> list[Comparison]:
    """A later figure of a contender replaces an earlier one."""
    found: dict[Case, Comparison] = {}
    for figure in figures:
        found.setdefault(figure.case, Comparison(figure.case)).figures[figure.contender] = figure
    return list(found.values())
