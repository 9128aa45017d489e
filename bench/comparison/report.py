"""Results, and their forms: a line each, headlines, Markdown and JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from .errors import ComparisonError
from .families import FAMILIES

FLOOR_WIDTH = 16  # from this width, sorted groups should run near the memory floor
HEADING = f"{'case':<72}{'strew ms':>10}  {'best peer':<34}{'peer ms':>10}{'ratio':>8}{'floor':>7}"


@dataclass(frozen=True)
class Setup:
    processor: str
    threads: int
    compiler: str
    instruction_set: str
    peers: str
    peer_times_saved: bool

    def describe(self) -> str:
        text = (
            f"{self.processor}, {self.threads} threads. "
            f"strew: {self.compiler}, {self.instruction_set}. Peers: {self.peers}."
        )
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
    twin_seconds: dict[str, float] = field(default_factory=dict)  # of other calls of strew with the same result

    @property
    def best_peer(self) -> str:
        return min(self.peer_seconds, key=self.peer_seconds.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peer_seconds[self.best_peer] / self.seconds


def mean_and_worst(results: Sequence[Result]) -> str:
    ratios = [result.ratio for result in results]
    return f"{geometric_mean(ratios):.2f}× ({min(ratios):.2f})" if ratios else ""


def markdown_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(heading) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [heading, rule, *rows])


@dataclass(frozen=True)
class Report:
    setup: Setup
    results: list[Result]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Report:
        try:
            content = json.loads(path.read_text())
            return Report(Setup(**content["setup"]), [Result(**result) for result in content["results"]])
        except (ValueError, KeyError, TypeError) as error:
            raise ComparisonError(f"{path} was not written by --json: {error!r}") from error

    def line(self, result: Result, every_peer: bool = False) -> str:
        fastest_first = sorted(result.peer_seconds.items(), key=lambda peer: peer[1])
        (best, time), others = fastest_first[0], fastest_first[1:] if every_peer else []
        others += ((f"(strew's {name})", time) for name, time in result.twin_seconds.items())
        return (
            f"{result.name:<72}{result.seconds * 1e3:>10.4f}  {best:<34}{time * 1e3:>10.4f}"
            f"{result.ratio:>7.2f}×{result.floor_share:>7.0%}"
        ) + "".join(f"\n{'':<84}{name:<34}{time * 1e3:>10.4f}" for name, time in others)

    def by_family(self) -> dict[str, Report]:
        """A report for each family, by its title."""
        names = dict.fromkeys(result.family for result in self.results)
        return {
            FAMILIES[name].title: Report(self.setup, [r for r in self.results if r.family == name]) for name in names
        }

    def hub_ratios(self) -> dict[str, float]:
        """strew's time with a hub over its time with uniform groups, by the hub case's name."""
        uniform = {r.name.removesuffix("uniform"): r.seconds for r in self.results if r.source == "uniform"}
        hubs = ((r, r.name.removesuffix("hub")) for r in self.results if r.source == "hub")
        return {result.name: result.seconds / uniform[stem] for result, stem in hubs if stem in uniform}

    def headlines(self) -> list[str]:
        worst = min(self.results, key=lambda result: result.ratio)
        saved = " (saved times)" if self.setup.peer_times_saved else ""
        lines = [
            f"Over the best peer{saved}: {geometric_mean(r.ratio for r in self.results):.2f}× in geometric mean "
            f"of {len(self.results)} cases, {sum(r.ratio < 1 for r in self.results)} of them under 1×",
            f"Worst case: {worst.ratio:.2f}× ({worst.name}, against {worst.best_peer})",
        ]
        bandwidths = [result.bandwidth / 1e9 for result in self.results]
        lines.append(
            f"Read bandwidth, measured beside each case: {median(bandwidths):.0f} GB/s in the median, "
            f"from {min(bandwidths):.0f} to {max(bandwidths):.0f}"
        )
        for operation in ("csr", "coo"):
            wide = [r for r in self.results if r.operation == operation and r.width >= FLOOR_WIDTH]
            if shares := {r.name: r.floor_share for r in wide if r.source != "tiny"}:
                name = min(shares, key=shares.__getitem__)
                lines.append(
                    f"Share of the floor, {operation.upper()} from width {FLOOR_WIDTH}: "
                    f"{geometric_mean(shares.values()):.0%} in geometric mean, {shares[name]:.0%} at worst ({name})"
                )
        if hubs := self.hub_ratios():
            name = max(hubs, key=hubs.__getitem__)
            lines.append(
                f"Time with a hub over uniform: {geometric_mean(hubs.values()):.2f}× in geometric mean, "
                f"{hubs[name]:.2f}× at worst ({name})"
            )
        for twin in dict.fromkeys(name for result in self.results for name in result.twin_seconds):
            ratios = {r.name: r.seconds / r.twin_seconds[twin] for r in self.results if twin in r.twin_seconds}
            name = max(ratios, key=ratios.__getitem__)
            lines.append(
                f"Time over strew's own {twin} call: {geometric_mean(ratios.values()):.2f}× in geometric mean, "
                f"{ratios[name]:.2f}× at worst ({name})"
            )
        return lines

    def table_by(self, title: str, key: Callable[[Result], object]) -> str:
        """A row for each value of `key`, a column for each operation."""
        operations = list(dict.fromkeys(result.operation for result in self.results))
        rows = [
            [str(value)]
            + [mean_and_worst([r for r in self.results if key(r) == value and r.operation == o]) for o in operations]
            for value in dict.fromkeys(map(key, self.results))
        ]
        return markdown_table([title, *operations], rows)

    def text(self) -> str:
        return "".join(
            f"\n{title}\n" + "".join(f"  {line}\n" for line in part.headlines())
            for title, part in self.by_family().items()
        )

    def markdown(self) -> str:
        parts = [
            self.setup.describe(),
            "Each cell is the best peer's time over strew's: the geometric mean, and in brackets the worst case.",
        ]
        for title, part in self.by_family().items():
            parts += [f"## {title}", *part.sections()]
        return "\n\n".join(parts) + "\n"

    def sections(self) -> list[str]:
        parts = [
            "\n".join(f"- {line}" for line in self.headlines()),
            self.table_by("reducer", lambda result: result.reducer),
            self.table_by("width", lambda result: result.width),
            self.table_by("groups", lambda result: result.source),
            self.table_by("types", lambda result: result.types),
        ]
        if losses := sorted((result for result in self.results if result.ratio < 1), key=lambda r: r.ratio):
            rows = [[r.name, r.best_peer, f"{r.ratio:.2f}×"] for r in losses]
            parts.append(markdown_table(["where a peer wins", "peer", "ratio"], rows))
        return parts
