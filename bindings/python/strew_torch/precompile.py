"""Compiles kernels ahead of their first use: python -m strew_torch.precompile float64"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from ._build import build
from ._catalog import FLOATS, INTEGERS, OPERATIONS, kernels_of


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m strew_torch.precompile", description=__doc__.partition(":")[0])
    parser.add_argument("types", nargs="+", choices=FLOATS + INTEGERS, metavar="TYPE", help="of the values")
    parser.add_argument("--ids", nargs="+", choices=("int64", "int32"), default=["int64"], help="default: int64")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=OPERATIONS,
        default=OPERATIONS,
        metavar="OPERATION",
        help=f"of {', '.join(OPERATIONS)}; sum includes gather (default: all)",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="default: one a core")
    asked = parser.parse_args(words)
    if asked.jobs < 1:
        parser.error("--jobs must be positive")
    variants = [(operation, values, ids) for values in asked.types for ids in asked.ids for operation in asked.only]
    try:
        print(build([kernel for variant in variants for kernel in kernels_of(*variant)], asked.jobs))
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
