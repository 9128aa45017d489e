"""The reference lists exactly the public names, with their parameters, and docs/migrating.md calls no others.

A name starts a code span in a table's first column. A member is spelled `.member` in the section of its class.
"""

import re
from collections.abc import Iterator

from declarations import Declaration, public_declarations
from pages import ROOT, Page, code_spans, headers, report, table_rows

ENTRY = re.compile(r"([A-Za-z][\w:]*)(?:<.*>)?(?:\((.*)\))?")


def cmake_options() -> set[Declaration]:
    files = [ROOT / "CMakeLists.txt"]
    for folder in ("bench", "bindings", "cmake", "examples", "tests"):
        files += [*(ROOT / folder).rglob("CMakeLists.txt"), *(ROOT / folder).rglob("*.cmake")]
    pattern = re.compile(r"\boption\((\w+)|\bset\((STREW_\w+)\s[^()]*\sCACHE\s+(?!INTERNAL)")
    return {Declaration("".join(name)) for file in files for name in pattern.findall(file.read_text(encoding="utf-8"))}


def entries(section: str) -> list[Declaration]:
    spans = [span for row in table_rows(section) for span in code_spans(row[0])]
    found = filter(None, map(ENTRY.fullmatch, spans))
    return [Declaration(entry[1], None if entry[2] is None else tuple(re.findall(r"\w+", entry[2]))) for entry in found]


def spelled_out(parameters: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("options" if parameter == "opts" else parameter for parameter in parameters)


def name_faults(declared: set[Declaration], listed: list[Declaration]) -> Iterator[str]:
    names = {each.name for each in declared if not each.owner}
    listed_names = {each.name for each in listed}
    yield from (f"{name} is missing" for name in names - listed_names)
    yield from (f"{name} does not exist" for name in listed_names - names)

    functions = {(each.name, spelled_out(each.parameters)) for each in declared if each.parameters is not None}
    calls = {(each.name, each.parameters) for each in listed if each.parameters is not None}
    for name, parameters in calls - functions:
        if any(name == function for function, _ in functions):
            yield f"there is no {name}({', '.join(parameters)})"
    for name, parameters in functions - calls:  # Overloads that differ only in their types share an entry.
        if not any(name == call and len(parameters) == len(given) for call, given in calls):
            yield f"{name}({', '.join(parameters)}) is missing"


def member_faults(declared: set[Declaration], section: str) -> Iterator[str]:
    owners = {entry.name for entry in entries(section)}
    members = {each.name for each in declared if each.owner in owners}
    listed = set(re.findall(r"`\.(\w+)", section))
    heading = section.splitlines()[0]
    yield from (f"under {heading}, the member .{name} is missing" for name in members - listed)
    yield from (f"under {heading}, the member .{name} does not exist" for name in listed - members)


def faults(reference: Page, migrating: Page) -> Iterator[str]:
    declared = cmake_options().union(*map(public_declarations, headers().values()))
    found = list(name_faults(declared, entries(reference.text)))
    for section in reference.text.split("\n## "):
        found += member_faults(declared, section)
    yield from (f"{reference.name}: {fault}" for fault in sorted(found))

    names = {each.name for each in declared}
    for row in table_rows(migrating.text):
        for span in code_spans(row[1]):
            if "=" not in span and re.split(r"[({]", span)[0] not in names:
                yield f"{migrating.name}: strew has no {span}"


if __name__ == "__main__":
    report(faults(Page.read("docs/reference.md"), Page.read("docs/migrating.md")))
