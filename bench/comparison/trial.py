"""A case with its data: all that the runner needs from a family."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import torch

from .cases import Case
from .slack import Slack, exact

# A peer returns its outputs in strew's order: one tensor, or a tuple that begins with them. One that keeps its result
# in a form of its own returns a function that converts it, which is not timed.
Call = Callable[[], object]
Peers = Iterator[tuple[str, Call]]


def tensors_of(result: object) -> Sequence[torch.Tensor]:
    """Of what a peer returned."""
    result = result() if callable(result) else result
    return result if isinstance(result, (tuple, list)) else [result]


@dataclass(frozen=True)
class Output:
    """An array that strew writes, and how to tell whether a peer agrees."""

    tensor: torch.Tensor
    counts: torch.Tensor  # the items behind each row
    slack: Slack = exact
    empty: float = 0  # a row with no items, on which the peers differ


@dataclass(frozen=True)
class Trial:
    strew: Call
    outputs: list[Output]
    peers: Callable[[], Peers]  # a function, so that a run without peers does not prepare their inputs
    peer_out: torch.Tensor  # where peers write, if they can be told
    items: int
    groups: int
    input_bytes: int  # what must be read once
    has_floor_target: bool = False
    twins: dict[str, Call] = field(default_factory=dict)  # other calls of strew that must write the same outputs
    baselines: dict[str, Call] = field(default_factory=dict)  # other calls of strew that are only timed
    old_value: float | None = None  # of every element, for a call that updates its output
    own_calls: Callable[[], Peers] | None = None  # what the libraries offer, where `peers` are written by hand


class Trials(Protocol):
    """Made from a Library and a Screen. Cases with one input come one after another, so it may keep the last data."""

    def make(self, case: Case) -> Trial: ...


def trials_of(family: str) -> Callable[..., Trials]:
    trials: Callable[..., Trials] = importlib.import_module(f".{family}.trials", __package__).Trials
    return trials
