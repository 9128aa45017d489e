"""The steps of composite peers, each taken in the way that proves fastest on the data at hand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
import torch_scatter

from ..cases import Case
from ..screen import Screen
from ..trial import Peers, tensors_of
from .peers import reductions
from .workload import Workload

Step = Callable[[torch.Tensor], torch.Tensor]


def expansions(data: Workload, operation: str, out: torch.Tensor) -> dict[str, Step]:
    """The ways to copy each group's row to its items. With offsets, a peer gets the sorted index too."""
    index = data.group_of_items(operation)
    long_index, offsets = index.long(), data.offsets.long()
    wide = long_index if out.dim() == 1 else long_index[:, None].expand_as(out)
    ways: dict[str, Step] = {
        "index_select": lambda rows: torch.index_select(rows, 0, index, out=out),
        "gather": lambda rows: torch.gather(rows, 0, wide, out=out),
    }
    if operation != "scatter":
        ways["gather_coo"] = lambda rows: torch_scatter.gather_coo(rows, long_index, out)
    if operation == "csr":
        ways["gather_csr"] = lambda rows: torch_scatter.gather_csr(rows, offsets, out)
    return ways


class Steps:
    """For one workload and form of groups. It remembers its choices, and names them."""

    def __init__(self, case: Case, data: Workload, operation: str, screen: Screen) -> None:
        self.data, self.operation = data, operation
        self._case, self._screen = replace(case, operation=f"{operation} step"), screen
        self._chosen: dict[str, str] = {}

    def _choose(self, step: str, ways: Callable[[], Peers]) -> str:
        if step not in self._chosen:
            self._chosen[step] = self._screen.fastest(replace(self._case, reducer=step), self.data.n, dict(ways()))
        return self._chosen[step]

    def names(self, *steps: str) -> str:
        return ", ".join(dict.fromkeys(self._chosen[step].removeprefix("torch_scatter.") for step in steps))

    def reduce(self, reducer: str, items: torch.Tensor) -> Callable[[], torch.Tensor]:
        """A call that reduces whatever `items` then holds. For argmax it returns the positions."""
        data, out = self.data, self.data.per_group()
        name = self._choose(reducer, lambda: reductions(data, self.operation, reducer, data.items, out))
        call = next(call for way, call in reductions(data, self.operation, reducer, items, out) if way == name)

        def step() -> torch.Tensor:
            return tensors_of(call())[reducer == "argmax"].view(out.shape)

        return step

    def expand(self, out: torch.Tensor) -> Step:
        """A call that writes a row for each item to `out`. It overwrites `out` now, too."""
        ways, rows = expansions(self.data, self.operation, out), self.data.peer_out
        return ways[self._choose("expand", lambda: ((name, partial(way, rows)) for name, way in ways.items()))]

    def sizes(self, less: int = 0) -> torch.Tensor:
        """A divisor for each group, made beforehand."""
        sizes = (self.data.counts - less).clamp(min=1).to(self.data.items.dtype)
        return sizes if self.data.items.dim() == 1 else sizes[:, None]


class KeptSteps:
    """Makes Steps and keeps the last, since cases with one input and form come one after another."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._last: Steps | None = None

    def of(self, case: Case, data: Workload, operation: str) -> Steps:
        if not (self._last and self._last.data is data and self._last.operation == operation):
            self._last = Steps(case, data, operation, self._screen)
        return self._last
