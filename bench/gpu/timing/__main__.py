"""The timing driver, which the steps of bench/gpu_report run."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from gpu import paths, records
from gpu.cases import FAMILIES, SKEWS, SMALL, WIDTHS, Case, grid
from gpu.records import STREW, Figure, Manifest
from gpu.supervisor import SETUP, Announce, supervise
from gpu.timing import actions
from gpu.timing.device import Device
from gpu.variants import VARIANTS

PATIENCE, REHEARSAL_PATIENCE = 45, 300  # The seconds after which a contender counts as hung


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("describe", "compare", "sweep", "profile", "launch"))
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--skews", nargs="+", choices=SKEWS, default=SKEWS)
    parser.add_argument("--items", nargs="+", type=int, default=SMALL)
    parser.add_argument("--widths", nargs="+", type=int, default=WIDTHS)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    cases = grid(args.skews, args.items, args.widths, args.families)
    is_rehearsal = Manifest.read(args.programs / paths.MANIFEST).is_rehearsal
    open_device = partial(Device, args.programs, is_rehearsal)  # A process that has opened it cannot fork workers.

    if args.action == "describe":
        actions.describe(open_device())
    elif args.action == "profile":
        actions.profile(open_device(), cases)
    elif args.action == "launch":
        actions.launch_for_ncu(open_device(), cases)
    else:
        journal, contenders_of = args.out / paths.TIMES, actions.strew_and_peers
        if args.action == "sweep":
            journal, contenders_of = args.out / paths.SWEEP, actions.strew_and_variants
            cases = [case for case in cases if any(variant.covers(case) for variant in VARIANTS)]

        def worker(todo: Sequence[Case], history: list[Figure], announce: Announce) -> Iterator[list[Figure]]:
            return actions.time_cases(open_device(), contenders_of, todo, history, announce)

        supervise(worker, cases, journal, REHEARSAL_PATIENCE if is_rehearsal else PATIENCE)
        own = (STREW, SETUP, *(variant.name for variant in VARIANTS))
        failed = [each for each in records.read_figures(journal) if each.failure and each.contender in own]
        return int(not set(cases).isdisjoint(each.case for each in failed))
    return 0


sys.exit(main())
