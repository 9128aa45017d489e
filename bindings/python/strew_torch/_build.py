"""Compiles kernels of the C interface into a cache. Nothing here knows of torch, so an upgrade of it rebuilds nothing.

A kernel's name is a header of c/src/verbs/, then the template arguments of its function: gather-float32-int64. All
that does not depend on those is compiled once, into a common object that every library of kernels is linked with.
"""

from __future__ import annotations

import hashlib
import logging
import os
import platform
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
FLAGS = ("-std=c++17", "-O2", "-fPIC", "-pthread", "-fvisibility=hidden", "-fvisibility-inlines-hidden")
INCLUDES = [f"-I{PACKAGE / folder}" for folder in ("c/include", "c/src", "include")]
KERNELS_PER_LIBRARY = 12  # They share the time of parsing the headers. More take gigabytes.

log = logging.getLogger("strew_torch")


def command() -> list[str]:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    return [*compiler, *FLAGS, *shlex.split(os.environ.get("STREW_TORCH_CXXFLAGS", ""))]


@cache
def sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in ("c", "include"):
        for file in sorted((PACKAGE / folder).rglob("*")):
            if file.suffix in (".h", ".hpp", ".inl", ".cpp"):
                digest.update(file.read_bytes())
    return digest.hexdigest()


def directory() -> Path:
    """Named after all that changes the code, without running the compiler, which a deployment may lack."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    root = Path(os.environ.get("STREW_TORCH_CACHE") or user_cache / "strew").absolute()
    settings = repr((command(), platform.system(), platform.machine()))
    return root / f"torch-{digest_of([sources_digest(), settings])}"


def source_of(kernels: Sequence[str]) -> str:
    lines = []
    for k, (verb, *names) in enumerate(kernel.split("-") for kernel in kernels):
        arguments = ", ".join(f"strew_{name}" for name in names)
        function = f"strew::c::run_{verb}<{arguments}>"
        lines.append(f"#include <verbs/{verb}.hpp>")
        lines.append(f"static const strew::c::registration entry{k}({{{arguments}}}, {function});")
    return "\n".join([*lines, ""])


def digest_of(words: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def run_compiler(*arguments: str | Path, source: str = "") -> subprocess.CompletedProcess[str]:
    """`source` is the file named "-"."""
    words = [*command(), *map(str, arguments)]
    try:
        return subprocess.run(words, input=source, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise RuntimeError(f"strew_torch needs a C++17 compiler, but cannot run {words[0]!r}; set CXX") from error


def openmp_flags(scratch: Path) -> list[str]:
    """Asks for OpenMP if the compiler has it, so that kernels run on torch's threads instead of competing with them."""
    source = "#include <omp.h>\nint threads() { return omp_get_max_threads(); }\n"
    probe = run_compiler("-fopenmp", "-shared", "-xc++", "-", "-o", scratch / "probe.so", source=source)
    return ["-fopenmp"] if probe.returncode == 0 else []


def compile_into(into: Path, scratch: Path, batches: Sequence[Sequence[str]], jobs: int) -> None:
    """Makes a library of each batch, and a link to it for each kernel. Files appear whole, so processes may race."""
    openmp = openmp_flags(scratch)
    # Objects of different compilers may not link, and the cache's name does not tell an upgrade.
    common = into / f"common-{digest_of([run_compiler('--version').stdout, *openmp])}.o"

    def make(output: Path, kernels: Sequence[str], *arguments: str | Path, source: str = "") -> Path:
        result = run_compiler(*openmp, *arguments, "-o", output, source=source)
        if result.returncode != 0:
            raise RuntimeError(f"strew_torch could not compile {', '.join(kernels)}:\n{result.stderr[-4000:]}")
        return output

    def object_of(name: str, kernels: Sequence[str], source: str) -> Path:
        flags = ("-DSTREW_SEPARATE_COMPILATION", *INCLUDES, "-c", "-xc++", "-")
        return make(scratch / name, kernels, *flags, source=source)

    def make_common() -> None:
        if not common.exists():
            object_of(common.name, batches[0], "#include <strew_c.cpp>\n").replace(common)

    def make_library(kernels: Sequence[str]) -> None:
        name = f"library-{digest_of(kernels)}"  # Another process can then only replace it with its equal.
        own = object_of(f"{name}.o", kernels, source_of(kernels))
        common_is_made.result()
        make(scratch / f"{name}.so", kernels, "-shared", own, common).replace(into / f"{name}.so")
        for kernel in kernels:
            (scratch / kernel).symlink_to(f"{name}.so")
            (scratch / kernel).replace(into / f"{kernel}.so")

    with ThreadPoolExecutor(jobs) as pool:
        common_is_made = pool.submit(make_common)
        list(pool.map(make_library, batches))


def build(kernels: Iterable[str], jobs: int = 2) -> Path:
    """Compiles those that the cache lacks, and returns the directory that has KERNEL.so for each.

    With two jobs, the very first kernel compiles beside the common object.
    """
    into = directory()
    if missing := [kernel for kernel in dict.fromkeys(kernels) if not (into / f"{kernel}.so").exists()]:
        what = missing[0] if len(missing) == 1 else f"{len(missing)} kernels"
        log.warning("strew_torch: compiling %s, once, into %s", what, into)
        try:
            into.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RuntimeError(f"strew_torch cannot make its cache {into}; set STREW_TORCH_CACHE") from error
        size = min(KERNELS_PER_LIBRARY, -(-len(missing) // jobs))
        with tempfile.TemporaryDirectory(dir=into) as scratch:
            compile_into(into, Path(scratch), [missing[k : k + size] for k in range(0, len(missing), size)], jobs)
    return into
