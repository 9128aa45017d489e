"""Runs steps against their deadlines, and records what their jobs print and how they end."""

import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from gpu import paths, records
from gpu.records import Manifest, Outcome

MOST_LOGGED_CHARACTERS = 400_000  # for each job, so that a flood of errors leaves a log that can be copied


@dataclass(frozen=True)
class Job:
    name: str
    command: Sequence[str | Path]
    needs_gpu: bool = False  # A rehearsal leaves it out.


@dataclass(frozen=True)
class Step:
    name: str
    deadline: float  # in seconds, for all its jobs
    jobs: Sequence[Job]
    workers: int = 1  # the jobs that run at once


@dataclass
class Runner:
    out: Path
    manifest: Manifest
    environment: dict[str, str] | None = None

    def run_step(self, step: Step) -> bool:
        """Returns whether no job failed or timed out."""
        print(f"{step.name}, for at most {step.deadline:.0f} s", flush=True)
        end = time.monotonic() + step.deadline
        with ThreadPoolExecutor(step.workers) as pool:
            results = set(pool.map(lambda job: self.run_job(step, job, end), step.jobs))
        return results <= {records.PASSED, records.LEFT_OUT}

    def run_job(self, step: Step, job: Job, end: float) -> str:
        start = time.monotonic()
        if job.needs_gpu and self.manifest.is_rehearsal:
            result = records.LEFT_OUT
        elif start < end and self.execute(job, f"{step.name}/{job.name}", end - start):
            result = records.PASSED
        else:
            result = records.FAILED if time.monotonic() < end else records.TIMED_OUT

        seconds = time.monotonic() - start
        outcome = Outcome(step.name, job.name, result, seconds, self.manifest.commit, self.manifest.is_rehearsal)
        records.append(self.out / paths.OUTCOMES, [outcome])
        print(f"  {job.name}: {result} after {seconds:.0f} s\n", end="", flush=True)  # One write, among threads
        return result

    def execute(self, job: Job, label: str, seconds: float) -> bool:
        """Logs each line as it comes. `timeout` kills the job's children too, even if this process has gone."""
        command = ["timeout", "--signal=KILL", str(seconds), *job.command]
        with (
            subprocess.Popen(
                command,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=self.environment,
                text=True,
                errors="replace",
            ) as process,
            (self.out / paths.LOG).open("a", buffering=1) as log,
        ):
            room = MOST_LOGGED_CHARACTERS
            for line in process.stdout or ():
                if room > 0:
                    room -= log.write(f"[{label}] {line.rstrip()[:room]}\n")
        return process.returncode == 0
