"""Runs cases: finds the peers worth timing, checks the results, and times both sides."""

from __future__ import annotations

import ctypes
import gc
import itertools
import platform
import statistics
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
from .report import FLOOR_WIDTH, HEADING, Report, Result, Setup
from .screen import Screen, contenders
from .workload import Workload, Workloads

FLOOR_ROUNDS = 3
SLOW_SECONDS = 0.4  # by default, a case whose best peer takes this long gets one round instead of two


@dataclass(frozen=True)
class Settings:
    threads: int | None
    rounds: int | None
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


class Runner:
    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library
        self._rounds = settings.rounds
        self._screen = Screen(settings.all_peers)

    def _against_floor(self, case: Case, strew: peers.Call, floor_bytes: int) -> tuple[float, float]:
        """The share of the floor and its bandwidth, which can drift twofold in seconds on a shared machine."""
        pairs = []
        for _ in range(FLOOR_ROUNDS if case.operation != "scatter" and case.input.width >= FLOOR_WIDTH else 1):
            bandwidth = self._library.bandwidth()
            strew()  # refills the caches, as for any repeated call
            pairs.append((floor_bytes / bandwidth / timing.seconds(strew), bandwidth))
        return statistics.median_low(pairs)

    def measure(self, case: Case, data: Workload, saved: Result | None) -> Result:
        groups, outputs = data.groups(case.operation), data.outputs(case.reducer)
        strew = self._library.prepare(case.operation, case.reducer, data.items, groups, outputs)
        strew()
        checksums = verify.checksums(data, outputs)
        calls: dict[str, peers.Call] = {"strew": strew}
        best = {"strew": timing.seconds(strew)}

        def check(peer: str, result: object) -> None:
            verify.require_agreement(data, outputs, result, f"{case.name}: strew and {peer}")

        if saved:
            verify.require_checksums(checksums, saved.checksums, case.name)
            peer_times = saved.peer_seconds
        else:
            candidates = peers.peers_for(data, case.operation, case.reducer)
            peer_times = self._screen.run(case, data, candidates, check)
            for name in contenders(peer_times):
                calls[name], best[name] = candidates[name], peer_times[name]

        rounds = self._rounds or (2 if min(peer_times.values()) < SLOW_SECONDS else 1)
        best = timing.interleave(calls, best, rounds - 1)
        floor_bytes = sum(tensor.nbytes for tensor in [data.items, groups, *outputs])
        floor_share, bandwidth = self._against_floor(case, strew, floor_bytes)
        return Result(
            name=case.name,
            operation=case.operation,
            reducer=case.reducer,
            width=data.width,
            types=case.input.types,
            source=case.input.ids.name,
            items=data.n,
            groups=data.m,
            floor_bytes=floor_bytes,
            floor_share=floor_share,
            bandwidth=bandwidth,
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
    setup = Setup(
        processor=processor_name(),
        threads=threads,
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
