"""A contender computes a case in one way. These are the ones in the native libraries."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from gpu.timing.data import Operands
from gpu.timing.device import Device, Launch
from gpu.timing.native import NativeOperands


@dataclass(frozen=True)
class Problem:
    device: Device
    operands: Operands
    out: Tensor  # A contender may ignore it, and return its result.

    def prepare(self, library: str, name: str, waits: bool = False, **more: Tensor) -> Launch:
        arrays = self.operands.arrays() | {"out": self.out} | more
        self.device.calls.callback(arrays.clear)  # Keeps them alive as long as the call
        items, width = self.operands.values.shape
        addresses = {key: array.data_ptr() for key, array in arrays.items()}
        native = NativeOperands(items, self.operands.groups, width, stream=self.device.stream, waits=waits, **addresses)
        return self.device.prepare(library, name, native)


@dataclass(frozen=True)
class Call:
    launch: Launch  # Returns a tensor, a tuple of them, or None if the result is in `out`.
    complete: Launch | None = None  # Its own way to launch and wait, if it has one
    normalise: Callable[[Tensor], Tensor] = lambda result: result  # Gives strew's form of the result, and is not timed.
    is_strew: bool = False
    scales_out: bool = False  # Whether it multiplies the old values of `out` by 0, which would keep a NaN


Contender = Callable[[Problem], Call]


def strew(library: str, family: str) -> Contender:
    def make(problem: Problem) -> Call:
        return Call(problem.prepare(library, family), problem.prepare(library, family, waits=True), is_strew=True)

    return make


def without_infinities(result: Tensor) -> Tensor:
    """Most peers leave the identity in an empty group, where strew writes 0."""
    return result.masked_fill(result.isinf(), 0)


def kernel(name: str) -> Contender:
    return lambda problem: Call(problem.prepare("kernels", name), normalise=without_infinities)


def sum_by_key(problem: Problem) -> Call:
    keys = problem.operands.ids.unique_consecutive()

    def spread(sums: Tensor) -> Tensor:
        return torch.zeros_like(sums).index_copy_(0, keys, sums[: len(keys)])

    return Call(problem.prepare("kernels", "sum_by_key"), normalise=spread)


def cusparse(form: str, algorithm: int) -> Contender:
    def make(problem: Problem) -> Call:
        o, reachable = problem.operands, problem.device.reachable
        rows = o.ids if form == "coo" else o.arrays()["offsets"]
        columns = torch.arange(len(o.ids), device=o.ids.device) if o.rows is None else o.rows
        product = problem.prepare(
            "sparse",
            f"{form}_{algorithm}",
            waits=False,
            matrix_rows=reachable(rows.int()),
            matrix_columns=reachable(columns.int()),
            matrix_values=reachable(torch.ones_like(o.ids, dtype=torch.float32)),
        )
        return Call(product, scales_out=True)

    return make
