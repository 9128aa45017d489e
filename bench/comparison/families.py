"""Every family of cases. Each is a package with the modules cases, which needs no torch, and trials."""

from .backward import cases as backward
from .core import cases as core
from .everywhere import cases as everywhere
from .fused import cases as fused
from .layers import cases as layers
from .quantized_tables import cases as quantized_tables
from .statistics import cases as statistics
from .tables import cases as tables

FAMILIES = {
    module.FAMILY.name: module.FAMILY
    for module in (core, fused, statistics, backward, layers, tables, quantized_tables, everywhere)
}
