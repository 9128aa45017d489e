"""FBGEMM's modules, with their defaults but for float outputs. They own the tables, which strew works on too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from fbgemm_gpu.split_embedding_configs import EmbOptimType, SparseType
from fbgemm_gpu.split_table_batched_embeddings_ops_common import ComputeDevice, EmbeddingLocation
from fbgemm_gpu.split_table_batched_embeddings_ops_inference import IntNBitTableBatchedEmbeddingBagsCodegen
from fbgemm_gpu.split_table_batched_embeddings_ops_training import SplitTableBatchedEmbeddingBagsCodegen
from torch import Tensor

from ..data import seeded
from .cases import SHAPES

RATE, EPSILON = 0.01, 1e-8
OPTIMIZERS = {
    None: EmbOptimType.EXACT_SGD,  # for the forward call alone, since it has no state
    "adagrad": EmbOptimType.EXACT_ADAGRAD,
    "rowwise_adagrad": EmbOptimType.EXACT_ROWWISE_ADAGRAD,
}


@dataclass(frozen=True)
class Model:
    forward: Callable[[Tensor, Tensor], Tensor]
    tables: list[Tensor]  # of bytes if they are quantised
    sums: list[Tensor]


def for_training(optimizer: str | None) -> Model:
    specs = [(rows, width, EmbeddingLocation.HOST, ComputeDevice.CPU) for rows, width in SHAPES]
    module = SplitTableBatchedEmbeddingBagsCodegen(
        specs, optimizer=OPTIMIZERS[optimizer], learning_rate=RATE, eps=EPSILON, device="cpu"
    )
    torch.manual_seed(3)
    module.init_embedding_weights_uniform(-1, 1)
    sums = [states[0] for states in module.split_optimizer_states()] if optimizer else []
    return Model(module, module.split_embedding_weights(), sums)


def for_inference(bits: int) -> Model:
    kind = SparseType.INT8 if bits == 8 else SparseType.INT4
    specs = [("", rows, width, kind, EmbeddingLocation.HOST) for rows, width in SHAPES]
    module = IntNBitTableBatchedEmbeddingBagsCodegen(specs, output_dtype=SparseType.FP32, device="cpu")
    module.initialize_weights()
    tables, random = [table for table, _ in module.split_embedding_weights(split_scale_shifts=False)], seeded(3)
    for table in tables:
        table.random_(generator=random)
        half_range = torch.rand(len(table), 1, generator=random) + 0.5
        table[:, :4] = torch.cat([2 * half_range / (2**bits - 1), -half_range], 1).half().view(torch.uint8)
    return Model(module, tables, [])
