"""What the driver does with a device."""

import importlib.metadata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import torch

from gpu.cases import Case
from gpu.records import STREW, Figure
from gpu.supervisor import SETUP, Announce, has_crashed
from gpu.timing.contenders import Contender, strew
from gpu.timing.contest import OUTCLASSED, Contest, make_problem
from gpu.timing.data import Data
from gpu.timing.device import Device, Launch
from gpu.timing.families import FAMILIES
from gpu.variants import VARIANTS

PROFILED_CALLS = 10


def describe(device: Device) -> None:
    device.runtime("describe")()
    print(f"copy bandwidth: {device.copy_bandwidth() / 1e9:.0f} GB/s")
    for package in ("torch", "torch_geometric"):
        print(package, importlib.metadata.version(package))


def with_data(device: Device, cases: Sequence[Case]) -> Iterator[tuple[Case, Data]]:
    for shape, neighbours in groupby(cases, lambda case: (case.skew, case.items, case.width)):
        data = Data(device, *shape)
        yield from ((case, data) for case in neighbours)


def strew_and_peers(case: Case) -> dict[str, Contender]:
    family = FAMILIES[case.family]
    return {STREW: strew("strew", case.family), **family.peers, **(family.column_peers if case.width == 1 else {})}


def strew_and_variants(case: Case) -> dict[str, Contender]:
    variants = {each.name: strew(each.library, case.family) for each in VARIANTS if each.covers(case)}
    return {STREW: strew("strew_default", case.family), **variants}


def is_setback(figure: Figure) -> bool:
    return bool(figure.failure) or figure.remark == OUTCLASSED


def absence(case: Case, contender: str, setbacks: Sequence[Figure]) -> Figure | None:
    """Why the contender sits out the case, if it does. At ten times the size, a slow peer could take minutes."""
    if has_crashed(case, contender, setbacks):
        return Figure(case, contender, failure="crashed or hung in this family")
    if contender != STREW and any(it.contender == contender and it.case.is_smaller_copy_of(case) for it in setbacks):
        return Figure(case, contender, remark="failed or was outclassed at a smaller size")
    return None


def time_cases(
    device: Device,
    contenders_of: Callable[[Case], dict[str, Contender]],
    cases: Sequence[Case],
    history: list[Figure],
    announce: Announce,
) -> Iterator[list[Figure]]:
    """A worker for the supervisor."""
    bandwidth = device.copy_bandwidth()
    setbacks = [figure for figure in history if is_setback(figure)]
    for case, data in with_data(device, cases):
        announce(case, SETUP)
        contenders = contenders_of(case)
        absent = [figure for name in contenders if (figure := absence(case, name, setbacks))]
        for figure in absent:
            del contenders[figure.contender]
        figures = Contest(case, data, announce).run(contenders, bandwidth)
        setbacks += filter(is_setback, figures)
        yield figures + absent


def warm_calls(device: Device, cases: Sequence[Case]) -> Iterator[tuple[Case, Launch]]:
    for case, data in with_data(device, cases):
        with device.calls:
            launch = make_problem(case, data)[0].prepare("strew", case.family, waits=True)
            launch()
            yield case, launch


def profile(device: Device, cases: Sequence[Case]) -> None:
    """Prints the time of each of strew's kernels, memsets and copies."""
    for case, launch in warm_calls(device, cases):
        with torch.profiler.profile() as profiler:
            for _ in range(PROFILED_CALLS):
                launch()
        print(case)
        for event in profiler.key_averages():
            if event.device_time_total > 0:
                count, microseconds = event.count / PROFILED_CALLS, event.device_time_total / PROFILED_CALLS
                print(f"{microseconds:12.1f} µs in {count:g} of {event.key[:200]}")


def launch_for_ncu(device: Device, cases: Sequence[Case]) -> None:
    """Shows ncu one call of each case, and none of the kernels that make its data."""
    for case, launch in warm_calls(device, cases):
        torch.cuda.nvtx.range_push(repr(case))
        with torch.cuda.profiler.profile():
            launch()
        torch.cuda.nvtx.range_pop()
