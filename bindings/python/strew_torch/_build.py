"""Compiles kernels that the wheel lacks into a cache. Nothing here knows of torch, so its upgrades rebuild nothing.

A kernel's name is a header of c/src/verbs/, then the template arguments of its function: gather-float32-int64. All
that does not depend on those is compiled once, into a common object that every library of kernels is linked with.
"""

from __future__ import annotations

import fcntl
import hashlib
import logging
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
FLAGS = ("-std=c++17", "-O2", "-fPIC", "-pthread", "-fvisibility=hidden", "-fvisibility-inlines-hidden")
INCLUDES = [f"-I{PACKAGE / folder}" for folder in ("c/include", "c/src", "include")]
KERNELS_PER_LIBRARY = 12  # They share the time of parsing the headers. More take gigabytes.

log = logging.getLogger("strew_torch")


class CannotCompileError(RuntimeError):
    """This machine has no compiler, or no place for its output."""


@cache
def in_wheel() -> frozenset[str]:
    """The kernels of the package's own library. A checkout has none."""
    listing = PACKAGE / "kernels.txt"
    return frozenset(listing.read_text().split() if listing.exists() else ())


def command() -> list[str]:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    return [*compiler, *FLAGS, *shlex.split(os.environ.get("STREW_TORCH_CXXFLAGS", ""))]


@cache
def sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in ("c", "include"):
        for file in sorted((PACKAGE / folder).rglob("*")):
            if file.suffix in (".h", ".hpp", ".inl", ".cpp", ".cuh", ".cu"):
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


def no_compiler() -> CannotCompileError:
    return CannotCompileError(
        "With int64 ids, strew_torch's wheel has the kernels for float32, bfloat16 and float16, and for sums, means, "
        f"minima and maxima of int64. Others need a C++17 compiler, but it cannot run {command()[0]!r}; set CXX"
    )


def run_compiler(*arguments: str | Path, source: str = "") -> subprocess.CompletedProcess[str]:
    """`source` is the file named "-"."""
    words = [*command(), *map(str, arguments)]
    try:
        return subprocess.run(words, input=source, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise no_compiler() from error


def openmp_flags(scratch: Path) -> list[str]:
    """Asks for OpenMP if the compiler has it, so that kernels run on torch's threads instead of competing with them."""
    source = "#include <omp.h>\nint threads() { return omp_get_max_threads(); }\n"
    probe = run_compiler("-fopenmp", "-shared", "-xc++", "-", "-o", scratch / "probe.so", source=source)
    return ["-fopenmp"] if probe.returncode == 0 else []


def compile_into(into: Path, scratch: Path, batches: Sequence[Sequence[str]], jobs: int) -> None:
    """Makes a library of each batch, and a link to it for each kernel. Files appear whole, so readers need no lock."""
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
        name = f"library-{digest_of(kernels)}"
        own = object_of(f"{name}.o", kernels, source_of(kernels))
        common_is_made.result()
        make(scratch / f"{name}.so", kernels, "-shared", own, common).replace(into / f"{name}.so")
        for kernel in kernels:
            (scratch / kernel).symlink_to(f"{name}.so")
            (scratch / kernel).replace(into / f"{kernel}.so")

    with ThreadPoolExecutor(jobs) as pool:
        common_is_made = pool.submit(make_common)
        list(pool.map(make_library, batches))


@contextmanager
def locked(into: Path) -> Iterator[None]:
    """One process or thread compiles at a time, so that the workers of a job do not all compile the same kernel."""
    try:
        into.mkdir(parents=True, exist_ok=True)
        lock = (into / ".lock").open("a")
    except OSError as error:
        raise CannotCompileError(f"strew_torch cannot write to its cache {into}; set STREW_TORCH_CACHE") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning("strew_torch: waiting for another process that compiles into %s", into)
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:  # Closing alone would leave it held by a process that was forked meanwhile.
            fcntl.flock(lock, fcntl.LOCK_UN)


def build(kernels: Iterable[str], jobs: int = 2) -> Path:
    """Compiles those that neither the wheel nor the cache has, and returns the directory with KERNEL.so for each.

    With two jobs, the very first kernel compiles beside the common object.
    """
    into, wanted = directory(), [kernel for kernel in dict.fromkeys(kernels) if kernel not in in_wheel()]

    def lacking() -> list[str]:
        return [kernel for kernel in wanted if not (into / f"{kernel}.so").exists()]

    if not lacking():  # A full cache may be read-only.
        return into
    if not shutil.which(command()[0]):
        raise no_compiler()
    with locked(into):
        if missing := lacking():
            what = missing[0] if len(missing) == 1 else f"{len(missing)} kernels"
            log.warning("strew_torch: compiling %s, once, into %s", what, into)
            size = min(KERNELS_PER_LIBRARY, -(-len(missing) // jobs))
            with tempfile.TemporaryDirectory(dir=into) as scratch:
                compile_into(into, Path(scratch), [missing[k : k + size] for k in range(0, len(missing), size)], jobs)
    return into
