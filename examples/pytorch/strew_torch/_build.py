"""Compiles kernels of the C interface into a cache. Nothing here knows of torch, so an upgrade of it rebuilds nothing.

A kernel's name is a header of capi/verbs/, then the template arguments of its function: gather-float32-int64.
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
FLAGS = ("-std=c++17", "-O2", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden", "-fvisibility-inlines-hidden")
KERNELS_PER_LIBRARY = 12  # They share the half of a kernel's time that does not depend on types. More take gigabytes.

log = logging.getLogger("strew_torch")


def command() -> list[str]:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    return [*compiler, *FLAGS, *shlex.split(os.environ.get("STREW_TORCH_CXXFLAGS", ""))]


@cache
def sources_digest() -> bytes:
    digest = hashlib.sha256()
    for folder in ("capi", "include"):
        for file in sorted((PACKAGE / folder).rglob("*")):
            if file.suffix in (".h", ".hpp", ".cpp"):
                digest.update(file.read_bytes())
    return digest.digest()


def directory() -> Path:
    """Named after all that changes the code, without running the compiler, which a deployment may lack."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    root = Path(os.environ.get("STREW_TORCH_CACHE") or user_cache / "strew").absolute()
    settings = repr((command(), platform.system(), platform.machine())).encode()
    return root / f"torch-{hashlib.sha256(sources_digest() + settings).hexdigest()[:16]}"


def source_of(kernels: Sequence[str]) -> str:
    lines = ['#include "capi/strew_c.cpp"']
    for k, (verb, *names) in enumerate(kernel.split("-") for kernel in kernels):
        arguments = ", ".join(f"strew_{name}" for name in names)
        function = f"strew::capi::run_{verb}<{arguments}>"
        lines.append(f"static const strew::capi::registration entry{k}({{{arguments}}}, {function});")
    return "\n".join([*lines, ""])


def run_compiler(source: str, library: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    file = library.with_suffix(".cpp")
    file.write_text(source)
    words = [*command(), *flags, f"-I{PACKAGE}", f"-I{PACKAGE / 'include'}", str(file), "-o", str(library)]
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise RuntimeError(f"strew_torch needs a C++17 compiler, but cannot run {words[0]!r}; set CXX") from error


def compile_together(kernels: Sequence[str], into: Path) -> None:
    """Each kernel's file is a link to one library. It appears whole or not at all, so processes may race."""
    with tempfile.TemporaryDirectory(dir=into) as scratch:
        library = Path(scratch, "kernels.so")
        # With OpenMP, kernels run on torch's threads instead of competing with them.
        probe = run_compiler("#include <omp.h>\nint threads() { return omp_get_max_threads(); }\n", library, "-fopenmp")
        result = run_compiler(source_of(kernels), library, *(["-fopenmp"] if probe.returncode == 0 else []))
        if result.returncode != 0:
            raise RuntimeError(f"strew_torch could not compile {', '.join(kernels)}:\n{result.stderr[-4000:]}")
        # Named after its kernels, so that another process can only replace it with its equal.
        name = f"library-{hashlib.sha256(' '.join(kernels).encode()).hexdigest()[:16]}.so"
        library.replace(into / name)
        for kernel in kernels:
            Path(scratch, kernel).symlink_to(name)
            Path(scratch, kernel).replace(into / f"{kernel}.so")


def build(kernels: Iterable[str], jobs: int = 1) -> Path:
    """Compiles those that the cache lacks, and returns the directory that has KERNEL.so for each."""
    into = directory()
    if missing := [kernel for kernel in dict.fromkeys(kernels) if not (into / f"{kernel}.so").exists()]:
        what = missing[0] if len(missing) == 1 else f"{len(missing)} kernels"
        log.warning("strew_torch: compiling %s, once, into %s", what, into)
        try:
            into.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RuntimeError(f"strew_torch cannot make its cache {into}; set STREW_TORCH_CACHE") from error
        size = min(KERNELS_PER_LIBRARY, -(-len(missing) // jobs))
        batches = [missing[k : k + size] for k in range(0, len(missing), size)]
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda batch: compile_together(batch, into), batches))
    return into
