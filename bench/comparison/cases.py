"""The table of cases: what is compared, with no data yet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import ComparisonError

OPERATIONS = ("scatter", "coo", "csr")
REDUCERS = ("sum", "mean", "max", "argmax")
DISTRIBUTIONS = ("uniform", "zipf", "hub", "few", "sparse", "tiny", "graphs")

# The types of values and of ids, as torch and the C interface both name them.
TYPES = {
    "float": ("float32", "int64"),
    "double": ("float64", "int64"),
    "int32-ids": ("float32", "int32"),
    "half": ("float16", "int64"),
    "bfloat16": ("bfloat16", "int64"),
}

ITEMS_BY_WIDTH = {1: 8_000_000, 4: 4_000_000, 16: 2_000_000, 64: 1_000_000, 128: 1_000_000, 300: 500_000}
GROUPS = 200_000
GRAPH_WIDTHS = (1, 16, 64, 128)

# Types other than float run on a few cases, with uniform groups.
OTHER_TYPE_WIDTHS = (1, 64)
OTHER_TYPE_REDUCERS = ("sum", "max")


@dataclass(frozen=True)
class Generated:
    """Ids drawn from a distribution."""

    name: str
    items: int
    groups: int


@dataclass(frozen=True)
class Graph:
    """The second id of each edge of a file, in the file's order."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".gz")


@dataclass(frozen=True)
class Input:
    """The data that several cases share."""

    ids: Generated | Graph
    width: int
    types: str = "float"


@dataclass(frozen=True)
class Case:
    input: Input
    operation: str
    reducer: str

    @property
    def name(self) -> str:
        return f"{self.operation}/{self.reducer}/{self.input.width}/{self.input.types}/{self.input.ids.name}"


def generated(distribution: str, items: int) -> Generated:
    if distribution == "sparse":
        # Ten times more groups than items. With all the items the output would take up to 6 GB, and 12 more for
        # positions; with a twentieth of them it is half as large as the items of the other distributions.
        return Generated(distribution, items // 20, items // 2)
    return Generated(distribution, items, 16 if distribution == "few" else GROUPS)


def inputs(distributions: Sequence[str], graphs: Sequence[Path]) -> Iterator[Input]:
    """Widths ascend for each source of ids, so that a narrow case can rule out slow peers for the wider ones."""
    for distribution in distributions:
        if distribution == "tiny":  # the cost of a call
            yield Input(Generated(distribution, 1000, 100), 16)
        elif distribution != "graphs":
            yield from (Input(generated(distribution, items), width) for width, items in ITEMS_BY_WIDTH.items())
    yield from (Input(Graph(path), width) for path in graphs for width in GRAPH_WIDTHS)
    if "uniform" in distributions:
        for types in (name for name in TYPES if name != "float"):
            yield from (Input(generated("uniform", ITEMS_BY_WIDTH[w]), w, types) for w in OTHER_TYPE_WIDTHS)


def table(distributions: Sequence[str], graphs: Sequence[Path]) -> list[Case]:
    return [
        Case(data, operation, reducer)
        for data in inputs(distributions, graphs)
        for operation in OPERATIONS
        for reducer in (REDUCERS if data.types == "float" else OTHER_TYPE_REDUCERS)
    ]


def find_graphs(directory: Path, wanted: Sequence[str] | None) -> list[Path]:
    """Every file of `directory`, or the files that `wanted` gives by path or by a part of their name."""
    available = sorted(path for path in directory.glob("*") if path.is_file())
    if wanted is None:
        if not available:
            raise ComparisonError(f"{directory} holds no graph")
        return available
    found: list[Path] = []
    for name in wanted:
        matches = [Path(name)] if Path(name).is_file() else [p for p in available if name.lower() in p.name.lower()]
        if not matches:
            raise ComparisonError(f"{name!r} is neither a file nor part of a name in {directory}")
        found += (path for path in matches if path not in found)
    return found
