"""The kernels that each operation needs, and those that the wheel holds.

The wheel's build runs this file to list them, so it imports nothing of torch or of the package.
"""

from __future__ import annotations

FLOATS = ("float32", "float64", "float16", "bfloat16")
INTEGERS = ("int64", "int32", "int16", "int8", "uint8")
HALVES = ("float16", "bfloat16")
SUM = ["reduce-stored-{}-sum", "gather-{}"]


def reduction(reducer: str) -> tuple[list[str], list[str]]:
    return [f"reduce-stored-{{}}-{reducer}"], [f"reduce_backward-{{}}-{reducer}-fresh"]


def extremum(reducer: str) -> tuple[list[str], list[str]]:
    return [*reduction(reducer)[0], *reduction(f"arg{reducer}")[0]], reduction("argmax")[1]


def softmax(scale: str) -> tuple[list[str], list[str]]:
    return [], [f"softmax-{{}}-{scale}", f"softmax_backward-{{}}-{scale}"]


def weighted_scatter(reducer: str) -> tuple[list[str], list[str]]:
    gradients = [f"weighted_scatter_backward-{{}}-sum-{wanted}_only" for wanted in ("src", "weights")]
    return [], [f"weighted_scatter-{{}}-{reducer}", *gradients]


def bag(form: str, reducer: str, *gradients: str) -> tuple[list[str], list[str]]:
    own = [f"reduce-{form}-{{}}-{reducer}", *(f"bag_backward-{form}-{{}}-{reducer}-{its}" for its in gradients)]
    return [], [*own, *SUM]


def unfused(reducer: str) -> tuple[list[str], list[str]]:
    return [], [*extremum(reducer)[0], *extremum(reducer)[1], *SUM]


# The kernels for any values, and those only for floats. The types go between the braces.
OPERATIONS: dict[str, tuple[list[str], list[str]]] = {
    "sum": (SUM, []),
    "mul": reduction("prod"),
    "mean": reduction("mean"),
    "min": extremum("min"),
    "max": extremum("max"),
    "std": ([], [*reduction("stddev")[0], *reduction("stddev")[1]]),
    "logsumexp": ([], [*reduction("logsumexp")[0], *reduction("logsumexp")[1]]),
    "softmax": softmax("linear"),
    "log_softmax": softmax("log"),
    **{f"weighted_{name}": weighted_scatter(name) for name in ("sum", "mean")},
    **{f"bag_{name}": bag("gathered", name, "dense") for name in ("sum", "mean", "max")},
    "bag_min": bag("gathered", "max", "dense"),
    **{f"weighted_bag_{name}": bag("weighted_gathered", "sum", "dense", "absent") for name in ("sum", "mean")},
    **{f"{form}_{name}": unfused(name) for form in ("weighted", "weighted_bag") for name in ("min", "max")},
    "quantile": (["quantile-{}", "argsort-{}"], ["quantile_backward-{}", *SUM]),
    "topk": (["top_k-{}"], ["argsort-{}"]),
    "scan": ([f"scan-{{}}-{reducer}" for reducer in ("sum", "prod", "min", "max")], []),
    "order_free": ([], ["order_free_reduce-stored-{}-sum", "order_free_reduce-stored-{}-mean", "gather-{}"]),
    "tables": ([], []),  # table_kernels has these two.
    "quantized": ([], []),
    "graphs": ([], []),  # graph_kernels has these.
}


# The kernels that 16-bit floats have. For all else they are widened to float32.
FOR_HALVES = [*SUM, "reduce-gathered-{}-sum", "reduce-gathered-{}-mean", "reduce-weighted_gathered-{}-sum"]


