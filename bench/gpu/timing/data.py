"""The operands of the cases, made on the device."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import torch
from torch import Tensor

from gpu.cases import ITEMS_PER_GROUP
from gpu.timing.device import Device

STEPS = 256  # Values are multiples of 1/256 in [-1, 1]. So bfloat16 holds them, and their sums are exact in float.


@dataclass(frozen=True)
class Operands:
    """As in native/call.hpp."""

    groups: int
    ids: Tensor
    values: Tensor
    offsets: Tensor | None = None
    rows: Tensor | None = None
    grads: Tensor | None = None
    scores: Tensor | None = None

    def arrays(self) -> dict[str, Tensor]:
        return {each.name: array for each in fields(self) if isinstance(array := getattr(self, each.name), Tensor)}

    def columns_in_double(self, columns: slice) -> "Operands":
        grads = None if self.grads is None else self.grads[:, columns].double()
        return replace(self, values=self.values[:, columns].double(), grads=grads)


def draw_ids(skew: str, items: int, groups: int, device: torch.device) -> Tensor:
    """A hub has half of the items. Under the power law, the k-th largest group has a share in proportion to 1/k."""
    if skew == "power_law":
        ranks = ((groups + 1) ** torch.rand(items, dtype=torch.float64, device=device)).long().clamp(1, groups) - 1
        return torch.randperm(groups, device=device)[ranks]
    ids = torch.randint(groups, (items,), device=device)
    return ids.masked_fill(torch.rand(items, device=device) < 0.5, groups // 2) if skew == "hub" else ids


class Data:
    """What the families share for one skew, size and width. Each array is made when a family first asks for it."""

    def __init__(self, device: Device, skew: str, items: int, width: int) -> None:
        torch.manual_seed(1)
        self.device, self.skew, self.items, self.width = device, skew, items, width
        self.groups = max(items // ITEMS_PER_GROUP, 1)

    def ids(self, skew: str, groups: int) -> Tensor:
        return self.device.reachable(draw_ids(skew, self.items, groups, self.device.torch_device))

    def numbers(self, *shape: int) -> Tensor:
        steps = torch.randint(-STEPS, STEPS + 1, shape, dtype=torch.float32, device=self.device.torch_device)
        return self.device.reachable(steps.div_(STEPS))

    def in_order(self, operands: Operands) -> Operands:
        ids = operands.ids.sort().values
        offsets = torch.searchsorted(ids, torch.arange(self.groups + 1, device=ids.device))
        return replace(operands, ids=self.device.reachable(ids), offsets=self.device.reachable(offsets))

    def in_bfloat16(self, operands: Operands) -> Operands:
        return replace(operands, values=self.device.reachable(operands.values.bfloat16()))

    def with_group_grads(self, operands: Operands) -> Operands:
        return replace(operands, grads=self.numbers(self.groups, self.width))

    @cached_property
    def unsorted(self) -> Operands:
        return Operands(self.groups, self.ids(self.skew, self.groups), self.numbers(self.items, self.width))

    @cached_property
    def sorted(self) -> Operands:
        return self.in_order(self.unsorted)

    @cached_property
    def updates(self) -> Operands:
        """Into as many rows as there are items."""
        return replace(self.unsorted, groups=self.items, ids=self.ids(self.skew, self.items))

    @cached_property
    def bags(self) -> Operands:
        """The skew is in the sizes of the bags, which are the groups of the forward call."""
        return replace(self.sorted, rows=self.ids("uniform", self.items))

    @cached_property
    def bags_backward(self) -> Operands:
        """The skew is in the rows that are looked up, which are the groups of the backward pass."""
        even = self.in_order(replace(self.unsorted, ids=self.ids("uniform", self.groups)))
        return self.with_group_grads(replace(even, rows=self.updates.ids))
