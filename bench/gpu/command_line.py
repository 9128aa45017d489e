"""Tests and times strew on a GPU. docs/gpu-report.md is the manual."""

import argparse
import os
import subprocess
from dataclasses import replace
from pathlib import Path

from gpu import paths
from gpu.build import PARTS, Build, build_parts
from gpu.bundle import describe_sources, pack
from gpu.cases import FAMILIES
from gpu.records import Manifest
from gpu.runner import Runner
from gpu.steps import DEADLINES, Steps
from gpu.summary import summarise


def absolute(text: str) -> Path:
    return Path(text).resolve()


def build(args: argparse.Namespace) -> int:
    manifest = Manifest(describe_sources(), args.arch, args.rehearsal)
    settings = Build(args.build, manifest, args.jobs, args.googletest, args.tests_from)
    try:
        build_parts(settings, args.parts)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        raise SystemExit(f"error: {error}") from None
    if args.command == "bundle":
        pack(settings)
    return 0


def run(args: argparse.Namespace) -> int:
    programs = args.build / paths.PROGRAMS
    if not (programs / paths.MANIFEST).exists():
        raise SystemExit(f"error: nothing is built in {args.build}; see 'gpu_report build --help'")
    manifest = Manifest.read(programs / paths.MANIFEST)
    args.out.mkdir(parents=True, exist_ok=True)

    environment = dict(os.environ, PYTHONUNBUFFERED="1")
    for name, folder in (("PYTHONPATH", paths.ROOT / "bench"), ("LD_LIBRARY_PATH", programs)):
        environment[name] = os.pathsep.join(filter(None, [str(folder), environment.get(name)]))
    runner = Runner(args.out, manifest, environment)

    has_passed = True
    overview = ""
    for name in args.steps:
        step = Steps(programs, args.out, manifest.is_rehearsal, args.families).step(name)
        has_passed &= runner.run_step(replace(step, deadline=args.deadline or step.deadline))
        overview, details = summarise([args.out])
        (args.out / paths.REPORT).write_text(overview + details, encoding="utf-8")
    print(f"\n{overview}The whole report is {args.out / paths.REPORT}")
    return 0 if has_passed else 1


def summary(args: argparse.Namespace) -> int:
    for folder in args.folders:
        if not (folder / paths.OUTCOMES).exists():
            raise SystemExit(f"error: {folder} has no results")
    print(*summarise(args.folders), sep="", end="")
    return 0


def make_parser() -> argparse.ArgumentParser:
    located = argparse.ArgumentParser(add_help=False)
    located.add_argument(
        "--build", type=absolute, default=paths.ROOT / paths.DEFAULT_BUILD, metavar="DIR", help="(default: build/gpu)"
    )
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    for name, purpose in (("build", "compile the programs"), ("bundle", "build, and pack for another machine")):
        builds = commands.add_parser(name, parents=[located], help=purpose)
        builds.set_defaults(action=build)
        builds.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="(default: all)")
        builds.add_argument("--arch", type=int, default=90, help="the compute capability (default: 90)")
        builds.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="(default: all cores)")
        builds.add_argument("--rehearsal", action="store_true", help="for a PTX simulator")
        builds.add_argument("--googletest", type=absolute, metavar="DIR", help="its sources, to build and to bundle")
        builds.add_argument("--tests-from", type=absolute, metavar="DIR", help="a CMake build of the target cuda_tests")

    runs = commands.add_parser("run", parents=[located], help="run steps, in the order given")
    runs.set_defaults(action=run)
    runs.add_argument("steps", nargs="+", choices=DEADLINES)
    runs.add_argument("--out", type=absolute, required=True, metavar="DIR", help="the folder for the results")
    runs.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES, help="for small and large")
    runs.add_argument("--deadline", type=float, metavar="SECONDS", help="for each step, in place of its own")

    summarises = commands.add_parser("summary", help="print one report for the results of several runs")
    summarises.set_defaults(action=summary)
    summarises.add_argument("folders", nargs="+", type=absolute, metavar="DIR")
    return parser


def main() -> int:
    args = make_parser().parse_args()
    status: int = args.action(args)
    return status
