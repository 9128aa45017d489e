"""The stand-in for torch_scatter runs a program as the original does. It has the same name, so it needs a process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves

PROGRAM = Path(__file__).with_name("stand_in.py")
DISTRIBUTION = Path(__file__).parents[2] / "bindings/python/torch_scatter"


def by_stand_in(*folders):
    path = os.pathsep.join([str(DISTRIBUTION), *filter(None, [os.environ.get("PYTHONPATH")])])
    done = subprocess.run(
        [sys.executable, PROGRAM, *folders], env={**os.environ, "PYTHONPATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    file, results = torch.load(folders[0] / "results.pt")
    assert Path(file).is_relative_to(DISTRIBUTION)
    return results


def test_a_program_gives_the_results_of_the_original(tmp_path_factory):
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    if sys.modules.get("torch_scatter", True) is None:
        by_stand_in(ours)
        pytest.skip("The program ran, but there is no original to compare with.")
    from stand_in import results

    expected = results(theirs) * 2  # With the kernels, and with the fallback
    for (name, *actual), (_, *wanted) in zip(by_stand_in(ours, theirs), expected, strict=True):
        for one, other in zip(tree_leaves(actual), tree_leaves(wanted), strict=True):
            if torch.is_tensor(other):  # The original's deviation has an epsilon.
                assert_close(one, other, rtol=1e-5, atol=1e-6, msg=lambda text, name=name: f"{name}: {text}")
            else:
                assert one == other, name
