#!/usr/bin/env python3
"""Runs clang-tidy on the project's C++ files in a build directory. Usage: tidy.py BUILD_DIR [FILE...]

Most of clang-tidy's time goes into GoogleTest and the standard library, so files that configure strew alike are checked
as one translation unit: those of tests/, and those of each folder of bench/. Outside tests/, the checks that look only
at a unit's main file, such as the static analyzer, then run on each file alone.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAIN_FILE_CHECKS = ["clang-analyzer-*", "misc-unused-alias-decls"]
CONFIGURATION = re.compile(r"-f|-std=|-DSTREW_(NO_|SEPARATE_|CUDA_)")


@dataclass
class Source:
    path: Path
    target: str
    flags: list[str]

    @property
    def is_test(self) -> bool:
        return self.path.is_relative_to(ROOT / "tests")


def flags_for_clang(command: str) -> list[str]:
    """What decides how a file parses, and which warnings it gets."""
    words = shlex.split(command.replace(" -isystem ", " -isystem"))
    flags = [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std=", "-W", "-fopenmp", "-fno-exc"))]
    flags.insert(0, "-std=gnu++17")  # GCC's default, for which CMake passes no flag
    # Targets that sweep over types, which cmake/quick_kernels.cmake marks so, repeat the vector code of the others.
    is_sweep = "-Og" in words
    return [flag for flag in flags if flag != "-Wno-maybe-uninitialized"] + (["-DSTREW_NO_SIMD"] if is_sweep else [])


def sources_in(file: Path) -> list[Path]:
    """The file itself, or those that it stands for in a unity build."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]


def sources_of(build: Path, wanted: set[Path]) -> list[Source]:
    """Each file once, with the first command that compiles it as C++."""
    sources: dict[Path, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in sources_in(Path(entry["file"])):
            is_own_cpp = file.suffix == ".cpp" and not file.is_relative_to(build) and " -x cu " not in entry["command"]
            if is_own_cpp and (not wanted or file in wanted):
                target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[0]
                sources.setdefault(file, Source(file, target, flags_for_clang(entry["command"])))
    return list(sources.values())


def family_of(source: Source) -> Hashable:
    """What is equal for the files of one unit."""
    folders = source.path.relative_to(ROOT).parts[:-1]
    configuration = frozenset(filter(CONFIGURATION.match, source.flags))
    if folders[0] == "bench":
        return folders[:2], configuration
    if source.is_test and "int main(" not in source.path.read_text():
        return "tests", configuration
    return source.path


def grouped(sources: list[Source], key: Callable[[Source], Hashable]) -> list[list[Source]]:
    groups: dict[Hashable, list[Source]] = {}
    for source in sources:
        groups.setdefault(key(source), []).append(source)
    return list(groups.values())


def tidy(file: Path, options: list[str], flags: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang-tidy-14", "--quiet", *options, file, "--", *flags], capture_output=True, text=True)


def is_clean_alone(source: Source, *options: str) -> bool:
    result = tidy(source.path, list(options), source.flags)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def is_clean(unit: list[Source], build: Path) -> bool:
    if len(unit) == 1:
        return is_clean_alone(unit[0])

    bundle = build / "tidy" / f"{unit[0].target}_{unit[0].path.name}"
    bundle.parent.mkdir(exist_ok=True)
    bundle.write_text("".join(f'#include "{source.path}"  // NOLINT\n' for source in unit))
    flags = dict.fromkeys(flag for source in unit for flag in source.flags)
    options = [f"--config-file={ROOT}/.clang-tidy", "--checks=-clang-analyzer-*"]
    result = tidy(bundle, options, [*flags, "-Wno-shadow"])  # One file's locals may shadow another's globals.
    if result.returncode == 0:
        main_file_checks = "--checks=-*," + ",".join(MAIN_FILE_CHECKS)
        return sum(source.is_test or is_clean_alone(source, main_file_checks) for source in unit) == len(unit)

    first_error = re.findall(r".*error: .*|$", result.stdout)[0]
    print(f"{bundle.name} has findings, or names that clash; checking it in parts\n{first_error}", flush=True)
    parts = grouped(unit, lambda source: source.target)
    if len(parts) == 1:
        parts = [[source] for source in unit]
    return sum(is_clean(part, build) for part in parts) == len(parts)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    sources = sources_of(build, {Path(name).resolve() for name in sys.argv[2:]})
    units = sorted(grouped(sources, family_of), key=len, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda unit: is_clean(unit, build), units))
    print(f"clang-tidy: {clean} of {len(units)} units are clean, with {len(sources)} files")
    return 0 if units and clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
