"""Runs cases: finds the peers worth timing, checks the results, and times both sides."""

from __future__ import annotations

import ctypes
import gc
import itertools
import platform
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from . import peers, timing, verify
from .cases import Case
from .errors import ComparisonError
from .library import Library
from .report import HEADING, Report, Result, Setup
from .workload import Workload, Workloads

CONTENDER_MARGIN = 1.5  # a peer that takes this many times as long as the best is not timed again
RETRY_SECONDS = 0.02  # a first timing under this is too noisy to drop a peer by, and cheap to repeat
RETRY_FAULTS = 1000  # a first timing with more page faults than this paid for growing the heap
ROW_WISE_WIDTH = 16  # torch changes algorithm below this width; from it on, a wider row never takes less time


@dataclass(frozen=True)
class Settings:
    threads: int | None
    rounds: int
    all_peers: bool
    verbose: bool


def keep_freed_memory() -> None:
    """Stops malloc from returning memory to the system, so that peers that allocate pay for no page faults."""
    trim_threshold, mmap_max = -1, -4  # glibc's M_TRIM_THRESHOLD and M_MMAP_MAX
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if not (mallopt and mallopt(trim_threshold, -1) and mallopt(mmap_max, 0)):
        print("warning: without glibc's mallopt, page faults may count against the peers", file=sys.stderr)


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())


class Screen:
    """Times each peer once. Most of a full run would otherwise go to peers that cannot win."""

    def __init__(self, all_peers: bool) -> None:
        self._all_peers = all_peers
        self._supported: dict[tuple[object, ...], bool] = {}
        self._seconds_per_item: dict[tuple[str, ...], dict[str, float]] = {}

    def _supports(self, case: Case, name: str, call: peers.Call) -> bool:
        """The first call of a kernel is left untimed, since it may load a library or generate code."""
        key = (name, case.reducer, case.input.types, case.input.width == 1)
        if key not in self._supported:
            self._supported[key] = peers.supports(call)
        return self._supported[key]

    def first_times(self, case: Case, data: Workload, calls: dict[str, peers.Call]) -> dict[str, float]:
        """Leaves out a peer that took clearly longer an item on narrower rows than another takes on these."""
        narrower: dict[str, float] = {}
        if data.width >= ROW_WISE_WIDTH and not self._all_peers:
            key = (case.operation, case.reducer, case.input.types, case.input.ids.name)
            narrower = self._seconds_per_item.setdefault(key, {})
        times: dict[str, float] = {}
        for name in sorted(calls, key=lambda name: narrower.get(name, 0.0)):
            ruled_out = times and narrower.get(name, 0.0) * data.n > CONTENDER_MARGIN * min(times.values())
            if ruled_out or not self._supports(case, name, calls[name]):
                continue
            faults = timing.page_faults()
            times[name] = timing.seconds(calls[name])
            if times[name] < RETRY_SECONDS or timing.page_faults() > faults + RETRY_FAULTS:
                times[name] = min(times[name], timing.seconds(calls[name]))
            narrower[name] = times[name] / data.n
        return times


def contenders(times: dict[str, float]) -> list[str]:
    """One timing of a very short call says little, so all such calls stay."""
    limit = max(CONTENDER_MARGIN * min(times.values()), timing.SAMPLE_SECONDS)
    return [name for name, time in times.items() if time <= limit]


class Runner:
    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library
        self._rounds = settings.rounds
        self._screen = Screen(settings.all_peers)

    def measure(self, case: Case, data: Workload, saved: Result | None) -> Result:
        groups, outputs = data.groups(case.operation), data.outputs(case.reducer)
        strew = self._library.prepare(case.operation, case.reducer, data.items, groups, outputs)
        best = {"strew": timing.seconds(strew)}
        checksums = verify.checksums(data, outputs)
        calls: dict[str, peers.Call] = {"strew": strew}

        if saved:
            verify.require_checksums(checksums, saved.checksums, case.name)
            peer_times, rounds_done = saved.peer_seconds, 1
        else:
            candidates = peers.peers_for(data, case.operation, case.reducer)
            peer_times, rounds_done = self._screen.first_times(case, data, candidates), 2
            # The second round is also the check, which spares a call of each peer.
            best["strew"] = min(best["strew"], timing.seconds(strew))
            for name in contenders(peer_times):
                data.peer_out.fill_(torch.nan)  # or the result of one peer could pass for that of the next
                theirs, time = timing.timed(candidates[name])
                verify.require_agreement(data, outputs, theirs, f"{case.name}: strew and {name}")
                del theirs  # so that the next call reuses its memory
                calls[name], best[name] = candidates[name], min(time, peer_times[name])

        best = timing.interleave(calls, best, self._rounds - rounds_done)
        return Result(
            name=case.name,
            operation=case.operation,
            reducer=case.reducer,
            width=data.width,
            types=case.input.types,
            source=case.input.ids.name,
            items=data.n,
            groups=data.m,
            floor_bytes=sum(tensor.nbytes for tensor in [data.items, groups, *outputs]),
            seconds=best.pop("strew"),
            peer_seconds=peer_times | best,
            checksums=checksums,
        )


def compare(cases: Sequence[Case], library_path: Path, settings: Settings, saved: Report | None) -> Report:
    """Prints each result as it comes. With `saved`, the peers are not run, and their times come from there."""
    threads = settings.threads or torch.get_num_threads()
    earlier = {result.name: result for result in saved.results} if saved else {}
    if saved:
        if saved.setup.threads != threads:
            raise ComparisonError(f"the saved run had {saved.setup.threads} threads, and this one has {threads}")
        if missing := [case.name for case in cases if case.name not in earlier]:
            raise ComparisonError(f"the saved run lacks {len(missing)} of the chosen cases, such as {missing[0]}")

    warnings.filterwarnings("ignore", message=".* is in beta")
    library = Library(library_path)
    library.use_threads(threads)
    read_bandwidth, copy_bandwidth = library.bandwidth(threads)
    setup = Setup(
        processor=processor_name(),
        threads=threads,
        read_bandwidth=read_bandwidth,
        copy_bandwidth=copy_bandwidth,
        compiler=library.compiler,
        instruction_set=library.instruction_set,
        peers=saved.setup.peers if saved else peers.versions(),
        peer_times_saved=saved is not None,
    )
    report = Report(setup, [])
    print(f"{setup.describe()}\n\n{HEADING}", flush=True)

    keep_freed_memory()
    gc.freeze()  # a collection that walked torch's modules would land in some timing
    workloads, runner = Workloads(library), Runner(library, settings)
    for shared_input, its_cases in itertools.groupby(cases, key=lambda case: case.input):
        data = workloads.make(shared_input)
        for case in its_cases:
            report.results.append(runner.measure(case, data, earlier.get(case.name)))
            print(report.line(report.results[-1], settings.verbose), flush=True)
    return report
