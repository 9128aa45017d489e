"""Which tensors and modes strew takes over from PyG. A function `against_` gives the reason against, or None."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch._dynamo.eval_frame import skip_code
from torch.autograd import forward_ad
from torch.nn import Parameter

from .. import _cuda

Function = TypeVar("Function", bound=Callable[..., Any])

# The types that need no compiler.
VALUES = (torch.float32, torch.bfloat16, torch.float16)
IDS = (torch.int64, torch.int32)


def against_tensor(name: str, tensor: object, dtypes: tuple[torch.dtype, ...] = VALUES) -> str | None:
    if not isinstance(tensor, Tensor) or type(tensor) not in (Tensor, Parameter):
        return f"{name} is a {type(tensor).__name__}"
    if tensor.layout != torch.strided or tensor.is_nested:
        return f"{name} is {'nested' if tensor.is_nested else 'sparse'}"
    if tensor.dtype not in dtypes:
        return f"{name} is {tensor.dtype}"
    if tensor.is_cpu:
        return None
    if not (tensor.is_cuda and _cuda.is_built()):
        return f"{name} is on {tensor.device.type}"
    # A replay would keep the edges that were sorted before, whatever edge_index holds by then.
    return "the capture of a CUDA graph" if torch.cuda.is_current_stream_capturing() else None


def is_checked_at_once(tensor: Tensor) -> bool:
    """Whether an error is the call's own, so that PyG may repeat the call to raise its error.

    On a GPU it may be an earlier call's, which would be lost.
    """
    return bool(tensor.is_cpu)


def against_mode() -> str | None:
    if torch.jit.is_tracing():
        return "torch.jit.trace"
    if torch._C._are_functorch_transforms_active():
        return "a transform of torch.func"
    if forward_ad._current_level >= 0:
        return "forward-mode derivatives"
    return None


def never_compiled_alone(function: Function) -> Function:
    """torch.compile may only inline it. All models share its code, and would use up the limit on recompilations."""
    skip_code(function.__code__)
    return function
