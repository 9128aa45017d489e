"""CI has no peers and builds few of the comparison's kernels, so this checks the names that it shares with C++."""

import re
import unittest
from pathlib import Path

from comparison.build import PROJECT, REPOSITORY
from comparison.cases import DISTRIBUTIONS, File, Sources
from comparison.families import FAMILIES
from comparison.layers.cases import HEADS_BY_WIDTH, LAYERS
from comparison.tables.cases import RULES

SOURCES = Sources(DISTRIBUTIONS, [File(Path("graph.txt"))], [File(Path("bags.txt"), holds_bags=True)])
BINDINGS = REPOSITORY / "bindings/c"
BENCH_HEADER = (PROJECT / "strew_bench.h").read_text()


class Cases(unittest.TestCase):
    def test_each_kernel_names_a_verb_and_enumerators(self) -> None:
        verbs = {path.stem for folder in (BINDINGS / "src", PROJECT) for path in folder.glob("verbs/*.hpp")}
        headers = "".join(path.read_text() for path in BINDINGS.glob("include/strew_c/*.h"))
        names = set(re.findall(r"\bstrew_(\w+)", headers + BENCH_HEADER))
        for family in FAMILIES.values():
            for kernel in {kernel for case in family.cases(SOURCES) for kernel in family.kernels(case)}:
                verb, *arguments = kernel.split("-")
                self.assertIn(verb, verbs)
                self.assertLessEqual(set(arguments), names, kernel)

    def test_each_operation_has_cases(self) -> None:
        for family in FAMILIES.values():
            self.assertEqual({case.operation for case in family.cases(SOURCES)}, set(family.operations))

    def test_layers_follow_their_enumeration(self) -> None:
        members = BENCH_HEADER.partition("enum strew_layer_kind {")[2].partition("}")[0]
        self.assertEqual([name.replace("_", "-") for name in re.findall(r"strew_(\w+)", members)], list(LAYERS))

    def test_optimizers_follow_their_enumeration(self) -> None:
        members = (
            (BINDINGS / "include/strew_c/tables.h").read_text().partition("enum strew_rule {")[2].partition("}")[0]
        )
        self.assertEqual(re.findall(r"strew_(\w+)", members), list(RULES))

    def test_heads_divide_their_width(self) -> None:
        for case in FAMILIES["layers"].cases(SOURCES):
            self.assertEqual(case.input.width % HEADS_BY_WIDTH[case.input.width], 0)
