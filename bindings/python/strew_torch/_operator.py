"""Makes an operator of torch.library out of a kernel and its rules."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves

from ._build import CannotCompileError, log
from ._checks import has_kernels
from ._derivatives import as_tuple, pull_back, push_forward
from ._eager import is_plain, needs_gradient
from ._tensors import HALVES

Function = TypeVar("Function", bound=Callable[..., Any])

# Picks what the backward pass keeps. Takes the arguments by name, with the result as `out`.
Save = Callable[[SimpleNamespace], dict[str, Any]]

# The gradient of the named argument, from what was kept and the gradient of the first result.
Gradient = Callable[[str, SimpleNamespace, Tensor], Tensor]

# Those of all the named arguments at once, from what was kept and then the gradient of each result, or None for zeros.
Gradients = Callable[..., dict[str, Tensor]]

# A body may wait for the device, or use a handle that is found by Python. A replay would skip both.
TAGS = (torch.Tag.cudagraph_unsafe,)


def define(
    kernel: Function,
    fake: Callable[..., Any],
    *,
    unfused: Callable[..., Any] | None = None,
    portable: Callable[..., Any] | None = None,
    gradient: Gradient | None = None,
    gradients: Gradients | None = None,
    save: Save | None = None,
    is_aligned: bool = True,
    widens: bool | Callable[..., bool] = False,
) -> Function:
    """Registers strew::NAME, and returns the function that calls it.

    `unfused` computes the same from simpler operators, and supplies the rules that the operator has none of: the
    gradient, forward derivatives, and vmap unless it `is_aligned`, that is, unless all its tensors have the same
    dimensions around `dim`. Without it, forward derivatives come from differentiating the gradient.

    `portable` computes the same by torch's own operations. It, or else `unfused`, serves a device with no kernels.
    It also stands in for a kernel that cannot be compiled.

    If it `widens`, which may be a function of the arguments, the kernel gets 16-bit floats as float32. Its float32
    results are then rounded to the type of the first floating argument.
    """
    names = list(inspect.signature(kernel).parameters)
    body = on_float32(kernel, widens) if widens else kernel
    body = or_portable(body, portable) if portable else body
    schema = torch.library.infer_schema(kernel, mutates_args=())
    operator = torch.library.custom_op(
        f"strew::{kernel.__name__}", body, mutates_args=(), device_types=("cpu", "cuda"), schema=schema, tags=TAGS
    )
    kinds = [str(each.type) for each in getattr(torch.ops.strew, kernel.__name__).default._schema.arguments]
    tensor_places = [k for k, kind in enumerate(kinds) if "Tensor" in kind]
    has_lists = any("List" in kinds[k] for k in tensor_places)

    def setup_context(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        kept = dict(zip(names, inputs, strict=True))
        if save:
            kept = save(SimpleNamespace(**kept, out=output))
        tensors = {name: value for name, value in kept.items() if isinstance(value, Tensor)}
        ctx.tensor_names, ctx.others = list(tensors), {**kept, **dict.fromkeys(tensors)}
        ctx.save_for_backward(*tensors.values())
        ctx.set_materialize_grads(False)

    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        if grads[0] is None and (gradient or all(grad is None for grad in grads)):
            return (None,) * len(names)
        kept = ctx.others | dict(zip(ctx.tensor_names, ctx.saved_tensors, strict=True))
        wanted = [name for name, is_wanted in zip(names, ctx.needs_input_grad, strict=True) if is_wanted]
        if gradient:
            found = {name: gradient(name, SimpleNamespace(**kept), grads[0]) for name in wanted}
        elif gradients:
            found = gradients(wanted, SimpleNamespace(**kept), *grads)
        else:
            found = pull_back(cast(Function, unfused), {name: kept[name] for name in names}, wanted, *grads)
        return tuple(map(found.get, names))

    def setup_both_modes(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        setup_context(ctx, inputs, output)
        ctx.constants = [None if isinstance(each, Tensor) else each for each in inputs]
        ctx.are_floating = [result.is_floating_point() for result in as_tuple(output)]
        ctx.save_for_forward(*(each if isinstance(each, Tensor) else None for each in inputs))

    def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
        # torch turns forward mode off here, which would silently drop the tangents of an outer jvp.
        with forward_ad._set_fwd_grad_enabled(True):
            arguments = {
                name: constant if tensor is None else forward_ad.unpack_dual(tensor, level=0).primal
                for name, constant, tensor in zip(names, ctx.constants, ctx.saved_tensors, strict=True)
            }
            given = {name: tangent for name, tangent in zip(names, tangents, strict=True) if tangent is not None}
            places = [k for k, is_floating in enumerate(ctx.are_floating) if is_floating]
            found = push_forward(unfused or call, arguments, given, places)
        return tuple(map(found.get, range(len(ctx.are_floating))))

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
        if not has_lists and is_plain([arguments[k] for k in tensor_places]):
            return record(*arguments) if needs_gradient(*arguments) else body(*arguments)
        if (fallback := portable or unfused) and not has_kernels(first_tensor(arguments).device):
            return fallback(*arguments)
        if torch.jit.is_tracing():
            check_constants({names[k]: each for k, each in enumerate(arguments) if k not in tensor_places})
        # With dynamic shapes, torch.export fails on an autograd.Function that saves its result. A trace with one
        # cannot be saved.
        is_recorded = torch.compiler.is_exporting() or torch.jit.is_tracing()
        return operator(*arguments) if is_recorded and not torch.compiler.is_dynamo_compiling() else apply(*arguments)

    def forward(ctx: Any, *arguments: Any) -> Any:
        output = body(*arguments)
        setup_context(ctx, arguments, output)
        return output

    # For a plain call, the base class's `apply` is enough. What autograd.Function adds serves torch.func.
    plain = function_of(kernel.__name__, forward=forward, backward=backward)
    record = super(torch.autograd.Function, plain).apply  # type: ignore[attr-defined, unused-ignore]

    # The same rules once more. By the registered ones alone, torch.func.grad fails, and forward mode silently gives 0.
    rules = {"setup_context": setup_both_modes, "backward": backward, "jvp": jvp, "vmap": partial(vmap, call)}
    function = function_of(kernel.__name__, forward=lambda *arguments: operator(*arguments), **rules)
    # Dynamo neither traces the rules nor, after a graph break, compiles them. The stage after it finds the operator.
    apply = torch.compiler.disable(function.apply)
    return cast(Function, torch.compiler.allow_in_graph(call))


def check_constants(arguments: dict[str, Any]) -> None:
    """In a trace, a size is a tensor. An operator that takes a number would keep that of the example."""
    for name, argument in arguments.items():
        if isinstance(argument, Tensor):
            raise NotImplementedError(
                f"torch.jit.trace would fix `{name}` of this call at {int(argument)}, though it follows from the "
                "input. Use torch.export, or sizes that are constants, such as those of a Graph made beforehand"
            )


@cache
def warn_of_fallback(cause: str) -> None:
    log.warning("%s. Until then, torch's own operations stand in.", cause)


def or_portable(kernel: Function, portable: Callable[..., Any]) -> Function:
    @wraps(kernel)
    def body(*arguments: Any) -> Any:
        try:
            return kernel(*arguments)
        except CannotCompileError as error:
            warn_of_fallback(str(error))
        with torch.no_grad():
            results = portable(*arguments)
            # As a kernel's, they must be contiguous, and no views.
            copies = tuple(result.clone(memory_format=torch.contiguous_format) for result in as_tuple(results))
        return copies[0] if isinstance(results, Tensor) else copies

    return cast(Function, body)


def first_tensor(arguments: Sequence[Any]) -> Tensor:
    return next(leaf for leaf in tree_leaves(list(arguments)) if isinstance(leaf, Tensor))


def function_of(name: str, **rules: Any) -> Any:
    return type(name, (torch.autograd.Function,), {key: staticmethod(rule) for key, rule in rules.items()})


def as_float32(argument: Any) -> Any:
    """Widens a tensor of 16-bit floats, and leaves what it repeats by a stride of 0 stored once."""
    if not isinstance(argument, Tensor) or argument.dtype not in HALVES:
        return argument
    if all(strides := argument.stride()):
        return argument.float()
    return argument[tuple(slice(None if stride else 1) for stride in strides)].float().expand(argument.shape)


def on_float32(kernel: Function, widens: bool | Callable[..., bool]) -> Function:
    parameters = inspect.signature(kernel).parameters.values()
    places = [k for k, parameter in enumerate(parameters) if "Tensor" in str(parameter.annotation)]

    @wraps(kernel)
    def body(*arguments: Any) -> Any:
        for k in places:
            if getattr(arguments[k], "dtype", None) in HALVES:
                break
        else:
            return kernel(*arguments)
        if callable(widens) and not widens(*arguments):
            return kernel(*arguments)
        dtype = next(each.dtype for each in arguments if isinstance(each, Tensor) and each.is_floating_point())
        results = kernel(*map(as_float32, arguments))
        rounded = [result.to(dtype) if result.dtype == torch.float32 else result for result in as_tuple(results)]
        return rounded[0] if isinstance(results, Tensor) else type(results)(rounded)

    return cast(Function, body)


def batch_first(argument: Any, in_dim: int | None, batch_size: int) -> Any:
    if not isinstance(argument, Tensor):
        return argument
    return argument.expand(batch_size, *argument.shape) if in_dim is None else argument.movedim(in_dim, 0)
