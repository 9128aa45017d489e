"""Compiles kernels for CUDA that the wheel lacks, into the cache of _build.py."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import torch

from ._build import INCLUDES, PACKAGE, digest_of, directory, locked, log, source_of

FLAGS = (
    *("-std=c++17", "-Xcompiler=-O1,-fPIC,-pthread,-fvisibility=hidden,-fvisibility-inlines-hidden"),
    *("-DSTREW_SEPARATE_COMPILATION", "-DSTREW_CUDA_SEPARATE_COMPILATION"),
)
COMMON = ("strew_c.cpp", "strew_cuda.cu")


def compiler() -> list[str]:
    if chosen := os.environ.get("CUDACXX"):
        return shlex.split(chosen)
    return [shutil.which("nvcc") or f"{os.environ.get('CUDA_HOME') or '/usr/local/cuda'}/bin/nvcc"]


def flags() -> list[str]:
    """They ask for this machine's GPUs, by name, since other machines may share the cache."""
    capabilities = sorted({torch.cuda.get_device_capability(k) for k in range(torch.cuda.device_count())})
    architectures = [f"-gencode=arch=compute_{major}{minor},code=sm_{major}{minor}" for major, minor in capabilities]
    return [*FLAGS, *architectures, *shlex.split(os.environ.get("STREW_TORCH_NVCCFLAGS", ""))]


def run_nvcc(kernel: str, *arguments: str | Path) -> str:
    words = [*compiler(), *map(str, arguments)]
    try:
        result = subprocess.run(words, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise RuntimeError(f"strew_torch needs nvcc for {kernel}, but cannot run {words[0]!r}; set CUDACXX") from error
    if result.returncode != 0:
        raise RuntimeError(f"strew_torch could not compile {kernel}:\n{result.stderr[-4000:]}")
    return result.stdout


def make(target: Path, kernel: str, *arguments: str | Path) -> None:
    """The file appears whole, so readers need no lock."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        output = Path(scratch, target.name)
        run_nvcc(kernel, *flags(), *INCLUDES, *arguments, "-o", output)
        output.replace(target)


def build(kernel: str) -> Path:
    """The library that has the kernel."""
    into = directory() / f"cuda-{digest_of(flags())}"
    library, source = into / f"{kernel}.so", into / f"{kernel}.cu"
    if library.exists():  # A full cache may be read-only.
        return library
    with locked(into):
        if not library.exists():
            log.warning("strew_torch: compiling %s, once, into %s", kernel, into)
            # Objects of different toolkits may not link, and the cache's name does not tell an upgrade.
            version = digest_of([run_nvcc(kernel, "--version")])
            objects = [into / f"{name}-{version}.o" for name in COMMON]
            for name, its_object in zip(COMMON, objects, strict=True):
                if not its_object.exists():
                    make(its_object, kernel, "-c", PACKAGE / "c/src" / name)
            source.write_text(source_of([kernel]))
            make(library, kernel, "-shared", source, *objects)
    return library
