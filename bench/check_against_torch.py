#!/usr/bin/env python3
"""Checks strew's bags, quantisers, statistics, gradients and updates against torch's, on small seeded random cases.

It needs torch, CMake and a C++17 compiler. The status is 1 after a mismatch, which is printed with the
arguments that repeat it.
"""

from __future__ import annotations

import argparse
import importlib.util
import random
import sys

from comparison import build
from comparison.errors import ComparisonError
from torch_checks.variants import CHECKS, PLAN_KERNEL

MISMATCHES_SHOWN = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=CHECKS, nargs="+", metavar="CHECK", help=", ".join(CHECKS))
    parser.add_argument("--cases", type=int, default=5000, help="of each check (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first case; the others count on from it")
    build.add_arguments(parser)
    parser.add_argument("--jobs", type=int, help="parallel compilations (default: one a core)")
    arguments = parser.parse_args()
    if arguments.cases < 1 or arguments.seed < 0:
        parser.error("--cases must be positive, and --seed not negative")
    return arguments


def run(arguments: argparse.Namespace) -> bool:
    if not importlib.util.find_spec("torch"):
        raise ComparisonError("this Python lacks torch; compare.py --help says how to install it")
    names = arguments.only or CHECKS
    needed = {PLAN_KERNEL, *(kernel for name in names for kernel in CHECKS[name].kernels)}
    path = build.library_for(needed, arguments)

    import torch
    from comparison.library import Library

    library, passed = Library(path), True
    for name in names:
        check = getattr(importlib.import_module(f"torch_checks.{CHECKS[name].module}"), CHECKS[name].function)
        mismatches = 0
        for seed in range(arguments.seed, arguments.seed + arguments.cases):
            torch.manual_seed(seed)
            try:
                mismatch = check(library, random.Random(seed))
            except ComparisonError as error:
                mismatch = f"strew failed: {error}"
            mismatches += mismatch is not None
            if mismatch and mismatches <= MISMATCHES_SHOWN:
                print(f"--only {name} --seed {seed} --cases 1: {mismatch}")
        print(f"{name}: {mismatches} mismatches with torch {torch.__version__} in {arguments.cases} cases")
        passed = passed and mismatches == 0
    return passed


if __name__ == "__main__":
    try:
        sys.exit(0 if run(parse_arguments()) else 1)
    except (ComparisonError, OSError) as error:
        sys.exit(f"check_against_torch.py: {error}")
