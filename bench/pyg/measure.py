"""Checks that the contenders agree, times them in turns, and takes each one's peak memory in a process of its own."""

from __future__ import annotations

import ctypes
import gc
import multiprocessing
import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import strew_torch
import torch
from comparison.errors import ComparisonError
from comparison.timing import seconds
from torch import Tensor

from .settings import Result, Settings
from .training import Trainer
from .workloads import batches_of

TOLERANCE = 1e-3  # of the norm. PyG adds a hub's thousands of floats from left to right.
M_MMAP_THRESHOLD = -3

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def check_agreement(name: str, found: list[Tensor], expected: list[Tensor]) -> None:
    for what, ours, theirs in zip(("output", "gradient"), found, expected, strict=True):
        if not (error := float((ours - theirs).norm() / theirs.norm())) <= TOLERANCE:
            raise ComparisonError(f"{name}: the {what} differs from PyG's by {error:.1e} of its norm")


def checked_trainers(results: list[Result], settings: Settings) -> list[tuple[Result, Trainer]]:
    """Those that run, after their first step. The results are those of one model and workload."""
    model, batches = results[0].model, batches_of(results[0].workload, settings)
    plain = Trainer(model, "pyg", batches, settings)
    expected, trainers = plain.first_step(), []
    for result in results:
        trainer = plain if result.contender == "pyg" else Trainer(model, result.contender, batches, settings)
        try:
            found = expected if trainer is plain else trainer.first_step()
        except Exception as error:
            if result.contender == "strew":
                raise
            result.failure = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            continue
        if not settings.dropout or result.contender == "strew":  # The others draw other masks.
            check_agreement(f"{model}, {result.contender}", found, expected)
        routes = strew_torch.pyg.report(trainer.model)
        if result.contender == "strew" and not all(route.is_fused for route in routes.values()):
            raise ComparisonError(f"{model} is not fused:\n{routes}")
        if result.contender == "compiled":
            trainer.epoch()  # GCN's second step finds its cache, and compiles again.
        trainers.append((result, trainer))
    return trainers


def time_steps(results: list[Result], settings: Settings, field: str) -> None:
    """Sets a field of each result to the best time of its step."""
    torch.compiler.reset()
    trainers = checked_trainers(results, settings)
    for _ in range(settings.rounds * (5 if results[0].workload == "molecules" else 1)):
        for result, trainer in trainers:
            step = seconds(trainer.epoch) / len(trainer.batches)
            setattr(result, field, min(step, getattr(result, field) or step))


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def peak_bytes_here(result: Result, settings: Settings) -> int:
    """The most that a step holds beyond its data, with all that the contender keeps from step to step."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, 1 << 16)  # Freed tensors go back to the system.
    torch.set_num_threads(settings.threads)
    batches = batches_of(result.workload, settings)
    rehearsal = Trainer(result.model, result.contender, batches, settings)  # It loads and compiles the code.
    for _ in range(2 if result.contender == "compiled" else 1):
        rehearsal.epoch()
    del rehearsal
    gc.collect()
    libc.malloc_trim(0)
    before = resident_bytes("VmRSS")
    trainer = Trainer(result.model, result.contender, batches, settings)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    trainer.epoch()
    return resident_bytes("VmHWM") - before


def peak_bytes(result: Result, settings: Settings) -> int:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch_geometric", "strew_torch"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(peak_bytes_here, result, settings).result()
