"""A case with its data: all that the runner needs from a family."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import torch

from .cases import Case

# A peer returns the values, or a tuple that begins with the values and the positions.
Call = Callable[[], object]
Peers = Iterator[tuple[str, Call]]


@dataclass(frozen=True)
class Trial:
    strew: Call
    outputs: list[torch.Tensor]  # strew's, holding values that no result has, so that one left unwritten is noticed
    peers: Callable[[], Peers]  # a function, so that a run without peers does not prepare their inputs
    peer_out: torch.Tensor  # where peers write, if they can be told
    items: int
    counts: torch.Tensor  # the items behind each row of an output
    input_bytes: int  # what must be read once
    has_floor_target: bool = False
    twins: dict[str, Call] = field(default_factory=dict)  # other calls of strew to set beside it, with its outputs


class Trials(Protocol):
    """Made from a Library. Cases with one input come one after another, so it may keep the last data."""

    def make(self, case: Case) -> Trial: ...
