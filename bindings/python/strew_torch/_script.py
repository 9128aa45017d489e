"""Lets torch.jit script and trace a function, and torch.fx trace it, by making all of it one operator.

TorchScript compiles only a small subset of Python, and a trace would fix what the function reads from shapes and ids.
All can save a call of an operator, which runs wherever the package has been imported.
"""

from __future__ import annotations

import inspect
import linecache
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.fx import Proxy
from torch.fx.node import has_side_effect

Function = TypeVar("Function", bound=Callable[..., Any])

# TorchScript reads a function's source, and needs each parameter spelled out. It skips the first branch.
FRONT = """\
def {name}{signature}:
    if not torch.jit.is_scripting():
        return (traced if torch.jit.is_tracing() or {has_proxy} else function)({arguments})
    return torch.ops.{namespace}.{name}({arguments})
"""


@cache
def library_of(namespace: str) -> torch.library.Library:
    return torch.library.Library(namespace, "FRAGMENT")


def register(namespace: str, name: str, function: Callable[..., Any]) -> None:
    """Makes an operator that runs the function, above autograd. It may change and return its arguments.

    In a trace, a size is a tensor. An overload takes `dim_size` as one, so that it need not become a constant.
    """
    schema = torch.library.infer_schema(function, mutates_args=())
    overloads = {name: schema}
    if "dim_size" in schema:
        overloads[f"{name}.sized"] = schema.replace("SymInt? dim_size", "Tensor? dim_size")
    for overload, its_schema in overloads.items():
        library_of(namespace).define(overload + its_schema, alias_analysis="CONSERVATIVE")
        library_of(namespace).impl(overload, function, "CompositeImplicitAutograd")


def scriptable(function: Function) -> Function:
    """A function of the same signature that is the operator PACKAGE::NAME to torch.jit, and else calls this one."""
    namespace, name = function.__module__.partition(".")[0], function.__name__
    register(namespace, name, function)
    signature, operator = inspect.signature(function), getattr(getattr(torch.ops, namespace), name)
    has_side_effect(operator.default)  # It may change `out`, so torch.fx must keep a call whose result is not used.

    def traced(*arguments: Any) -> Any:
        if proxies := [each for each in arguments if isinstance(each, Proxy)]:
            return proxies[0].tracer.create_proxy("call_function", operator.default, arguments, {})
        size = dict(zip(signature.parameters, arguments, strict=True)).get("dim_size")
        return (operator.sized if isinstance(size, Tensor) else operator.default)(*arguments)

    parameters = [
        f"{each.name}: {each.annotation}" + ("" if each.default is each.empty else f" = {each.default!r}")
        for each in signature.parameters.values()
    ]
    spelled = f"({', '.join(parameters)}) -> {signature.return_annotation}"
    names = list(signature.parameters)
    variable = [
        each.name for each in signature.parameters.values() if "| None" in each.annotation or each.default is each.empty
    ]
    has_proxy = " or ".join(f"isinstance({each}, Proxy)" for each in variable)
    source = FRONT.format(
        namespace=namespace, name=name, signature=spelled, has_proxy=has_proxy, arguments=", ".join(names)
    )
    file = f"<{namespace}.{name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope: dict[str, Any] = {"torch": torch, "Tensor": Tensor, "Proxy": Proxy, "function": function, "traced": traced}
    exec(compile(source, file, "exec", dont_inherit=True), scope)
    front = scope[name]
    front.__module__, front.__doc__ = function.__module__, function.__doc__
    return cast(Function, front)
