"""The variants of the sweep: builds of strew that each change one tuning constant."""

from dataclasses import dataclass

from gpu.cases import Case

CSR, SCATTER, ATOMIC = ("csr_sum",), ("scatter_sum",), ("scatter_sum_any_order",)
NARROW, WIDE = (1, 4), (16, 64, 128)

# The constant, the values to try beside its default, and the families and widths that show its effect.
SWEEP = (
    ("staged_loads", (2, 8), CSR + ATOMIC, NARROW + WIDE),
    ("light_blocks", (2, 4), CSR, WIDE),
    ("narrow_blocks", (3,), CSR, NARROW),
    ("wide_row", (4, 32), CSR, (4, 16, 30)),
    ("shortest_wide_chunk", (16,), CSR, WIDE),
    ("longest_wide_chunk", (64,), CSR, WIDE),
    ("elements_in_flight", (1 << 19, 1 << 21), CSR, WIDE),
    ("wide_fan", (8, 32), CSR, WIDE),
    ("longest_narrow_chunk", (2, 32), CSR, NARROW),
    ("narrow_chunks_in_flight", (4096,), CSR, NARROW),
    ("shortest_atomic_tile", (256,), ATOMIC, NARROW + WIDE),
    ("atomic_warps", (2048,), ATOMIC, NARROW + WIDE),
    ("most_cached_table_bytes", (1 << 30,), ATOMIC, WIDE),
    ("widest_atomic_row", (1, 16), SCATTER, (4, 16)),
)


@dataclass(frozen=True)
class Variant:
    constant: str
    value: int
    families: tuple[str, ...]
    widths: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"{self.constant}={self.value}"

    @property
    def library(self) -> str:
        return f"strew_{self.constant}_{self.value}"

    def covers(self, case: Case) -> bool:
        return case.family in self.families and case.width in self.widths


VARIANTS = [Variant(name, value, families, widths) for name, values, families, widths in SWEEP for value in values]
