"""Builds the programs that the steps run, into one flat folder."""

import os
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gpu import paths
from gpu.cases import FAMILIES
from gpu.records import Manifest
from gpu.variants import VARIANTS, Variant

PARTS = ("times", "sweep", "tests")

# Programs of the CMake target cuda_tests
TEST_PROGRAMS = (
    "examples/click_model_cuda",
    "tests/behaviour/numerics/cuda_numerics_test",
    "tests/cuda/cuda_bits",
    "tests/cuda/cuda_large_test",
    "tests/cuda/cuda_test",
    "tests/docs/docs_cuda_examples",
)
MIXED_BUILDS = "tests/cuda/mixed_builds"  # All programs and libraries in here go too.
FAKE_CUSPARSE = str(paths.ROOT / "tests/bench/fake_cusparse.cpp")


@dataclass(frozen=True)
class Build:
    folder: Path
    manifest: Manifest
    jobs: int
    googletest: Path | None = None  # its sources, if it is not installed
    tests_from: Path | None = None  # a CMake build that has the test programs already

    @property
    def programs(self) -> Path:
        return self.folder / paths.PROGRAMS


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def compile_library(build: Build, name: str, source: Path, *flags: str) -> None:
    """A simulator reads PTX, and takes the place of a shared runtime."""
    architecture = build.manifest.architecture
    code, runtime = ("compute", "shared") if build.manifest.is_rehearsal else ("sm", "static")
    print(f"compiling {name}", flush=True)
    run(
        os.environ.get("CUDACXX", "nvcc"),
        *("-std=c++17", "-O2", f"-gencode=arch=compute_{architecture},code={code}_{architecture}"),
        *("-shared", "-Xcompiler=-fPIC", f"-cudart={runtime}"),
        f"-Xlinker=--strip-all,--version-script={paths.NATIVE / 'exports.map'}",
        *(f"-I{paths.ROOT / 'include'}", f"-I{paths.ROOT / 'bench'}"),
        source,
        *flags,
        f"--output-file={build.programs}/lib{name}.so",
    )


def compile_strew(build: Build, name: str, families: Iterable[str], variant: Variant | None = None) -> None:
    lines = ['#include "gpu/native/families.cuh"', *(f"STREW_TIMED_FAMILY({family})" for family in families)]
    flags = []
    if variant:
        flags.append(f"-DSTREW_CUDA_TUNE_{variant.constant.upper()}={variant.value}")
        # A macro that nothing reads would give a second copy of the default build.
        lines.append(f'static_assert(strew::detail::gpu::{variant.constant} == {variant.value}, "not overridable");')
    source = build.folder / f"{name}.cu"
    source.write_text("\n".join(lines) + "\n")
    compile_library(build, name, source, *flags)


def libraries_of(build: Build, parts: Iterable[str]) -> list[Callable[[], None]]:
    """The compilations, with the longest first. Every part needs `runtime`, which describes the device."""
    work: list[Callable[[], None]] = []
    if "times" in parts:
        work.append(partial(compile_strew, build, "strew", FAMILIES))
        work.append(partial(compile_library, build, "kernels", paths.NATIVE / "kernels.cu"))
        sparse = FAKE_CUSPARSE if build.manifest.is_rehearsal else "-lcusparse"
        work.append(partial(compile_library, build, "sparse", paths.NATIVE / "cusparse.cpp", sparse))
    if "sweep" in parts:
        swept = sorted({family for each in VARIANTS for family in each.families})
        work.append(partial(compile_strew, build, "strew_default", swept))
        work += [partial(compile_strew, build, each.library, each.families, each) for each in VARIANTS]
    return [*work, partial(compile_library, build, "runtime", paths.NATIVE / "runtime.cpp")]


def compile_tests(build: Build) -> Path:
    tree = build.folder / "cmake"
    code, runtime = ("virtual", "Shared") if build.manifest.is_rehearsal else ("real", "Static")
    settings = [
        f"-DCMAKE_CUDA_ARCHITECTURES={build.manifest.architecture}-{code}",
        f"-DCMAKE_CUDA_RUNTIME_LIBRARY={runtime}",
        "-DSTREW_ENABLE_CUDA=ON",
        "-DSTREW_BUILD_BENCH=OFF",
        "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON",  # The other machine may have another MPI, or none.
    ]
    if build.googletest:
        settings += [
            "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON",
            f"-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST={build.googletest}",
        ]
    run("cmake", "-S", paths.ROOT, "-B", tree, "--preset", "full", *settings)
    run("cmake", "--build", tree, "--parallel", str(build.jobs), "--target", "cuda_tests")
    return tree


def collect_tests(build: Build, tree: Path) -> None:
    mixed = tree / MIXED_BUILDS
    for program in [*(tree / name for name in TEST_PROGRAMS), *mixed.glob("cuda_mixed_*"), *mixed.glob("*.so")]:
        run("strip", "-o", build.programs / program.name, program)


def build_parts(build: Build, parts: Iterable[str]) -> None:
    """Keeps the parts that were built before, unless they are for another kind of machine."""
    manifest = build.programs / paths.MANIFEST
    if manifest.exists():
        old = Manifest.read(manifest)
        if (old.architecture, old.is_rehearsal) != (build.manifest.architecture, build.manifest.is_rehearsal):
            raise SystemExit(f"error: {build.folder} has {old}; choose another --build")
    build.programs.mkdir(parents=True, exist_ok=True)
    build.manifest.write(manifest)

    with ThreadPoolExecutor(build.jobs) as pool:
        list(pool.map(lambda work: work(), libraries_of(build, parts)))
    if "tests" in parts:
        collect_tests(build, build.tests_from or compile_tests(build))
