"""Derivatives of a function of named arguments, in forms that can be differentiated again.

The function may have several results. Those of floating type have derivatives.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C._functorch import unwrap_if_dead


def as_tuple(results: Tensor | Sequence[Tensor]) -> tuple[Tensor, ...]:
    return (results,) if isinstance(results, Tensor) else tuple(results)


def transposed(
    f: Callable[..., Any], arguments: dict[str, Any], names: Sequence[str], places: Sequence[int]
) -> tuple[list[Tensor], Callable[[list[Tensor]], dict[str, Tensor]]]:
    """The results at `places`, and the map from their gradients to those of the named arguments."""

    def chosen(varied: dict[str, Tensor]) -> list[Tensor]:
        results = as_tuple(f(*{**arguments, **varied}.values()))
        return [results[k] for k in places]

    # A backward pass may run after its transform has ended. torch cannot wrap the tensors that it saved once more.
    results, pull = torch.func.vjp(chosen, {name: unwrap_if_dead(arguments[name]) for name in names})
    return results, lambda grads: pull(grads)[0]


def pull_back(
    f: Callable[..., Any], arguments: dict[str, Any], wanted: Sequence[str], *grads: Tensor | None
) -> dict[str, Tensor]:
    """The gradients of the wanted arguments. `arguments` has all that f takes, in its order."""
    given = {k: grad for k, grad in enumerate(grads) if grad is not None}
    return transposed(f, arguments, wanted, list(given))[1](list(given.values()))


def push_forward(
    f: Callable[..., Any], arguments: dict[str, Any], tangents: dict[str, Tensor], places: Sequence[int]
) -> dict[int, Tensor]:
    """The tangents of the results at `places`. A gradient is linear, so its own gradient is the forward derivative."""
    results, pull = transposed(f, arguments, list(tangents), places)
    _, push = torch.func.vjp(pull, [torch.zeros_like(result) for result in results])
    return dict(zip(places, push(tangents)[0], strict=True))
