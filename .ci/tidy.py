#!/usr/bin/env python3
"""Runs clang-tidy on the project's C++ files in a build directory. Usage: tidy.py BUILD_DIR [FILE...]

Most of clang-tidy's time goes into GoogleTest and the standard library, so the tests of one target are checked as one
translation unit. Other files are checked alone, since the static analyzer looks only at a unit's main file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Unit:
    name: str
    flags: list[str]
    files: list[Path] = field(default_factory=list)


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


def units_of(build: Path, wanted: set[Path]) -> list[Unit]:
    """Each file once, with the first command that compiles it as C++."""
    units: dict[str, Unit] = {}
    seen: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in sources_in(Path(entry["file"])):
            is_own_cpp = file.suffix == ".cpp" and not file.is_relative_to(build) and " -x cu " not in entry["command"]
            if not is_own_cpp or file in seen or (wanted and file not in wanted):
                continue
            seen.add(file)
            target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[0]
            name = target if file.is_relative_to(ROOT / "tests") else str(file)
            units.setdefault(name, Unit(name, flags_for_clang(entry["command"]))).files.append(file)
    return list(units.values())


def tidy(file: Path, options: list[str], flags: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang-tidy-14", "--quiet", *options, file, "--", *flags], capture_output=True, text=True)


def is_clean(unit: Unit, build: Path) -> bool:
    if len(unit.files) > 1:
        bundle = build / "tidy" / f"{unit.name}.cpp"
        bundle.parent.mkdir(exist_ok=True)
        bundle.write_text("".join(f'#include "{file}"  // NOLINT\n' for file in unit.files))
        # One file's locals may shadow another's globals.
        options = [f"--config-file={ROOT}/.clang-tidy", "--checks=-clang-analyzer-*"]
        if tidy(bundle, options, [*unit.flags, "-Wno-shadow"]).returncode == 0:
            return True
        print(f"{unit.name} has findings, or names that clash between its files; checking each alone", flush=True)

    failures = [result for file in unit.files if (result := tidy(file, [], unit.flags)).returncode != 0]
    for failure in failures:
        print(failure.stdout + failure.stderr, flush=True)
    return not failures


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = units_of(build, {Path(name).resolve() for name in sys.argv[2:]})
    units.sort(key=lambda unit: len(unit.files), reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda unit: is_clean(unit, build), units))
    print(f"clang-tidy: {clean} of {len(units)} units are clean, with {sum(len(unit.files) for unit in units)} files")
    return 0 if units and clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
