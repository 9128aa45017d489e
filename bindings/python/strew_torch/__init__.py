"""strew for PyTorch: reductions by group, message passing, attention and embedding tables.

`pyg.accelerate` runs a PyG model on them. See docs/pytorch.md in strew's repository.
"""

from . import order_free, pyg
from ._attention import attention, edge_softmax, gat_attention, gatv2_attention, gatv2_scores
from ._bags import embedding_bag, weighted_scatter
from ._graph import Graph
from ._native import synchronize
from ._order import (
    scatter_median,
    scatter_quantile,
    scatter_topk,
    segment_median_csr,
    segment_quantile_csr,
    segment_topk_csr,
)
from ._propagate import edge_dot, propagate, propagate_relu
from ._quantized import dequantize, quantize, quantized_embedding_bag
from ._scans import scatter_scan, segment_scan_csr
from ._scatter import scatter, scatter_add, scatter_max, scatter_mean, scatter_min, scatter_mul, scatter_sum
from ._segment import (
    gather_coo,
    gather_csr,
    segment_add_coo,
    segment_add_csr,
    segment_coo,
    segment_csr,
    segment_max_coo,
    segment_max_csr,
    segment_mean_coo,
    segment_mean_csr,
    segment_min_coo,
    segment_min_csr,
    segment_sum_coo,
    segment_sum_csr,
)
from ._statistics import scatter_log_softmax, scatter_logsumexp, scatter_softmax, scatter_std
from ._tables import EmbeddingBags, QuantizedEmbeddingBags

__version__ = "0.1.0"

__all__ = [
    "EmbeddingBags",
    "Graph",
    "QuantizedEmbeddingBags",
    "attention",
    "dequantize",
    "edge_dot",
    "edge_softmax",
    "embedding_bag",
    "gat_attention",
    "gather_coo",
    "gather_csr",
    "gatv2_attention",
    "gatv2_scores",
    "order_free",
    "propagate",
    "propagate_relu",
    "pyg",
    "quantize",
    "quantized_embedding_bag",
    "scatter",
    "scatter_add",
    "scatter_log_softmax",
    "scatter_logsumexp",
    "scatter_max",
    "scatter_mean",
    "scatter_median",
    "scatter_min",
    "scatter_mul",
    "scatter_quantile",
    "scatter_scan",
    "scatter_softmax",
    "scatter_std",
    "scatter_sum",
    "scatter_topk",
    "segment_add_coo",
    "segment_add_csr",
    "segment_coo",
    "segment_csr",
    "segment_max_coo",
    "segment_max_csr",
    "segment_mean_coo",
    "segment_mean_csr",
    "segment_median_csr",
    "segment_min_coo",
    "segment_min_csr",
    "segment_quantile_csr",
    "segment_scan_csr",
    "segment_sum_coo",
    "segment_sum_csr",
    "segment_topk_csr",
    "synchronize",
    "weighted_scatter",
]
