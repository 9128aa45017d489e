"""Times small calls from Python, and updates of a large `out`, beside torch and torch_scatter."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit

import strew_torch
import torch
import torch_scatter
from torch import Tensor

ROUNDS, BATCH_SECONDS = 5, 5e-3
WIDTH = 16
TABLE_ROWS = 2_000_000
IN_TORCH = {"mul": "prod", "min": "amin", "max": "amax"}

Calls = dict[str, Callable[[], Tensor]]


def by_torch(src: Tensor, index: Tensor, out: Tensor | None, size: int, reduce: str) -> Tensor:
    """As PyG does it without torch_scatter."""
    into, ids = src.new_zeros(size, WIDTH) if out is None else out, index[:, None].expand_as(src)
    if reduce == "sum":
        return into.scatter_add_(0, ids, src)
    return into.scatter_reduce_(0, ids, src, IN_TORCH.get(reduce, reduce), include_self=out is not None)


def scatters(src: Tensor, size: int, reduce: str, out: Tensor | None = None) -> Calls:
    """With `out`, the calls take turns on aliases of one table, which have no history for autograd."""
    index = torch.randint(size, src.shape[:1])

    def table() -> Tensor | None:
        return None if out is None else out.detach()

    return {
        "strew": lambda: strew_torch.scatter(src, index, 0, table(), size, reduce),
        "torch": lambda: by_torch(src, index, table(), size, reduce),
        "torch_scatter": lambda: torch_scatter.scatter(src, index, 0, table(), size, reduce),
    }


def segments(src: Tensor, size: int) -> Calls:
    offsets = torch.arange(size + 1) * (len(src) // size)
    return {
        "strew": lambda: strew_torch.segment_csr(src, offsets),
        "torch": lambda: torch.segment_reduce(src, "sum", offsets=offsets),
        "torch_scatter": lambda: torch_scatter.segment_csr(src, offsets),
    }


def with_gradient(calls: Calls, src: Tensor) -> Calls:
    def step(call: Callable[[], Tensor], upstream: Tensor) -> Tensor:
        return torch.autograd.grad(call(), src, upstream)[0]

    upstream = torch.rand_like(calls["strew"]())
    return {name: partial(step, call, upstream) for name, call in calls.items()}


def cases() -> Iterator[tuple[str, int, Calls]]:
    src = torch.randn(100, WIDTH)
    for reduce in ("sum", "mean", "max"):
        yield reduce, len(src), scatters(src, 10, reduce)
    yield "sum by CSR", len(src), segments(src, 10)
    for reduce in ("sum", "mean", "max"):
        for rows in (100, 1_000, 5_000, 20_000):
            src = torch.randn(rows, WIDTH, requires_grad=True)
            yield f"{reduce}, with its gradient", rows, with_gradient(scatters(src, rows // 10, reduce), src)
    src, table = torch.ones(1_000, WIDTH), torch.zeros(TABLE_ROWS, WIDTH)
    for reduce in ("sum", "mul", "mean", "max"):
        yield f"{reduce} into `out`", len(src), scatters(src, TABLE_ROWS, reduce, table)
    src = src.clone().requires_grad_()
    yield "sum into `out`, with its gradient", len(src), with_gradient(scatters(src, TABLE_ROWS, "sum", table), src)


def seconds(call: Callable[[], Tensor]) -> float:
    """The mean of a batch. The call that sizes the batch also refills the caches, which a peer may have emptied."""
    count = math.ceil(BATCH_SECONDS / timeit(call, number=1))
    return timeit(call, number=count) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="default: 1")
    torch.set_num_threads(parser.parse_args().threads)
    torch.manual_seed(0)
    print("| Call | Rows | `strew_torch`, µs | torch, µs | torch_scatter, µs |\n|---|--:|--:|--:|--:|")
    for name, rows, calls in cases():
        if "`out`" not in name:  # There, each call changes the table that the next starts from.
            torch.testing.assert_close(calls["strew"](), calls["torch"](), rtol=1e-4, atol=1e-4)
        rounds = [[seconds(call) for call in calls.values()] for _ in range(ROUNDS)]
        print(
            f"| {name} | {rows:,} |", *(f"{min(times) * 1e6:,.1f} |" for times in zip(*rounds, strict=True)), flush=True
        )


if __name__ == "__main__":
    main()
