"""What the steps record. Each record is appended at once as a line of JSON, so that a deadline loses none."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gpu.cases import Case

STREW = "strew"  # The contender that all others are compared with
CLOCKS = ("events", "wall", "graph")
PASSED, FAILED, TIMED_OUT, LEFT_OUT = "passed", "FAILED", "TIMED OUT", "left out"


@dataclass
class Figure:
    """The times of one contender in one case."""

    case: Case
    contender: str
    seconds: dict[str, float] = field(default_factory=dict)  # for one call, by each clock that timed it
    copy_seconds: float = 0  # what a copy within the device takes for the bytes of the call's arguments
    remark: str = ""  # why a clock is missing, if that is no failure
    failure: str = ""
    crashed: bool = False  # whether it took its process with it


@dataclass
class Outcome:
    """How one job of a step ended."""

    step: str
    job: str
    result: str
    seconds: float
    build: str
    is_rehearsal: bool


@dataclass
class Manifest:
    """How the programs were built."""

    commit: str
    architecture: int
    is_rehearsal: bool

    @staticmethod
    def read(path: Path) -> "Manifest":
        return Manifest(**json.loads(path.read_text()))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))


def append(path: Path, records: Iterable[Figure | Outcome]) -> None:
    with path.open("a") as file:
        file.write("".join(json.dumps(asdict(record)) + "\n" for record in records))


def read_lines(path: Path) -> list[dict[str, Any]]:
    """A step that has not run has no file, and so no records."""
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def read_figures(path: Path) -> list[Figure]:
    return [Figure(Case(**line.pop("case")), **line) for line in read_lines(path)]


def read_outcomes(path: Path) -> list[Outcome]:
    return [Outcome(**line) for line in read_lines(path)]
