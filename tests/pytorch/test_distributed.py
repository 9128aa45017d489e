"""EmbeddingBags under torch.distributed. Run as a program, this file is one of two ranks."""

import copy
import os
import subprocess
import sys

import pytest
import strew_torch as st
import torch
from torch import distributed
from torch.testing import assert_close

pytestmark = pytest.mark.skipif(not distributed.is_available(), reason="This torch has no torch.distributed.")
OFFSETS = torch.tensor([0, 2])


class Model(torch.nn.Module):
    def __init__(self, optimizer="adam"):
        super().__init__()
        self.bags, self.dense = st.EmbeddingBags([(4, 2)], optimizer=optimizer), torch.nn.Linear(2, 1)

    def forward(self, ids):
        pooled = self.bags(ids, OFFSETS)
        return pooled.sum() + self.dense(pooled.detach()).sum()


def train_as(rank, store):
    distributed.init_process_group("gloo", store=distributed.FileStore(store, 2), rank=rank, world_size=2)
    torch.manual_seed(rank)
    model = Model()
    alone, parallel = copy.deepcopy(model), torch.nn.parallel.DistributedDataParallel(model)
    for _ in range(3):
        for each in (alone, parallel):
            each(torch.tensor([rank, 3])).backward()
    assert_close(model.bags.state_dict(), alone.bags.state_dict(), rtol=0, atol=0)
    gradients = [torch.empty(1, 2), torch.empty(1, 2)]
    distributed.all_gather(gradients, model.dense.weight.grad)
    assert_close(*gradients)
    distributed.destroy_process_group()


def test_each_rank_keeps_its_own_updates(tmp_path):
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [subprocess.Popen([sys.executable, __file__, rank, tmp_path / "store"], env=environment) for rank in "01"]
    try:
        assert [rank.wait(120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()


@pytest.mark.parametrize("optimizer", ["rowwise_adagrad", "adam"])
def test_a_distributed_checkpoint_has_tables_and_states(optimizer):
    from torch.distributed.checkpoint.state_dict import get_model_state_dict, set_model_state_dict

    model, loaded = Model(optimizer), Model(optimizer)
    model(torch.tensor([0, 3])).backward()
    assert_close(get_model_state_dict(model.bags), dict(model.bags.state_dict()))
    set_model_state_dict(loaded, get_model_state_dict(model))
    assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


if __name__ == "__main__":
    train_as(int(sys.argv[1]), sys.argv[2])
