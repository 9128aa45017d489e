"""Sets a call of another family beside its baseline. That family checks the result against the peers."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from .. import verify
from ..cases import Case, Generated
from ..errors import ComparisonError
from ..library import Library
from ..screen import Screen
from ..trial import Trial, trials_of
from .cases import parts_of

BASELINES = {"hub": "uniform groups", "tenfold": "tenth of the items", "par": "seq", "checks": "unchecked"}


class Trials:
    def __init__(self, library: Library, screen: Screen) -> None:
        self._library = library
        # One for the subjects and one for baselines with other ids, so that each keeps its data.
        self._subjects, self._others = (cache(lambda name: trials_of(name)(library, screen)) for _ in range(2))

    def _baseline(self, variant: str, family: str, subject: Case) -> Trial:
        if variant in ("par", "checks"):
            with self._library.asking(policy="seq") if variant == "par" else self._library.asking("unchecked"):
                return self._subjects(family).make(subject)
        ids = subject.input.ids
        assert isinstance(ids, Generated)
        ids = replace(ids, distribution="uniform") if variant == "hub" else replace(ids, items=ids.items // 10)
        return self._others(family).make(replace(subject, input=replace(subject.input, ids=ids)))

    def make(self, case: Case) -> Trial:
        variant, family, subject = parts_of(case)
        ours, baseline = self._subjects(family.name).make(subject), self._baseline(variant, family.name, subject)
        has_same_input = variant in ("par", "checks")
        if has_same_input and verify.checksums_after(ours.strew, ours) != verify.checksums_after(
            baseline.strew, baseline
        ):
            raise ComparisonError(f"{case.name}: strew disagrees with its own {BASELINES[variant]} call")
        return replace(
            ours, peers=lambda: iter(()), has_floor_target=False, baselines={BASELINES[variant]: baseline.strew}
        )
