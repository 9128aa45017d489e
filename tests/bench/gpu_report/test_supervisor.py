"""A contender that crashes or hangs costs only its own figures."""

import os
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gpu import records
from gpu.cases import Case, grid
from gpu.records import Figure
from gpu.supervisor import SETUP, Announce, Worker, has_crashed, supervise

CASES = grid(["uniform"], [100], [1, 2, 3], ["bag"])


def worker_with(misbehave: Callable[[Case, str], object]) -> Worker:
    def worker(cases: Sequence[Case], history: list[Figure], announce: Announce) -> Iterator[list[Figure]]:
        for case in cases:
            names = [name for name in ("a", "b") if not has_crashed(case, name, history)]
            for name in (SETUP, *names):
                announce(case, name)
                misbehave(case, name)
            yield [Figure(case, name, {"wall": 1}) for name in names]

    return worker


def journal_of(*workers: Worker, patience: float = 100) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "times.jsonl")
        for worker in workers:
            supervise(worker, CASES, journal, patience)
        return [f"{each.case.width}{each.contender} {each.failure}".strip() for each in records.read_figures(journal)]


class Supervisor(unittest.TestCase):
    def test_a_contender_that_crashes_twice_leaves_its_family(self) -> None:
        journal = journal_of(worker_with(lambda _, name: name == "b" and os._exit(1)))
        self.assertEqual(journal, ["1b ended its process", "1a", "2b ended its process", "2a", "3a"])

    def test_a_hang_is_ended(self) -> None:
        worker = worker_with(lambda case, name: (case.width, name) == (2, "a") and time.sleep(100))
        self.assertEqual(journal_of(worker, patience=2), ["1a", "1b", "2a did not return within 2 s", "2b", "3a", "3b"])

    def test_a_case_whose_data_cannot_be_made_is_passed_over(self) -> None:
        journal = journal_of(worker_with(lambda case, name: (case.width, name) == (1, SETUP) and os._exit(1)))
        self.assertEqual(journal, ["1setup ended its process", "2a", "2b", "3a", "3b"])

    def test_a_second_run_repeats_nothing(self) -> None:
        worker = worker_with(lambda *_: None)
        self.assertEqual(journal_of(worker, worker), ["1a", "1b", "2a", "2b", "3a", "3b"])

    def test_a_worker_that_cannot_start_is_an_error(self) -> None:
        with self.assertRaisesRegex(SystemExit, "could not start"):
            journal_of(lambda *_: os._exit(1))
