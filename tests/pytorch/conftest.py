import os
import sys
from collections import Counter
from importlib.util import find_spec

import pytest
import torch
from peers.variants import FULL, QUICK
from strew_torch._build import build
from strew_torch._catalog import kernels_of

CASES_PER_TEST = 500
TALLY = Counter()

# With bindings/python on the path, the stand-in's folder would pass for an empty torch_scatter.
if getattr(find_spec("torch_scatter"), "origin", None) is None:
    sys.modules["torch_scatter"] = None
    collect_ignore = ["test_against_peers.py"]


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, default=2000, help="random calls to compare with the peers")
    parser.addoption("--seed", type=int, default=0, help="of the first; the others count on from it")
    parser.addoption("--all-types", action="store_true", help="draw from far more kernels")


def pytest_generate_tests(metafunc):
    if "seeds" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seed"), metafunc.config.getoption("cases")
        seeds = range(first, first + count)
        metafunc.parametrize("seeds", [seeds[k : k + CASES_PER_TEST] for k in range(0, count, CASES_PER_TEST)], ids=str)


def pytest_terminal_summary(terminalreporter):
    for what, count in sorted(TALLY.items()):
        terminalreporter.write_line(f"{count:6} random calls {what}")


@pytest.fixture(scope="session", autouse=True)
def variants(request):
    """Compiled together, which is quicker than one by one on first use."""
    chosen = FULL if request.config.getoption("all_types") else QUICK
    build([kernel for variant in chosen for kernel in kernels_of(*variant)], len(os.sched_getaffinity(0)))
    return chosen


@pytest.fixture(autouse=True)
def seeded_on_one_thread():
    torch.manual_seed(0)
    torch.set_num_threads(1)


@pytest.fixture
def tally():
    return TALLY
