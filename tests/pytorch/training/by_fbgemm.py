"""A trainer on FBGEMM's table-batched module, which takes floats, and widths that are multiples of 4."""

from fbgemm_gpu.split_embedding_configs import EmbOptimType
from fbgemm_gpu.split_table_batched_embeddings_ops_common import ComputeDevice, EmbeddingLocation
from fbgemm_gpu.split_table_batched_embeddings_ops_training import SplitTableBatchedEmbeddingBagsCodegen


class ByFbgemm:
    def __init__(self, job, settings, tables):
        self._module = SplitTableBatchedEmbeddingBagsCodegen(
            [(*shape, EmbeddingLocation.HOST, ComputeDevice.CPU) for shape in job.shapes],
            feature_table_map=job.table_of_feature,
            optimizer=EmbOptimType[f"EXACT_{settings.optimizer.upper()}"],
            learning_rate=settings.rate,
            eps=settings.epsilon,
            device="cpu",
        )
        self.tables = self._module.split_embedding_weights()
        for own, table in zip(self.tables, tables, strict=True):
            own.copy_(table)
        states = [[] for _ in tables] if settings.optimizer == "sgd" else self._module.split_optimizer_states()
        self.states = [[state.view(len(state), -1) for state in its_states] for its_states in states]

    def step(self, ids, offsets, targets):
        out = self._module(ids, offsets)
        out.backward(out.detach() - targets)
