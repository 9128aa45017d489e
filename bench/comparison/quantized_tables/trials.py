"""The trials are those of `tables`."""

from ..tables.trials import Trials

__all__ = ["Trials"]
