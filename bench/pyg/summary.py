"""The tables of docs/performance.md, from the benchmark's JSON."""

from __future__ import annotations

from statistics import geometric_mean
from typing import Any

from .settings import CONTENDERS

Results = dict[str, dict[str, dict[str, Any]]]  # by model and contender
FIELDS = {
    "default_seconds": ("Milliseconds a step, default malloc", 1e-3),
    "seconds": ("Milliseconds a step, freed memory kept", 1e-3),
    "peak_bytes": ("Peak MiB", 1 << 20),
}


def figure(value: float | None, unit: float) -> str:
    return "" if value is None else f"{value / unit:,.{0 if value / unit >= 20 else 2 if value / unit < 5 else 1}f}"


def table(results: Results, measure: str) -> list[str]:
    """A row for each model, with PyG's figure over strew's at its end."""
    title, unit = FIELDS[measure]
    values = {model: {name: result[measure] for name, result in row.items()} for model, row in results.items()}
    names = [name for name in CONTENDERS if any(row.get(name) for row in values.values())]
    if not names:
        return []
    ratios = {model: row["pyg"] / row["strew"] for model, row in values.items() if row.get("pyg") and row.get("strew")}
    rows = [[title, *(CONTENDERS[name] for name in names), "PyG over accelerated"]]
    for model, row in values.items():
        ratio = f"{ratios[model]:.1f}×" if model in ratios else ""
        rows.append([model, *(figure(row.get(name), unit) for name in names), ratio])
    if len(ratios) > 1:
        rows.append(["Geometric mean", *("" for _ in names), f"{geometric_mean(ratios.values()):.1f}×"])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return [lines[0], "|---|" + "--:|" * (len(names) + 1), *lines[1:], ""]


def markdown(report: dict[str, Any]) -> str:
    lines = [report["setup"], ""]
    for workload, description in report["workloads"].items():
        results: Results = {}
        for result in report["steps"]:
            if result["workload"] == workload:
                results.setdefault(result["model"], {})[result["contender"]] = result
        lines += [f"{description}:", "", *(line for field in FIELDS for line in table(results, field))]
    failures = [result for result in report["steps"] if result["failure"]]
    lines += [f"- {each['model']} fails as {CONTENDERS[each['contender']]}: {each['failure']}" for each in failures]
    return "\n".join(lines).rstrip() + "\n"
