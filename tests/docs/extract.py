"""Writes the manual's examples as one program. Usage: extract.py cpp|cuda FILE"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import Block, Page, all_pages

IS = re.compile(r"// (\S+) is (\{.*\}|-?[\d.]+)")
THROWS = re.compile(r'// throws (\S+) (".*")')
LOOKS_LIKE_A_RESULT = re.compile(r"//.*\b(is *[-{\d]|throws\b)", re.IGNORECASE)


def checked_lines(page: Page, block: Block) -> list[str]:
    """The block, line for line, with a check in place of each result that it states."""
    lines = block.text.splitlines()
    for k, line in enumerate(lines):
        where = f"{page.name}:{block.line + k}"
        if found := IS.fullmatch(line):
            lines[k] = f'strew_test::expect_values("{where}", {found[1]}, {{{found[2].strip("{}")}}});'
        elif found := THROWS.fullmatch(line):
            lines[k - 1] = f"strew_test::expect_error<{found[1]}>([&] {{ {lines[k - 1]}"
            lines[k] = f'}}, "{where}", {found[2]});'
        elif LOOKS_LIKE_A_RESULT.search(line):
            sys.exit(f"{where}: this seems to state a result, but not in a form that is checked")
    return [f'#line {block.line} "{page.name}"', *lines]


def page_code(page: Page, blocks: list[Block], namespace: str) -> Iterator[str]:
    includes = [block for block in blocks if block.text.startswith("#include")]
    types = [block for block in blocks if block.text.startswith(("struct", "template"))]
    body = [line for block in blocks if block not in includes + types for line in checked_lines(page, block)]
    if not any(line.startswith("strew_test::expect") for line in body):
        sys.exit(f"{page.name}: the examples state no result")
    for block in includes:
        yield from checked_lines(page, block)
    yield f"namespace {namespace} {{"
    for block in types:
        yield from checked_lines(page, block)
    yield from ["void run() {", *body, "}", "}"]


def program(language: str) -> Iterator[str]:
    yield from ["#include <vector>", "#include <strew/strew.hpp>", '#include "expect.hpp"']
    runs = []
    for number, page in enumerate(all_pages()):
        if blocks := [block for block in page.blocks() if block.language == language and not block.source]:
            yield from page_code(page, blocks, f"page_{number}")
            runs.append(f"page_{number}::run")
    yield f"int main() {{ return strew_test::run_pages({{{', '.join(runs)}}}); }}"


def main() -> None:
    text = "\n".join(program(sys.argv[1])) + "\n"
    Path(sys.argv[2]).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
