"""Every family of cases. Each is a package with the modules cases, which needs no torch, and trials."""

from .core import cases as core
from .fused import cases as fused

FAMILIES = {family.name: family for family in (core.FAMILY, fused.FAMILY)}
