"""The variants of the sweep: builds of strew that each change one tuning constant."""

from dataclasses import dataclass

from gpu.cases import Case

# The constant, the values to try beside its default, and the family and widths that show its effect.
SWEEP = (
    ("staged_loads", (2, 8), "csr_sum", (16, 64, 128)),
    ("light_blocks", (2, 4), "csr_sum", (1, 4, 64)),
    ("shortest_wide_chunk", (8, 16, 32), "csr_sum", (16, 64)),
    ("longest_wide_chunk", (128,), "csr_sum", (16, 64, 128)),
    ("wide_row", (4,), "csr_sum", (4,)),
)


@dataclass(frozen=True)
class Variant:
    constant: str
    value: int
    family: str
    widths: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"{self.constant}={self.value}"

    @property
    def library(self) -> str:
        return f"strew_{self.constant}_{self.value}"

    def covers(self, case: Case) -> bool:
        return case.family == self.family and case.width in self.widths


VARIANTS = [Variant(name, value, family, widths) for name, values, family, widths in SWEEP for value in values]
