"""The standard deviation of groups."""

from strew_torch import scatter_std

__all__ = ["scatter_std"]
