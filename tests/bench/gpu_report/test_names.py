"""CI does not compile the report's libraries, so this checks the names that its tables share with C++."""

import re
import unittest

from gpu import paths
from gpu.cases import FAMILIES, WIDTHS
from gpu.variants import VARIANTS


class Names(unittest.TestCase):
    def test_each_family_has_its_call(self) -> None:
        calls = re.findall(r"^call (\w+)\(", (paths.NATIVE / "families.cuh").read_text(), re.MULTILINE)
        self.assertCountEqual(calls, FAMILIES)

    def test_each_variant_changes_a_constant_of_cases_that_are_timed(self) -> None:
        headers = "".join(path.read_text() for path in (paths.ROOT / "include/strew/cuda").rglob("*.cuh"))
        constants = re.findall(r"(\w+) = STREW_DETAIL_TUNED\(", headers)
        for variant in VARIANTS:
            self.assertIn(variant.constant, constants)
            self.assertLessEqual(set(variant.families), set(FAMILIES))
            self.assertLessEqual(set(variant.widths), set(WIDTHS))
