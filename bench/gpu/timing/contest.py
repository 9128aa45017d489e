"""Checks the contenders of one case, and then times them in turns by each clock."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median

import torch
from torch import Tensor

from gpu.cases import Case
from gpu.records import STREW, Figure
from gpu.supervisor import Announce
from gpu.timing import references
from gpu.timing.contenders import Call, Contender, Problem
from gpu.timing.data import Data
from gpu.timing.device import Launch
from gpu.timing.families import FAMILIES

SAMPLE_SECONDS = 1e-3  # A sample repeats a short call for about this long.
ROUNDS = 5  # The samples for each clock, as far as they fit in ROUNDS_SECONDS
ROUNDS_SECONDS = 0.03

# A peer that takes this long, and this many times as long as another, is timed once. Some take seconds for a hub.
OUTCLASSED_SECONDS, OUTCLASSED_FACTOR = 5e-3, 4
OUTCLASSED = "far slower than another peer"


@dataclass
class Entrant:
    figure: Figure
    launches: dict[str, Launch] = field(default_factory=dict)  # for each clock
    estimate: float = 0  # seconds for a call


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:200]


def make_problem(case: Case, data: Data) -> tuple[Problem, Tensor]:
    """The problem, and its expected result."""
    family = FAMILIES[case.family]
    operands = family.operands(data)
    expected = references.evaluate(family.reference, operands)
    out = data.device.reachable(torch.empty_like(expected, dtype=operands.values.dtype))
    return Problem(data.device, operands, out), expected


class Contest:
    def __init__(self, case: Case, data: Data, announce: Announce) -> None:
        self.case, self.device, self.announce = case, data.device, announce
        self.family = FAMILIES[case.family]
        self.problem, self.expected = make_problem(case, data)

    def run(self, contenders: Mapping[str, Contender], bandwidth: float) -> list[Figure]:
        arrays = self.problem.operands.arrays()
        moved = self.problem.out.nbytes + sum(arrays[name].nbytes for name in self.family.reads)
        entrants = [Entrant(Figure(self.case, name, copy_seconds=moved / bandwidth)) for name in contenders]

        with self.device.calls:
            calls = [(each, self.admit(each, contenders[each.figure.contender])) for each in entrants]
            self.drop_outclassed([each for each in entrants if each.launches and each.figure.contender != STREW])
            self.time(entrants, "events", self.device.by_events)
            self.time(entrants, "wall", self.device.by_wall)
            for each, call in calls:
                if call and each.launches:
                    self.capture(each, call)
            self.time(entrants, "graph", self.device.by_events)
        return [each.figure for each in entrants]

    @contextmanager
    def turn_of(self, entrant: Entrant) -> Iterator[None]:
        """An exception costs only that entrant's figure. If the context is ruined, the wait ends the process."""
        self.announce(self.case, entrant.figure.contender)
        try:
            yield
        except Exception as error:
            self.device.wait()
            entrant.figure.failure = first_line(error)
            entrant.figure.seconds.clear()
            entrant.launches.clear()

    def reset_out(self, call: Call) -> None:
        self.problem.out.fill_(1 if call.scales_out else self.family.old_value)

    def check(self, call: Call, returned: object) -> None:
        self.device.wait()
        if isinstance(returned, tuple):
            returned = torch.stack(returned)
        result = call.normalise(returned if isinstance(returned, Tensor) else self.problem.out)
        tolerance = self.family.tolerance.own if call.is_strew else self.family.tolerance.peer
        if not references.agrees(result, self.expected, tolerance, self.family.scale):
            raise ArithmeticError(f"the result is not within {tolerance:.2g} of the reference")

    def admit(self, entrant: Entrant, contender: Contender) -> Call | None:
        with self.turn_of(entrant):
            call = contender(self.problem)
            self.reset_out(call)
            self.check(call, call.launch())

            def launch_and_wait() -> None:
                call.launch()
                self.device.wait()

            entrant.launches = {"events": call.launch, "wall": call.complete or launch_and_wait}
            entrant.estimate = self.device.by_wall(entrant.launches["wall"], 1)
            return call
        return None

    @staticmethod
    def drop_outclassed(peers: list[Entrant]) -> None:
        for peer in peers:
            if peer.estimate > max(OUTCLASSED_SECONDS, OUTCLASSED_FACTOR * min(each.estimate for each in peers)):
                peer.figure.seconds["wall"], peer.figure.remark = peer.estimate, OUTCLASSED
                peer.launches.clear()

    def capture(self, entrant: Entrant, call: Call) -> None:
        """strew promises that its calls can be captured. A peer need not."""
        with self.turn_of(entrant):
            self.reset_out(call)
            try:
                replay, returned = self.device.capture(call.launch)
            except RuntimeError as error:
                if call.is_strew:
                    raise
                entrant.figure.remark = f"no graph: {first_line(error)}"
                return
            replay()
            self.check(call, returned)
            entrant.launches["graph"] = replay

    def time(self, entrants: list[Entrant], clock: str, measure: Callable[[Launch, int], float]) -> None:
        samples: list[list[float]] = [[] for _ in entrants]
        for done in range(ROUNDS):
            for entrant, taken in zip(entrants, samples, strict=True):
                if clock in entrant.launches and done * entrant.estimate < ROUNDS_SECONDS:
                    with self.turn_of(entrant):
                        taken.append(measure(entrant.launches[clock], max(int(SAMPLE_SECONDS / entrant.estimate), 1)))
                        entrant.figure.seconds[clock] = median(taken)
