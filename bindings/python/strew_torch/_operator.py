"""Makes an operator of torch.library out of a kernel and its rules."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])

# Picks what the backward pass keeps. Takes the arguments by name, with the result as `out`.
Save = Callable[[SimpleNamespace], dict[str, Any]]

# The gradient of the named argument, from what was kept and the gradient of the first result.
Gradient = Callable[[str, SimpleNamespace, Tensor], Tensor]


def define(
    kernel: Function,
    fake: Callable[..., Any],
    *,
    unfused: Callable[..., Any] | None = None,
    gradient: Gradient | None = None,
    save: Save | None = None,
    is_aligned: bool = True,
) -> Function:
    """Registers strew::NAME, and returns the function that calls it.

    `unfused` computes the same from simpler operators, and supplies the rules that the operator has none of: the
    gradient, and vmap unless it `is_aligned`, that is, unless all its tensors have the same dimensions around `dim`.
    """
    names = list(inspect.signature(kernel).parameters)
    operator = torch.library.custom_op(f"strew::{kernel.__name__}", kernel, mutates_args=(), device_types="cpu")

    def setup_context(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        kept = dict(zip(names, inputs, strict=True))
        if save:
            kept = save(SimpleNamespace(**kept, out=output))
        tensors = {name: value for name, value in kept.items() if isinstance(value, Tensor)}
        ctx.tensor_names, ctx.others = list(tensors), {name: kept[name] for name in kept if name not in tensors}
        ctx.save_for_backward(*tensors.values())

    def backward(ctx: Any, grad: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        kept = {**ctx.others, **dict(zip(ctx.tensor_names, ctx.saved_tensors, strict=True))}
        wanted = [name for name, is_wanted in zip(names, ctx.needs_input_grad, strict=True) if is_wanted]
        if gradient:
            found = {name: gradient(name, SimpleNamespace(**kept), grad) for name in wanted}
        else:
            found = pull_back(cast(Callable[..., Tensor], unfused), kept, wanted, grad)
        return tuple(map(found.get, names))

    def vmap(run: Callable[..., Any], info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> tuple[Any, int]:
        if not is_aligned:
            return torch.vmap(unfused, in_dims)(*arguments), 0
        batched = [batch_first(*each, info.batch_size) for each in zip(arguments, in_dims, strict=True)]
        batched[names.index("dim")] += 1
        return run(*batched), 0

    operator.register_fake(fake)
    operator.register_autograd(backward, setup_context=setup_context)
    if is_aligned:  # Inside the dispatcher, the unfused form cannot run. There torch loops over the batch.
        operator.register_vmap(partial(vmap, operator))

    def call(*arguments: Any) -> Any:
        # With dynamic shapes, torch.export fails on an autograd.Function that saves its result.
        return operator(*arguments) if torch.compiler.is_exporting() else apply(*arguments)

    # The same rules once more. By the registered ones alone, torch.func.grad fails, and forward mode silently gives 0.
    rules: dict[str, Callable[..., Any]] = {
        "forward": lambda *arguments: operator(*arguments),
        "setup_context": setup_context,
        "backward": backward,
        "vmap": partial(vmap, call),
    }
    function: Any = type(kernel.__name__, (torch.autograd.Function,), {k: staticmethod(f) for k, f in rules.items()})
    # Dynamo neither traces the rules nor, after a graph break, compiles them. The stage after it finds the operator.
    apply = torch.compiler.disable(function.apply)
    return cast(Function, torch.compiler.allow_in_graph(call))


def pull_back(
    f: Callable[..., Tensor], arguments: dict[str, Any], wanted: list[str], grad: Tensor
) -> dict[str, Tensor]:
    """The gradients of the wanted arguments of f, in a form that can be differentiated again."""
    _, pull = torch.func.vjp(lambda varied: f(**{**arguments, **varied}), {name: arguments[name] for name in wanted})
    gradients: dict[str, Tensor] = pull(grad)[0]
    return gradients


def batch_first(argument: Any, in_dim: int | None, batch_size: int) -> Any:
    if not isinstance(argument, Tensor):
        return argument
    return argument.expand(batch_size, *argument.shape) if in_dim is None else argument.movedim(in_dim, 0)
