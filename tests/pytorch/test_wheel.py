"""What the installed wheel holds, and what it does not need."""

import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from strew_torch import _build, _catalog

pytestmark = pytest.mark.skipif((_build.PACKAGE / "c").is_symlink(), reason="this is a checkout, and not a wheel")

PYG_STEP = """
import pyg_models, strew_torch, torch
from torch_geometric.nn import GAT, GCN

for network in (GCN, GAT):
    model = strew_torch.pyg.accelerate(network(4, 4, 2))
    with torch.autocast("cpu"):
        model(torch.ones(3, 4), torch.tensor([[0, 1], [1, 2]])).sum().backward()
    assert all(route.is_fused for route in strew_torch.pyg.report(model).values())
"""


@pytest.mark.parametrize(
    "program", [[Path(__file__).with_name("every_function.py")], ["-c", PYG_STEP]], ids=["functions", "pyg"]
)
def test_the_usual_types_need_no_compiler(program, tmp_path):
    environment = {**os.environ, "PATH": "", "CXX": "no-such-compiler", "STREW_TORCH_CACHE": str(tmp_path / "cache")}
    words, here = [sys.executable, *program], Path(__file__).parent
    result = subprocess.run(words, env=environment, cwd=here, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "torch's own operations stand in" not in result.stderr
    assert not (tmp_path / "cache").exists()


def test_the_library_links_neither_torch_nor_python():
    assert _build.in_wheel() >= set(_catalog.prebuilt())
    listing = subprocess.check_output(["readelf", "--dynamic", _build.PACKAGE / "libstrew_c.so"], text=True)
    needed = set(re.findall(r"NEEDED.*\[lib([a-z_+]+)", listing))
    assert "c" in needed
    assert needed <= {"c", "m", "gcc_s", "stdc++", "c++", "gomp", "omp", "pthread"}


def test_it_has_a_licence_and_a_description_and_serves_any_python():
    wheel = metadata.distribution("strew-torch")
    assert "Permission is hereby granted" in wheel.read_text("licenses/LICENSE")
    assert "accelerate" in wheel.metadata.json["description"]
    assert "Tag: py3-none-" in wheel.read_text("WHEEL")
