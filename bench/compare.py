#!/usr/bin/env python3
"""Compares strew with the fastest of its peers, case by case.

The script needs CMake, a C++17 compiler and the peers. Only `layers` needs PyG, and the two families of tables FBGEMM:

    micromamba create -p ./peers -c conda-forge "pytorch_scatter=*=cpu*" pytorch-cpu=2.8 numpy pip
    ./peers/bin/pip install torch_geometric
    ./peers/bin/pip install --no-deps fbgemm-gpu-cpu==1.3.0
    ./peers/bin/python bench/compare.py --json all.json --markdown all.md

SciPy, python-graphblas and pyg-lib join torch and torch_scatter where they are installed. Saved runs merge, a later
case in place of an earlier one, into one summary, and one file for chart.py:

    ./peers/bin/python bench/compare.py --saved first.json again.json --markdown all.md --json all.json

While tuning, time strew alone against the peers' times of such a run:

    ./peers/bin/python bench/compare.py --against all.json --operations csr --reducers max --widths 16,64
    ./peers/bin/python bench/compare.py --against all.json --families fused --match 'bag/.*/64/.*/zipf-40$'

Both sides run in one process, on the same data and threads, interleaved, once their results agree. A time is the
best of its rounds. strew is built with -O2 and no -m flag, and runs with default options and no plan unless
the case says so. Peers get preallocated outputs where they take them, and an allocator that keeps freed memory.
"""

from __future__ import annotations

import argparse
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from comparison import build, cases, report, summary
from comparison.errors import ComparisonError
from comparison.families import FAMILIES

DATA = build.REPOSITORY.parent / "shared" / "data"
OPTIONAL_PEERS = ("scipy", "graphblas", "pyg_lib")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def list_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in choices:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(choices)}")
        return text.split(",")

    return parse


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)

    group = parser.add_argument_group("cases", "Each filter is a comma-separated list, and all must match.")
    for flag, choices in [
        ("--families", list(FAMILIES)),
        ("--operations", list(dict.fromkeys(name for family in FAMILIES.values() for name in family.operations))),
        ("--reducers", list(dict.fromkeys(name for family in FAMILIES.values() for name in family.reducers))),
        ("--types", list(cases.TYPES)),
        ("--distributions", cases.DISTRIBUTIONS),
    ]:
        group.add_argument(flag, type=list_of(choices), metavar="LIST", help=", ".join(choices))
    group.add_argument("--widths", type=lambda text: [positive(w) for w in text.split(",")], metavar="LIST")
    for kind, flag in [("graph", "--graphs"), ("bag", "--bag-files")]:
        group.add_argument(
            flag,
            type=lambda text: text.split(","),
            metavar="LIST",
            help=f"{kind} files, or parts of names in the {kind} directory; adds to --distributions",
        )
        group.add_argument(f"--{kind}-directory", type=Path, metavar="DIR", help=f"default: {DATA / f'{kind}s'}")
    group.add_argument("--match", type=pattern, metavar="REGEX", help="searched for in the names that --list prints")
    group.add_argument("--list", action="store_true", help="name the chosen cases and stop")

    group = parser.add_argument_group("timing")
    group.add_argument("--threads", type=positive, help="default: torch's")
    group.add_argument("--rounds", type=positive, help="least timings of each side (default: 1 to 16, by their length)")
    group.add_argument("--all-peers", action="store_true", help="also run peers that a narrower case ruled out")
    group.add_argument(
        "--without", type=list_of(OPTIONAL_PEERS), default=[], metavar="LIST", help=f"of {', '.join(OPTIONAL_PEERS)}"
    )
    group.add_argument(
        "--own-calls", action="store_true", help="only what the peers offer, such as scatter_softmax and autograd"
    )
    group.add_argument("--against", type=Path, metavar="JSON", help="time strew alone; take peers' times from here")

    group = parser.add_argument_group("library")
    build.add_arguments(group)
    group.add_argument("--build-only", action="store_true", help="build what the chosen cases need and stop")
    group.add_argument("--jobs", type=positive, help="parallel compilations (default: one a core)")

    group = parser.add_argument_group("output")
    group.add_argument("--verbose", action="store_true", help="print the time of every peer")
    group.add_argument("--json", type=Path, metavar="FILE", help="write every measurement")
    group.add_argument("--markdown", type=Path, metavar="FILE", help="write the summary")
    group.add_argument("--saved", type=Path, nargs="+", metavar="JSON", help="run nothing; report all that these hold")
    return parser.parse_args()


