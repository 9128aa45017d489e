"""Runs calls on CUDA tensors."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).with_name("libstrew_c_cuda.so")


@cache
def is_built() -> bool:
    """Whether the package takes CUDA tensors: it has their kernels, or is asked to compile them on demand."""
    return LIBRARY.exists() or os.environ.get("STREW_TORCH_CUDA") == "ON"
