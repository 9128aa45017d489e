"""A trainer has `tables`, a list of `states` for each, and step(ids, offsets, targets).

A step lowers half the squared error of the bags' sums, so that any difference feeds back into later gradients.
"""

import ctypes
from ctypes import byref, c_double, c_int, c_int64
from pathlib import Path

import torch
from strew_torch._arguments import Array, packed
from strew_torch._build import INCLUDES, run_compiler

from .jobs import BATCH, OPTIMIZERS


def compile_step(dtype, directory):
    real, library = {torch.float32: "float", torch.float64: "double"}[dtype], directory / "step.so"
    source = Path(__file__).with_name("step.cpp")
    result = run_compiler(f"-DSTREW_TEST_REAL={real}", *INCLUDES, "-shared", source, "-o", library)
    assert result.returncode == 0, result.stderr
    return ctypes.CDLL(str(library))


def blank_states(table, optimizer):
    if optimizer == "rowwise_adagrad":
        return [table.new_zeros(len(table), 1)]
    return [torch.zeros_like(table) for _ in range({"sgd": 0, "adagrad": 1, "adam": 2}[optimizer])]


class ByStrew:
    def __init__(self, job, settings, tables, library):
        self.tables = [table.clone() for table in tables]
        self.states = [blank_states(table, settings.optimizer) for table in tables]
        sets = [self.tables, *zip(*self.states, strict=True)]
        arrays = [Array.of(tensors[k]) for tensors in sets for k in job.table_of_feature]
        self._model = c_int64(len(job.table_of_feature)), ctypes.pointer((Array * len(arrays))(*arrays))
        self._settings, self._library, self._steps = settings, library, 0

    def step(self, ids, offsets, targets):
        self._steps += 1
        out, settings = torch.full_like(targets, torch.nan), self._settings
        rule = c_int(OPTIMIZERS.index(settings.optimizer)), c_int64(self._steps)
        numbers = map(c_double, (settings.rate, settings.epsilon, settings.decay))
        call = packed(*self._model, *map(Array.of, (ids, offsets, out)), *rule, *numbers)
        self._library.pool(byref(call))
        out -= targets
        self._library.update(byref(call))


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
