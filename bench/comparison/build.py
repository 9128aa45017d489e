"""Builds the C interface outside the source tree, with only the kernels that are needed."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from .errors import ComparisonError

REPOSITORY = Path(__file__).resolve().parents[2]
PROJECT = REPOSITORY / "bench" / "c_interface"


def add_arguments(group: argparse._ActionsContainer) -> None:
    """Adds the flags that library_for reads, but for --jobs."""
    group.add_argument("--library", type=Path, metavar="FILE", help="a libstrew_bench_c; by default it is built")
    group.add_argument("--build-directory", type=Path, metavar="DIR", help="default: under ~/.cache/strew")
    group.add_argument(
        "--compiler", metavar="CXX", default=os.environ.get("CXX"), help="default: $CXX, or CMake's choice"
    )
    group.add_argument("--no-openmp", action="store_true", help="build strew to use its own threads")


def default_directory(compiler: str | None, openmp: bool) -> Path:
    """One directory for each checkout and compiler, since CMake ties a build to both."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    key = hashlib.sha256(f"{PROJECT} {compiler or ''}".encode()).hexdigest()[:12]
    return cache / "strew" / f"compare-{key}{'' if openmp else '-no-openmp'}"


def cmake(*arguments: str | Path) -> None:
    result = subprocess.run(["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise ComparisonError(f"the C interface did not build:\n{result.stdout}")


def compiler_options(compiler: str, directory: Path) -> list[str]:
    """The options that switch to a compiler. CMake would notice a new one itself, but then forget other options."""
    if not (path := shutil.which(compiler)):
        raise ComparisonError(f"there is no compiler {compiler!r}")
    cache = directory / "CMakeCache.txt"
    is_same = cache.exists() and re.search(f"^CMAKE_CXX_COMPILER:\\w+={re.escape(path)}$", cache.read_text(), re.M)
    return [] if is_same else ["--fresh", f"-DCMAKE_CXX_COMPILER={path}"]


def library_for(kernels: Collection[str], arguments: argparse.Namespace) -> Path:
    if arguments.library:
        return Path(arguments.library)
    if not shutil.which("cmake"):
        raise ComparisonError("cmake is needed to build the C interface; install it or pass --library")
    openmp = not arguments.no_openmp
    directory: Path = arguments.build_directory or default_directory(arguments.compiler, openmp)
    print(f"updating {len(kernels)} kernel(s) in {directory}", file=sys.stderr)
    # Flags are cleared because an activated conda environment exports -march in CXXFLAGS.
    options = ["-DCMAKE_CXX_FLAGS=", f"-DSTREW_C_KERNELS={';'.join(sorted(kernels))}"]
    options.append(f"-DSTREW_C_OPENMP={'ON' if openmp else 'OFF'}")
    if arguments.compiler:
        options += compiler_options(arguments.compiler, directory)
    if shutil.which("ninja") and not (directory / "Makefile").exists():
        options.append("-GNinja")
    cmake("-S", PROJECT, "-B", directory, *options)
    cmake("--build", directory, "--parallel", str(arguments.jobs or os.cpu_count() or 1))
    return directory / ("libstrew_bench_c.dylib" if sys.platform == "darwin" else "libstrew_bench_c.so")
