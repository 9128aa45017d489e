"""The operations and types that are tried. Each takes kernels to compile, so they are a covering set."""

from typing import NamedTuple

from strew_torch._catalog import OPERATIONS


class Variant(NamedTuple):
    operation: str
    values: str
    ids: str = "int64"


def variants(values, operations, ids="int64"):
    return [Variant(operation, values, ids) for operation in operations]


USUAL = [
    *("sum", "mul", "mean", "min", "max", "std", "logsumexp", "softmax", "log_softmax"),
    *("weighted_sum", "bag_sum", "bag_mean", "bag_max", "weighted_bag_sum"),
]
WITH_PEERS = [name for name in OPERATIONS if name in USUAL or name.startswith(("weighted_", "bag_"))]

# Doubles serve gradcheck too.
QUICK = [
    *variants("float64", WITH_PEERS),
    *variants("bfloat16", WITH_PEERS),
    *variants("float32", ["sum", "mean", "logsumexp", "softmax"]),
    *variants("float32", ["bag_sum"], "int32"),
    *variants("float16", ["mean"], "int32"),
    *variants("int64", ["sum"]),
    *variants("int8", ["mean"]),
    *variants("uint8", ["max"]),
]

FULL = [
    *variants("float64", WITH_PEERS),
    *variants("float32", USUAL),
    *variants("float32", ["sum", "softmax", "bag_sum"], "int32"),
    *variants("float16", ["sum", "max", "std", "softmax", "weighted_sum", "bag_mean"]),
    *variants("float16", ["mean"], "int32"),
    *variants("bfloat16", ["sum", "mul", "mean", "min", "logsumexp", "log_softmax", "weighted_bag_sum"]),
    *variants("int64", ["sum", "mul", "mean", "max"]),
    *variants("int32", ["sum", "min"]),
    *variants("int16", ["mul", "max"]),
    *variants("int8", ["sum", "mean", "min"]),
    *variants("uint8", ["sum", "mean", "max"]),
]
