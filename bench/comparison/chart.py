"""A report as a picture: a row for each family, a dot for each case."""

from __future__ import annotations

import importlib.util
import random
import textwrap
from pathlib import Path
from statistics import geometric_mean

from .errors import ComparisonError
from .report import Report

FORMATS = (".svg", ".png", ".pdf")
WIN, LOSS, INK = "#2a78b8", "#d9622b", "#222222"


def require_drawable(path: Path) -> None:
    """To be called before the measurements, not after."""
    if path.suffix not in FORMATS:
        raise ComparisonError(f"cannot draw {path}: its name must end in one of {', '.join(FORMATS)}")
    if not importlib.util.find_spec("matplotlib"):
        raise ComparisonError("this Python lacks matplotlib, which draws the chart")


def draw(report: Report, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = {
        family.title: [r.ratio for r in results] for family, results in report.by_family().items() if family.targets
    }
    if not rows:
        raise ComparisonError("there is nothing to draw: none of these cases has peers")
    figure = Figure(figsize=(9, 1.3 + 0.85 * len(rows)), layout="constrained")
    axes, jitter = figure.subplots(), random.Random(0)
    for row, ratios in enumerate(rows.values()):
        heights = [row + jitter.uniform(-0.2, 0.2) for _ in ratios]
        axes.scatter(ratios, heights, s=11, c=[WIN if ratio >= 1 else LOSS for ratio in ratios], alpha=0.55, lw=0)
        mean = geometric_mean(ratios)
        axes.vlines(mean, row - 0.27, row + 0.27, color=INK, lw=2.5)
        axes.text(mean, row - 0.3, f"{mean:.1f}×", color=INK, ha="center", va="bottom", weight="bold")

    axes.axvline(1, color=INK, lw=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_xlabel("The fastest peer's time over strew's. A dot is a case, and a bar the geometric mean.")
    axes.set_yticks(range(len(rows)), [textwrap.fill(title, 24) for title in rows])
    axes.set_ylim(len(rows) - 0.6, -0.6)
    axes.tick_params(length=0)
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    figure.supxlabel(textwrap.fill(report.setup.describe(), 150), size=7.5, color="#666666")
    with rc_context({"svg.hashsalt": "strew"}):  # with no date either, the same report gives the same file
        figure.savefig(path, dpi=150, metadata={"Date": None} if path.suffix == ".svg" else None)
