"""Runs cases: finds the peers worth timing, checks the results, and times both sides."""

from __future__ import annotations

import gc
import importlib
import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
import torch_scatter

from . import optional, timing, verify
from .cases import Case
from .errors import ComparisonError
from .families import FAMILIES
from .library import Library
from .machine import keep_freed_memory, processor_name
from .report import HEADING, Report, Result, Setup
from .screen import Screen, contenders
from .trial import Call, Output, Trial, trials_of

FLOOR_ROUNDS = 3
SLOW_SECONDS = 0.4  # by default, a case whose best peer takes this long gets one round instead of two
CLOSE_ROUNDS = 5  # where strew is set against itself, and a tenth matters


@dataclass(frozen=True)
class Settings:
    threads: int | None
    rounds: int | None
    all_peers: bool
    verbose: bool
    optional_peers: Sequence[str]
    own_calls: bool


def written_bytes(output: Output, trial: Trial) -> int:
    """An update touches only the rows that it names."""
    rows = len(output.counts) if trial.old_value is None else int(output.counts.count_nonzero())
    return int(output.tensor.nbytes) // len(output.counts) * rows


def rounds_for(peer_times: Mapping[str, float]) -> int:
    if not peer_times:
        return CLOSE_ROUNDS
    return 2 if min(peer_times.values()) < SLOW_SECONDS else 1


class Runner:
    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library
        self._rounds, self._own_calls = settings.rounds, settings.own_calls
        self.screen = Screen(settings.all_peers)

    def _against_floor(self, trial: Trial, floor_bytes: int) -> tuple[float, float]:
        """The share of the floor and its bandwidth, which can drift twofold in seconds on a shared machine."""
        pairs = []
        for _ in range(FLOOR_ROUNDS if trial.has_floor_target else 1):
            bandwidth = self._library.bandwidth()
            trial.strew()  # refills the caches, as for any repeated call
            pairs.append((floor_bytes / bandwidth / timing.seconds(trial.strew), bandwidth))
        return statistics.median_low(pairs)

    def _time_peers(self, case: Case, trial: Trial, candidates: dict[str, Call]) -> dict[str, float]:
        def check(peer: str, result: object) -> None:
            verify.require_agreement(trial, result, f"{case.name}: strew and {peer}")

        if trial.old_value is not None:
            verify.run_afresh(trial.strew, trial)
        # Without this, the result of one peer could pass for that of the next.
        reset = partial(trial.peer_out.fill_, torch.nan if trial.old_value is None else trial.old_value)
        return self.screen.run(case, trial.items, candidates, reset, check)

    def measure(self, family: str, case: Case, trial: Trial, saved: Result | None) -> Result:
        checksums = verify.checksums_after(trial.strew, trial)
        for name, twin in trial.twins.items():
            if verify.checksums_after(twin, trial) != checksums:
                raise ComparisonError(f"{case.name}: strew disagrees with its own {name} call")
        for baseline in trial.baselines.values():
            baseline()  # so that none is timed cold
        own = trial.twins | trial.baselines
        calls = {"strew": trial.strew, **own}
        best = {name: timing.seconds(call) for name, call in reversed(calls.items())}  # the peers see strew's result

        if saved:
            verify.require_checksums(trial, checksums, saved.checksums, case.name)
            peer_times = saved.peer_seconds
        else:
            candidates = dict((trial.own_calls if self._own_calls and trial.own_calls else trial.peers)())
            peer_times = self._time_peers(case, trial, candidates) if candidates else {}
            for name in contenders(peer_times):
                calls[name], best[name] = candidates[name], peer_times[name]

        rounds = self._rounds or rounds_for(peer_times)
        best = timing.interleave(calls, best, rounds - 1)
        floor_bytes = trial.input_bytes + sum(written_bytes(output, trial) for output in trial.outputs)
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
            groups=trial.groups,
            floor_bytes=floor_bytes,
            floor_share=floor_share,
            bandwidth=bandwidth,
            seconds=best.pop("strew"),
            twin_seconds={name: best.pop(name) for name in own},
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
    versions = [f"torch {torch.__version__}", f"torch_scatter {torch_scatter.__version__}"]
    needed = dict.fromkeys(module for family in chosen for module in FAMILIES[family].needs)
    versions += [f"{module} {importlib.import_module(module).__version__}" for module in needed]
    versions += optional.load([] if saved else settings.optional_peers, threads)
    setup = Setup(
        processor=processor_name(),
        threads=threads,
        compiler=library.compiler,
        instruction_set=library.instruction_set,
        openmp=library.has_openmp,
        peers=saved.setup.peers if saved else ", ".join(versions + ["by their own calls"] * settings.own_calls),
        peer_times_saved=saved is not None,
    )
    report = Report(setup, [])
    print(f"{setup.describe()}\n\n{HEADING}", flush=True)

    keep_freed_memory()
    gc.freeze()  # a collection that walked torch's modules would land in some timing
    runner = Runner(library, settings)
    for family, cases in chosen.items():
        trials = trials_of(family)(library, runner.screen)
        for case in cases:
            report.results.append(runner.measure(family, case, trials.make(case), earlier.get(case.name)))
            print(report.results[-1].line(settings.verbose), flush=True)
    return report
