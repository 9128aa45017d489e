"""The cases that are timed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

# Each is a call in native/families.cuh, and an entry in timing/families.py.
UNSORTED = ("scatter_sum", "scatter_sum_any_order", "scatter_sum_bfloat16", "scatter_max")
UPDATES = ("index_add", "index_add_any_order")
SORTED = ("csr_sum", "csr_sum_bfloat16", "csr_max", "coo_sum")
FUSED = ("bag", "scatter_softmax", "csr_softmax", "attention", "csr_statistics")
GRADIENTS = ("bag_backward", "scatter_sum_backward", "scatter_max_backward", "csr_softmax_backward")
FAMILIES = (*UNSORTED, *UPDATES, *SORTED, *FUSED, *GRADIENTS)

SKEWS = ("uniform", "hub", "power_law")
WIDTHS = (1, 4, 16, 30, 64, 128)
SMALL = (10_000, 100_000, 1_000_000)
LARGE = (10_000_000, 100_000_000)

ITEMS_PER_GROUP = 20
MOST_VALUES = 10_000_000 * 128  # With the peers' temporaries, this fills most of 80 GB.


@dataclass(frozen=True)
class Case:
    skew: str
    items: int
    width: int
    family: str

    def __str__(self) -> str:
        return f"{self.family}, {self.items:,} × {self.width}, {self.skew}"

    def is_smaller_copy_of(self, other: "Case") -> bool:
        is_alike = (self.skew, self.width, self.family) == (other.skew, other.width, other.family)
        return is_alike and self.items < other.items


def grid(skews: Sequence[str], items: Sequence[int], widths: Sequence[int], families: Sequence[str]) -> list[Case]:
    """Every combination that fits in memory. Cases that share their data are neighbours."""
    cases = (Case(*fields) for fields in product(skews, items, widths, families))
    return [case for case in cases if case.items * case.width <= MOST_VALUES]
