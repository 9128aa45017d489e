"""From the records in JSON to the report."""

import tempfile
import unittest
from pathlib import Path

from gpu import paths, records
from gpu.cases import Case
from gpu.records import CLOCKS, STREW, Figure, Outcome
from gpu.summary import summarise

BANDWIDTH = "Copy bandwidth, large sorted calls from width 32"
LEVEL = "Level with the best peer, uniform"
SMALL = Case("uniform", 10_000, 64, "scatter_sum")


def timed(case: Case, contender: str, seconds: float, copy_seconds: float = 1e-6) -> Figure:
    return Figure(case, contender, dict.fromkeys(CLOCKS, seconds), copy_seconds)


def report(*runs: list[Figure], file: str = paths.TIMES, outcomes: tuple[Outcome, ...] = ()) -> str:
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(tempfile.mkdtemp(dir=root)) for _ in runs]
        for folder, figures in zip(folders, runs, strict=True):
            records.append(folder / file, figures)
            records.append(folder / paths.OUTCOMES, outcomes)
        return "".join(summarise(folders))


class Summary(unittest.TestCase):
    def test_the_bandwidth_share_is_the_least_of_large_wide_sorted_calls(self) -> None:
        text = report(
            [
                timed(Case("uniform", 10**7, 64, "csr_sum"), STREW, 1e-3, 0.88e-3),
                timed(Case("uniform", 10**7, 64, "csr_sum"), "peer", 9e-3, 0.88e-3),
                timed(Case("hub", 10**7, 128, "coo_sum"), STREW, 1e-3, 0.85e-3),
                timed(Case("uniform", 10**7, 30, "csr_sum"), STREW, 1e-3, 0.1e-3),
                timed(Case("uniform", 10**6, 64, "csr_sum"), STREW, 1e-3, 0.1e-3),
                timed(Case("uniform", 10**7, 64, "scatter_sum"), STREW, 1e-3, 0.1e-3),
            ]
        )
        self.assertIn(f"| {BANDWIDTH} | 80% | events | 2 of 2 | 86% | 85% | coo_sum, 10,000,000 × 128, hub |", text)

    def test_the_best_peer_counts_and_a_hub_does_not_lift_uniform_groups(self) -> None:
        hub = Case("hub", 10_000, 64, "scatter_sum")
        even = [timed(SMALL, STREW, 4e-6), timed(SMALL, "slow", 8e-6), timed(SMALL, "fast", 2e-6)]
        text = report([*even, timed(hub, STREW, 4e-6), timed(hub, "fast", 4e-4)])
        self.assertIn(f"| {LEVEL} | 1.00× | wall | 0 of 1 | 0.50× | 0.50× |", text)
        self.assertIn("| Unsorted rows from width 64, uniform | 2.00× | wall | 0 of 1 | 0.50× |", text)
        self.assertIn("| With a hub | 5.00× | wall | 1 of 1 | 100.00× |", text)
        self.assertIn("| Attention, uniform | 2.00× | wall | not measured |", text)
        self.assertIn("| scatter_sum | 64 | 10,000 | 4.0 | 4.0 | 4.0 | 25% | 0.50× | 0.50× | 0.50× | fast |", text)

    def test_a_peer_without_a_graph_still_competes_with_strews_graph(self) -> None:
        eager = Figure(SMALL, "eager", {"events": 2e-6, "wall": 3e-6})
        text = report([timed(SMALL, STREW, 1e-6), timed(SMALL, "captured", 9e-6), eager])
        self.assertIn(f"| {LEVEL} | 1.00× | graph | 1 of 1 | 2.00× |", text)

    def test_a_case_where_strew_failed_is_listed_and_misses_its_targets(self) -> None:
        other = Case("uniform", 10_000, 1, "bag")
        good = [timed(SMALL, STREW, 1e-6), timed(SMALL, "peer", 3e-6)]
        text = report([*good, Figure(other, STREW, failure="wrong"), timed(other, "peer", 1e-6)])
        self.assertIn("| strew | 1 | bag, 10,000 × 1, uniform | wrong |", text)
        self.assertIn(f"| {LEVEL} | 1.00× | events | 1 of 2 | 3.00× |", text)

    def test_a_later_run_replaces_a_figure(self) -> None:
        text = report([Figure(SMALL, STREW, failure="wrong"), timed(SMALL, "peer", 6e-6)], [timed(SMALL, STREW, 2e-6)])
        self.assertNotIn("Failures", text)
        self.assertIn(f"| {LEVEL} | 1.00× | events | 1 of 1 | 3.00× |", text)

    def test_a_variant_that_is_faster_is_over_one(self) -> None:
        text = report([timed(SMALL, STREW, 3e-6), timed(SMALL, "wide_row=4", 2e-6)], file=paths.SWEEP)
        self.assertIn("| wide_row=4 | scatter_sum | 64 | uniform | 1.50× |", text)
        self.assertNotIn("Targets", text)

    def test_it_names_jobs_that_went_wrong_and_warns_of_a_rehearsal(self) -> None:
        results = {"bits": records.PASSED, "manual": records.TIMED_OUT}
        text = report([], outcomes=tuple(Outcome("tests", job, results[job], 7, "abc", True) for job in results))
        self.assertIn("| tests | 1 passed, 1 TIMED OUT | 7 | manual |", text)
        self.assertIn("Its times mean nothing", text)
