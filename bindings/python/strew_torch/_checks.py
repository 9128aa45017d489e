"""What is checked before an operator is called. strew itself checks the ids, and how shapes fit together."""

from __future__ import annotations

import operator
from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from . import _cuda

FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)
INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
NUMBERS = FLOATS + INTEGERS
OPTIONAL = ("out", "offsets", "per_sample_weights")


def has_kernels(device: torch.device) -> bool:
    return device.type in ("cpu", "meta") or (device.type == "cuda" and _cuda.is_built())


def check_dense(**tensors: Tensor | None) -> torch.device | None:
    """Returns the device that they share."""
    device = None
    for name, tensor in tensors.items():
        if tensor is None and name in OPTIONAL:
            continue
        if tensor is None or not isinstance(tensor, Tensor):
            raise TypeError(f"{name} must be a tensor, not {type(tensor).__name__}")
        if tensor.layout != torch.strided:
            raise NotImplementedError(f"strew_torch takes only dense tensors, but {name} is {tensor.layout}")
        if device is None:
            device = tensor.device
        elif tensor.device != device:
            raise ValueError(f"{', '.join(tensors)} must be on one device, but are on {device} and {tensor.device}")
    return device


def check_tensors(**tensors: Tensor | None) -> None:
    """The same, for a function that cannot fall back to torch's own operations."""
    device = check_dense(**tensors)
    if device is not None and not has_kernels(device):
        if device.type == "cuda":
            _cuda.check_built(next(iter(tensors)), device)
        raise NotImplementedError(f"{next(iter(tensors))} is on {device}, for which this strew_torch has no kernels")


def check_type(name: str, tensor: Tensor, allowed: Collection[torch.dtype]) -> None:
    if tensor.dtype not in allowed:
        raise TypeError(f"{name} is {tensor.dtype}, but must be {' or '.join(str(dtype) for dtype in allowed)}")


def check_choice(name: str, choice: str, allowed: Collection[str]) -> None:
    if choice not in allowed:
        raise ValueError(f"{name} is {choice!r}, but must be one of {', '.join(allowed)}")


def check_constant(name: str, value: object) -> None:
    if isinstance(value, Tensor) and value.requires_grad and torch.is_grad_enabled():
        raise NotImplementedError(f"{name} requires a gradient, but would get none: detach it")


def check_shape(name: str, tensor: Tensor, shape: Sequence[int]) -> None:
    if tuple(tensor.shape) != tuple(shape):
        raise ValueError(f"{name} has shape {list(tensor.shape)}, but must be {list(shape)}")


def check_sample_weights(weights: Tensor, ids: Tensor) -> None:
    check_type("per_sample_weights", weights, FLOATS)
    check_shape("per_sample_weights", weights, ids.shape)


def check_edge_index(edge_index: Tensor) -> None:
    check_tensors(edge_index=edge_index)
    check_type("edge_index", edge_index, INTEGERS)
    if edge_index.dim() != 2 or edge_index.shape[0] != 2:
        raise ValueError(f"edge_index has shape {list(edge_index.shape)}, but must be [2, E]")


def as_int(name: str, value: int) -> int:
    """Converts an integer of numpy, or a tensor such as `index.max() + 1`. A size being traced stays symbolic."""
    if isinstance(value, (int, torch.SymInt)) or torch.jit.is_tracing():
        return value
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def as_float(name: str, value: float | Tensor) -> float:
    """Converts a number of numpy, or a tensor that needs no gradient."""
    check_constant(name, value)
    if not isinstance(value, (int, float, torch.SymFloat)) and not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def as_size(dim_size: int | None) -> int | None:
    size = None if dim_size is None else as_int("dim_size", dim_size)
    if size is not None and size < 0:
        raise ValueError(f"dim_size is {size}, but must not be negative")
    return size


def check_out(out: Tensor, src: Tensor, dim: int, size: int | None = None) -> None:
    check_type("out", out, [src.dtype])
    if out.dim() != src.dim() or any(k != dim and out.shape[k] != src.shape[k] for k in range(src.dim())):
        raise ValueError(f"out has shape {list(out.shape)} and src {list(src.shape)}: only dimension {dim} may differ")
    if size is not None and out.shape[dim] != size:
        raise ValueError(f"out has size {out.shape[dim]} along dimension {dim}, but the result has {size}")


def dimension(dim: int, src: Tensor) -> int:
    dim = as_int("dim", dim)
    rank: int = src.dim()
    if not -rank <= dim < rank:
        raise IndexError(f"dim is {dim}, but src has {rank} dimensions")
    return dim % rank


def as_ids(name: str, ids: Tensor) -> Tensor:
    """The ids as int32 or int64, the two types that kernels are compiled for."""
    if ids.dtype in (torch.int64, torch.int32):
        return ids
    check_type(name, ids, INTEGERS)
    return ids.long()
