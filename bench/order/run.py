#!/usr/bin/env python3
"""Checks ordering, scans and order-free sums against NumPy, or times median and top_k beside PyG's.

It builds library.cpp with `$CXX -O2`. A time, in ms, is the least of several, which the two sides take in turns. Both
start from the same ids, and allocate their results from a heap that keeps freed memory.
"""

import argparse
import copy
import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TYPES = [np.dtype(name) for name in ["float32", "float64", "float16", "int64", "uint8", "bool", "longdouble"]]
QUANTILE, TOP_K, ARGSORT, EXCLUSIVE_SUM, RUNNING_MAX, ORDER_FREE_SUM = range(6)
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# The verb, the items, the columns, the groups, and how the ids are drawn
CASES = [
    ("median", 200_000, 32, 20_000, "sorted"),
    ("median", 200_000, 32, 20_000, "unsorted"),
    ("median", 200_000, 32, 500, "sorted"),
    ("median", 200_000, 32, 20_000, "hub"),
    ("median", 2_000_000, 1, 1_000_000, "sorted"),
    ("median", 2_000_000, 1, 20_000, "sorted"),
    ("median", 2_000_000, 1, 20_000, "unsorted"),
    ("median", 2_000_000, 1, 1_000_000, "unsorted"),
    ("median", 2_000_000, 1, 1, "sorted"),
    ("top 2", 2_000_000, 1, 1_000_000, "sorted"),
    ("top 10", 2_000_000, 1, 50_000, "sorted"),
    ("top 10", 2_000_000, 1, 2_000, "sorted"),
    ("top 10", 2_000_000, 1, 2_000, "unsorted"),
    ("top 500", 2_000_000, 1, 2_000, "sorted"),
    ("top 10", 2_000_000, 1, 20_000, "hub"),
]


class Arguments(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ["verb", "type", "outer", "n", "inner", "m", "k", "is_sorted", "threads"]),
        ("q", ctypes.c_double),
        *((name, ctypes.c_void_p) for name in ["items", "ids", "out", "positions"]),
    )


class Strew:
    """The calls, on items of the shape [outer, n, inner]."""

    def __init__(self, folder: Path, every_type: bool, threads: int) -> None:
        path = folder / f"order_{int(every_type)}.so"
        sources = [HERE / "library.cpp", *(ROOT / "include").rglob("*.*")]
        if not path.exists() or path.stat().st_mtime < max(source.stat().st_mtime for source in sources):
            folder.mkdir(parents=True, exist_ok=True)
            flags = ["-std=c++17", "-O2", "-shared", "-fPIC", "-pthread", f"-DEVERY_TYPE={int(every_type)}"]
            subprocess.run([os.getenv("CXX", "g++"), *flags, f"-I{ROOT}/include", sources[0], "-o", path], check=True)
        self.library = ctypes.CDLL(str(path))
        self.threads = threads

    def call(
        self, verb: int, items: Array, ids: Array, m: int, is_sorted: bool, q: float = 0.5, k: int = 0
    ) -> tuple[Array, Array]:
        """Returns the values and the positions, of which only top_k writes both."""
        outer, n, inner = items.shape
        shape = (outer, *{QUANTILE: [m], TOP_K: [m, k], ORDER_FREE_SUM: [m]}.get(verb, [n]), inner)
        out = np.empty(shape, items.dtype if verb == TOP_K or items.dtype == np.float32 else np.float64)
        positions = np.empty(shape, np.int64)
        sizes = (verb, TYPES.index(items.dtype), outer, n, inner, m, k, is_sorted, self.threads)
        arrays = (array.ctypes.data for array in (items, ids, out, positions))
        self.library.strew_order(ctypes.byref(Arguments(*sizes, q, *arrays)))
        return out, positions


def check_column(strew_results: tuple[Array, ...], column: Array, ids: Array, m: int, q: float) -> None:
    quantiles, largest, places, order = strew_results
    n = len(column)
    groups = np.where((ids >= 0) & (ids < m), ids, m)
    _, ranks = np.unique(column, return_inverse=True)  # NaNs are equal and last.
    np.testing.assert_array_equal(order, np.lexsort((np.where(groups < m, ranks, 0), groups)))
    for g in range(m):
        members = np.flatnonzero(groups == g)
        best = members[np.argsort(-ranks[members], kind="stable")][: places.shape[1]]
        lacking = (0, places.shape[1] - len(best))
        np.testing.assert_array_equal(places[g], np.pad(best, lacking, constant_values=n))
        np.testing.assert_array_equal(largest[g], np.pad(column[best], lacking))
        wide = column[members].astype(np.promote_types(column.dtype, np.float64))
        expected = np.quantile(wide, q) if len(members) else 0
        np.testing.assert_array_equal(quantiles[g], np.array(expected, quantiles.dtype))


def check_sums(strew: Strew, items: Array, ids: Array, m: int, is_sorted: bool) -> None:
    """A running sum must be within strew's promise of accuracy, and the others exact."""
    before, largest, totals = (
        strew.call(verb, items, ids, m, is_sorted)[0] for verb in (EXCLUSIVE_SUM, RUNNING_MAX, ORDER_FREE_SUM)
    )
    is_dropped = (ids < 0) | (ids >= m)
    np.testing.assert_array_equal(np.stack([before, largest])[:, :, is_dropped], 0)
    for g in range(m):
        own = items[:, ids == g].astype(np.float64)
        shifted = np.pad(own, [(0, 0), (1, 0), (0, 0)])[:, :-1]
        scale = np.maximum(np.abs(shifted).cumsum(1), np.finfo(np.float32).tiny)
        np.testing.assert_allclose(before[:, ids == g] / scale, shifted.cumsum(1) / scale, rtol=0, atol=1e-4)
        np.testing.assert_array_equal(largest[:, ids == g], np.maximum.accumulate(own, 1))
        np.testing.assert_array_equal(totals[:, g], own.sum(1).astype(np.float32))


