"""Puts together the data, the peers and strew's call."""

from __future__ import annotations

import torch

from ..arguments import Items
from ..cases import Case
from ..core.steps import KeptSteps
from ..core.workload import Workload, Workloads
from ..library import Library
from ..report import ALONE
from ..screen import Screen
from ..slack import root_of_difference, rounded
from ..trial import Call, Output, Trial
from .cases import FUSED, SCALES
from .own_calls import own_calls
from .peers import peers_for


def output_of(data: Workload, operation: str, reducer: str) -> Output:
    if reducer in SCALES:
        counts = data.counts[data.group_of_items(operation)]
        return Output(torch.empty_like(data.items), counts, rounded(magnitude=reducer == "log_softmax"))
    if reducer == "logsumexp":
        return Output(data.per_group(), data.counts, rounded(magnitude=1), empty=-torch.inf)
    if reducer == "stddev":
        return Output(data.per_group(), data.counts, root_of_difference)
    return Output(data.per_group(), data.counts)


class Trials:
    def __init__(self, library: Library, screen: Screen) -> None:
        self._library = library
        self._workloads, self._steps = Workloads(library), KeptSteps(screen)

    def make(self, case: Case) -> Trial:
        data, is_fused = self._workloads.of(case.input), case.reducer == "fused"
        groups, names = data.groups(case.operation), FUSED if is_fused else (case.reducer,)
        outputs = {name: output_of(data, case.operation, name) for name in names}

        def call(reducer: str, *tensors: torch.Tensor) -> Call:
            if reducer in SCALES:
                return self._library.softmax(data.items, groups, tensors[0], reducer)
            if reducer == "fused":
                return self._library.fused_statistics(data.items, groups, tensors)
            return self._library.reduce(Items.of("stored", data.items), groups, tensors, reducer)

        peer_out = torch.empty_like(data.items) if case.reducer in SCALES else data.peer_out
        return Trial(
            strew=call(case.reducer, *(output.tensor for output in outputs.values())),
            outputs=list(outputs.values()),
            peers=lambda: peers_for(self._steps.of(case, data, case.operation), case.reducer, peer_out),
            own_calls=lambda: own_calls(self._steps.of(case, data, case.operation), case.reducer),
            peer_out=peer_out,
            items=data.n,
            groups=data.m,
            input_bytes=data.items.nbytes + data.ids(case.operation).nbytes,
            baselines={name + ALONE: call(name, output.tensor) for name, output in outputs.items() if is_fused},
        )
