"""Builds the C interface outside the source tree, with only the kernels that are needed."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from .errors import ComparisonError

REPOSITORY = Path(__file__).resolve().parents[2]


def default_directory() -> Path:
    """One directory for each checkout and compiler, since CMake ties a build to both."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    key = hashlib.sha256(f"{REPOSITORY} {os.environ.get('CXX', '')}".encode()).hexdigest()[:12]
    return cache / "strew" / f"compare-{key}"


def cmake(*arguments: str | Path) -> None:
    result = subprocess.run(["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise ComparisonError(f"the C interface did not build:\n{result.stdout}")


def build_library(kernels: Collection[str], directory: Path | None, jobs: int | None) -> Path:
    if not shutil.which("cmake"):
        raise ComparisonError("cmake is needed to build the C interface; install it or pass --library")
    directory = directory or default_directory()
    print(f"updating {len(kernels)} kernel(s) in {directory}", file=sys.stderr)
    # Flags are cleared because an activated conda environment exports -march in CXXFLAGS.
    options = ["-DCMAKE_CXX_FLAGS=", f"-DSTREW_C_KERNELS={';'.join(sorted(kernels))}"]
    if shutil.which("ninja") and not (directory / "CMakeCache.txt").exists():
        options.append("-GNinja")
    cmake("-S", REPOSITORY / "bench" / "capi", "-B", directory, *options)
    cmake("--build", directory, "--parallel", str(jobs or os.cpu_count() or 1))
    return directory / ("libstrew_c.dylib" if sys.platform == "darwin" else "libstrew_c.so")
