"""Results, as lines and as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path

from .cases import Family
from .errors import ComparisonError
from .families import FAMILIES

FLOOR_WIDTH = 16  # from this width, sorted groups should run near the memory floor
ALONE = " alone"  # ends the name of a baseline that is one part of a fused call
HEADING = f"{'case':<72}{'strew ms':>10}{'floor':>7}{'peer ms':>10}{'ratio':>13}  best peer"


@dataclass(frozen=True)
class Setup:
    processor: str
    threads: int
    compiler: str
    instruction_set: str
    peers: str
    peer_times_saved: bool
    openmp: bool = True

    def describe_strew(self) -> str:
        threads = "" if self.openmp else ", without OpenMP"
        return f"{self.processor}, {self.threads} threads. strew: {self.compiler}, {self.instruction_set}{threads}."

    def describe(self) -> str:
        text = f"{self.describe_strew()} Peers: {self.peers}."
        return text + (" The peers' times are SAVED from an earlier run." if self.peer_times_saved else "")


@dataclass(frozen=True)
class Result:
    name: str
    operation: str
    reducer: str
    width: int
    types: str
    source: str  # the distribution or the graph
    items: int
    groups: int
    floor_bytes: int  # inputs and outputs, once each
    floor_share: float  # above 1 where the data stays in cache, or where writes overlap with reads
    bandwidth: float  # bytes a second, read from memory just before
    seconds: float
    peer_seconds: dict[str, float]
    checksums: list[float]
    family: str = "core"
    twin_seconds: dict[str, float] = field(default_factory=dict)  # of the trial's twins and baselines

    @property
    def best_peer(self) -> str:
        return min(self.peer_seconds, key=self.peer_seconds.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peer_seconds[self.best_peer] / self.seconds

    @property
    def costs(self) -> dict[str, float]:
        """The time over that of each other call of strew. Of the parts of a fused call, the slowest counts."""
        times = {name: time for name, time in self.twin_seconds.items() if not name.endswith(ALONE)}
        if parts := [time for name, time in self.twin_seconds.items() if name.endswith(ALONE)]:
            times[f"slowest{ALONE}"] = max(parts)
        return {name: self.seconds / time for name, time in times.items()}

    def line(self, every_peer: bool) -> str:
        """Under HEADING. Where strew is set against itself, the ratio is marked as a cost."""
        peers = sorted(self.peer_seconds.items(), key=lambda peer: peer[1])[: None if every_peer else 1]
        rows = [(name, time, f"{time / self.seconds:.2f}×") for name, time in peers]
        rows += ((f"(strew's {name})", t, f"costs {self.seconds / t:.2f}×") for name, t in self.twin_seconds.items())
        first, *others = (f"{time * 1e3:>10.4f}{ratio:>13}  {name}" for name, time, ratio in rows)
        start = f"{self.name:<72}{self.seconds * 1e3:>10.4f}{self.floor_share:>7.0%}"
        return start + first + "".join(f"\n{'':<{len(start)}}{other}" for other in others)


@dataclass(frozen=True)
class Report:
    setup: Setup
    results: list[Result]

    def save(self, path: Path) -> None:
        """With what a reader would otherwise derive, which load ignores."""
        families = [{"name": f.name, "title": f.title, "targets": f.targets} for f in self.by_family()]
        results = [
            asdict(result) | ({"best_peer": result.best_peer, "ratio": result.ratio} if result.peer_seconds else {})
            for result in self.results
        ]
        path.write_text(
            json.dumps({"setup": asdict(self.setup), "families": families, "results": results}, indent=1) + "\n"
        )

    @staticmethod
    def load(path: Path) -> Report:
        known = {its.name for its in fields(Result)}
        try:
            content = json.loads(path.read_text())
            results = [Result(**{key: result[key] for key in known & set(result)}) for result in content["results"]]
            if not results or not {result.family for result in results} <= set(FAMILIES):
                raise ValueError("no results, or some of an unknown family")
            return Report(Setup(**content["setup"]), results)
        except (ValueError, KeyError, TypeError) as error:
            raise ComparisonError(f"{path} was not written by --json: {error!r}") from error

    @staticmethod
    def merged(paths: Sequence[Path]) -> Report:
        """A case that several files hold comes from the last."""
        reports = [Report.load(path) for path in paths]
        first = reports[0].setup
        for path, report in zip(paths, reports, strict=True):
            if report.setup.describe_strew() != first.describe_strew():
                raise ComparisonError(
                    f"{path} is of another machine or build than {paths[0]}:\n"
                    f"  {report.setup.describe_strew()}\n  {first.describe_strew()}"
                )
        sources = {result.name: (result, report.setup) for report in reports for result in report.results}
        setups = [setup for _, setup in sources.values()]
        peers = ", ".join(dict.fromkeys(peer for setup in setups for peer in setup.peers.split(", ")))
        setup = replace(first, peers=peers, peer_times_saved=any(setup.peer_times_saved for setup in setups))
        return Report(setup, [result for result, _ in sources.values()])

    def by_family(self) -> dict[Family, list[Result]]:
        every = {family: [r for r in self.results if r.family == name] for name, family in FAMILIES.items()}
        return {family: results for family, results in every.items() if results}
