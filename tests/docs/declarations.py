"""Finds what the headers declare for users. It follows braces, and relies on the headers' style for the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

NOT_CODE = re.compile(r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|^#(?:.*\\\n)*.*""", re.MULTILINE)

# Classes in detail that users reach through a public name, and so call the members of.
REACHED_THROUGH = {
    "float16": "half",
    "spread": "variance",
    "sequenced_policy": "seq",
    "parallel_policy": "par",
    "policy": "cuda::par",
}


@dataclass(frozen=True)
class Declaration:
    name: str  # Without strew::
    parameters: tuple[str, ...] | None = None  # Of a function
    owner: str = ""  # Of a member


def without_nested(text: str, opening: str, closing: str) -> str:
    innermost = re.compile(f"[{opening}][^{opening}{closing}]*[{closing}]")
    while innermost.search(text):
        text = innermost.sub(" ", text)
    return text


def statements(code: str) -> Iterator[tuple[str, str | None]]:
    """What stands before each semicolon or pair of braces at the outermost level, and what those braces hold."""
    start = opened = braces = parentheses = 0
    for found in re.finditer(r"[;{}()]", code):
        mark, at = found[0], found.start()
        parentheses += (mark == "(") - (mark == ")")
        if parentheses > 0:
            continue
        braces += (mark == "{") - (mark == "}")
        if mark == "{" and braces == 1:
            opened = at
        elif mark in ";}" and braces == 0:
            yield (code[start:at], None) if mark == ";" else (code[start:opened], code[opened + 1 : at])
            start = at + 1


def declared(head: str) -> tuple[str, tuple[str, ...] | None]:
    """The name that a statement declares, which is empty if it has none of its own, and a function's parameters."""
    head = without_nested(re.sub(r"\[\[.*?\]\]|\b(alignas|decltype)\(.*?\)", "", head), "<", ">").strip()
    if re.search(r"\b(friend|operator|static_assert)\b|->|\busing \w+::|^[^=(]*::\w+\(", head):
        return "", None
    if found := re.search(r"\b(?:class|struct|enum|union|using) +(?!class)(\w+)", head):
        return found[1], None
    if found := re.match(r"[^=(]*?(\w+)\((.*)\)", head, re.DOTALL):
        parameters = [re.findall(r"\w+", each.split("=")[0]) for each in found[2].split(",")]
        return found[1], tuple(words[-1] for words in parameters if words)
    name = re.findall(r"[\w:]+", head.split("=")[0])[-1:]
    return (name[0] if name and "::" not in name[0] else ""), None


def members(head: str, body: str, name: str, owner: str) -> Iterator[Declaration]:
    is_public = not re.search(rf"\bclass {name}\b", head)
    for member_head, _ in statements(body):
        *labels, text = re.split(r"\b(public|protected|private):", member_head)
        is_public = labels[-1] == "public" if labels else is_public
        member, _ = declared(text)
        if is_public and member not in ("", name):
            yield Declaration(member, owner=owner)


def in_scope(code: str, scope: list[str]) -> Iterator[Declaration]:
    for head, body in statements(code):
        if found := re.fullmatch(r"\s*(inline )?namespace ([\w:]+)\s*", head):
            yield from in_scope(body or "", scope if found[1] else scope + found[2].split("::"))
            continue
        name, parameters = declared(head)
        if not name or scope[:1] != ["strew"]:
            continue
        owner = REACHED_THROUGH.get(name, "") if "detail" in scope else "::".join([*scope[1:], name])
        if "detail" not in scope:
            yield Declaration(owner, parameters)
        if owner and body and parameters is None and re.search(rf"\b(class|struct) {name}\b", head):
            yield from members(head, body, name, owner)


def public_declarations(header: str) -> Iterator[Declaration]:
    yield from in_scope(NOT_CODE.sub("", header), [])
    yield from (Declaration(macro) for macro in re.findall(r"\bSTREW_(?!DETAIL_)\w+", header))
