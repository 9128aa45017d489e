"""Every family of cases. Each is a package with the modules cases, which needs no torch, and trials."""

from .backward import cases as backward
from .core import cases as core
from .everywhere import cases as everywhere
from .fused import cases as fused
from .layers import cases as layers
from .statistics import cases as statistics

FAMILIES = {module.FAMILY.name: module.FAMILY for module in (core, fused, statistics, backward, layers, everywhere)}