def check(strew: Strew, cases: int) -> None:
    """Every result of ordering must equal NumPy's. Its quantiles are taken in at least double, and rounded once."""
    for seed in range(cases):
        random = np.random.default_rng(seed)
        dtype = TYPES[seed % len(TYPES)]
        is_hub = seed % 50 == 0
        n = 100_000 if is_hub else int(random.choice([0, 1, 7, 60, 3000]))
        m = int(random.choice([1, 2] if is_hub else [1, 3, 40]))
        shape = (int(random.choice([1, 2])), n, int(random.choice([1, 3])))
        if dtype.kind == "f":
            items = np.round(random.normal(0, 3, shape), int(random.choice([0, 9]))).astype(dtype)
            items[random.random(shape) < random.choice([0, 0, 0.001, 0.1])] = np.nan
        else:
            items = random.integers(-(2**40), 2**40, shape).astype(dtype) & random.integers(-1, 2, shape).astype(dtype)
        is_sorted = bool(random.integers(2))
        ids = np.where(random.random(n) < 0.05, random.choice([-1, m], n), random.integers(0, m, n))
        ids = np.sort(ids) if is_sorted else ids
        q = float(random.choice([0, 0.1, 0.5, 1, random.random(), random.random()]))
        results = (
            strew.call(QUANTILE, items, ids, m, is_sorted, q=q)[0],
            *strew.call(TOP_K, items, ids, m, is_sorted, k=int(random.choice([1, 4, 100]))),
            strew.call(ARGSORT, items, ids, m, is_sorted)[1],
        )
        for a, b in np.ndindex(shape[0], shape[2]):
            check_column(tuple(result[a, ..., b] for result in results), items[a, :, b], ids, m, q)
        if dtype == np.float32:
            check_sums(strew, items, ids, m, is_sorted)
    print(f"{cases} cases agree with NumPy {np.__version__}")


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def time_case(strew: Strew, rounds: int, verb: str, n: int, width: int, m: int, kind: str) -> list[float]:
    """Returns strew's time on one thread, that on all, and PyG's on all, after comparing their results."""
    import torch
    from torch_geometric.nn.aggr import MedianAggregation
    from torch_geometric.nn.pool.select.topk import topk

    torch.set_num_threads(strew.threads)
    random = np.random.default_rng(0)
    items = random.standard_normal((1, n, width), np.float32)
    ids = random.integers(0, m, n)
    if kind == "hub":
        ids[: n // 2] = m // 2
    is_sorted = kind != "unsorted"
    ids = np.sort(ids) if is_sorted else ids
    x, index = torch.from_numpy(items[0]), torch.from_numpy(ids)
    k = 0 if verb == "median" else int(verb.split()[1])
    median = MedianAggregation()
    alone = copy.copy(strew)
    alone.threads = 1

    def ours(library: Strew = strew) -> tuple[Array, Array]:
        return library.call(TOP_K if k else QUANTILE, items, ids, m, is_sorted, k=k)

    def theirs() -> torch.Tensor:
        return topk(x[:, 0], k, index) if k else median(x, index, dim_size=m)

    if k:
        values, positions = ours()
        np.testing.assert_array_equal(values[positions < n], x[theirs(), 0])
    else:  # PyG's median is the lower of the two middle items.
        odd = np.bincount(ids, minlength=m) % 2 == 1
        np.testing.assert_array_equal(ours()[0][0, odd], theirs().numpy()[odd])
    turns = [(lambda: ours(alone), 3), (ours, 3), (theirs, 1)]
    times = [[min(seconds(call) for _ in range(repeats)) for call, repeats in turns] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]


def time_all(strew: Strew, rounds: int) -> None:
    os.environ.setdefault("KMP_BLOCKTIME", "1")  # Or torch's idle threads would spin during strew's turn.
    sys.path.append(str(HERE.parent))
    from comparison.machine import keep_freed_memory

    keep_freed_memory()
    print(f"| Call | Items | Groups | Ids | 1 thread | {strew.threads} threads | PyG | Gain |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for verb, n, width, m, kind in CASES:
        alone, ours, theirs = time_case(strew, rounds, verb, n, width, m, kind)
        figures = f"{alone * 1e3:.1f} | {ours * 1e3:.1f} | {theirs * 1e3:.0f} | {theirs / ours:.0f}×"
        print(f"| {verb} | {n:,} × {width} | {m:,} | {kind} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["check", "time"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cases", type=int, default=700, help="of the check")
    parser.add_argument("--rounds", type=int, default=3, help="of each timing")
    parser.add_argument("--build", type=Path, default=ROOT / "build/order", help="where the library goes")
    asked = parser.parse_args()
    strew = Strew(asked.build, asked.job == "check", asked.threads)
    if asked.job == "check":
        check(strew, asked.cases)
    else:
        time_all(strew, asked.rounds)


if __name__ == "__main__":
    main()
