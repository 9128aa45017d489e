"""A GPU for a torch that has none: the PTX simulator, with mocks of torch's streams and allocator.

Tensors stay on the CPU, in memory that is registered with the simulator, and strew_torch takes them for CUDA's.
"""

import contextlib
import ctypes
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from unittest import mock

import torch
from strew_torch import _cuda, _native

RUNTIME = ctypes.CDLL(None)
RANGE = 1 << 40  # The simulator reserves so many addresses for device memory, and again for pinned memory.
NON_BLOCKING = 1


def is_running():
    return hasattr(RUNTIME, "ptxsim_counter")


def check(code):
    assert code == 0, f"CUDA error {code}"


def register_host_memory():
    """All addresses but the simulator's own."""
    check(RUNTIME.cudaMalloc(byref(c_void_p()), c_size_t(1)))  # It reserves them on first use.
    spans = [line.split()[0].split("-") for line in Path("/proc/self/maps").read_text().splitlines()]
    mapped = [(int(first, 16), int(last, 16)) for first, last in spans]
    start = 1 << 16
    for first, last in [*sorted((a, b) for a, b in mapped if b - a > RANGE // 2), (1 << 47, 0)]:
        if first > start:
            check(RUNTIME.cudaHostRegister(c_void_p(start), c_size_t(first - start), 0))
        start = last


class Stream:
    def __init__(self):
        handle = c_void_p()
        check(RUNTIME.cudaStreamCreateWithFlags(byref(handle), NON_BLOCKING))
        self.cuda_stream = handle.value

    def synchronize(self):
        check(RUNTIME.cudaStreamSynchronize(c_void_p(self.cuda_stream)))


class Block:
    """Device memory that is freed in the order of its stream, as a tensor's is."""

    def __init__(self, gpu, size):
        self.gpu, self.size, self.address, self.stream = gpu, size, c_void_p(), c_void_p(gpu.stream.cuda_stream)
        check(RUNTIME.cudaMallocAsync(byref(self.address), c_size_t(size), self.stream))
        gpu.in_use += size
        gpu.taken += size

    def data_ptr(self):
        return self.address.value

    def record_stream(self, stream):
        self.gpu.recorded.add(stream)

    def __del__(self):
        RUNTIME.cudaFreeAsync(self.address, self.stream)
        self.gpu.in_use -= self.size


class SimulatedGpu:
    device = "cpu"

    def __init__(self):
        register_host_memory()
        self.stream, self.recorded, self.in_use, self.taken = Stream(), set(), 0, 0

    def bytes_in_use(self):
        return self.in_use

    def bytes_taken(self):
        return self.taken

    @contextlib.contextmanager
    def in_use_by_strew(self):
        calling = _cuda.calling

        @contextlib.contextmanager
        def calling_and_waiting(*arguments):
            """torch's operations on the CPU read the results at once. Work on any other stream stays undone."""
            with calling(*arguments) as how:
                yield how
            self.stream.synchronize()

        with (
            mock.patch.multiple(
                _cuda,
                calling=calling_and_waiting,
                device_of=lambda fields: 0 if any(True for _ in _cuda.tensors_in(fields)) else -1,
                IS_BUILT=True,
                new_block=lambda size, device: Block(self, size),
            ),
            mock.patch.multiple(
                torch.cuda,
                current_device=lambda: 0,
                current_stream=lambda device=None: self.stream,
                device=lambda device: contextlib.nullcontext(),
                is_current_stream_capturing=lambda: False,
                synchronize=lambda device=None: check(RUNTIME.cudaDeviceSynchronize()),
            ),
            mock.patch.object(_native, "is_initialized", lambda: True),
            # A handle is cached by its tables' address and device, which here do not tell the back end.
            mock.patch("strew_torch._table_sets.handles", {}),
        ):
            yield
