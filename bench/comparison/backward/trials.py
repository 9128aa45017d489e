"""Hands each case to the module for its kind. Only the backward pass is timed, on both sides."""

from __future__ import annotations

from ..cases import Case
from ..library import Library
from ..screen import Screen
from ..trial import Trial
from .cases import OF_ITEMS, UPDATES
from .items import ItemTrials
from .tables import TableTrials
from .updates import UpdateTrials


class Trials:
    def __init__(self, library: Library, screen: Screen) -> None:
        self._items, self._tables = ItemTrials(library, screen), TableTrials(library, screen)
        self._updates = UpdateTrials(library)

    def make(self, case: Case) -> Trial:
        if case.operation in OF_ITEMS:
            return self._items.make(case)
        return (self._updates if case.operation in UPDATES else self._tables).make(case)
