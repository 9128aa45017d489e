#!/usr/bin/env python3
"""Times a training step of PyG's models with and without strew_torch.pyg.accelerate, and takes its peak memory.

    pip install torch torch_geometric matplotlib ./bindings/python
    bench/compare_pyg.py --json pyg.json --markdown pyg.md && bench/chart.py pyg.json pyg.png
    bench/compare_pyg.py --workloads large --models GAT --contenders pyg,strew --measures kept,memory

A model is two layers, with 4 heads where it has any, and a linear classifier. A step is forward, backward and Adam.
The contenders are plain PyG, PyG under torch.compile, PyG with a sparse adjacency, and the accelerated model. They run
in turns in one process, once their outputs and gradients agree, and the best round counts. They do so twice: with
malloc's "default" settings, under which each large temporary costs page faults, and with freed memory "kept". Peak
"memory" is taken on the large graph. It needs Linux and glibc.
"""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import sys
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from compare import list_of, positive
from comparison.errors import ComparisonError
from comparison.machine import keep_freed_memory, processor_name
from pyg import summary
from pyg.settings import CONTENDERS, MEASURES, MODELS, WORKLOADS, Result, Settings, contenders_of


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    lists = {"--models": MODELS, "--contenders": tuple(CONTENDERS), "--workloads": WORKLOADS, "--measures": MEASURES}
    for flag, names in lists.items():
        parser.add_argument(flag, type=list_of(names), default=list(names), help=f"any of {','.join(names)}")
    parser.add_argument("--graph", metavar="FILE", help="the large graph: two ids a line, as text or gzip")
    for flag, default, meaning in (
        ("--nodes", 50_000, "of the large graph, if it is generated"),
        ("--edges", 1_000_000, "of the same, before repeats are dropped"),
        ("--molecules", 32, "in a batch"),
        ("--width", 64, "of the features, a multiple of 4"),
        ("--threads", len(os.sched_getaffinity(0)), "of torch and strew"),
        ("--rounds", 2, "of timing, of which molecules get five times as many"),
    ):
        parser.add_argument(flag, type=positive, default=default, help=f"{meaning} (default: {default:,})")
    parser.add_argument("--dropout", type=float, default=0.0, help="of the attention weights (default: 0)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every measurement")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the tables")
    arguments = parser.parse_args()
    if arguments.width % 4:
        parser.error("--width must be a multiple of 4")
    for path in filter(None, [arguments.json, arguments.markdown]):
        if not path.parent.is_dir():
            parser.error(f"cannot write {path}: its directory does not exist")
    return arguments


def compare(arguments: argparse.Namespace) -> dict[str, Any]:
    if missing := [name for name in ("torch", "torch_geometric", "strew_torch") if not importlib.util.find_spec(name)]:
        raise ComparisonError(f"this Python lacks {', '.join(missing)}; --help says what to install")
    import torch
    import torch_geometric
    from pyg import measure, workloads

    settings = Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})
    torch.set_num_threads(settings.threads)
    cases = [
        [Result(workload, model, name) for name in names]
        for workload in arguments.workloads
        for model in arguments.models
        if (names := contenders_of(workload, model, arguments.contenders))
    ]
    for name in (name for name in MEASURES if name in arguments.measures):
        if name == "kept":
            keep_freed_memory()  # For good, so it comes second.
        for results in cases:
            print(f"{name}: {results[0].workload}, {results[0].model}", file=sys.stderr)
            if name != "memory":
                measure.time_steps(results, settings, "seconds" if name == "kept" else "default_seconds")
            elif results[0].workload == "large":
                for result in (result for result in results if not result.failure):
                    result.peak_bytes = measure.peak_bytes(result, settings)
    versions = f"torch {torch.__version__}, PyG {torch_geometric.__version__}"
    return {
        "setup": f"Two layers of width {settings.width}. {processor_name()}, {settings.threads} threads, {versions}.",
        "settings": asdict(settings),
        "contenders": CONTENDERS,
        "workloads": {workload: workloads.description(workload, settings) for workload in arguments.workloads},
        "steps": [asdict(result) for results in cases for result in results],
    }


def main() -> None:
    arguments = parse_arguments()
    try:
        report = compare(arguments)
        print(summary.markdown(report), end="")
        if arguments.json:
            arguments.json.write_text(json.dumps(report, indent=1), encoding="utf-8")
        if arguments.markdown:
            arguments.markdown.write_text(summary.markdown(report), encoding="utf-8")
    except (ComparisonError, OSError) as error:
        sys.exit(f"compare_pyg.py: {error}")


if __name__ == "__main__":
    main()
