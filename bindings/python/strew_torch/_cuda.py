"""Runs calls on CUDA tensors: on torch's current stream, and with memory from torch's allocator.

All that C needs of torch is a stream's address and two callbacks, so no library links to libtorch.
"""

from __future__ import annotations

import ctypes
import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_int, c_size_t, c_void_p

import torch
from torch import Tensor

from ._arguments import How, Quantized
from ._library import CUDA_LIBRARY

# A constant, since torch.compile traces is_built() and cannot look for a file.
IS_BUILT = CUDA_LIBRARY.exists() or os.environ.get("STREW_TORCH_CUDA", "").upper() in ("ON", "1", "TRUE", "YES")
IS_BLOCKING = os.environ.get("CUDA_LAUNCH_BLOCKING") == "1"

clock = itertools.count()
# For each device and stream's address: when it last had a call, and the stream.
last_calls: dict[tuple[int, int], tuple[int, torch.cuda.Stream]] = {}
# For each device, a kernel that has run there. All libraries share a device's kept fault, so that one can report it.
last_kernels: dict[int, str] = {}
# What torch's allocator raised in this thread's call. An exception cannot pass through C.
pending = threading.local()


def is_built() -> bool:
    """Whether the package takes CUDA tensors: it has their kernels, or is asked to compile them on demand."""
    return IS_BUILT


def check_built(name: str, device: torch.device | str) -> None:
    if not is_built():
        raise NotImplementedError(
            f"{name} is on {device}, but this strew_torch was built without CUDA. Install it from source again, with "
            "nvcc, and with STREW_TORCH_CUDA=ON in the environment"
        )


class Allocator(ctypes.Structure):
    """A strew_allocator whose blocks are tensors. A call allocates on its own stream, which is torch's current one."""

    Allocate = CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_int, c_void_p)
    Deallocate = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_int, c_void_p)
    _fields_ = (("context", c_void_p), ("allocate", Allocate), ("deallocate", Deallocate))

    def __init__(self, *, outlives_call: bool) -> None:
        super().__init__(None, self.Allocate(self.take), self.Deallocate(self.give_back))
        self.outlives_call = outlives_call
        self.blocks: dict[int, tuple[int, Tensor]] = {}  # by address, with the time of their making

    def take(self, _context: None, size: int, device: int, _stream: int | None) -> int | None:
        try:
            block = new_block(size, device)
        except BaseException as error:
            pending.error = error
            return None
        address: int = block.data_ptr()
        self.blocks[address] = next(clock), block
        return address

    def give_back(self, _context: None, address: int, _size: int, device: int, _stream: int | None) -> None:
        made, block = self.blocks.pop(address)
        if self.outlives_call:  # Any stream that has had a call since may still be reading it.
            for (its_device, _), (called, stream) in list(last_calls.items()):
                if its_device == device and called > made:
                    block.record_stream(stream)


def new_block(size: int, device: int) -> Tensor:
    return torch.empty(size, dtype=torch.uint8, device=torch.device("cuda", device))


SCRATCH, HANDLES = Allocator(outlives_call=False), Allocator(outlives_call=True)


def tensors_in(fields: Iterable[object]) -> Iterator[Tensor]:
    for field in fields:
        if isinstance(field, Tensor):
            yield field
        elif isinstance(field, Quantized):
            yield field.packed
        else:
            yield from tensors_in(getattr(field, "sources", ()))


def device_of(fields: Iterable[object]) -> int:
    """The index of the CUDA device that has all the tensors of a call, or -1 for the CPU."""
    devices: set[int] = {tensor.get_device() for tensor in tensors_in(fields)}
    if len(devices) > 1:
        names = " and ".join("cpu" if device < 0 else f"cuda:{device}" for device in sorted(devices))
        raise ValueError(f"strew needs all tensors on one device, but got {names}")
    return devices.pop() if devices else -1


def how_on(device: int, dim: int = 0, options: tuple[str, ...] = ()) -> How:
    stream = torch.cuda.current_stream(device)
    last_calls[device, stream.cuda_stream] = next(clock), stream
    how = How.of("cuda", options, dim)
    how.device, how.stream = device, stream.cuda_stream
    how.scratch, how.handles = ctypes.addressof(SCRATCH), ctypes.addressof(HANDLES)
    return how


@contextmanager
def calling(kernel: str, device: int, dim: int, options: tuple[str, ...]) -> Iterator[How]:
    """Surrounds a call of the kernel, and gives its strew_how."""
    check_built("a tensor", f"cuda:{device}")
    # C would switch devices too, but its switch back would make a context on a device that torch has not used.
    with torch.cuda.device(device):
        # A handle must be ready for every stream. Other calls return at once, as torch's own do.
        waits = kernel.startswith("make_") or (IS_BLOCKING and not torch.cuda.is_current_stream_capturing())
        try:
            yield how_on(device, dim, options if waits else (*options, "no_wait"))
        except MemoryError as error:
            # No name holds the exception, since a cycle through this frame would keep the call's tensors alive.
            raise vars(pending).pop("error", None) or torch.OutOfMemoryError(*error.args) from None
        last_kernels[device] = kernel
