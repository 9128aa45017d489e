"""Puts together the data, the peers and strew's call."""

from __future__ import annotations

import torch

from ..arguments import Items
from ..cases import Case
from ..library import Library
from ..report import FLOOR_WIDTH
from ..screen import Screen
from ..trial import Output, Trial
from .peers import peers_for
from .workload import Workloads


class Trials:
    def __init__(self, library: Library, _: Screen) -> None:
        self._library = library
        self._workloads = Workloads(library)

    def make(self, case: Case) -> Trial:
        data = self._workloads.of(case.input)
        outputs = [Output(data.per_group(), data.counts)]
        if case.reducer == "argmax":
            outputs.append(Output(torch.empty_like(outputs[0].tensor, dtype=torch.int64), data.counts, empty=data.n))
        items, tensors = Items.of("stored", data.items), [output.tensor for output in outputs]
        return Trial(
            strew=self._library.reduce(items, data.groups(case.operation), tensors, case.reducer),
            outputs=outputs,
            peers=lambda: peers_for(data, case.operation, case.reducer),
            peer_out=data.peer_out,
            items=data.n,
            groups=data.m,
            input_bytes=data.items.nbytes + data.ids(case.operation).nbytes,
            has_floor_target=case.operation != "scatter" and data.width >= FLOOR_WIDTH,
        )
