"""The device's memory, stream and clocks.

In a rehearsal, tensors are the CPU's and lie in managed memory, where the simulator's kernels can reach them.
"""

import ctypes
import time
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import byref, c_float, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from statistics import median

import torch
from torch import Tensor

from gpu.timing.native import NativeOperands, function

Launch = Callable[[], object]

TORCH_MEMORY_SHARE = 0.6  # torch keeps what it has freed, and strew's pool and graphs need room too.
COPY_BYTES, REHEARSED_COPY_BYTES = 1 << 30, 1 << 16


class Device:
    def __init__(self, programs: Path, is_rehearsal: bool) -> None:
        self.programs = programs
        self.is_rehearsal = is_rehearsal
        self.runtime = partial(function, programs, "runtime")
        self.calls = ExitStack()  # Closing it releases the prepared calls and the graphs.
        self.torch_device = torch.device("cpu" if is_rehearsal else "cuda")

        self.stream, self.start, self.stop = map(self.create, ("create_stream", "create_event", "create_event"))
        self.wait = partial(self.runtime("wait"), self.stream)
        if not is_rehearsal:
            torch.cuda.set_per_process_memory_fraction(TORCH_MEMORY_SHARE)
            torch.cuda.set_stream(torch.cuda.ExternalStream(self.stream.value))

    def create(self, name: str) -> c_void_p:
        handle = c_void_p()
        self.runtime(name)(byref(handle))
        return handle

    def reachable(self, tensor: Tensor) -> Tensor:
        """The tensor, where kernels can reach it. A rehearsal's are small, and are never freed."""
        if not self.is_rehearsal:
            return tensor.contiguous()
        address = c_void_p()
        self.runtime("allocate_managed")(byref(address), c_size_t(tensor.nbytes))
        memory = ctypes.cast(address, ctypes.POINTER(ctypes.c_char * tensor.nbytes)).contents
        return torch.frombuffer(memory, dtype=tensor.dtype).view(tensor.shape).copy_(tensor)

    def adopt(self, call: c_void_p) -> Launch:
        self.calls.callback(self.runtime("release"), call)
        return partial(self.runtime("run"), call)

    def prepare(self, library: str, name: str, operands: NativeOperands) -> Launch:
        call = c_void_p()
        function(self.programs, library, f"prepare_{name}")(byref(operands), byref(call))
        return self.adopt(call)

    def capture(self, launch: Launch) -> tuple[Launch, object]:
        """The replay of a launch's graph, and what the launch returned.

        torch.cuda.graph would empty torch's cache each time, and does not recover from a failed capture. Here the
        graph's temporaries stay in that cache, so allocate nothing that must last while the graph is in use.
        """
        replay = c_void_p()
        self.runtime("begin_capture")(self.stream)
        try:
            result = launch()
        finally:
            self.runtime("end_capture")(self.stream, byref(replay))
            run = self.adopt(replay)
        return run, result

    def by_events(self, launch: Launch, repeats: int) -> float:
        """The seconds of each of some launches in a row, from an idle stream. A slow host shows as gaps."""
        record, milliseconds = self.runtime("record"), c_float()
        record(self.start, self.stream)
        for _ in range(repeats):
            launch()
        record(self.stop, self.stream)
        self.wait()
        self.runtime("elapsed")(byref(milliseconds), self.start, self.stop)
        return milliseconds.value / 1e3 / repeats

    @staticmethod
    def by_wall(complete: Launch, repeats: int) -> float:
        """The seconds of each of some calls that wait for their work."""
        start = time.perf_counter()
        for _ in range(repeats):
            complete()
        return (time.perf_counter() - start) / repeats

    def copy_bandwidth(self) -> float:
        """In bytes a second, with reads and writes both counted."""
        size = REHEARSED_COPY_BYTES if self.is_rehearsal else COPY_BYTES
        source = torch.rand(size // 4, device=self.torch_device)
        copy = partial(torch.empty_like(source).copy_, source)
        return 2 * size / median(self.by_events(copy, 5) for _ in range(5))
