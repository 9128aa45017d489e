"""The processor and the allocator on which a comparison runs."""

from __future__ import annotations

import ctypes
import platform
import sys
from pathlib import Path


def keep_freed_memory() -> None:
    """Stops malloc from returning memory to the system, so that peers that allocate pay for no page faults."""
    trim_threshold, mmap_max = -1, -4  # glibc's M_TRIM_THRESHOLD and M_MMAP_MAX
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if not (mallopt and mallopt(trim_threshold, -1) and mallopt(mmap_max, 0)):
        print("warning: without glibc's mallopt, page faults may count against the peers", file=sys.stderr)


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