def choose_files(kind: str, names: list[str] | None, directory: Path | None, wants_all: bool) -> list[cases.File]:
    if not names and not wants_all:
        return []
    default = DATA / f"{kind}s"
    if not (names or directory or default.is_dir()):
        print(f"no real {kind}s: {default} is missing (see --{kind}-directory)", file=sys.stderr)
        return []
    return [cases.File(path, holds_bags=kind == "bag") for path in cases.find_files(directory or default, names)]


def choose_cases(arguments: argparse.Namespace) -> dict[str, list[cases.Case]]:
    """By family."""
    distributions = arguments.distributions or ([] if arguments.graphs or arguments.bag_files else cases.DISTRIBUTIONS)
    sources = cases.Sources(
        distributions,
        choose_files("graph", arguments.graphs, arguments.graph_directory, "graphs" in distributions),
        choose_files("bag", arguments.bag_files, arguments.bag_directory, "bag-files" in distributions),
    )

    def is_wanted(case: cases.Case) -> bool:
        filters = [
            (arguments.operations, case.operation),
            (arguments.reducers, case.reducer),
            (arguments.types, case.input.types),
            (arguments.widths, case.input.width),
        ]
        matches = not arguments.match or bool(arguments.match.search(case.name))
        return matches and all(not allowed or value in allowed for allowed, value in filters)

    chosen = {
        name: wanted
        for name in arguments.families or FAMILIES
        if (wanted := list(filter(is_wanted, FAMILIES[name].cases_for(sources, arguments.own_calls))))
    }
    if not chosen:
        raise ComparisonError("no case matches the filters; --list alone names them all")
    return chosen


def measure(arguments: argparse.Namespace) -> report.Report | None:
    chosen = choose_cases(arguments)
    if arguments.list:
        print("\n".join(case.name for its_cases in chosen.values() for case in its_cases))
        return None
    saved = report.Report.load(arguments.against) if arguments.against else None

    modules = ["torch", "torch_scatter", *(module for name in chosen for module in FAMILIES[name].needs)]
    if not arguments.build_only and (missing := [name for name in modules if not importlib.util.find_spec(name)]):
        raise ComparisonError(f"this Python lacks {', '.join(missing)}; --help says how to install the peers")
    kernels = {kernel for name in chosen for case in chosen[name] for kernel in FAMILIES[name].kernels(case)}
    library = build.library_for(kernels, arguments)
    if arguments.build_only:
        print(library)
        return None

    if arguments.no_openmp:
        # Idle OpenMP threads spin for up to 200 ms, on the cores that strew's own need. Allow them about one.
        os.environ.setdefault("KMP_BLOCKTIME", "1")
        os.environ.setdefault("GOMP_SPINCOUNT", "30000")
    from comparison import runner  # imports torch, which nothing above needs

    optional = [name for name in OPTIONAL_PEERS if name not in arguments.without]
    settings = runner.Settings(
        arguments.threads, arguments.rounds, arguments.all_peers, arguments.verbose, optional, arguments.own_calls
    )
    return runner.compare(chosen, library, settings, saved)


def run(arguments: argparse.Namespace) -> None:
    for path in filter(None, [arguments.json, arguments.markdown]):
        if not path.parent.is_dir():
            raise ComparisonError(f"cannot write {path}: its directory does not exist")
    results = report.Report.merged(arguments.saved) if arguments.saved else measure(arguments)
    if not results:
        return
    if arguments.json:
        results.save(arguments.json)
    print(summary.text(results), end="")
    if arguments.markdown:
        arguments.markdown.write_text(summary.markdown(results), encoding="utf-8")


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (ComparisonError, OSError) as error:
        sys.exit(f"compare.py: {error}")
