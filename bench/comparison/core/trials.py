"""Puts together the data, the peers and strew's call."""

from __future__ import annotations

from functools import lru_cache

import torch

from ..cases import TYPES, Case, File, Generated, Input
from ..data import Pool, draw_ids
from ..library import Groups, Items, Library
from ..report import FLOOR_WIDTH
from ..trial import Trial
from .peers import peers_for
from .workload import Workload

GROUPINGS = {"scatter": "index", "coo": "sorted_index", "csr": "offsets"}


class Trials:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._values = Pool(seed=2)
        self._ids = lru_cache(maxsize=1)(self._make_ids)
        self._workload = lru_cache(maxsize=1)(self._make_workload)

    def _make_ids(self, source: Generated | File) -> tuple[torch.Tensor, int]:
        if isinstance(source, Generated):
            return draw_ids(source), source.groups
        edges = self._library.read(source)
        return edges.targets, edges.target_count

    def _make_workload(self, data: Input) -> Workload:
        ids, groups = self._ids(data.ids)
        value_type, id_type = (getattr(torch, name) for name in TYPES[data.types])
        return Workload(self._values.rows(len(ids), data.width).squeeze(1).to(value_type), ids.to(id_type), groups)

    def make(self, case: Case) -> Trial:
        data = self._workload(case.input)
        ids, outputs = data.groups(case.operation), data.outputs(case.reducer)
        groups = Groups.of(GROUPINGS[case.operation], ids)
        return Trial(
            strew=self._library.reduce(Items.of("stored", data.items), groups, outputs, case.reducer),
            outputs=outputs,
            peers=lambda: peers_for(data, case.operation, case.reducer),
            peer_out=data.peer_out,
            items=data.n,
            counts=data.counts,
            input_bytes=data.items.nbytes + ids.nbytes,
            has_floor_target=case.operation != "scatter" and data.width >= FLOOR_WIDTH,
        )
