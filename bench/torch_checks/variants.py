"""The types and modes that are checked. Each is a kernel to compile, so they are a covering set."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class BagVariant:
    table: str
    mode: str
    is_weighted: bool = False  # torch has weights only with sums
    ids: str = "int64"

    @property
    def form(self) -> str:
        return "weighted_gathered" if self.is_weighted else "gathered"

    @property
    def kernel(self) -> str:
        return f"reduce-{self.form}-{self.table}-{self.ids}-{self.mode}"


BAG_VARIANTS = (
    *(
        BagVariant(table, "sum", is_weighted)
        for table in ("float32", "float16", "bfloat16", "quantized8", "quantized4")
        for is_weighted in (False, True)
    ),
    BagVariant("float32", "mean"),
    BagVariant("float32", "max"),
    BagVariant("float64", "sum", is_weighted=True, ids="int32"),
    BagVariant("float16", "max", ids="int32"),
    BagVariant("bfloat16", "mean", ids="int32"),
)

QUANTIZER_KERNELS = ["quantize-float32-quantized8", "quantize-float32-quantized4"]
