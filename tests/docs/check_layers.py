"""The includes of the library follow the first table of docs/contributing.md, and have no cycle.

Each folder, at any depth, is a part of its own. The rules hold for all of its files, the .inl files too.
"""

import graphlib
import posixpath
import re
from collections.abc import Iterator

from pages import Page, code_spans, headers, report, table_rows


def read_layers(page: Page) -> dict[str, set[str]]:
    """All that each part may include. A part can build only on those below it."""
    layers: dict[str, set[str]] = {}
    for names, bases, _ in reversed(table_rows(page.text.split("\n## ")[0])):
        (part,) = code_spans(names)
        if above := [base for base in code_spans(bases) if base not in layers]:
            report([f"{page.name}: {part} builds on {above}, which the table does not have below it"])
        layers[part] = {part}.union(*(layers[base] for base in code_spans(bases)))
    return layers


def includes_of(header: str, text: str) -> list[str]:
    relative = re.findall(r'^# *include "(.+)"', text, re.MULTILINE)
    absolute = re.findall(r"^# *include <strew/(.+)>", text, re.MULTILINE)
    return [posixpath.normpath(posixpath.join(posixpath.dirname(header), name)) for name in relative] + absolute


def faults(layers: dict[str, set[str]], graph: dict[str, list[str]]) -> Iterator[str]:
    def part_of(header: str) -> str:
        if folder := posixpath.dirname(header):
            return folder + "/"
        return header if header in layers else "*" + posixpath.splitext(header)[1]

    parts = {part_of(header) for header in graph}
    yield from (f"{part} is in only one of the table and the tree" for part in sorted(parts ^ layers.keys()))
    for header, included in sorted(graph.items()):
        for other in included:
            if part_of(other) not in layers.get(part_of(header), parts):
                yield f"{header} includes {other}, but {part_of(header)} does not build on {part_of(other)}"
    # An .inl file is the end of its header, which it includes only so that it also compiles alone.
    edges = {
        name: [other for other in included if posixpath.splitext(other)[0] + ".inl" != name]
        for name, included in graph.items()
    }
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        yield "these include one another: " + ", ".join(error.args[1])


if __name__ == "__main__":
    includes = {header: includes_of(header, text) for header, text in headers().items()}
    report(faults(read_layers(Page.read("docs/contributing.md")), includes))
