"""The `forward` of a fused layer, which chooses between strew's path and PyG's at each call."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import lru_cache, wraps
from types import FunctionType, MethodType
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch._C._dynamo.eval_frame import get_eval_frame_callback
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch_geometric import nn

from ._attention import GAT, GATv2, Transformer
from ._convolutions import GCN, GINE, Neighbours, WeightedNeighbours
from ._proxy import Declined, Proxy, decline
from ._support import against_mode, never_compiled_alone

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]

PROXIES: dict[Any, type[Proxy]] = {
    nn.GCNConv: GCN,
    nn.SAGEConv: Neighbours,
    nn.GraphConv: WeightedNeighbours,
    nn.GINConv: Neighbours,
    nn.GINEConv: GINE,
    nn.GATConv: GAT,
    nn.GATv2Conv: GATv2,
    nn.TransformerConv: Transformer,
}
SKIPPED_METHODS = ("propagate", "message", "aggregate", "update", "edge_updater", "edge_update")
SKIPPED_HOOKS = {
    f"_{step}_forward_{kind}": step
    for step in ("propagate", "message", "aggregate", "message_and_aggregate", "edge_update")
    for kind in ("pre_hooks", "hooks")
}
AGAINST_LAST_CALL: WeakKeyDictionary[nn.MessagePassing, str] = WeakKeyDictionary()


def parameters_of(method: Any) -> list[str]:
    return list(inspect.signature(method).parameters)[1:]


def against_class(cls: Any) -> str | None:
    if cls not in PROXIES:
        known = [base.__name__ for base in cls.__mro__ if base in PROXIES]
        return f"a subclass of {known[0]}" if known else "no fused call for this layer"
    proxy = PROXIES[cls]
    steps = {*parameters_of(cls.message), *parameters_of(cls.edge_update)}
    if parameters_of(cls.forward) != parameters_of(proxy.prepare) or not steps <= set(proxy.step_arguments):
        return "it has other arguments in this version of PyG"
    return None


@lru_cache(maxsize=256)
def is_pygs(function: object) -> bool:
    return bool(getattr(function, "__globals__", {}).get("__name__", "").startswith("torch_geometric."))


def against_state(layer: nn.MessagePassing) -> str | None:
    """Anything that expects to see or change the steps that a fused call skips."""
    if layer.explain:
        return "explain mode"
    if layer.decomposed_layers != 1:
        return "decomposed_layers"
    attributes = vars(layer)
    if hooks := next(filter(attributes.get, SKIPPED_HOOKS), None):
        return f"a hook on {SKIPPED_HOOKS[hooks]}"
    cls = type(layer)
    for name in SKIPPED_METHODS:  # PyG itself binds a class's method to a layer, when explain mode ends.
        method = getattr(cls, name)
        if not is_pygs(method) or (name in attributes and attributes[name] != MethodType(method, layer)):
            return f"{name} was replaced"
    return None if is_pygs(cls.forward) else "forward was replaced"


def proxy_of(layer: nn.MessagePassing) -> Proxy:
    if type(layer) not in PROXIES:  # As after torch.nn.utils.parametrize.
        decline(against_class(type(layer)))
    decline(against_state(layer))
    return PROXIES[type(layer)](layer)


def proxy_for(layer: nn.MessagePassing, args: Arguments, kwargs: Keywords) -> Proxy:
    decline(against_mode())
    proxy = proxy_of(layer)
    try:
        proxy.prepare(*args, **kwargs)
    except TypeError as error:
        raise Declined(f"bad arguments: {error}") from error
    return proxy


def run(layer: nn.MessagePassing, args: Arguments, kwargs: Keywords) -> Any:
    try:
        runner = proxy_for(layer, args, kwargs)
        AGAINST_LAST_CALL.pop(layer, None)
    except Declined as declined:
        runner, AGAINST_LAST_CALL[layer] = layer, str(declined)
    return type(layer).forward(runner, *args, **kwargs)


run_uncompiled = torch.compiler.disable(run)


def against_fused_layer(layer: nn.MessagePassing) -> str | None:
    try:
        proxy_of(layer)
    except Declined as declined:
        return str(declined)
    return AGAINST_LAST_CALL.get(layer)


@torch.compiler.assume_constant_result  # type: ignore[misc, untyped-decorator, unused-ignore]
def may_break_graph() -> bool:
    """Whether the torch.compile that is tracing allows a break, which it does not with `fullgraph` or in an export."""
    try:
        tracer = InstructionTranslator.current_tx()
    except AttributeError:  # Only torch.export traces without it.
        return False
    return tracer is not None and not (tracer.one_graph or getattr(tracer, "error_on_graph_break", False))


@never_compiled_alone
def dispatch(layer: nn.MessagePassing, args: Arguments, kwargs: Keywords) -> Any:
    """A compiled graph would add the self loops and sort the edges at every step, so a fused layer stays out of it."""
    if not torch.compiler.is_compiling():
        return (run_uncompiled if get_eval_frame_callback() else run)(layer, args, kwargs)
    if may_break_graph():
        return run_uncompiled(layer, args, kwargs)
    return type(layer).forward(layer, *args, **kwargs)


def in_place_of(original: Callable[..., Any], call: Callable[..., Any]) -> Callable[..., Any]:
    """A method that runs `call`. TorchScript compiles the original, whose source and globals it finds on the method."""

    def forward(self: nn.MessagePassing, *args: Any, **kwargs: Any) -> Any:
        return call(self, args, kwargs)

    code = forward.__code__.replace()  # Each class's own, with its own limit on recompilations.
    return wraps(original)(FunctionType(code, original.__globals__, closure=forward.__closure__))


FORWARDS = {cls: in_place_of(cls.forward, dispatch) for cls in PROXIES}
