"""Runs the Python examples of a page under docs/, as one program."""

import re
from pathlib import Path


def run_examples(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no example"
    exec(compile("\n".join(blocks), page, "exec"), {})
