#!/usr/bin/env python3
"""Reports the lines of include/strew that the tests of a --coverage build have run. Usage: coverage.py BUILD_DIR

Prints a table by folder, and lists the other lines in BUILD_DIR/uncovered.txt. A line is covered if any instantiation
ran it. Templates that no test instantiates have no lines, and so count as neither.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "include" / "strew"


def read_lines(build: Path) -> dict[tuple[Path, int], bool]:
    """Whether each line has run, by its file within the library and its number."""
    has_run: dict[tuple[Path, int], bool] = {}
    for counts in build.rglob("*.gcda"):
        command = ["gcov", "--json-format", "--stdout", "--relative-only", f"--source-prefix={LIBRARY}", str(counts)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for source in report["files"]:
            file = (LIBRARY / source["file"]).resolve()
            if not file.is_relative_to(LIBRARY):
                continue
            file = file.relative_to(LIBRARY)
            for line in source["lines"]:
                key = file, line["line_number"]
                has_run[key] = line["count"] > 0 or has_run.get(key, False)
    return has_run


def main() -> int:
    build = Path(sys.argv[1])
    has_run = read_lines(build)
    if not has_run:
        print(f"error: no test with --coverage has run in {build}", file=sys.stderr)
        return 1

    lines = Counter(f"strew/{file.parent}".removesuffix("/.") for file, _ in has_run)
    covered = Counter(f"strew/{file.parent}".removesuffix("/.") for (file, _), ran in has_run.items() if ran)
    rows = [(folder, covered[folder], lines[folder]) for folder in sorted(lines)]
    for name, part, whole in [*rows, ("all", covered.total(), lines.total())]:
        print(f"{name:32}{part:6} of {whole:6}{part / whole:8.1%}")

    with (build / "uncovered.txt").open("w", encoding="utf-8") as listing:
        for file, number in sorted(key for key, ran in has_run.items() if not ran):
            text = (LIBRARY / file).read_text(encoding="utf-8").splitlines()[number - 1]
            print(f"include/strew/{file}:{number}: {text.strip()}", file=listing)
    print(f"The uncovered lines are in {listing.name}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
