"""A trainer has `tables`, a list of `states` for each, and step(ids, offsets, targets).

A step lowers half the squared error of the bags' sums, so that any difference feeds back into later gradients.
"""

import strew_torch as st
import torch

from .jobs import BATCH, OPTIMIZERS


class ByStrew:
    def __init__(self, job, settings, tables):
        numbers = {"lr": settings.rate, "eps": settings.epsilon, "weight_decay": settings.decay}
        self._module = st.EmbeddingBags(
            job.shapes,
            "sum",
            settings.optimizer,
            **numbers,
            feature_table_map=job.table_of_feature,
            dtype=tables[0].dtype,
        )
        self._module.tables = tables
        self.tables = self._module.tables
        self.states = [[states[k] for states in self._module.states.values()] for k in range(len(tables))]

    def step(self, ids, offsets, targets):
        out = self._module(ids, offsets)
        out.backward(out.detach() - targets)


class RowwiseAdagrad(torch.optim.Optimizer):
    """torch has none. The comparison with FBGEMM vouches for this one."""

    def __init__(self, tables, lr, eps):
        super().__init__(tables, {"lr": lr, "eps": eps})
        for table in tables:
            self.state[table]["sum"] = table.new_zeros(len(table), 1)

    @torch.no_grad()
    def step(self):
        for table, state in self.state.items():
            rows, gradients = table.grad.indices()[0], table.grad.values()
            state["sum"][rows] += gradients.square().mean(1, keepdim=True)
            table[rows] -= self.defaults["lr"] * gradients / (state["sum"][rows].sqrt() + self.defaults["eps"])


class ByTorch:
    def __init__(self, job, settings, tables):
        self.tables = [table.clone().requires_grad_() for table in tables]
        kinds = (torch.optim.SGD, torch.optim.Adagrad, RowwiseAdagrad, torch.optim.SparseAdam)
        epsilon = {} if settings.optimizer == "sgd" else {"eps": settings.epsilon}
        self._optimizer = kinds[OPTIMIZERS.index(settings.optimizer)](self.tables, lr=settings.rate, **epsilon)
        self._job, self._decay = job, settings.decay

    @property
    def states(self):
        states = (self._optimizer.state[table] for table in self.tables)
        return [[state[name] for name in ("sum", "exp_avg", "exp_avg_sq") if name in state] for state in states]

    def step(self, ids, offsets, targets):
        sums = []
        for feature, k in enumerate(self._job.table_of_feature):
            starts, end = offsets[feature * BATCH : (feature + 1) * BATCH], offsets[(feature + 1) * BATCH]
            bags = ids[starts[0] : end], self.tables[k], starts - starts[0]
            sums.append(torch.nn.functional.embedding_bag(*bags, mode="sum", sparse=True))
        out = torch.cat(sums, 1)
        gradients = torch.autograd.grad(out, self.tables, out.detach() - targets)
        for table, gradient in zip(self.tables, gradients, strict=True):
            table.grad = gradient.coalesce()
            # torch's optimisers refuse to decay beside a sparse gradient.
            table.grad.values().add_(table.detach()[table.grad.indices()[0]], alpha=self._decay)
        self._optimizer.step()
