"""Turns the records of the steps into a report in Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from gpu import paths, records
from gpu.cases import FAMILIES, SKEWS
from gpu.comparison import Comparison, compare
from gpu.records import CLOCKS, STREW, Figure, Outcome
from gpu.targets import TARGETS

NOTHING = "-"


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table with no rows is left out."""
    body = list(rows)
    lines = [f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *body)]
    return f"## {title}\n\n{''.join(lines)}\n" if body else ""


def ratio(value: float | None) -> str:
    return f"{value:.2f}×" if value else NOTHING


def share(value: float | None) -> str:
    return f"{value:.0%}" if value else NOTHING


def microseconds(seconds: float | None) -> str:
    return f"{seconds * 1e6:,.1f}" if seconds else NOTHING


def mean_ratio(values: Iterable[float | None]) -> str:
    known = [value for value in values if value]
    return ratio(geometric_mean(known)) if known else NOTHING


def steps_table(outcomes: Sequence[Outcome]) -> str:
    latest: dict[str, dict[str, Outcome]] = defaultdict(dict)
    for outcome in outcomes:
        latest[outcome.step][outcome.job] = outcome
    rows = []
    for step, jobs in latest.items():
        counts = Counter(job.result for job in jobs.values())
        bad = [name for name, job in jobs.items() if job.result in (records.FAILED, records.TIMED_OUT)]
        results = ", ".join(f"{count} {result}" for result, count in counts.items())
        rows.append([step, results, f"{max(job.seconds for job in jobs.values()):.0f}", ", ".join(bad)])
    return table("Steps", ["Step", "Jobs", "Longest job, s", "Jobs to look up in log.txt"], rows)


def targets_table(comparisons: Sequence[Comparison]) -> str:
    rows = []
    for target in TARGETS if comparisons else ():
        text = share if target.is_share else ratio
        for clock in CLOCKS:
            cells = ["not measured", NOTHING, NOTHING, NOTHING]
            if score := target.score(comparisons, clock):
                cells = [f"{score.met} of {score.cases}", text(score.mean), text(score.least), str(score.worst_case)]
            rows.append([target.name, text(target.bar), clock, *cells])
    return table("Targets", ["Target", "Bar", "Clock", "Cases that meet it", "Mean", "Least", "Where"], rows)


def failures_table(comparisons: Iterable[Comparison]) -> str:
    failed: dict[tuple[str, str], list[Figure]] = defaultdict(list)
    for comparison in comparisons:
        for figure in comparison.figures.values():
            if figure.failure:
                failed[figure.contender, figure.case.family].append(figure)
    rows = [[name, str(len(each)), str(each[0].case), each[0].failure] for (name, _), each in failed.items()]
    return table(
        "Failures", ["Contender", "Cases", "The first", "Cause"], sorted(rows, key=lambda row: row[0] != STREW)
    )


def families_table(skew: str, comparisons: Sequence[Comparison]) -> str:
    sizes = sorted({each.case.items for each in comparisons})
    speedups: dict[str, dict[int, list[float | None]]] = defaultdict(lambda: defaultdict(list))
    for each in comparisons:
        speedups[each.case.family][each.case.items].append(each.speedup("events"))
    rows = [[name, *(mean_ratio(speedups[name][size]) for size in sizes)] for name in FAMILIES if name in speedups]
    return table(f"Speed-up by events, over all widths: {skew}", ["Family", *(f"{size:,}" for size in sizes)], rows)


def sweep_table(comparisons: Sequence[Comparison]) -> str:
    """By the graph's clock, since the constants change only what the device does."""
    sizes = sorted({each.case.items for each in comparisons})
    gains: dict[tuple[str, str, int, str], dict[int, float]] = defaultdict(dict)
    for each in comparisons:
        case, default = each.case, each.own_seconds("graph")
        for name, figure in each.figures.items():
            if name != STREW and default and "graph" in figure.seconds:
                gains[name, case.family, case.width, case.skew][case.items] = default / figure.seconds["graph"]
    rows = [[*map(str, key), *(ratio(gains[key].get(size)) for size in sizes)] for key in sorted(gains)]
    headings = ["Variant", "Family", "Width", "Groups", *(f"{size:,}" for size in sizes)]
    return table("The default build's time over each variant's", headings, rows)


def cases_table(skew: str, comparisons: Sequence[Comparison]) -> str:
    rows = []
    for each in sorted(comparisons, key=lambda it: (FAMILIES.index(it.case.family), it.case.width, it.case.items)):
        best = each.best_peer("events")
        row = [each.case.family, str(each.case.width), f"{each.case.items:,}"]
        row += [microseconds(each.own_seconds(clock)) for clock in CLOCKS]
        row += [share(each.bandwidth_share("events")), *(ratio(each.speedup(clock)) for clock in CLOCKS)]
        rows.append([*row, best[1] if best else NOTHING])
    headings = ["Family", "Width", "Items", *(f"µs, {clock}" for clock in CLOCKS), "Of copy bandwidth"]
    headings += [*(f"Speed-up, {clock}" for clock in CLOCKS), "Best peer by events"]
    return table(f"Every case: {skew}", headings, rows)


def summarise(folders: Sequence[Path]) -> tuple[str, str]:
    """The overview and the details. The results of a later folder replace those of an earlier one."""
    outcomes = [outcome for folder in folders for outcome in records.read_outcomes(folder / paths.OUTCOMES)]
    times = compare(figure for folder in folders for figure in records.read_figures(folder / paths.TIMES))
    sweep = compare(figure for folder in folders for figure in records.read_figures(folder / paths.SWEEP))
    by_skew = {skew: [each for each in times if each.case.skew == skew] for skew in SKEWS}

    overview = f"# strew on a GPU\n\nBuilt from {', '.join(sorted({outcome.build for outcome in outcomes}))}. "
    overview += "A speed-up is the best peer's time over strew's, and means are geometric.\n\n"
    if any(outcome.is_rehearsal for outcome in outcomes):
        overview += "**This is a rehearsal in a simulator. Its times mean nothing.**\n\n"
    overview += steps_table(outcomes) + failures_table([*times, *sweep]) + targets_table(times)

    details = [families_table(skew, chosen) for skew, chosen in by_skew.items()]
    details += [sweep_table(sweep), *(cases_table(skew, chosen) for skew, chosen in by_skew.items())]
    return overview, "".join(details)
