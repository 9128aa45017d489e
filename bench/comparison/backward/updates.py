"""index_add and index_put. Neither side clears its output."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import torch
from torch import Tensor

from ..cases import TYPES, Case, Generated
from ..data import bytes_of, draw_ids, pool
from ..library import Library
from ..trial import Call, Output, Peers, Trial

OLD_VALUE = 0.5


def peers_for(update: str, src: Tensor, index: Tensor, axis: int, out: Tensor) -> Peers:
    wide = index if src.dim() == 1 else index.unsqueeze(1 - axis).expand_as(src)
    places = (*[None] * axis, index)
    if update == "add":
        yield "index_add_", lambda: out.index_add_(axis, index, src)
        yield "scatter_add_", lambda: out.scatter_add_(axis, wide, src)
    else:
        yield "index_copy_", lambda: out.index_copy_(axis, index, src)
        yield "scatter_", lambda: out.scatter_(axis, wide, src)
    # Where it adds, it can take seconds, by atomics on each element.
    if update == "put" or src.dim() == 1:
        yield "index_put_", lambda: torch.ops.aten.index_put_(out, places, src, update == "add")


class UpdateTrials:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._ids = lru_cache(maxsize=2)(draw_ids)

    def make(self, case: Case) -> Trial:
        source, width, update = case.input.ids, case.input.width, case.operation.split("-")[1]
        assert isinstance(source, Generated)
        index, axis = self._ids(source), int(case.operation.endswith("-last-axis"))
        rows = pool(2).rows(source.items, width).squeeze(1).to(getattr(torch, TYPES[case.input.types][0]))
        if update == "put":  # torch lets any duplicate win, so they are made equal
            rows = rows.index_select(0, index)
        src = rows.view(width, -1) if axis else rows
        out, peer_out = (src.new_zeros((*src.shape[:axis], source.groups, *src.shape[axis + 1 :])) for _ in range(2))

        def call(ids: Tensor) -> Call:
            with self._library.asking(dim=axis):
                return self._library.index_update(src, ids, out, update)

        uses = torch.bincount(index, minlength=source.groups)
        distinct = replace(source, distribution="distinct")
        return Trial(
            strew=call(index),
            outputs=[Output(out, uses.repeat(width) if axis else uses, empty=OLD_VALUE)],
            peers=lambda: peers_for(update, src, index, axis, peer_out),
            peer_out=peer_out,
            items=source.items,
            groups=source.groups,
            input_bytes=bytes_of(src, index),
            baselines={"distinct ids": call(self._ids(distinct))} if source.distribution == "same" else {},
            old_value=OLD_VALUE,
        )
