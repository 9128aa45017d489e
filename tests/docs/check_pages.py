"""Links lead somewhere, the README lists every page, quotations match their files, and no C++ escapes the tests."""

import re
from collections.abc import Iterator
from textwrap import dedent

from pages import ROOT, Page, all_pages, report

LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
BUILT_FOLDERS = ("examples/", "tests/examples/")
LANGUAGES = {"c", "cpp", "cuda", "cmake", "python", "sh", "text"}


def anchors(page: Page) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.prose(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Page) -> Iterator[str]:
    for file, anchor in LINK.findall(page.prose()):
        target = (ROOT / page.name).parent / file if file else ROOT / page.name
        if not target.exists():
            yield f"{page.name}: there is no {file}"
        elif anchor and anchor not in anchors(Page.read(str(target))):
            yield f"{page.name}: there is no heading for {file}#{anchor}"


def quotes(source: str, text: str) -> bool:
    """Whether the text is consecutive lines of the source, but for their common indentation."""
    lines = source.splitlines(keepends=True)
    count = text.count("\n")
    return any(dedent("".join(lines[first : first + count])) == text for first in range(len(lines)))


def unchecked_code(page: Page) -> Iterator[str]:
    for block in page.blocks():
        where = f"{page.name}:{block.line}"
        if block.language not in LANGUAGES:
            yield f"{where}: the language of a block must be one of {sorted(LANGUAGES)}"
        elif block.source and not (block.source.startswith(BUILT_FOLDERS) and (ROOT / block.source).is_file()):
            yield f"{where}: {block.source} is no file in {' or '.join(BUILT_FOLDERS)}"
        elif block.source and not quotes((ROOT / block.source).read_text(encoding="utf-8"), block.text):
            yield f"{where}: this differs from {block.source}"


def faults(pages: list[Page]) -> Iterator[str]:
    readme, *others = pages
    listed = {file for file, _ in LINK.findall(readme.prose())}
    yield from (f"{readme.name}: no link to {page.name}" for page in others if page.name not in listed)
    for page in [*pages, Page.read("CHANGELOG.md")]:
        yield from broken_links(page)
        yield from unchecked_code(page)


if __name__ == "__main__":
    report(faults(all_pages()))
