"""The operators on many tables, and the autograd function whose backward pass trains them.

Ids and offsets are int64. Weights, results and their gradients have the `computed` type of the tables.
"""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_int, c_void_p
from typing import Any, NoReturn

import torch
from torch import Tensor

from ._bag_kernels import bag_backward
from ._checks import INTEGERS, check_sample_weights, check_tensors, check_type
from ._native import reducer_code, run
from ._operator import define
from ._table_sets import Layout, mark_changed, table_set

# The names of each rule's states. The rules are in the order of strew_rule.
RULES = {"sgd": (), "adagrad": ("sums",), "rowwise_adagrad": ("sums",), "adam": ("means", "squares")}
MODES = ("sum", "mean")
NULL = c_void_p()


def computed(tables: torch.dtype) -> torch.dtype:
    return torch.float64 if tables == torch.float64 else torch.float32


def checked_bags(
    flat: Tensor, ids: Tensor, offsets: Tensor, weights: Tensor | None, features: int
) -> tuple[Tensor, Tensor, Tensor | None]:
    """A caller's ids, offsets and weights, as the operators take them."""
    if offsets is None:
        raise TypeError("offsets must be a tensor, not None")
    check_tensors(tables=flat, ids=ids, offsets=offsets, per_sample_weights=weights)
    check_type("ids", ids, INTEGERS)
    check_type("offsets", offsets, INTEGERS)
    if offsets.dim() != 1 or offsets.shape[0] == 0 or (offsets.shape[0] - 1) % features:
        shape = list(offsets.shape)
        raise ValueError(f"offsets has shape {shape}, but must have {features} entries for each sample, and one more")
    if weights is not None:
        check_sample_weights(weights, ids)
        weights = weights.flatten().to(computed(flat.dtype))
    return ids.flatten().long(), offsets.long(), weights


def pooled_result(flat: Tensor, offsets: Tensor, layout: Layout) -> Tensor:
    batch = (offsets.shape[0] - 1) // len(layout.table_of_feature)
    return flat.new_empty((batch, layout.columns()), dtype=computed(flat.dtype))


def embedding_bags(
    flat: Tensor,
    ids: Tensor,
    offsets: Tensor,
    weights: Tensor | None,
    mode: str,
    rows: Sequence[int],
    widths: Sequence[int],
    table_of_feature: Sequence[int],
    bits: int,
) -> Tensor:
    layout = Layout(rows, widths, table_of_feature, bits)
    tables, out = table_set(flat, layout), pooled_result(flat, offsets, layout)
    kernel = f"embedding_bags-{'' if weights is None else 'weighted_'}gathered-{layout.type_name(flat)}-int64-{mode}"
    run(kernel, 0, tables.pointer, ids, weights, NULL, offsets, reducer_code(mode), out)
    return out


def embedding_bags_backward(
    grad: Tensor,
    flat: Tensor,
    ids: Tensor,
    offsets: Tensor,
    weights: Tensor,
    mode: str,
    rows: Sequence[int],
    widths: Sequence[int],
    table_of_feature: Sequence[int],
    bits: int,
) -> Tensor:
    """The gradient of the weights, feature by feature."""
    result, batch = weights.new_zeros(weights.shape), grad.shape[0]
    if batch == 0:
        return result
    tables, bounds = Layout(rows, widths, table_of_feature, bits).split(flat), offsets[::batch].tolist()
    grads = grad.split([widths[k] for k in table_of_feature], 1)
    for feature, k in enumerate(table_of_feature):
        own = slice(bounds[feature], bounds[feature + 1])
        table, its_ids, bags = tables[k], ids[own], offsets[feature * batch : (feature + 1) * batch + 1] - own.start
        if table.dtype != grad.dtype:  # Only the rows that were looked up are widened, as bags of one.
            singles = torch.arange(len(its_ids) + 1, device=ids.device)
            table, its_ids = embedding_bags(flat, its_ids, singles, None, "sum", rows, widths, [k], bits), singles[:-1]
        result[own] = bag_backward(grads[feature], table, weights[own], its_ids, bags, None, mode, True)
    return result


