"""Puts together the data, the peer and strew's calls.

A step is the forward call and then the update, since FBGEMM checks the ids in the first and has no update without it.
Both sides change the same tables, so a trial is checked here, from a copy of the rows that it touches.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import count

import torch
from torch import Tensor

from ..cases import Case, Generated
from ..data import bytes_of, pool
from ..errors import ComparisonError
from ..library import Library
from ..screen import Screen
from ..trial import Trial
from .cases import FEATURES, RULES, SHAPES, STEPS, types_of
from .peers import EPSILON, RATE, Model, for_inference, for_training
from .workload import Batch, draw_batches

TOLERANCE = 2e-5  # absolute and relative. Weights are about 1, and a step moves them by up to RATE.

Step = Callable[[], Tensor]


def model_for(values: str, optimizer: str | None) -> Model:
    return for_training(optimizer) if values == "float32" else for_inference(8 if values == "quantized8_first" else 4)


def peer_step(model: Model, batch: Batch, grad_out: Tensor | None) -> Tensor:
    with torch.set_grad_enabled(grad_out is not None):
        out = model.forward(batch.ids, batch.offsets)
    if grad_out is not None:
        out.backward(grad_out)
    return out


def results_of(step: Step, model: Model, rows: Sequence[Tensor]) -> list[Tensor]:
    """The output, and then the touched rows of each table and state, which it puts back as they were."""
    places = list(zip([*model.tables, *model.sums], [*rows, *rows], strict=False))
    before = [array[its_rows] for array, its_rows in places]
    results = [step().detach(), *(array[its_rows] for array, its_rows in places)]
    for (array, its_rows), old in zip(places, before, strict=True):
        array[its_rows] = old
    return results


def require_agreement(case: Case, ours: Sequence[Tensor], theirs: Sequence[Tensor]) -> None:
    try:
        torch.testing.assert_close(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE)
    except AssertionError as error:
        raise ComparisonError(f"{case.name}: strew and FBGEMM disagree: {error}") from error


class Trials:
    def __init__(self, library: Library, _: Screen) -> None:
        self._library = library
        self._model = lru_cache(maxsize=1)(model_for)
        self._batches = lru_cache(maxsize=None)(draw_batches)

    def make(self, case: Case) -> Trial:
        library, source, optimizer = self._library, case.input.ids, STEPS.get(case.operation)
        assert isinstance(source, Generated)
        values, ids = types_of(case)
        model, batches = self._model(values, optimizer), self._batches(source, getattr(torch, ids))
        widths = [width for _, width in SHAPES]
        tables = library.make_tables(model.tables, values, widths)
        sums = library.make_tables(model.sums, values, widths) if optimizer else None
        out = torch.full((source.groups, sum(widths)), torch.nan)
        grad_out = pool(2).rows(*out.shape) if optimizer else None

        def strew_step(batch: Batch) -> Step:
            calls = [library.embedding_bags(tables, batch.ids, batch.offsets, out)]
            if grad_out is not None:
                kind = RULES.index(STEPS[case.operation])
                arrays = batch.ids, batch.offsets, grad_out
                calls.append(library.embedding_bags_update(tables, *arrays, sums, kind, RATE, EPSILON))

            def step() -> Tensor:
                for call in calls:
                    call()
                return out

            return step

        ours = [strew_step(batch) for batch in batches]
        theirs = [partial(peer_step, model, batch, grad_out) for batch in batches]
        rows = batches[0].rows_by_feature()
        results = results_of(ours[0], model, rows)
        require_agreement(case, results, results_of(theirs[0], model, rows))

        turns = count(1)  # shared, so that neither side gets the batch that the other has just had
        return Trial(
            strew=lambda: ours[next(turns) % len(ours)](),
            outputs=[],
            peers=lambda: iter([("FBGEMM", lambda: theirs[next(turns) % len(theirs)]())]),
            peer_out=torch.empty(0),
            items=len(batches[0].ids),
            groups=FEATURES * source.groups,
            input_bytes=bytes_of(
                batches[0].ids, batches[0].offsets, grad_out, *results, *results[1:] * bool(optimizer)
            ),
        )
