"""Each family's operands, reference and peers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from gpu.timing import references, torch_peers
from gpu.timing.contenders import Contender, cusparse, kernel, sum_by_key
from gpu.timing.data import Data, Operands

Peers = Mapping[str, Contender]


@dataclass(frozen=True)
class Tolerance:
    """A peer's is loose, since most add a whole group in one chain."""

    own: float
    peer: float


FLOAT, BFLOAT16 = Tolerance(1e-4, 1e-2), Tolerance(2**-7, 0.25)


@dataclass(frozen=True)
class Family:
    operands: Callable[[Data], Operands]
    reference: references.Reference
    peers: Peers
    column_peers: Peers = field(default_factory=dict)  # Further peers, for width 1
    tolerance: Tolerance = FLOAT
    scale: float = 1  # Errors in results below this size count as absolute.
    old_value: float = math.nan  # of `out`, so that an output which is not written shows
    reads: tuple[str, ...] = ("values", "ids")  # The arrays that the call needs, for its share of the bandwidth


def sparse_products(form: str) -> Peers:
    """native/cusparse.cpp and tool/cuda/sparse_product.hpp say which algorithms these are."""
    return {f"cuSPARSE {form.upper()} {algorithm}": cusparse(form, algorithm) for algorithm in (0, 1)}


def scored_bags(data: Data) -> Operands:
    return replace(data.bags, scores=data.numbers(data.items))


def probabilities(data: Data) -> Operands:
    values = data.device.reachable(references.evaluate(references.softmax, data.sorted))
    return replace(data.sorted, values=values, grads=data.sorted.values)


BY_OFFSETS = ("values", "offsets")
TORCH_SUMS = {"index_add_": torch_peers.index_add, "scatter_add_": torch_peers.scatter_add}
TORCH_MAXIMA = {"scatter_reduce_": torch_peers.scatter_reduce, "index_reduce_": torch_peers.index_reduce}
ATOMIC_SUMS = {**TORCH_SUMS, "atomicAdd": kernel("atomic_sum")}
HALF_SUMS = {**TORCH_SUMS, "index_add_ in float": torch_peers.index_add_in_float}

SCATTER_SUM = Family(lambda data: data.unsorted, references.sums, ATOMIC_SUMS)
INDEX_ADD = Family(
    lambda data: data.updates,
    references.update,
    {
        "index_add_": torch_peers.index_add_in_place,
        "scatter_add_": torch_peers.scatter_add_in_place,
        "atomicAdd": kernel("atomic_update"),
    },
    old_value=references.OLD_VALUE,
)

FAMILIES = {
    "scatter_sum": SCATTER_SUM,
    "scatter_sum_any_order": SCATTER_SUM,
    "scatter_sum_bfloat16": Family(
        lambda data: data.in_bfloat16(data.unsorted), references.sums, HALF_SUMS, tolerance=BFLOAT16
    ),
    "scatter_max": Family(lambda data: data.unsorted, references.maxima, TORCH_MAXIMA),
    "index_add": INDEX_ADD,
    "index_add_any_order": INDEX_ADD,
    "csr_sum": Family(
        lambda data: data.sorted,
        references.sums,
        {
            "segment_reduce": torch_peers.segment_sum,
            "thread per output": kernel("thread_sum"),
            **sparse_products("csr"),
        },
        {"CUB segments": kernel("segmented_sum"), "CUB warps": kernel("warp_sum")},
        reads=BY_OFFSETS,
    ),
    "csr_sum_bfloat16": Family(
        lambda data: data.in_bfloat16(data.sorted),
        references.sums,
        {
            "segment_reduce": torch_peers.segment_sum,
            "thread per output": kernel("thread_sum_bfloat16"),
            "index_add_ in float": torch_peers.index_add_in_float,
        },
        tolerance=BFLOAT16,
        reads=BY_OFFSETS,
    ),
    "csr_max": Family(
        lambda data: data.sorted,
        references.maxima,
        {
            "segment_reduce": torch_peers.segment_max,
            "thread per output": kernel("thread_max"),
            "scatter_reduce_": torch_peers.scatter_reduce,
        },
        {"CUB segments": kernel("segmented_max"), "CUB warps": kernel("warp_max")},
        reads=BY_OFFSETS,
    ),
    "coo_sum": Family(
        lambda data: data.sorted, references.sums, {**ATOMIC_SUMS, **sparse_products("coo")}, {"CUB by key": sum_by_key}
    ),
    "bag": Family(
        lambda data: data.bags,
        references.bag,
        {
            "embedding_bag": torch_peers.embedding_bag,
            "index_add_": torch_peers.bag_by_atomics,
            **sparse_products("csr"),
        },
        reads=(*BY_OFFSETS, "rows"),
    ),
    "scatter_softmax": Family(
        lambda data: data.unsorted, references.softmax, {"PyG by index": torch_peers.softmax_by_index}, scale=0
    ),
    "csr_softmax": Family(
        lambda data: data.sorted,
        references.softmax,
        {"PyG by index": torch_peers.softmax_by_index, "PyG by offsets": torch_peers.softmax_by_offsets},
        scale=0,
        reads=BY_OFFSETS,
    ),
    "attention": Family(
        scored_bags,
        references.attention,
        {"PyG, embedding_bag": torch_peers.attention_by_bags, "PyG, index_add_": torch_peers.attention_by_messages},
        scale=0.1,
        reads=(*BY_OFFSETS, "rows", "scores"),
    ),
    "csr_statistics": Family(
        lambda data: data.sorted,
        references.statistics,
        {"segment_reduce": torch_peers.statistics_by_segments, "scatter_reduce_": torch_peers.statistics_by_atomics},
        reads=BY_OFFSETS,
    ),
    "bag_backward": Family(
        lambda data: data.bags_backward,
        references.bag_backward,
        {"embedding_bag": torch_peers.embedding_bag_backward, "index_add_": torch_peers.bag_backward_by_atomics},
        reads=("grads", "offsets", "rows"),
    ),
    "scatter_sum_backward": Family(
        lambda data: data.with_group_grads(data.unsorted),
        references.sum_backward,
        {"index_select": torch_peers.index_select, "gather": torch_peers.gather},
        reads=("grads", "ids"),
    ),
    "scatter_max_backward": Family(
        lambda data: data.with_group_grads(data.unsorted),
        references.max_backward,
        {"autograd": torch_peers.max_backward_by_autograd, "scatter_add_": torch_peers.max_backward_by_formula},
        scale=0,
        reads=("values", "grads", "ids"),
    ),
    "csr_softmax_backward": Family(
        probabilities,
        references.softmax_backward,
        {
            "segment_reduce": torch_peers.softmax_backward_by_segments,
            "scatter_add_": torch_peers.softmax_backward_by_atomics,
        },
        scale=0.01,
        reads=(*BY_OFFSETS, "grads"),
    ),
}
