"""The peers that join where they are installed: SciPy, SuiteSparse:GraphBLAS and pyg-lib.

They take torch's tensors and sparse matrices. Their own forms of these are made beforehand.
"""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from types import ModuleType

import torch

from .trial import Peers

FLOATS = (torch.float32, torch.float64)  # none of them has 16-bit types
MERGED_SHARE = 0.01  # GraphBLAS must merge repeated entries, and sits out where that would spare it more of the work

loaded: dict[str, ModuleType] = {}


def load(names: Sequence[str], threads: int) -> list[str]:
    """Returns the name and version of those that are there."""
    loaded.update((name, importlib.import_module(name)) for name in names if importlib.util.find_spec(name))
    versions = {name: f"{name.replace('_', '-')} {module.__version__}" for name, module in loaded.items()}
    if scipy := loaded.get("scipy"):
        versions["scipy"] = f"SciPy {scipy.__version__}"
    if graphblas := loaded.get("graphblas"):
        graphblas.init("suitesparse", blocking=True)
        graphblas.ss.config["nthreads"] = threads
        versions["graphblas"] = "SuiteSparse:GraphBLAS " + ".".join(map(str, graphblas.ss.about["library_version"]))
    return list(versions.values())


def scipy_product(matrix: torch.Tensor, rows: torch.Tensor, *, transposed: bool = False) -> Peers:
    """`matrix` is CSR or COO. SciPy shares the memory of `rows`."""
    if "scipy" not in loaded or rows.dtype not in FLOATS:
        return
    sparse = loaded["scipy"].sparse
    if matrix.layout == torch.sparse_csr:
        parts = matrix.values(), matrix.col_indices(), matrix.crow_indices()
        theirs = sparse.csr_array(tuple(part.numpy() for part in parts), matrix.shape)
    else:
        theirs = sparse.coo_array((matrix._values().numpy(), tuple(matrix._indices().int().numpy())), matrix.shape)
    theirs, dense = theirs.T if transposed else theirs, rows.view(len(rows), -1).squeeze(1).numpy()
    yield "SciPy product", lambda: torch.from_numpy(theirs @ dense)


def scipy_scatter(index: torch.Tensor, groups: int, items: torch.Tensor) -> Peers:
    """An index is a CSC matrix with one entry in each column."""
    if "scipy" in loaded and items.dtype in FLOATS:
        n = len(index)
        matrix = torch.sparse_csr_tensor(
            torch.arange(n + 1, dtype=torch.int32), index.int(), items.new_ones(n), (n, groups)
        )
        yield from scipy_product(matrix, items, transposed=True)


def graphblas_product(matrix: torch.Tensor, rows: torch.Tensor, reducer: str, *, transposed: bool = False) -> Peers:
    """`matrix` is CSR, and for a maximum its values are ignored. GraphBLAS copies `rows`, once."""
    if "graphblas" not in loaded or rows.dtype not in FLOATS or reducer not in ("sum", "max"):
        return
    gb, values = loaded["graphblas"], matrix.values()
    entries = torch.repeat_interleave(matrix.crow_indices().diff()).numpy(), matrix.col_indices().numpy()
    shape = {"nrows": matrix.shape[0], "ncols": matrix.shape[1]}
    sparse = gb.Matrix.from_coo(*entries, values.numpy(), dup_op=gb.binary.plus, **shape)
    if sparse.nvals < (1 - MERGED_SHARE) * len(values):
        return
    sparse, array = sparse.T if transposed else sparse, rows.view(len(rows), -1).squeeze(1).numpy()
    kind = gb.Vector if array.ndim == 1 else gb.Matrix
    dense, out = kind.from_dense(array), kind(sparse.dtype, sparse.nrows, *array.shape[1:])
    add, semiring, start = (
        (gb.binary.plus, gb.semiring.plus_times, 0.0)
        if reducer == "sum"
        else (gb.binary.max, gb.semiring.max_second, -torch.inf)
    )
    product = semiring(sparse @ dense)

    def call() -> Callable[[], torch.Tensor]:
        out() << start  # its fastest kernels accumulate into a full result
        out(add) << product
        return lambda: torch.from_numpy(out.to_dense())

    yield "GraphBLAS", call


def pyg_softmax(items: torch.Tensor, offsets: torch.Tensor) -> Peers:
    if "pyg_lib" in loaded and items.dtype in FLOATS:
        offsets = offsets.long()
        yield "pyg-lib softmax_csr", lambda: torch.ops.pyg.softmax_csr(items, offsets, 0)


def pyg_softmax_backward(out: torch.Tensor, grad_out: torch.Tensor, offsets: torch.Tensor) -> Peers:
    if "pyg_lib" in loaded and out.dtype in FLOATS:
        offsets = offsets.long()
        yield "pyg-lib softmax_csr_backward", lambda: torch.ops.pyg.softmax_csr_backward(out, grad_out, offsets, 0)
