#!/usr/bin/env python3
"""Draws the JSON of strew-bench, compare.py or compare_pyg.py as a chart. Needs matplotlib.

    strew-bench --graph edges.txt --json times.json && bench/chart.py times.json times.png
    bench/compare.py --json all.json && bench/chart.py all.json ratios.svg --by operation
    bench/compare_pyg.py --json pyg.json && bench/chart.py pyg.json pyg.png

strew-bench's has a bar for the time of each case, with a mark at its floor, and a panel for each width. compare.py's
has a dot for each case at the best peer's time over strew's, and a mark at the geometric mean. compare_pyg.py's has a
bar for the step time and the peak memory of each model and contender, on the large graph.
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

try:
    from matplotlib import rcParams
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
except ImportError:
    sys.exit("chart.py: this Python lacks matplotlib; pip install matplotlib")

BLUE, ORANGE, GREY, INK = "#4c8dc9", "#e08a3c", "#b4b9bf", "#1f2328"
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
PANELS_ACROSS = 4

rcParams.update(
    {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False},
)


@dataclass(frozen=True)
class Timing:
    milliseconds: float
    floor_share: float
    speedup: float


@dataclass(frozen=True)
class Call:
    name: str
    is_peer: bool


def timings_of(benchmarks: list[dict[str, Any]]) -> dict[int, dict[Call, Timing | None]]:
    """By width: the median of any repetitions, or None for a wrong result."""
    runs: dict[tuple[int, Call], list[dict[str, Any]]] = defaultdict(list)
    for run in benchmarks:
        if run.get("aggregate_name", "median") == "median":
            case = dict(pair.split("=") for pair in run["label"].split())
            words = [case["operation"], case["reducer"], case["type"] != "float" and case["type"], case["peer"]]
            runs[int(case["width"]), Call(" ".join(filter(None, words)), bool(case["peer"]))].append(run)

    timings: dict[int, dict[Call, Timing | None]] = defaultdict(dict)
    for (width, call), same in runs.items():
        timings[width][call] = None
        if not any(run.get("error_occurred") for run in same):
            timings[width][call] = Timing(
                median(run["real_time"] * SECONDS_IN[run["time_unit"]] * 1e3 for run in same),
                median(run["floor_share"] for run in same),
                median(run["speedup"] for run in same),
            )
    return timings


def draw_times(content: dict[str, Any]) -> Figure:
    timings = timings_of(content["benchmarks"])
    if not timings:
        raise ValueError("it holds no cases")
    calls = list(dict.fromkeys(call for of_width in timings.values() for call in of_width))
    across = min(len(timings), PANELS_ACROSS)
    down = -(-len(timings) // across)
    inches = max(1.8 + 3 * across, 8)
    figure = Figure(figsize=(inches, 0.9 + down * (0.8 + 0.21 * len(calls))), layout="constrained")
    panels = figure.subplots(down, across, sharey=True, squeeze=False).flatten()

    for panel, (width, of_width) in zip(panels, timings.items(), strict=False):
        longest = 0.0
        for call, timing in of_width.items():
            y = calls.index(call)
            if timing is None:
                panel.text(0, y, " wrong result", va="center", color="red")
                continue
            floor = timing.milliseconds * timing.floor_share
            end = max(timing.milliseconds, floor)
            longest = max(longest, end)
            panel.barh(y, timing.milliseconds, height=0.7, color=GREY if call.is_peer else BLUE)
            panel.vlines(floor, y - 0.45, y + 0.45, color=INK)
            panel.text(end, y, f"  {timing.floor_share:.0%}, {timing.speedup:.1f}×", va="center", fontsize=8)
        panel.set(title=f"width {width}", xlabel="milliseconds", xlim=(0, 1.4 * longest or 1))
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(calls)), [call.name for call in calls])
    panels[0].set_ylim(len(calls) - 0.4, -0.6)
    for panel in panels[len(timings) :]:
        panel.set_visible(False)

    context = content["context"]
    lines = [
        f"{Path(context.get('graph') or context['bags']).name}: {context['input']}. {context['device']}.",
        "The mark is the floor. Beside each bar: its share of the floor's speed, and its speed-up over a plain loop.",
    ]
    figure.suptitle("\n".join(textwrap.fill(line, int(14 * inches)) for line in lines), fontsize=9, x=0.01, ha="left")
    return figure


def draw_ratios(reports: list[dict[str, Any]], by: str) -> Figure:
    titles = {family["name"]: family["title"] for report in reports for family in report.get("families", [])}
    rows: dict[str, list[float]] = defaultdict(list)
    for result in (result for report in reports for result in report["results"]):
        if result["peer_seconds"]:
            name = titles.get(result["family"], result["family"]) if by == "family" else str(result[by])
            rows[name].append(min(result["peer_seconds"].values()) / result["seconds"])
    if not rows:
        raise ValueError("no case has a peer")

    figure = Figure(figsize=(8, 0.85 + 0.5 * len(rows)), layout="constrained")
    panel = figure.subplots()
    jitter = random.Random(1)
    for y, ratios in enumerate(rows.values()):
        heights = [y + jitter.uniform(-0.12, 0.3) for _ in ratios]
        colours = [BLUE if ratio >= 1 else ORANGE for ratio in ratios]
        panel.scatter(ratios, heights, s=9, c=colours, alpha=0.6, linewidths=0, rasterized=True)
        mean = geometric_mean(ratios)
        panel.vlines(mean, y - 0.18, y + 0.36, color=INK, linewidth=2)
        panel.text(mean, y - 0.2, f"{mean:.1f}×", ha="center", va="bottom", weight="bold")
    panel.axvline(1, color=GREY, linewidth=1, zorder=0)
    panel.set_xscale("log")
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}×"))
    names = [textwrap.fill(f"{name} ({len(ratios)})", 32) for name, ratios in rows.items()]
    panel.set_yticks(range(len(rows)), names)
    panel.set_ylim(len(rows) - 0.5, -0.6)
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)
    setup = reports[0]["setup"]
    panel.set_xlabel(
        "The fastest peer's time over strew's: each case, and the geometric mean.\n"
        f"In brackets, the number of cases. {setup['processor']}, {setup['threads']} threads."
    )
    return figure


def draw_steps(report: dict[str, Any]) -> Figure:
    steps = [step for step in report["steps"] if step["workload"] == "large"]
    measures = [
        ("default_seconds", 1e-3, "A training step, in ms"),
        ("seconds", 1e-3, "The same, if malloc keeps memory"),
        ("peak_bytes", 1 << 20, "Peak memory, in MiB"),
    ]
    measures = [measure for measure in measures if any(step[measure[0]] for step in steps)]
    if not measures:
        raise ValueError("it holds no step on the large graph")
    models = list(dict.fromkeys(step["model"] for step in steps))
    contenders = list(dict.fromkeys(step["contender"] for step in steps))
    colours = {"pyg": "#6e7781", "compiled": GREY, "sparse": "#d9dce0", "strew": BLUE}
    height = 0.84 / len(contenders)

    figure = Figure(figsize=(9, 1.3 + len(models) * (0.1 + 0.14 * len(contenders))), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for panel, (measure, unit, title) in zip(panels, measures, strict=True):
        values = {(step["model"], step["contender"]): step[measure] / unit for step in steps if step[measure]}
        for (model, contender), value in values.items():
            y = models.index(model) - 0.42 + (contenders.index(contender) + 0.5) * height
            panel.barh(y, value, height=height, color=colours[contender])
            is_ours = contender == "strew" and (model, "pyg") in values
            label = f" {value:,.0f}" + (f"   {values[model, 'pyg'] / value:.1f}×" if is_ours else "")
            panel.text(value, y, label, va="center_baseline", fontsize=8, weight="bold" if is_ours else "normal")
        panel.set(title=title, xlim=(0, 1.2 * max(values.values())))
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(models)), models)
    panels[0].set_ylim(len(models) - 0.5, -0.5)
    keys = [Patch(color=colours[name], label=report["contenders"][name]) for name in contenders]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False)
    figure.supxlabel(f"{report['workloads']['large']}. In bold, PyG's over strew's.\n{report['setup']}", fontsize=8)
    return figure


def draw(reports: list[dict[str, Any]], by: str) -> Figure:
    for key, draw_one in ("benchmarks", draw_times), ("steps", draw_steps):
        if any(key in report for report in reports):
            if len(reports) > 1:
                raise ValueError("a chart takes one file of strew-bench or compare_pyg.py, and no other beside it")
            return draw_one(reports[0])
    return draw_ratios(reports, by)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("json", type=Path, nargs="+", help="one file, or any number of compare.py")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf file")
    parser.add_argument(
        "--by",
        choices=["family", "operation", "reducer", "width", "source", "types"],
        default="family",
        help="what the rows of compare.py's chart are (default: family)",
    )
    arguments = parser.parse_args()
    if arguments.picture.suffix.lower() not in (".png", ".svg", ".pdf"):
        parser.error(f"the picture must be a .png, .svg or .pdf file, not {arguments.picture}")

    try:
        reports = [json.loads(path.read_bytes()) for path in arguments.json]
        figure = draw(reports, arguments.by)
        figure.savefig(arguments.picture, dpi=130)
    except OSError as error:
        sys.exit(f"chart.py: {error}")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        names = ", ".join(map(str, arguments.json))
        sys.exit(f"chart.py: cannot draw {names} as the JSON of a benchmark: {cause}")


if __name__ == "__main__":
    main()
