"""Tells whether a call may go straight to its kernel, since nothing in torch needs to see it.

The dispatcher and autograd.Function.apply cost several times what a small kernel does. The test names what is
allowed, so a kind of tensor or a mode that a later torch brings takes the long way.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet, _dispatch_keys, _dispatch_tls_local_include_set
from torch._C._dynamo.eval_frame import get_eval_frame_callback
from torch.autograd import forward_ad, profiler
from torch.compiler import is_dynamo_compiling
from torch.overrides import has_torch_function

from ._cuda import is_built


def mask_of(*names: str) -> int:
    """The bits of all dispatch keys but these."""
    keys = DispatchKeySet(getattr(DispatchKey, names[0]))
    for name in names[1:]:
        keys = keys.add(getattr(DispatchKey, name))
    return ~int(keys.raw_repr())


# Among them are subclasses, sparse and meta tensors, negative and conjugate views, and the wrappers of torch.func.
# So are CUDA tensors in a build without CUDA, which torch's own operations must serve.
SPECIAL_TENSORS = mask_of(
    *("CPU", "AutogradCPU", "AutocastCPU", "ADInplaceOrView"),
    *(("CUDA", "AutogradCUDA", "AutocastCUDA") if is_built() else ()),
)
# Among them are dispatch modes, torch.func's transforms, functionalisation and torch.jit.trace.
SPECIAL_MODES = mask_of("BackendSelect", "ADInplaceOrView")


def is_plain(tensors: Sequence[Tensor | None]) -> bool:
    """Whether these are ordinary CPU or CUDA tensors, with no compiler, transform, tangent or profiler at work."""
    if (
        is_dynamo_compiling()
        or get_eval_frame_callback()
        or has_torch_function(tensors)
        or _dispatch_tls_local_include_set().raw_repr() & SPECIAL_MODES
        or forward_ad._current_level >= 0
        or profiler._is_profiler_enabled
    ):
        return False
    for tensor in tensors:  # noqa: SIM110 (a generator is slower)
        if tensor is not None and _dispatch_keys(tensor).raw_repr() & SPECIAL_TENSORS:
            return False
    return True


def is_transformed() -> bool:
    return bool(forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active())


def needs_gradient(*arguments: object) -> bool:
    return bool(torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments))