def table_kernels(operation: str, values: str) -> list[str]:
    """Those of EmbeddingBags, or of quantising such values and looking them up. Their ids are always int64."""
    kinds = [values] if operation == "tables" else ["quantized8", "quantized4"]
    kernels = [f"make_tables-{kind}" for kind in kinds]
    for mode in ("sum", "mean"):
        forms = ("gathered", "weighted_gathered")
        kernels += [f"embedding_bags-{form}-{kind}-int64-{mode}" for kind in kinds for form in forms]
    computed = "float64" if kinds == ["float64"] else "float32"
    kernels.append(f"bag_backward-weighted_gathered-{computed}-int64-sum-absent")
    if operation == "tables":
        return [*kernels, f"embedding_bags_update-{values}-int64"]
    return [*kernels, *(f"quantize-{values}-{kind}" for kind in kinds)]


def borrowed(operation: str, values: str, ids: str) -> list[str]:
    """The kernels of other types that the operation needs for some of its arguments."""
    if values in HALVES:
        return kernels_of(operation, "float32", ids)
    if operation == "scan" and values in FLOATS:  # for the gradient of min and max
        return [f"scan-int64-{ids}-max", f"reduce-stored-{values}-int64-sum"]
    if operation == "mean" and values in INTEGERS:  # with `out`
        return [f"reduce-stored-int64-{ids}-sum"]
    if operation == "std" and values in INTEGERS:
        return [f"reduce-stored-int64-{ids}-mean", f"gather-int64-{ids}", f"reduce-stored-float64-{ids}-stddev"]
    return []


def kernels_of(operation: str, values: str, ids: str) -> list[str]:
    """The kernels of the operation and of its first derivative."""
    if operation in ("tables", "quantized"):
        return table_kernels(operation, values) if values in FLOATS else []
    if operation == "graphs":
        return graph_kernels(values) if values in FLOATS else []
    if operation == "order_free" and values == "float64":
        return []
    for_all, for_floats = OPERATIONS[operation]
    own = for_all + (for_floats if values in FLOATS else [])
    if operation in ("mul", "mean", "min", "max", "logsumexp"):  # They pick the rows of a large `out`.
        own += SUM
    own = [kernel.format(f"{values}-{ids}") for kernel in own if values not in HALVES or kernel in FOR_HALVES]
    return own + borrowed(operation, values, ids)


def graph_kernels(values: str) -> list[str]:
    """Those of all functions on graphs, and of their first derivatives. A graph has ids of its own."""
    wide = "float64" if values == "float64" else "float32"
    names = ["make_graph-int64", "gather-{}-int64", "softmax-{}-int64-linear", "softmax_backward-{}-int64-linear"]
    for message, wanted in (("source", "of_x"), ("weighted_source", "of_x_and_y")):
        names += [f"propagate_statistics-{message}-{{}}-{its}_variance" for its in ("with", "without")]
        names += [f"propagate_backward-{message}-{{}}-sum-of_x"]
        names += [f"propagate-{message}-{{}}-{reducer}" for reducer in ("sum", "min", "max", "variance")]
        names += [f"propagate_backward-{message}-{{}}-{reducer}-{wanted}" for reducer in ("min", "max", "variance")]
    for message in ("product", "relu_of_sum"):
        names += [f"propagate-{message}-{{}}-sum", f"propagate_backward-{message}-{{}}-sum-of_x_and_y"]
        names += [f"propagate_backward-{message}-{{}}-sum-of_x"]
    names += ["score_edges-dot_score-{}", "score_edges-gatv2_score-{}", "score_edges_backward-gatv2_score-{}"]
    names += [f"attention{way}-{score}_score-{{}}" for way in ("", "_backward") for score in ("dot", "gat", "gatv2")]
    return [name.format(wide) for name in names]


def prebuilt() -> list[str]:
    """The wheel's kernels: with int64 ids, all for float32, bfloat16 and float16, and the usual ones for int64."""
    variants = [(operation, values) for values in ("float32", "bfloat16", "float16") for operation in OPERATIONS]
    variants += [(operation, "int64") for operation in ("sum", "mean", "min", "max")]
    return sorted({kernel for variant in variants for kernel in kernels_of(*variant, "int64")})


if __name__ == "__main__":
    print(*prebuilt(), sep=";", end="")
