"""What a report comes to: headlines, and Markdown tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import geometric_mean, median

from .cases import Family
from .report import FLOOR_WIDTH, Report, Result

# For each of Result.costs: what it sets against what, and the most that strew aims for.
COSTS: dict[str, tuple[str, float | None]] = {
    "CSR": ("Time over strew's own CSR call", None),
    "slowest alone": ("Four fused reducers over the slowest alone", 1.5),
    "distinct ids": ("Every id the same over none repeating", 1),
    "uniform groups": ("A hub over uniform groups", 1.3),
    "tenth of the items": ("Ten times the items", 12),
    "seq": ("1,000 items under par over seq", 1),
    "unchecked": ("Checked over unchecked", 1.1),
}


def hub_ratios(results: Sequence[Result]) -> dict[str, float]:
    """strew's time with a hub over its time with uniform groups, by the hub case's name."""
    uniform = {r.name.removesuffix("uniform"): r.seconds for r in results if r.source == "uniform"}
    hubs = ((r, r.name.removesuffix("hub")) for r in results if r.source == "hub")
    return {result.name: result.seconds / uniform[stem] for result, stem in hubs if stem in uniform}


def cost_line(title: str, costs: Mapping[str, float], limit: float | None = None) -> str:
    worst = max(costs, key=costs.__getitem__)
    line = f"{title}: {geometric_mean(costs.values()):.2f}× in geometric mean, {costs[worst]:.2f}× at worst ({worst})"
    return line + (f"; {sum(cost > limit for cost in costs.values())} of {len(costs)} over {limit}×" if limit else "")


def peer_lines(results: Sequence[Result], targets: tuple[float, float], times_saved: bool) -> Iterator[str]:
    worst = min(results, key=lambda result: result.ratio)
    yield (
        f"Over the best peer{' (saved times)' if times_saved else ''}: "
        f"{geometric_mean(r.ratio for r in results):.2f}× in geometric mean of {len(results)} cases "
        f"(target {targets[0]}×), {sum(r.ratio < targets[1] for r in results)} of them under {targets[1]}×"
    )
    yield f"Worst case: {worst.ratio:.2f}× ({worst.name}, against {worst.best_peer})"
    bandwidths = [result.bandwidth / 1e9 for result in results]
    yield (
        f"Read bandwidth, measured beside each case: {median(bandwidths):.0f} GB/s in the median, "
        f"from {min(bandwidths):.0f} to {max(bandwidths):.0f}"
    )
    for operation in ("csr", "coo"):
        wide = [r for r in results if r.operation == operation and r.width >= FLOOR_WIDTH]
        if shares := {r.name: r.floor_share for r in wide if r.source != "tiny"}:
            name = min(shares, key=shares.__getitem__)
            yield (
                f"Share of the floor, {operation.upper()} from width {FLOOR_WIDTH}: "
                f"{geometric_mean(shares.values()):.0%} in geometric mean, {shares[name]:.0%} at worst ({name})"
            )
    if hubs := hub_ratios(results):
        yield cost_line("Time with a hub over uniform", hubs)


def headlines(family: Family, results: Sequence[Result], times_saved: bool) -> Iterator[str]:
    if family.targets:
        yield from peer_lines(results, family.targets, times_saved)
    for baseline, (title, limit) in COSTS.items():
        if costs := {r.name: r.costs[baseline] for r in results if baseline in r.costs}:
            yield cost_line(title, costs, limit)


def mean_and_worst(results: Sequence[Result]) -> str:
    ratios = [result.ratio for result in results]
    return f"{geometric_mean(ratios):.2f}× ({min(ratios):.2f})" if ratios else ""


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(heading) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [heading, rule, *rows])


def table_by(results: Sequence[Result], title: str, key: Callable[[Result], str | int]) -> str:
    """A row for each value of `key`, a column for each operation."""
    operations = list(dict.fromkeys(result.operation for result in results))
    values = list(dict.fromkeys(map(key, results)))
    rows = [
        [str(value)]
        + [mean_and_worst([r for r in results if key(r) == value and r.operation == o]) for o in operations]
        for value in (sorted(values) if title == "width" else values)
    ]
    return table([title, *operations], rows)


def tables(family: Family, results: Sequence[Result]) -> Iterator[str]:
    if family.targets:
        yield table_by(results, "reducer", lambda result: result.reducer)
        yield table_by(results, "width", lambda result: result.width)
        yield table_by(results, "groups", lambda result: result.source)
        yield table_by(results, "types", lambda result: result.types)
        least = family.targets[1]
        if misses := sorted((result for result in results if result.ratio < least), key=lambda r: r.ratio):
            rows = [[r.name, r.best_peer, f"{r.ratio:.2f}×"] for r in misses]
            yield table(["where a peer wins" if least == 1 else f"under {least}×", "peer", "ratio"], rows)
    costs = [(r.name, *COSTS[baseline], cost) for r in results for baseline, cost in r.costs.items()]
    if rows := [[name, title, f"{cost:.2f}×"] for name, title, limit, cost in costs if limit and cost > limit]:
        yield table(["over its limit", "what", "cost"], rows)


def overview(report: Report) -> str:
    rows = [
        [family.title, str(len(results)), mean_and_worst(results), str(sum(result.ratio < 1 for result in results))]
        for family, results in report.by_family().items()
        if family.targets
    ]
    return table(["family", "cases", "ratio", "a peer wins"], rows) if rows else ""


def text(report: Report) -> str:
    return "".join(
        f"\n{family.title}\n"
        + "".join(f"  {line}\n" for line in headlines(family, results, report.setup.peer_times_saved))
        for family, results in report.by_family().items()
    )


def markdown(report: Report) -> str:
    parts = [
        report.setup.describe(),
        "Each cell is the best peer's time over strew's: the geometric mean, and in brackets the worst case.",
        overview(report),
    ]
    for family, results in report.by_family().items():
        lines = headlines(family, results, report.setup.peer_times_saved)
        parts += [f"## {family.title}", "\n".join(f"- {line}" for line in lines), *tables(family, results)]
    return "\n\n".join(filter(None, parts)) + "\n"
