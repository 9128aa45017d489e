#!/usr/bin/env python3
"""Times strew_torch.EmbeddingBags beside FBGEMM's module, on the model and batches of compare.py's family `tables`."""

from __future__ import annotations

import argparse
import statistics
import time
from itertools import product

import strew_torch
import torch
from comparison.cases import Generated
from comparison.machine import keep_freed_memory
from comparison.tables.cases import BAG_LENGTHS, BATCHES, SHAPES
from comparison.tables.peers import EPSILON, RATE, Model, for_training
from comparison.tables.trials import TOLERANCE, peer_step
from comparison.tables.workload import Batch, draw_batches
from torch import Tensor


def median_seconds(models: list[Model], batches: list[Batch], grad_out: Tensor | None, seconds: float) -> list[float]:
    """The models take turns, and have tables of their own, so neither finds the other's rows in cache."""
    times: list[list[float]] = [[] for _ in models]
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for model, its_times in zip(models, times, strict=True):
            start = time.perf_counter()
            peer_step(model, batches[len(its_times) % len(batches)], grad_out)
            its_times.append(time.perf_counter() - start)
    return [statistics.median(its_times) for its_times in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=1, help="for each cell")
    asked = parser.parse_args()
    torch.set_num_threads(asked.threads)
    keep_freed_memory()
    sizes = list(product(BATCHES, BAG_LENGTHS))
    workloads = [draw_batches(Generated("uniform", batch * length, batch), torch.int64) for batch, length in sizes]

    print("Batch, and mean ids in a bag:", *sizes)
    for optimizer in (None, "adagrad", "rowwise_adagrad"):
        theirs = for_training(optimizer)
        module = strew_torch.EmbeddingBags(SHAPES, "sum", optimizer or "sgd", RATE, EPSILON)
        module.tables = theirs.tables
        models, cells = [Model(module, list(module.tables), []), theirs], []
        for (batch, _), batches in zip(sizes, workloads, strict=True):
            grad_out = torch.randn(batch, sum(width for _, width in SHAPES)) if optimizer else None
            outs = [peer_step(model, batches[0], grad_out) for model in models]
            torch.testing.assert_close(*outs, rtol=50 * TOLERANCE, atol=50 * TOLERANCE)
            ours, peer = median_seconds(models, batches, grad_out, asked.seconds)
            cells.append(f"{ours * 1e3:.3g} ms, {peer / ours:.1f}×")
        print(optimizer or "forward", *cells, sep=" | ")


if __name__ == "__main__":
    main()
