#!/usr/bin/env python3
"""Runs clang-tidy once on each of the project's C++ files in a build directory. Usage: tidy.py BUILD_DIR [FILE...]"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def write_database(build: Path, destination: Path) -> list[Path]:
    """Keeps one command for each file, since clang-tidy would run them all, and none for generated or CUDA files."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file.suffix == ".cpp" and not file.is_relative_to(build) and " -x cu " not in entry["command"]:
            commands.setdefault(file, entry)
    destination.mkdir(exist_ok=True)
    (destination / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return sorted(commands)


def is_clean(database: Path, file: Path) -> bool:
    result = subprocess.run(["clang-tidy-14", "--quiet", "-p", database, file], capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{file}:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    database = build / "tidy"
    all_files = write_database(build, database)
    files = [Path(name) for name in sys.argv[2:]] or all_files
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda file: is_clean(database, file), files))
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return 0 if files and clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
