"""Finds the peers worth timing again. Most of a full run would otherwise go to those that cannot win."""

from __future__ import annotations

from collections.abc import Callable

from . import timing
from .cases import Case
from .trial import Call

CONTENDER_MARGIN = 1.5  # a peer that takes this many times as long as the best is not timed again
NOISY_SECONDS = 0.02  # one timing under this is too noisy to drop a peer by, and cheap to repeat
HEAP_GROWTH_FAULTS = 1000  # a call with more page faults than this paid for growing the heap
ROW_WISE_WIDTH = 16  # torch changes algorithm below this width; from it on, a wider row never takes less time


def contenders(times: dict[str, float]) -> list[str]:
    """One timing of a very short call says little, so all such calls stay."""
    limit = max(CONTENDER_MARGIN * min(times.values(), default=0), timing.SAMPLE_SECONDS)
    return [name for name, time in times.items() if time <= limit]


def lacks_kernel(error: RuntimeError) -> bool:
    """Whether a peer failed only because torch does not offer it for these types."""
    return "not implemented for" in str(error)


class Screen:
    def __init__(self, all_peers: bool) -> None:
        self._all_peers = all_peers
        self._warm: set[tuple[object, ...]] = set()
        self._seconds_per_item: dict[tuple[str, ...], dict[str, float]] = {}

    def run(
        self,
        case: Case,
        items: int,
        calls: dict[str, Call],
        reset: Call = lambda: None,
        check: Callable[[str, object], None] = lambda name, result: None,
    ) -> dict[str, float]:
        """Times each peer after `reset`, and passes the name and result of each contender to `check`.

        A peer is left out if it took longer an item on narrower rows than another takes on these.
        """
        narrower: dict[str, float] = {}
        if case.input.width >= ROW_WISE_WIDTH and not self._all_peers:
            key = (case.operation, case.reducer, case.input.types, case.input.ids.name)
            narrower = self._seconds_per_item.setdefault(key, {})

        times: dict[str, float] = {}
        for name in sorted(calls, key=lambda name: narrower.get(name, 0.0)):
            if times and narrower.get(name, 0.0) * items > max(min(times.values()), NOISY_SECONDS):
                continue
            try:
                result, times[name] = self._time(case, name, calls[name], reset)
            except RuntimeError as error:
                if lacks_kernel(error):
                    continue
                raise
            narrower[name] = times[name] / items
            if name in contenders(times):
                check(name, result)
            del result  # so that the next call reuses its memory
        return times

    def fastest(self, step: Case, items: int, calls: dict[str, Call]) -> str:
        """Of the ways to take one step of a composite peer."""
        times = self.run(step, items, calls)
        if min(times.values()) < timing.SAMPLE_SECONDS:  # too short to judge by single calls
            times = {name: times[name] for name in contenders(times)}
            times = timing.interleave({name: calls[name] for name in times}, times, 1)
        return min(times, key=times.__getitem__)

    def _time(self, case: Case, name: str, call: Call, reset: Call) -> tuple[object, float]:
        """Once, unless that timing may have been unfair."""
        kernel = (name, case.reducer, case.input.types, case.input.width == 1)
        cold = kernel not in self._warm  # its first call may load a library or generate code
        self._warm.add(kernel)
        reset()
        faults = timing.page_faults()
        result, time = timing.timed(call)
        if not (cold or time < NOISY_SECONDS or timing.page_faults() - faults > HEAP_GROWTH_FAULTS):
            return result, time
        del result
        reset()
        result, again = timing.timed(call)
        return result, min(time, again)
