"""Reads the README and the pages under docs/.

A block of code is either a quotation or an example.

- A quotation names its file after the language, as in "cpp examples/quickstart.cpp", and is lines of that file.
- The examples of a page, in `cpp` or in `cuda`, are the body of one function, which the tests run. A block that starts
  with `#include`, `struct` or `template` stands before that function.

A line of its own in an example may state a result, which is then checked:

    // out is {6, 0, 11}
    // status.position() is 1
    // throws strew::index_error "the message"      (of the statement in the line above)
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^ *```(\S*) *(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    source: str  # The file that it quotes, if any
    line: int  # Of its first line of code
    text: str


@dataclass(frozen=True)
class Page:
    name: str
    text: str

    @staticmethod
    def read(name: str) -> "Page":
        return Page(name, (ROOT / name).read_text(encoding="utf-8"))

    def blocks(self) -> Iterator[Block]:
        for found in FENCED.finditer(self.text):
            yield Block(found[1], found[2], self.text.count("\n", 0, found.start(3)) + 1, found[3])

    def prose(self) -> str:
        return FENCED.sub("", self.text)


def all_pages() -> list[Page]:
    return [Page.read(name) for name in ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]]


def table_rows(text: str) -> list[list[str]]:
    """The cells of each row of each table, but for the headings."""
    bodies = re.findall(r"^\|[-:| ]+\n((?:\|.*\n?)*)", text, re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for body in bodies for row in body.splitlines()]


def code_spans(text: str) -> list[str]:
    return re.findall(r"`([^`]+)`", text)


def headers() -> dict[str, str]:
    """The text of each, by its path below include/strew."""
    folder = ROOT / "include/strew"
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.rglob("*.*")}


def report(faults: Iterable[str]) -> None:
    """Ends the program, with a failure if there are any."""
    sys.exit("\n".join(faults) or None)
