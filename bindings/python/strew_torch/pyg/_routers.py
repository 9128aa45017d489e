"""Routers, which take the place of the names scatter, segment and softmax in the modules that imported PyG's.

A router calls strew while its thread runs an accelerated module, and PyG at any other time. TorchScript and
torch.compile see only PyG's function.
"""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch_geometric.utils
from torch import Tensor

from . import _plain
from ._support import against_mode, is_checked_at_once, never_compiled_alone


class Scope(threading.local):
    """Whether an accelerated module is running, and the hooks on saved tensors under which the innermost began."""

    is_open = False
    hooks: object = None


SCOPE = Scope()


saved_tensor_hooks = partial(torch._C._autograd._top_saved_tensors_default_hooks, False)


@never_compiled_alone
def in_scope(call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    outer = SCOPE.is_open, SCOPE.hooks
    try:
        SCOPE.is_open, SCOPE.hooks = True, saved_tensor_hooks()
        return call(*args, **kwargs)
    finally:
        SCOPE.is_open, SCOPE.hooks = outer


def is_routed() -> bool:
    """New hooks mean a checkpoint, which runs again outside the scope, and must then save the same tensors."""
    return SCOPE.is_open and SCOPE.hooks == saved_tensor_hooks() and not against_mode()


def router_of(by_strew: Callable[..., Tensor | None]) -> Callable[..., Tensor]:
    by_pyg: Callable[..., Tensor] = getattr(torch_geometric.utils, by_strew.__name__)
    if list(inspect.signature(by_pyg).parameters) != list(inspect.signature(by_strew).parameters):
        return by_pyg  # Another version of PyG.

    def router(*args: Any, **kwargs: Any) -> Tensor:
        if not torch.compiler.is_compiling() and is_routed():
            try:
                if (result := by_strew(*args, **kwargs)) is not None:
                    return result
            except (IndexError, ValueError):
                if not is_checked_at_once(args[0] if args else kwargs["src"]):
                    raise
        return by_pyg(*args, **kwargs)

    router.__name__ = router.__qualname__ = by_strew.__name__
    router.__doc__ = by_pyg.__doc__
    vars(router).update(__wrapped__=by_pyg, __prepare_scriptable__=lambda: by_pyg)
    return router


# pickle finds them by these names.
scatter, segment, softmax = ROUTERS = router_of(_plain.scatter), router_of(_plain.segment), router_of(_plain.softmax)


def install(module_name: str) -> None:
    """Puts the routers into a Python module. Those that define the functions keep them, for pickle."""
    names = getattr(sys.modules.get(module_name), "__dict__", {})
    for router in ROUTERS:
        by_pyg = inspect.unwrap(router)
        if module_name != by_pyg.__module__ and names.get(router.__name__) is by_pyg:
            names[router.__name__] = router


# Modules that are imported later get the routers from torch_geometric.utils.
for name in [name for name in sys.modules if name.startswith("torch_geometric.")]:
    install(name)
