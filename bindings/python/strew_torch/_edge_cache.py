"""The caches that sort each list of edges once.

Operators take a graph as its edge_index and its numbers of nodes, so to torch they are plain functions of tensors,
which it can compile, export and save. Their bodies find the sorted edges through `sorted_edges`.
"""

from __future__ import annotations

import ctypes
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from . import _kernels
from ._checks import check_edge_index
from ._library import load
from ._native import run
from ._tensors import padded_to

MOST_COPIES = 4  # of one edge_index, each for other numbers of nodes


class SortedEdges:
    """A strew_graph, which numbers the edges by target. It holds no reference to the edge_index."""

    def __init__(self, edge_index: Tensor, sources: int, targets: int) -> None:
        self.handle = ctypes.c_void_p()
        self.order = edge_index.new_empty(edge_index.shape[1])
        run("make_graph-int64", 0, *edge_index, sources, targets, self.order, ctypes.pointer(self.handle))
        free = load("make_graph-int64").strew_free_graph
        weakref.finalize(self, free, ctypes.c_void_p(self.handle.value)).atexit = False
        self.degree: Tensor | None = None

    @cached_property
    def inverse(self) -> Tensor:
        """The graph's number of each of the caller's edges."""
        numbers = torch.arange(len(self.order), device=self.order.device)
        return torch.empty_like(numbers).scatter_(0, self.order, numbers)

    def in_graph_order(self, per_edge: Tensor) -> Tensor:
        """The copy is kept for a tensor that `constant` has marked."""
        copies: dict[SortedEdges, Tensor] = getattr(per_edge, "strew_in_order", {})
        if self not in copies:
            copies[self] = rows_at(per_edge, self.order)
        return copies[self]

    def in_caller_order(self, per_edge: Tensor) -> Tensor:
        return rows_at(per_edge, self.inverse)


def rows_at(values: Tensor, ids: Tensor) -> Tensor:
    return _kernels.gather(values, padded_to(ids, values.dim()), "index", 0, len(ids))


def check_ids(edge_index: Tensor, counts: tuple[int, int]) -> None:
    for row, count in enumerate(counts if edge_index.numel() else ()):
        ids = edge_index[row]
        least, greatest = map(int, ids.aminmax())
        if least < 0 or greatest >= count:
            k = int(((ids < 0) | (ids >= count)).nonzero()[0])
            message = f"edge_index[{row}, {k}] = {int(ids[k])} is out of range: ids must be in [0, {count})"
            if row == 1 and least >= 0 and counts[0] == count:
                message += ". For more targets than sources, use Graph(edge_index, (sources, targets))"
            raise IndexError(message)


def description_of(edge_index: Tensor, counts: tuple[int, int]) -> tuple[object, ...]:
    """Tells a graph's own edge_index from another view of its storage, or from the same after a change."""
    return edge_index._version, edge_index.dtype, edge_index.shape, edge_index.stride(), counts


def own_copy(edge_index: Tensor, counts: tuple[int, int]) -> Tensor:
    """A graph's checked copy. The sorted edges hang on its storage, so they last as long as autograd keeps that."""
    with torch.inference_mode(False):  # The graph may outlive that mode, and then be saved for a backward pass.
        own = torch.empty(edge_index.shape, dtype=torch.int64, device=edge_index.device)
        own.copy_(edge_index)
    check_ids(own, counts)
    storage = own.untyped_storage()
    storage.strew_owner, storage.strew_sorted = description_of(own, counts), None
    return own


@dataclass
class Copy:
    """What is kept for a caller's edge_index."""

    version: int | None  # of the caller's tensor
    edge_index: Tensor
    graph: object = None  # a Graph around it, once one is asked for


# For each edge_index that is alive, its copies by their numbers of nodes. The one that was used last comes last.
COPIES = WeakIdKeyDictionary()


def copy_of(edge_index: Tensor, counts: tuple[int, int], *, trusts_version: bool) -> Copy:
    """Makes one only for new numbers of nodes, or when the ids have changed.

    A tensor's version misses changes through NumPy or `.data`, so the ids are compared too. Only on a GPU, where that
    would wait for the device, may the version be trusted.
    """
    version = None if edge_index.is_inference() else edge_index._version
    is_trusted = trusts_version and version is not None and not edge_index.is_cpu
    copies = {its: copy for its, copy in COPIES.get(edge_index, {}).items() if copy.version == version}
    found: Copy | None = copies.pop(counts, None)
    if found is not None and not (is_trusted or has_same_ids(found.edge_index, edge_index)):
        found, copies = None, {}
    if found is None:
        check_edge_index(edge_index)
        found = Copy(version, own_copy(edge_index, counts))
    COPIES[edge_index] = dict([*copies.items(), (counts, found)][-MOST_COPIES:])
    return found


memcmp = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)(
    ("memcmp", ctypes.CDLL(None))
)


def has_same_ids(own: Tensor, given: Tensor) -> bool:
    if own.shape != given.shape or own.device != given.device:
        return False
    if type(given) is Tensor and given.is_cpu and given.dtype == own.dtype and given.is_contiguous():
        return not memcmp(own.data_ptr(), given.data_ptr(), own.nbytes)  # torch.equal compares one at a time.
    return bool(torch.equal(own, given.long()))


def sorted_edges(edge_index: Tensor, sources: int, targets: int) -> SortedEdges:
    """For the bodies of operators."""
    storage, counts = edge_index.untyped_storage(), (sources, targets)
    if not hasattr(storage, "strew_owner") or storage.strew_owner != description_of(edge_index, counts):
        # Compiled code reuses its buffers without a new version.
        edge_index = copy_of(edge_index, counts, trusts_version=False).edge_index
        storage = edge_index.untyped_storage()
    if storage.strew_sorted is None:
        with torch.inference_mode(False):
            storage.strew_sorted = SortedEdges(edge_index, sources, targets)
    return cast(SortedEdges, storage.strew_sorted)
