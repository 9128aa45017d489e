"""Runs cases: finds the peers worth timing, checks the results, and times both sides."""

from __future__ import annotations

import ctypes
import gc
import importlib
import platform
import statistics
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torch_scatter

from . import timing, verify
from .cases import Case
from .errors import ComparisonError
from .library import Library
from .report import HEADING, Report, Result, Setup
from .screen import Screen, contenders
from .trial import Trial, Trials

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

    def _against_floor(self, trial: Trial, floor_bytes: int) -> tuple[float, float]:
        """The share of the floor and its bandwidth, which can drift twofold in seconds on a shared machine."""
        pairs = []
        for _ in range(FLOOR_ROUNDS if trial.has_floor_target else 1):
            bandwidth = self._library.bandwidth()
            trial.strew()  # refills the caches, as for any repeated call
            pairs.append((floor_bytes / bandwidth / timing.seconds(trial.strew), bandwidth))
        return statistics.median_low(pairs)

    def measure(self, family: str, case: Case, trial: Trial, saved: Result | None) -> Result:
        trial.strew()
        checksums = verify.checksums(trial)
        calls = {"strew": trial.strew, **trial.twins}
        for name, twin in trial.twins.items():
            trial.outputs[0].fill_(torch.nan)
            twin()
            if verify.checksums(trial) != checksums:
                raise ComparisonError(f"{case.name}: strew disagrees with its own {name} call")
        best = {name: timing.seconds(call) for name, call in reversed(calls.items())}  # the peers see strew's result

        def check(peer: str, result: object) -> None:
            verify.require_agreement(trial, result, f"{case.name}: strew and {peer}")

        if saved:
            verify.require_checksums(checksums, saved.checksums, case.name)
            peer_times = saved.peer_seconds
        else:
            candidates = dict(trial.peers())
            peer_times = self._screen.run(case, trial, candidates, check)
            for name in contenders(peer_times):
                calls[name], best[name] = candidates[name], peer_times[name]

        rounds = self._rounds or (2 if min(peer_times.values()) < SLOW_SECONDS else 1)
        best = timing.interleave(calls, best, rounds - 1)
        floor_bytes = trial.input_bytes + sum(tensor.nbytes for tensor in trial.outputs)
        floor_share, bandwidth = self._against_floor(trial, floor_bytes)
        return Result(
            family=family,
            name=case.name,
            operation=case.operation,
            reducer=case.reducer,
            width=case.input.width,
            types=case.input.types,
            source=case.input.ids.name,
            items=trial.items,
            groups=len(trial.counts),
            floor_bytes=floor_bytes,
            floor_share=floor_share,
            bandwidth=bandwidth,
            seconds=best.pop("strew"),
            twin_seconds={name: best.pop(name) for name in trial.twins},
            peer_seconds=peer_times | best,
            checksums=checksums,
        )


def compare(
    chosen: Mapping[str, Sequence[Case]], library_path: Path, settings: Settings, saved: Report | None
) -> Report:
    """Runs each family's cases, printing results as they come. With `saved`, the peers' times come from there."""
    threads = settings.threads or torch.get_num_threads()
    earlier = {result.name: result for result in saved.results} if saved else {}
    if saved:
        if saved.setup.threads != threads:
            raise ComparisonError(f"the saved run had {saved.setup.threads} threads, and this one has {threads}")
        if missing := [case.name for cases in chosen.values() for case in cases if case.name not in earlier]:
            raise ComparisonError(f"the saved run lacks {len(missing)} of the chosen cases, such as {missing[0]}")

    warnings.filterwarnings("ignore", message=".* is in beta")
    library = Library(library_path)
    library.use_threads(threads)
    setup = Setup(
        processor=processor_name(),
        threads=threads,
        compiler=library.compiler,
        instruction_set=library.instruction_set,
        peers=saved.setup.peers if saved else f"torch {torch.__version__}, torch_scatter {torch_scatter.__version__}",
        peer_times_saved=saved is not None,
    )
    report = Report(setup, [])
    print(f"{setup.describe()}\n\n{HEADING}", flush=True)

    keep_freed_memory()
    gc.freeze()  # a collection that walked torch's modules would land in some timing
    runner = Runner(library, settings)
    for family, cases in chosen.items():
        trials: Trials = importlib.import_module(f".{family}.trials", __package__).Trials(library)
        for case in cases:
            report.results.append(runner.measure(family, case, trials.make(case), earlier.get(case.name)))
            print(report.line(report.results[-1], settings.verbose), flush=True)
    return report
