"""The batches of a case."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ..cases import Generated
from ..data import draw_ids, offsets_of, seeded
from .cases import FEATURES, SHAPES

ZIPF_EXPONENT = 1.05
# A case has batches enough for this many look-ups, so that calls do not find the rows of the last ones in cache.
LOOKUPS = 2_000_000


@dataclass(frozen=True)
class Batch:
    ids: Tensor
    offsets: Tensor

    def rows_by_feature(self) -> list[Tensor]:
        """The distinct rows that each feature looks up."""
        counts = self.offsets[:: (len(self.offsets) - 1) // FEATURES].diff()
        return [ids.unique().long() for ids in self.ids.split(counts.tolist())]


def draw_batches(source: Generated, id_type: torch.dtype) -> list[Batch]:
    """Bags of mean length n have from 1 to 2n - 1 ids."""
    count, mean = -(-LOOKUPS // (FEATURES * source.items)), source.items // source.groups
    lengths = torch.randint(1, 2 * mean, (count, FEATURES, source.groups), generator=seeded(2))
    by_feature = [
        draw_ids(Generated(source.distribution, int(sizes.sum()), rows), ZIPF_EXPONENT).split(sizes.tolist())
        for (rows, _), sizes in zip(SHAPES, lengths.sum(2).T, strict=True)
    ]
    return [
        Batch(torch.cat(ids).to(id_type), offsets_of(its_lengths.flatten()).to(id_type))
        for *ids, its_lengths in zip(*by_feature, lengths, strict=True)
    ]
