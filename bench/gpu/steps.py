"""The steps of the report, in the order in which they matter."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpu import paths
from gpu.cases import LARGE, SMALL
from gpu.runner import Job, Step

# In seconds. Each line fits a command of ten minutes.
DEADLINES = {
    **{"start": 45, "small": 180, "large": 345},
    **{"tests": 200, "sweep": 180, "profile": 180},
    **{"sanitize": 240},
}
REHEARSAL_SLOWDOWN = 10

# A simulator is slow, so a rehearsal takes a few small cases and tests.
REHEARSED_CASES = {
    "small": ("--items", "100", "400", "--widths", "1", "4", "30"),
    "large": ("--items", "1000", "--widths", "64", "--skews", "uniform", "hub"),
    "sweep": ("--items", "2000", "--skews", "uniform"),
    "profile": ("--items", "400", "--widths", "4"),
}
REHEARSED_TESTS = "streams.*:steps_on_a_device.*"

# The sanitizers are slow too. These tests reach every kernel, and every kind of bad input.
SANITIZED_TESTS = {
    "cuda_test": (
        "kernels.*:streams.*:errors.*:conversions.*:device_updates.*",
        "unsorted_ids.*:opening_kernel.*",
        "*.every_width/sum_float:*.every_width/gather_float:*.every_width/dot_float"
        ":*.every_width/*quantized*:*.every_width/weighted_scatter_mean",
    ),
    "cuda_numerics_test": ("steps_on_a_device.*:*.every_width/softmax_float:*.every_width/argmax_backward_float",),
}
SANITIZERS = ("memcheck", "initcheck", "racecheck", "synccheck")
SHARDS = {"cuda_test": 8, "cuda_numerics_test": 4, "cuda_large_test": 1}


def shell(name: str, script: str, *arguments: Path) -> Job:
    return Job(name, ["bash", "-euo", "pipefail", "-c", script, name, *arguments])


@dataclass(frozen=True)
class Steps:
    programs: Path
    out: Path
    is_rehearsal: bool
    families: Sequence[str]  # that `small` and `large` time

    def step(self, name: str) -> Step:
        jobs = getattr(self, name)()
        deadline = DEADLINES[name] * (REHEARSAL_SLOWDOWN if self.is_rehearsal else 1)
        # Whatever measures time has the GPU to itself.
        is_parallel = name in ("start", "tests", "sanitize")
        return Step(name, deadline, jobs, len(os.sched_getaffinity(0)) if is_parallel else 1)

    def driver(self, action: str, step: str, *options: str) -> list[str | Path]:
        chosen = REHEARSED_CASES.get(step, ()) if self.is_rehearsal else options
        return [sys.executable, "-m", "gpu.timing", action, "--programs", self.programs, "--out", self.out, *chosen]

    def start(self) -> list[Job]:
        return [Job("nvidia-smi", ["nvidia-smi"], needs_gpu=True), Job("device", self.driver("describe", "start"))]

    def compare(self, step: str, sizes: Sequence[int]) -> list[Job]:
        return [
            Job("times", [*self.driver("compare", step, "--items", *map(str, sizes)), "--families", *self.families])
        ]

    def small(self) -> list[Job]:
        return self.compare("small", SMALL)

    def large(self) -> list[Job]:
        return self.compare("large", LARGE)

    def sweep(self) -> list[Job]:
        sizes = map(str, (*SMALL, LARGE[0]))
        return [Job("times", self.driver("sweep", "sweep", "--items", *sizes, "--skews", "uniform", "hub"))]

    def profile(self) -> list[Job]:
        families = (
            "--skews",
            "uniform",
            "--families",
            "csr_sum",
            "scatter_sum",
            "scatter_sum_any_order",
            "csr_softmax",
        )
        kernels = self.driver("profile", "profile", "--items", "10000", "10000000", "--widths", "1", "64")
        launches = self.driver("launch", "profile", "--items", "10000000", "--widths", "1", "64")
        sections = ("SpeedOfLight", "LaunchStats", "Occupancy", "MemoryWorkloadAnalysis", "WarpStateStats")
        ncu = ["ncu", "--clock-control", "none", "--profile-from-start", "off", "--nvtx"]
        ncu += ["--log-file", str(self.out / paths.NCU)]
        ncu += [word for section in sections for word in ("--section", section)]
        return [Job("kernels", [*kernels, *families]), Job("ncu", [*ncu, *launches, *families], needs_gpu=True)]

    def tests(self) -> list[Job]:
        first_is_lower = "\"$1\" | awk '{ print; loss[NR] = $NF } END { exit !(NR == 2 && loss[1] < loss[2]) }'"
        same_twice = 'first=$("$1"); second=$("$1"); echo "$first, $second"; [[ $first == "$second" ]]'
        jobs = [
            Job("manual", [self.programs / "docs_cuda_examples"]),
            shell("example", first_is_lower, self.programs / "click_model_cuda"),
            shell("bits", same_twice, self.programs / "cuda_bits"),
            Job("mixed_files", [self.programs / "cuda_mixed_files"]),
            Job("mixed_libraries", [self.programs / "cuda_mixed_libraries"]),
            Job("mixed_runtimes", [self.programs / "cuda_mixed_runtimes"], needs_gpu=True),
        ]
        chosen = f"--gtest_filter={REHEARSED_TESTS if self.is_rehearsal else '*'}"
        for program, count in SHARDS.items():
            for shard in range(count):
                command = ["env", f"GTEST_TOTAL_SHARDS={count}", f"GTEST_SHARD_INDEX={shard}"]
                command += [str(self.programs / program), chosen]
                jobs.append(Job(f"{program}.{shard}", command, needs_gpu=program == "cuda_large_test"))
        return jobs

    def sanitize(self) -> list[Job]:
        """Errors of the runtime's API are not reported, since some tests provoke them."""
        options = ["--error-exitcode", "1", "--report-api-errors", "no"]
        launchers = {tool: ["compute-sanitizer", "--tool", tool, *options] for tool in SANITIZERS}
        jobs = []
        for tool, sanitizer in ({"simulator": []} if self.is_rehearsal else launchers).items():
            for program, filters in SANITIZED_TESTS.items():
                for number, tests in enumerate(filters):
                    command = [*sanitizer, str(self.programs / program), f"--gtest_filter={tests}"]
                    jobs.append(Job(f"{tool}.{program}.{number}", command))
        return jobs
