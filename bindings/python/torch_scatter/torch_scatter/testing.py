"""What test suites import to parametrise their cases."""

from __future__ import annotations

import torch

reductions = ["sum", "add", "mean", "min", "max"]
grad_dtypes = [torch.float32, torch.float64]
dtypes = [torch.float16, torch.bfloat16, *grad_dtypes, torch.int32, torch.int64]
devices = [torch.device(name) for name in (("cpu", "cuda:0") if torch.cuda.is_available() else ("cpu",))]


def tensor(x: object, dtype: torch.dtype, device: torch.device) -> torch.Tensor | None:
    """Converts nested lists, with fractions cut off for an integer type. None stays None."""
    if x is None:
        return None
    return torch.tensor(x).to(device, dtype)