def embedding_bags_update(
    grad: Tensor,
    flat: Tensor,
    ids: Tensor,
    offsets: Tensor,
    weights: Tensor | None,
    states: Tensor,
    steps: Tensor,
    settings: Tensor,
    ticket: Tensor,
    after: Tensor | None,
    rule: str,
    mode: str,
    rows: Sequence[int],
    widths: Sequence[int],
    table_of_feature: Sequence[int],
) -> Tensor:
    """Changes `flat`, `states` and `steps`, and returns a zero.

    Its schema does not tell of the changes. If it did, a compiler could copy the tables, and autograd would refuse a
    module that was called twice. So its data must hold it in place: the zero is a gradient, and cannot be dropped, a
    new `ticket` keeps two equal updates from being merged, and `after` is made from the old tables.
    """
    layout, step = Layout(rows, widths, table_of_feature), int(steps) + 1
    tables, state_layout = table_set(flat, layout), layout.of_states(rule)
    sets = [table_set(state, state_layout) for state in states.unbind()]
    bags = tables.pointer, ids, weights, NULL, offsets, reducer_code(mode)
    pointers = [*(each.pointer for each in sets), NULL, NULL][:2]
    optimizer = c_int(list(RULES).index(rule)), *pointers, step, *settings.tolist(), 0
    run(f"embedding_bags_update-{layout.type_name(flat)}-int64", 0, *bags, grad.contiguous(), *optimizer)
    steps.data.fill_(step)
    mark_changed(flat)
    mark_changed(states)
    return ticket.new_zeros(())


def snapshot(table: Tensor, anchor: Tensor) -> Tensor:
    """A copy that a compiler cannot drop. Through `anchor`, autograd watches what is done to it."""
    return table.clone(memory_format=torch.contiguous_format)


def refuse(*_: object) -> NoReturn:
    raise NotImplementedError("EmbeddingBags and quantised tables take neither vmap nor forward-mode derivatives")


pool = define(
    embedding_bags,
    lambda flat, ids, offsets, weights, mode, *layout: pooled_result(flat, offsets, Layout(*layout)),
    unfused=refuse,
    is_aligned=False,
)
weights_gradient = define(
    embedding_bags_backward,
    lambda grad, flat, ids, offsets, weights, *_: weights.new_empty(weights.shape),
    unfused=refuse,
    is_aligned=False,
)
update = define(
    embedding_bags_update,
    lambda grad, flat, ids, offsets, weights, states, steps, settings, ticket, *_: ticket.new_empty(()),
    unfused=refuse,
    is_aligned=False,
)
copied = define(
    snapshot,
    lambda table, _: table.new_empty(table.shape),
    save=lambda _: {},
    gradients=lambda *_: {},
    unfused=refuse,
    is_aligned=False,
)


class Step(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Pools the bags. The backward pass trains the tables if `anchor` needs a gradient."""

    @staticmethod
    def forward(
        ctx: Any,
        anchor: Tensor | None,
        weights: Tensor | None,
        flat: Tensor,
        ids: Tensor,
        offsets: Tensor,
        mode: str,
        layout: Sequence[Any],
        optimizer: Sequence[Any] | None,
    ) -> Tensor:
        ctx.save_for_backward(ids, offsets, weights)
        ctx.flat, ctx.mode, ctx.layout, ctx.optimizer = flat, mode, layout, optimizer
        ctx.anchor_type = None if anchor is None else anchor.dtype
        return pool(flat, ids, offsets, weights, mode, *layout)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator, unused-ignore]
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (ids, offsets, weights), of_anchor, of_weights = ctx.saved_tensors, None, None
        bags = grad, ctx.flat, ids, offsets, weights
        if ctx.needs_input_grad[1]:
            of_weights = weights_gradient(*bags, ctx.mode, *ctx.layout)
        if ctx.needs_input_grad[0]:
            rule, states, steps, settings = ctx.optimizer
            ticket = torch.empty((), dtype=ctx.anchor_type, device=grad.device)
            of_anchor = update(*bags, states, steps, settings, ticket, of_weights, rule, ctx.mode, *ctx.layout[:3])
        return of_anchor, of_weights, *[None] * 6


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator, unused-ignore]
def pooled(
    flat: Tensor,
    ids: Tensor,
    offsets: Tensor,
    weights: Tensor | None,
    mode: str,
    layout: Sequence[Any],
    anchor: Tensor | None = None,
    optimizer: Sequence[Any] | None = None,
) -> Tensor:
    """Takes plain tuples, which a traced graph can hold: the members of a Layout, and (rule, states, steps, settings).

    `states` has a flat tensor in each row, `steps` counts those so far, and `settings` has the doubles of a
    strew_optimizer. The last two are tensors on the CPU, so that compiled code reads them anew in each step.
    """
    is_wanted = (anchor is not None and anchor.requires_grad) or (weights is not None and weights.requires_grad)
    if not (is_wanted and torch.is_grad_enabled()):
        return pool(flat, ids, offsets, weights, mode, *layout)
    result: Tensor = Step.apply(anchor, weights, flat, ids, offsets, mode, layout, optimizer)
    return result
