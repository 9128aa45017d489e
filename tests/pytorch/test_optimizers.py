"""200 steps of each fused optimiser, against torch's sparse ones, and against FBGEMM's where it is installed."""

import os
from functools import cache
from itertools import product
from pathlib import Path

import pytest
import torch
from strew_torch._build import build
from training.jobs import BATCH, OPTIMIZERS, Settings, real_job, seeded_job
from training.trainers import ByStrew, ByTorch

BAGS = Path(os.environ.get("STREW_DATA_DIR") or Path(__file__).parents[3] / "shared" / "data") / "bags"
SOURCES, DECAYS = ("seeded_bags", "real_bags"), (0, 0.05)
TOLERANCES = {torch.float64: 1e-10, torch.float32: 1e-4}  # of a difference, over the largest value in its array


def pytest_generate_tests(metafunc):
    """By default, each optimiser decays on one kind of bags, and only doubles are compiled."""
    if "dtype" not in metafunc.fixturenames:
        return
    cases = product(OPTIMIZERS, SOURCES, DECAYS, TOLERANCES)
    if not metafunc.config.getoption("all_types"):
        pairs = product(enumerate(OPTIMIZERS), enumerate(SOURCES))
        cases = ((optimizer, bags, DECAYS[(j + k) % 2], torch.float64) for (j, optimizer), (k, bags) in pairs)
    metafunc.parametrize(("optimizer", "bags", "decay", "dtype"), list(cases), ids=str)


@pytest.fixture(scope="module", autouse=True)
def kernels():
    build(["make_tables-float64", "embedding_bags-gathered-float64-int64-sum", "embedding_bags_update-float64-int64"])


@cache
def job_on(bags):
    if bags == "seeded_bags":
        with torch.random.fork_rng():
            return seeded_job()
    if not BAGS.is_dir():
        pytest.skip(f"no data in {BAGS}")
    return real_job(BAGS)


def largest_difference(actual, expected):
    pairs = zip(actual, expected, strict=True)
    return torch.tensor([0, *(((a - b).abs().max() / b.abs().max()).item() for a, b in pairs)]).max().item()


def compare(peer, job, settings, dtype):
    tables = [torch.rand(shape, dtype=dtype) * 0.2 - 0.1 for shape in job.shapes]
    ours, theirs = ByStrew(job, settings, tables), peer(job, settings, tables)
    for ids, offsets in job.batches():
        targets = torch.randn(BATCH, sum(job.shapes[k][1] for k in job.table_of_feature), dtype=dtype)
        ours.step(ids, offsets, targets)
        theirs.step(ids, offsets, targets)

    for table, start in zip(ours.tables, tables, strict=True):
        assert largest_difference([table], [start]) > 0.1, "the steps hardly changed a table"
    states = ([state for states in trainer.states for state in states] for trainer in (ours, theirs))
    differences = {"tables": largest_difference(ours.tables, theirs.tables), "states": largest_difference(*states)}
    print(differences)  # pytest -rP shows them.
    assert all(difference <= TOLERANCES[dtype] for difference in differences.values()), differences


def test_steps_are_those_of_torch(optimizer, bags, decay, dtype):
    compare(ByTorch, job_on(bags), Settings(optimizer, decay), dtype)


@pytest.mark.parametrize("bags", SOURCES)
@pytest.mark.parametrize("optimizer", ["sgd", "adagrad", "rowwise_adagrad"])
def test_steps_are_those_of_fbgemm(optimizer, bags):
    """On a CPU it has no Adam, and it ignores weight decay in a table that is not shared."""
    pytest.importorskip("fbgemm_gpu")
    from training.by_fbgemm import ByFbgemm

    compare(ByFbgemm, job_on(bags), Settings(optimizer, decay=0), torch.float32)
