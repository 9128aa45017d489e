"""Steps, their deadlines, and what they leave behind."""

import tempfile
import time
import unittest
from pathlib import Path

from gpu import paths, records
from gpu.records import FAILED, LEFT_OUT, PASSED, TIMED_OUT, Manifest
from gpu.runner import MOST_LOGGED_CHARACTERS, Job, Runner, Step
from gpu.steps import shell


def run(step: Step, is_rehearsal: bool = False) -> tuple[bool, dict[str, str], str]:
    """Whether the step passed, the result of each job, and the log."""
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        has_passed = Runner(out, Manifest("abc", 90, is_rehearsal)).run_step(step)
        results = {outcome.job: outcome.result for outcome in records.read_outcomes(out / paths.OUTCOMES)}
        return has_passed, results, (out / paths.LOG).read_text()


class Steps(unittest.TestCase):
    def test_a_deadline_kills_a_job_with_its_children_and_keeps_its_output(self) -> None:
        start = time.monotonic()
        slow = shell("slow", "echo so far; sleep 100 & wait")  # The child holds the pipe open.
        outcome = run(Step("step", 2, [slow, Job("late", ["true"])]))
        self.assertEqual(outcome, (False, {"slow": TIMED_OUT, "late": TIMED_OUT}, "[step/slow] so far\n"))
        self.assertLess(time.monotonic() - start, 50)

    def test_a_job_that_fails_or_is_missing_does_not_stop_the_others(self) -> None:
        jobs = [Job("false", ["false"]), Job("missing", ["./no such program"]), Job("true", ["true"])]
        has_passed, results, log = run(Step("step", 100, jobs, workers=2))
        self.assertEqual((has_passed, results), (False, {"false": FAILED, "missing": FAILED, "true": PASSED}))
        self.assertIn("no such program", log)

    def test_only_a_rehearsal_leaves_out_what_needs_a_gpu(self) -> None:
        step = Step("step", 100, [Job("true", ["true"]), Job("gpu", ["false"], needs_gpu=True)])
        self.assertEqual(run(step, is_rehearsal=True)[:2], (True, {"true": PASSED, "gpu": LEFT_OUT}))
        self.assertEqual(run(step)[:2], (False, {"true": PASSED, "gpu": FAILED}))

    def test_a_flood_of_output_is_cut(self) -> None:
        has_passed, _, log = run(Step("step", 100, [Job("flood", ["seq", "200000"])]))
        self.assertTrue(has_passed)
        self.assertAlmostEqual(len(log), MOST_LOGGED_CHARACTERS, delta=100)
