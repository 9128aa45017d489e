"""Attaches strew to the modules of a model, and detaches it.

Classes stay as they are. A module gets attributes of its own, which hide the methods of the same names.
"""

from __future__ import annotations

from types import MethodType
from typing import Any

import torch
from torch.nn import Module
from torch_geometric.nn import Linear, MessagePassing

from . import _routers
from ._forward import FORWARDS, against_class, against_fused_layer
from ._report import Report, Route
from ._support import never_compiled_alone


@never_compiled_alone
def call_in_scope(module: Module, /, *args: Any, **kwargs: Any) -> Any:
    if torch.compiler.is_compiling():
        return type(module)._call_impl(module, *args, **kwargs)
    return _routers.in_scope(type(module)._call_impl, module, *args, **kwargs)


def reduce_for_copy(module: Module, protocol: int) -> tuple[Any, ...]:
    """Copies and pickles leave the attributes out, and get their own. Shared ones would run the original module."""
    reduced: Any = object.__reduce_ex__(module, max(protocol, 2))
    state, *rest = reduced[2:]
    if isinstance(state, dict):
        state = {name: value for name, value in state.items() if not is_ours(value)}
    return (blank, (type(module), has_fused_forward(module)), state, *rest)


def blank(cls: Any, is_fused: bool) -> Module:
    module = cls.__new__(cls)
    attach(module, is_fused)
    return module


def replicate(module: Module) -> Module:
    """As reduce_for_copy, for DataParallel."""
    replica = type(module)._replicate_for_data_parallel(module)
    attach(replica, has_fused_forward(module))
    return replica


METHODS = {"_call_impl": call_in_scope, "__reduce_ex__": reduce_for_copy, "_replicate_for_data_parallel": replicate}
for attribute, function in METHODS.items():
    function.__name__ = attribute  # pickle finds a bound method by it.


def is_ours(value: object) -> bool:
    return isinstance(value, MethodType) and (value.__func__ in METHODS.values() or value.__func__ in FORWARDS.values())


def has_fused_forward(module: Module) -> bool:
    return is_ours(vars(module).get("forward"))


def attach(module: Module, is_fused: bool) -> None:
    for cls in type(module).__mro__:
        _routers.install(cls.__module__)
    vars(module).update({name: MethodType(method, module) for name, method in METHODS.items()})
    if is_fused and type(module) in FORWARDS:
        vars(module)["forward"] = MethodType(FORWARDS[type(module)], module)


def pickles_itself(cls: type) -> bool:
    """Whether it does, as torch.fx's GraphModule, and so cannot hold attributes that refer back to it."""
    return any("__reduce__" in vars(base) or "__reduce_ex__" in vars(base) for base in cls.__mro__[:-1])


def may_aggregate(cls: type) -> bool:
    return cls is not Linear and not cls.__module__.startswith("torch.")


def check_model(model: object) -> None:
    if not isinstance(model, Module):
        raise TypeError(f"the model must be a torch.nn.Module, but is a {type(model).__name__}")


def accelerate(model: Module) -> None:
    check_model(model)
    if isinstance(model, torch.jit.ScriptModule):
        raise TypeError("a model in TorchScript cannot be accelerated; pass the model from which it was made")
    for module in model.modules():  # Each, since users call parts of a model too.
        if may_aggregate(type(module)) and not pickles_itself(type(module)):
            attach(module, is_fused="forward" not in vars(module) and not against_class(type(module)))


def restore(model: Module) -> None:
    check_model(model)
    for module in model.modules():
        for name in [name for name, value in vars(module).items() if is_ours(value)]:
            del vars(module)[name]


def against_layer(layer: MessagePassing) -> str | None:
    if has_fused_forward(layer):
        return against_fused_layer(layer)
    if not is_ours(vars(layer).get("_call_impl")):
        return "not accelerated"
    return against_class(type(layer)) or "forward was replaced"


def report(model: Module) -> Report:
    check_model(model)
    layers = [(name, module) for name, module in model.named_modules() if isinstance(module, MessagePassing)]
    return Report({name: Route(type(layer).__name__, against_layer(layer)) for name, layer in layers})
