"""capi/strew_c.h, through ctypes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path

import torch

from .errors import ComparisonError

# In the order of the header's enumerations.
TYPES = (torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.int32, torch.int64)
GROUPINGS = ("scatter", "coo", "csr")
REDUCERS = ("sum", "mean", "max", "argmax")


class Array(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("type", c_int), ("rows", c_int64), ("width", c_int64))

    @classmethod
    def of(cls, tensor: torch.Tensor) -> Array:
        width = tensor.shape[1] if tensor.dim() == 2 else 1
        return cls(tensor.data_ptr(), TYPES.index(tensor.dtype), len(tensor), width)


class Reduction(ctypes.Structure):
    _fields_ = (
        ("items", Array),
        ("groups", Array),
        ("out", Array),
        ("positions", c_void_p),
        ("grouping", c_int),
        ("reducer", c_int),
        ("threads", c_int),
    )


class GraphIds(ctypes.Structure):
    _fields_ = (("ids", c_void_p), ("items", c_int64), ("groups", c_int64))


class Library:
    """Loaded after torch, so that its OpenMP calls bind to the runtime that torch brought."""

    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.strew_last_error.restype = c_char_p
        self._c.strew_instruction_set.restype = c_char_p
        self._c.strew_compiler.restype = c_char_p
        self._c.strew_read_bandwidth.argtypes = (c_int, POINTER(c_double))
        self._c.strew_read_graph.argtypes = (c_char_p, POINTER(GraphIds))
        self.instruction_set: str = self._c.strew_instruction_set().decode()
        self.compiler: str = self._c.strew_compiler().decode()

    def _check(self, status: int) -> None:
        if status != 0:
            raise ComparisonError(self._c.strew_last_error().decode(errors="replace"))

    def use_threads(self, threads: int) -> None:
        """Sets torch's thread count, and makes sure that the library sees it, which takes a shared runtime."""
        for count in (threads + 1, threads):
            torch.set_num_threads(count)
            if self._c.strew_openmp_threads() != count:
                raise ComparisonError(
                    "the library does not share torch's OpenMP runtime, so each side's idle threads would spin "
                    "against the other's; build it with OpenMP, by a compiler that uses the same runtime (set CXX)"
                )

    def bandwidth(self) -> float:
        """Bytes a second that torch's threads read from memory just now."""
        read = c_double()
        self._check(self._c.strew_read_bandwidth(torch.get_num_threads(), byref(read)))
        return read.value

    def read_graph(self, path: Path) -> tuple[torch.Tensor, int]:
        """The target of each edge, and the number of nodes."""
        graph = GraphIds()
        self._check(self._c.strew_read_graph(bytes(path), byref(graph)))
        ids = torch.empty(graph.items, dtype=torch.int64)
        ctypes.memmove(ids.data_ptr(), graph.ids, ids.nbytes)
        return ids, graph.groups

    def prepare(
        self, operation: str, reducer: str, items: torch.Tensor, groups: torch.Tensor, outputs: list[torch.Tensor]
    ) -> Callable[[], None]:
        """A call with its arguments packed beforehand. The tensors must be contiguous, and outlive it."""
        reduction = Reduction(
            Array.of(items),
            Array.of(groups),
            Array.of(outputs[0]),
            outputs[1].data_ptr() if len(outputs) > 1 else None,
            GROUPINGS.index(operation),
            REDUCERS.index(reducer),
            torch.get_num_threads(),
        )
        function, argument = self._c.strew_reduce, byref(reduction)

        def call() -> None:
            if status := function(argument):
                self._check(status)

        return call
