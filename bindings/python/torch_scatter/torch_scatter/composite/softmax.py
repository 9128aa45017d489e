"""The softmax within groups, and its logarithm."""

from strew_torch import scatter_log_softmax, scatter_softmax

__all__ = ["scatter_log_softmax", "scatter_softmax"]
