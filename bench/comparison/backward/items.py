"""reduce_backward and softmax_backward."""

from __future__ import annotations

import torch
import torch_scatter

from ..cases import Case
from ..core.steps import KeptSteps
from ..core.workload import Workload, Workloads
from ..data import bytes_of, pool
from ..library import Library
from ..screen import Screen
from ..slack import rounded
from ..statistics.cases import SCALES
from ..trial import Output, Peers, Trial
from .autograd import autograd_peers
from .item_peers import Forward, peers_for

# A gradient of about 1/count from the exponential or the deviation, whose terms cancel. The least deviation of the
# values is near 1/1000, and magnifies the mean's rounding.
SLACKS = {
    "softmax": rounded(shared=8),
    "log_softmax": rounded(magnitude=8),
    "logsumexp": rounded(),
    "stddev": rounded(shared=1000),
}


def group_logsumexp(data: Workload, index: torch.Tensor) -> torch.Tensor:
    """The values are small enough to need no shift."""
    return torch_scatter.scatter_sum(data.items.float().exp(), index, 0, dim_size=data.m).log_()


def run_forward(data: Workload, index: torch.Tensor, reducer: str, grad_out: torch.Tensor) -> Forward:
    """By the peers, so that a backward case needs no forward kernel."""
    items = data.items
    if reducer in ("max", "argmax"):
        values, positions = torch_scatter.scatter_max(items, index, 0, dim_size=data.m)
        if reducer == "argmax":
            return Forward(items, [values, positions], grad_out)
        # The peers split ties, so each winner is raised above the rest. An empty group's goes to the spare row.
        untied = torch.cat([items, items[:1]]).scatter_(0, positions, 2)[:-1]
        return Forward(untied, [values.fill_(2)], grad_out)
    if reducer == "logsumexp":
        return Forward(items, [group_logsumexp(data, index).to(items.dtype)], grad_out)
    if reducer in SCALES:
        logarithms = group_logsumexp(data, index).index_select(0, index).neg_().add_(items)
        return Forward(items, [(logarithms.exp_() if reducer == "softmax" else logarithms).to(items.dtype)], grad_out)
    return Forward(items, [], grad_out)


class ItemTrials:
    def __init__(self, library: Library, screen: Screen) -> None:
        self._library = library
        self._workloads, self._steps = Workloads(library), KeptSteps(screen)

    def make(self, case: Case) -> Trial:
        data, form, reducer = self._workloads.of(case.input), case.operation.removeprefix("grad-"), case.reducer
        index, groups = data.group_of_items(form).long(), data.groups(form)
        grad_out = pool(7).rows(data.n if reducer in SCALES else data.m, data.width).squeeze(1).to(data.items.dtype)
        forward = run_forward(data, index, reducer, grad_out)
        grad_items, peer_out = (torch.empty_like(data.items) for _ in range(2))

        if reducer in SCALES:
            call = self._library.softmax_backward(forward.out[0], groups, grad_out, grad_items, reducer)
        else:
            call = self._library.reduce_backward(forward.items, groups, forward.out, [grad_out], grad_items, reducer)
        read = {"sum": [], "mean": [], "argmax": forward.out[1:], "logsumexp": [data.items, *forward.out]}
        counts = data.counts[index] if reducer in SLACKS else torch.ones_like(index)

        def by_hand() -> Peers:
            return peers_for(self._steps.of(case, data, form), reducer, forward, peer_out)

        return Trial(
            strew=call,
            outputs=[Output(grad_items, counts, SLACKS[reducer]) if reducer in SLACKS else Output(grad_items, counts)],
            peers=by_hand,
            own_calls=lambda: autograd_peers(data, form, reducer, forward, by_hand),
            peer_out=peer_out,
            items=data.n,
            groups=data.m,
            input_bytes=bytes_of(grad_out, data.ids(form), *read.get(reducer, [data.items])),
        )
