#!/usr/bin/env python3
"""Compares strew with the fastest of torch and torch_scatter, case by case.

The peers install with one line; the script also needs CMake and a C++17 compiler with OpenMP:

    micromamba create -p ./peers -c conda-forge "pytorch_scatter=*=cpu*" pytorch-cpu numpy
    ./peers/bin/python bench/compare.py --json all.json --markdown all.md

While tuning, time strew alone against the peers' times of such a run:

    ./peers/bin/python bench/compare.py --against all.json --operations csr --reducers max --widths 16,64

Both sides run in one process, on the same data and threads, interleaved, once their results agree. A time is the
best of its rounds. strew is built with -O2 and no -m flag, and runs with default options and no plan. Peers get
preallocated outputs where they take them, and an allocator that keeps freed memory.
"""

from __future__ import annotations

import argparse
import importlib.util
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from comparison import build, cases, report
from comparison.errors import ComparisonError

DEFAULT_GRAPH_DIRECTORY = build.REPOSITORY.parent / "shared" / "data" / "graphs"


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


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)

    group = parser.add_argument_group("cases", "Each filter is a comma-separated list, and all must match.")
    for flag, choices in [
        ("--operations", cases.OPERATIONS),
        ("--reducers", cases.REDUCERS),
        ("--types", list(cases.TYPES)),
        ("--distributions", cases.DISTRIBUTIONS),
    ]:
        group.add_argument(flag, type=list_of(choices), metavar="LIST", help=", ".join(choices))
    group.add_argument("--widths", type=lambda text: [positive(w) for w in text.split(",")], metavar="LIST")
    group.add_argument(
        "--graphs",
        type=lambda text: text.split(","),
        metavar="LIST",
        help="graph files, or parts of names in the graph directory; adds to --distributions",
    )
    group.add_argument("--graph-directory", type=Path, metavar="DIR", help=f"default: {DEFAULT_GRAPH_DIRECTORY}")
    group.add_argument("--list", action="store_true", help="name the chosen cases and stop")

    group = parser.add_argument_group("timing")
    group.add_argument("--threads", type=positive, help="default: torch's")
    group.add_argument("--rounds", type=positive, help="least timings of each side (default: 1 to 16, by their length)")
    group.add_argument("--all-peers", action="store_true", help="also run peers that a narrower case ruled out")
    group.add_argument("--against", type=Path, metavar="JSON", help="time strew alone; take peers' times from here")

    group = parser.add_argument_group("library")
    group.add_argument("--library", type=Path, metavar="FILE", help="a built libstrew_c; by default it is built")
    group.add_argument("--build-directory", type=Path, metavar="DIR", help="default: under ~/.cache/strew")
    group.add_argument("--build-only", action="store_true", help="build what the chosen cases need and stop")
    group.add_argument("--jobs", type=positive, help="parallel compilations (default: one a core)")

    group = parser.add_argument_group("output")
    group.add_argument("--verbose", action="store_true", help="print the time of every peer")
    group.add_argument("--json", type=Path, metavar="FILE", help="write every measurement")
    group.add_argument("--markdown", type=Path, metavar="FILE", help="write the summary")
    return parser.parse_args()


def choose_cases(arguments: argparse.Namespace) -> list[cases.Case]:
    distributions = arguments.distributions or ([] if arguments.graphs else cases.DISTRIBUTIONS)
    graphs = []
    if arguments.graphs or "graphs" in distributions:
        directory = arguments.graph_directory or DEFAULT_GRAPH_DIRECTORY
        if arguments.graphs or arguments.graph_directory or directory.is_dir():
            graphs = cases.find_graphs(directory, arguments.graphs)
        else:
            print(f"no real graphs: {directory} is missing (see --graph-directory)", file=sys.stderr)
    chosen = [
        case
        for case in cases.table(distributions, graphs)
        if case.operation in (arguments.operations or cases.OPERATIONS)
        and case.reducer in (arguments.reducers or cases.REDUCERS)
        and case.input.types in (arguments.types or cases.TYPES)
        and (not arguments.widths or case.input.width in arguments.widths)
    ]
    if not chosen:
        raise ComparisonError("no case matches the filters; --list alone names them all")
    return chosen


def run(arguments: argparse.Namespace) -> None:
    chosen = choose_cases(arguments)
    if arguments.list:
        print("\n".join(case.name for case in chosen))
        return
    for path in filter(None, [arguments.json, arguments.markdown]):
        if not path.parent.is_dir():
            raise ComparisonError(f"cannot write {path}: its directory does not exist")
    saved = report.Report.load(arguments.against) if arguments.against else None

    if not arguments.build_only and not all(map(importlib.util.find_spec, ["torch", "torch_scatter"])):
        raise ComparisonError("this Python lacks torch or torch_scatter; --help says how to install them")
    library = arguments.library or build.build_library(chosen, arguments.build_directory, arguments.jobs)
    if arguments.build_only:
        print(library)
        return

    from comparison import runner  # imports torch, which nothing above needs

    settings = runner.Settings(arguments.threads, arguments.rounds, arguments.all_peers, arguments.verbose)
    results = runner.compare(chosen, library, settings, saved)
    print("\n".join(results.headlines()))
    if arguments.json:
        results.save(arguments.json)
    if arguments.markdown:
        arguments.markdown.write_text(results.markdown(), encoding="utf-8")


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (ComparisonError, OSError) as error:
        sys.exit(f"compare.py: {error}")
