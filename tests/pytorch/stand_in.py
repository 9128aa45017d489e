"""A program for torch_scatter. It saves its results in a folder, for test_stand_in.py to compare.

With a second folder, it also runs the model that was saved there.
"""

import importlib
import inspect
import sys
from importlib.util import find_spec
from pathlib import Path

import torch
import torch_scatter
from calls import without_kernels
from torch_scatter.composite.logsumexp import scatter_logsumexp
from torch_scatter.segment_csr import segment_csr
from torch_scatter.testing import devices, dtypes, grad_dtypes, reductions, tensor
from torch_scatter.utils import broadcast

HAS_SCRIPT = hasattr(torch.jit, "script")
MODULES = ("scatter", "segment_coo", "segment_csr", "composite", "composite.softmax", "composite.std")
INDEX, INDPTR = torch.tensor([0, 0, 1, 1, 1, 3]), torch.tensor([0, 2, 5, 5, 6])
FUNCTIONS = sorted(name for name in torch_scatter.__all__ if name.startswith(("scatter", "segment", "gather")))


def arguments_of(name, src):
    ids = INDPTR if name.endswith("csr") else INDEX
    return (src[:4], ids) if name.startswith("gather") else (src, ids)


def usual_calls():
    src = torch.randn(6, dtype=torch.float64, requires_grad=True)
    for name in FUNCTIONS:
        function = getattr(torch_scatter, name)
        for way in (function, torch.jit.script(function) if HAS_SCRIPT else function):
            out = way(*arguments_of(name, src))
            values = out[0] if isinstance(out, tuple) else out
            gradient = torch.autograd.grad(values.sin().sum(), src)[0]
            yield name, out, gradient[:5]  # The original's deviation of one item has no gradient.
        yield name, [(each.name, str(each.default)) for each in inspect.signature(function).parameters.values()]
    for name in ("scatter_mul", "scatter_max", "scatter_sum"):
        yield name, getattr(torch.ops.torch_scatter, name)(src, INDEX, 0, None, None)
    yield "gather_csr", torch.ops.torch_scatter.gather_csr(src[:4], INDPTR, None)


def changes_in_place():
    """Of the items and of the result, before the backward pass. The original's product allows neither."""
    leaf = torch.randn(6, dtype=torch.float64, requires_grad=True)
    for name in sorted(set(FUNCTIONS) - {"scatter_mul"}):
        out = getattr(torch_scatter, name)(*arguments_of(name, src := leaf * 1))
        src.add_(1)
        values = out[0] if isinstance(out, tuple) else out
        if name != "scatter_std":  # The original's gradient reads that result.
            values.mul_(2)
        yield f"{name} in place", torch.autograd.grad(values.sin().sum(), leaf)[0][:5]


def edge_cases():
    lowest = torch.finfo(torch.float64).min
    masked = torch.tensor([-torch.inf, lowest, 1, -torch.inf, 2, -torch.inf], dtype=torch.float64)
    for reduce, src in (("max", masked), ("min", -masked)):
        yield reduce, getattr(torch_scatter, f"scatter_{reduce}")(src, INDEX)
        yield reduce, getattr(torch_scatter, f"segment_{reduce}_coo")(src, INDEX)[0]
        yield reduce, torch_scatter.scatter(src, INDEX, reduce=reduce), segment_csr(src, INDPTR, reduce=reduce)
    yield "logsumexp", scatter_logsumexp(masked[2:], INDEX[2:])
    integers = torch.tensor([-1, -2, 1, 2, 2, -7], dtype=torch.int8)
    for name in ("scatter_mean", "segment_mean_coo", "segment_mean_csr"):
        yield name, getattr(torch_scatter, name)(*arguments_of(name, integers))
    yield "mean into out", segment_csr(integers, INDPTR, integers[:4].clone(), "mean")
    for reduce in reductions:
        yield "no offsets", segment_csr(torch.empty(0, 0, 3, dtype=torch.float64), INDPTR[:0], reduce=reduce)


def helpers():
    for shape, dim in (((3,), -2), ((2, 1), 1), ((2, 3, 4), 0), ((), 1)):
        yield "broadcast", broadcast(torch.randn(shape), torch.empty(2, 3, 4), dim)
    yield "testing", str((devices, dtypes, grad_dtypes, reductions)), tensor([1.5], torch.int32, devices[0])
    for name in MODULES:
        module = importlib.import_module(f"torch_scatter.{name}")
        own = {"composite.softmax": "softmax", "composite.std": "std"}.get(name, "")
        yield name, [each for each in FUNCTIONS if hasattr(module, each) and own in each]
    placeholder = importlib.import_module("torch_scatter.placeholder")
    yield "placeholder", [name for name in dir(placeholder) if name.endswith("_placeholder")]
    yield "version", torch_scatter.__version__, torch_scatter.cuda_version


class Model(torch.nn.Module):
    def forward(self, x, index, indptr):
        return torch_scatter.scatter_max(x, index, 0)[0] + torch_scatter.segment_csr(x, indptr, reduce="mean")


class Network(torch.nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer.double()

    def forward(self, x, edges):
        return self.layer(x, edges)


def layers_of_pyg():
    from torch_geometric.nn import AGNNConv, SAGEConv
    from torch_geometric.typing import WITH_TORCH_SCATTER
    from torch_geometric.utils import softmax

    assert WITH_TORCH_SCATTER
    x, edges = torch.randn(4, 3, dtype=torch.float64), torch.stack([INDEX.flip(0), INDEX])
    for layer in (Network(AGNNConv()), Network(SAGEConv(3, 2, "max"))):
        yield "layer", torch.jit.script(layer)(x, edges)
    yield "softmax", softmax(x.new_tensor([-torch.inf, -torch.inf, 1, 2, 3, 4]), ptr=INDPTR)


def results(folder, other=None):
    torch.manual_seed(0)
    arguments = torch.randn(6, 2, dtype=torch.float64), INDEX, INDPTR
    found = [*usual_calls(), *changes_in_place(), *edge_cases(), *helpers()]
    found.append(("fx", torch.fx.symbolic_trace(Model())(*arguments)))
    if HAS_SCRIPT and find_spec("torch_geometric"):
        found += layers_of_pyg()
    if HAS_SCRIPT:
        torch.jit.trace(Model(), arguments).save(folder / "traced.pt")
        torch.jit.script(Model()).save(folder / "scripted.pt")
        for file in (folder / "traced.pt", (other or folder) / "traced.pt", (other or folder) / "scripted.pt"):
            found.append((file.name, torch.jit.load(file)(-arguments[0], INDEX, INDPTR)))
    return found


if __name__ == "__main__":
    folders = [Path(word) for word in sys.argv[1:]]
    by_kernels = results(*folders)
    with without_kernels():
        by_torch = results(*folders)
    torch.save((torch_scatter.__file__, by_kernels + by_torch), folders[0] / "results.pt")
