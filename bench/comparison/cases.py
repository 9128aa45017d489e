"""What a case is, with no data yet, and what a family of cases brings."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import ComparisonError

# The types of values and of ids, as torch and the C interface both name them. torch holds quantised tables as bytes.
TYPES = {
    "float": ("float32", "int64"),
    "double": ("float64", "int64"),
    "int32-ids": ("float32", "int32"),
    "half": ("float16", "int64"),
    "bfloat16": ("bfloat16", "int64"),
    "quantized8": ("quantized8", "int64"),
    "quantized4": ("quantized4", "int64"),
}

DISTRIBUTIONS = ("uniform", "zipf", "hub", "few", "sparse", "tiny", "graphs", "bag-files")
ITEMS_BY_WIDTH = {1: 8_000_000, 4: 4_000_000, 16: 2_000_000, 64: 1_000_000, 128: 1_000_000, 300: 500_000}
GROUPS = 200_000


@dataclass(frozen=True)
class Generated:
    """Ids drawn from a distribution."""

    distribution: str
    items: int
    groups: int
    suffix: str = ""  # tells apart the cases that differ only in these sizes

    @property
    def name(self) -> str:
        return self.distribution + self.suffix


TINY = Generated("tiny", 1000, 100)  # shows the cost of a call


@dataclass(frozen=True)
class File:
    """The edges of a graph or the ids of bags, in the file's order."""

    path: Path
    holds_bags: bool = False

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".gz")


@dataclass(frozen=True)
class Input:
    """The data that several cases share."""

    ids: Generated | File
    width: int
    types: str = "float"
    weight_rows: int = 0  # t, for weights of shape [t, n]


@dataclass(frozen=True)
class Case:
    input: Input
    operation: str
    reducer: str

    @property
    def name(self) -> str:
        return f"{self.operation}/{self.reducer}/{self.input.width}/{self.input.types}/{self.input.ids.name}"


@dataclass(frozen=True)
class Sources:
    """The ids that were asked for."""

    distributions: Sequence[str]
    graphs: Sequence[File]
    bag_files: Sequence[File]


@dataclass(frozen=True)
class Family:
    """The part that needs no torch. The rest is the class Trials of the module `name`.trials: see trial.py."""

    name: str
    title: str
    operations: Sequence[str]
    reducers: Sequence[str]
    # Widths ascend for each source of ids, so that a narrow case can rule out slow peers for the wider ones.
    cases: Callable[[Sources], Iterator[Case]]
    kernels: Callable[[Case], list[str]]  # as bindings/c/src/registry.hpp names them
    # The ratios over the best peer that strew aims for, in geometric mean and at worst. None if there are no peers.
    targets: tuple[float, float] | None
    # The reducer that strew takes in place of another, to do the same work as the peers' own calls.
    against_own_calls: Mapping[str, str] = field(default_factory=dict, hash=False)
    needs: tuple[str, ...] = ()  # the modules that its peers import, beyond torch and torch_scatter

    def cases_for(self, sources: Sources, own_calls: bool) -> list[Case]:
        swaps = self.against_own_calls if own_calls else {}
        cases = (replace(case, reducer=swaps.get(case.reducer, case.reducer)) for case in self.cases(sources))
        return list(dict.fromkeys(cases))


def first_turn(source: Generated | File) -> int:
    """For covering sets, in which what is not run everywhere takes turns.

    It depends on the name alone, so that filters change no case. A hub goes with uniform, to be set beside it.
    """
    return zlib.crc32(("uniform" if source.name == "hub" else source.name).encode())


def find_files(directory: Path, wanted: Sequence[str] | None) -> list[Path]:
    """Every file of `directory`, or the files that `wanted` gives by path or by a part of their name."""
    available = sorted(path for path in directory.glob("*") if path.is_file())
    if wanted is None:
        if not available:
            raise ComparisonError(f"{directory} holds no file")
        return available
    found: list[Path] = []
    for name in wanted:
        matches = [Path(name)] if Path(name).is_file() else [p for p in available if name.lower() in p.name.lower()]
        if not matches:
            raise ComparisonError(f"{name!r} is neither a file nor part of a name in {directory}")
        found += (path for path in matches if path not in found)
    return found
