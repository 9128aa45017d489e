"""The types and modes that are checked. Each is a kernel to compile, so they are a covering set."""

from __future__ import annotations

from dataclasses import dataclass

from comparison.statistics.cases import SCALES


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


@dataclass(frozen=True)
class Variant:
    """Its ids are int64. Most are floats where compare.py has that kernel, so that the two can share a build."""

    values: str
    reducer: str
    has_old: bool = False

    @property
    def types(self) -> str:
        return f"{self.values}-int64"


@dataclass(frozen=True)
class BagGradientVariant(Variant):
    is_weighted: bool = False
    is_compact: bool = False

    @property
    def form(self) -> str:
        return "weighted_gathered" if self.is_weighted else "gathered"

    @property
    def kernel(self) -> str:
        return f"bag_backward-{self.form}-{self.types}-{self.reducer}-{'compact' if self.is_compact else 'dense'}"


STATISTICS_VARIANTS = (
    *(Variant("float32", reducer) for reducer in ("logsumexp", "stddev", "fused")),
    *(Variant("float64", reducer) for reducer in ("logsumexp", "variance")),
)
SOFTMAX_VARIANTS = (Variant("float32", "softmax"), Variant("float32", "log_softmax"), Variant("float64", "softmax"))
GRADIENT_VARIANTS = (
    *(Variant("float32", reducer) for reducer in ("sum", "mean", "max", "argmax", "logsumexp", "stddev")),
    *(Variant("float64", reducer) for reducer in ("sqrt_n", "prod", "argmin", "first", "last", "variance", "fused")),
    *(Variant("float64", reducer, has_old=True) for reducer in ("mean", "prod", "min", "logsumexp", "stddev")),
)
BAG_GRADIENT_VARIANTS = (
    *(BagGradientVariant("float32", reducer) for reducer in ("sum", "mean", "max", "argmax")),
    BagGradientVariant("float32", "mean", is_compact=True),
    BagGradientVariant("float32", "sum", is_weighted=True),
    BagGradientVariant("float32", "sum", is_weighted=True, is_compact=True),
    BagGradientVariant("float64", "max", is_weighted=True),
)
SCATTER_GRADIENT_VARIANTS = (Variant("float32", "sum"), Variant("float64", "mean"), Variant("float64", "max"))
UPDATE_VARIANTS = (Variant("float32", "add"), Variant("float16", "add"), Variant("float32", "put"))


@dataclass(frozen=True)
class Check:
    module: str  # by name, since importing it takes torch
    function: str
    kernels: list[str]


CHECKS = {
    "bags": Check("bags", "check", [variant.kernel for variant in BAG_VARIANTS]),
    "quantizers": Check("quantizers", "check", QUANTIZER_KERNELS),
    "statistics": Check(
        "statistics", "check_reducers", [f"reduce-stored-{v.types}-{v.reducer}" for v in STATISTICS_VARIANTS]
    ),
    "softmax": Check(
        "statistics", "check_softmax", [f"softmax-{v.types}-{SCALES[v.reducer]}" for v in SOFTMAX_VARIANTS]
    ),
    "softmax-backward": Check(
        "statistics",
        "check_softmax_backward",
        [f"softmax_backward-{v.types}-{SCALES[v.reducer]}" for v in SOFTMAX_VARIANTS],
    ),
    "reduce-backward": Check(
        "gradients",
        "check_reducers",
        [f"reduce_backward-{v.types}-{v.reducer}-{'old' if v.has_old else 'fresh'}" for v in GRADIENT_VARIANTS],
    ),
    "bag-backward": Check("gradients", "check_bags", [variant.kernel for variant in BAG_GRADIENT_VARIANTS]),
    "weighted-scatter-backward": Check(
        "gradients",
        "check_weighted_scatter",
        [f"weighted_scatter_backward-{v.types}-{v.reducer}" for v in SCATTER_GRADIENT_VARIANTS],
    ),
    "updates": Check("updates", "check", [f"index_update-{v.types}-{v.reducer}" for v in UPDATE_VARIANTS]),
}
PLAN_KERNEL = "make_plan-int64"  # for the checks that draw any kind of groups
