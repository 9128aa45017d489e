"""The modules of many tables: one that trains them in its backward pass, and one that serves them quantised."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import torch
from torch import Tensor

from ._checks import FLOATS, as_int, check_choice
from ._quantized import check_bits, pack
from ._table_operators import MODES, RULES, checked_bags, computed, copied, pooled
from ._table_sets import Layout, watched


class Tables(tuple[Tensor, ...]):
    """Views of a module's memory. Assigning to one copies into it."""

    def __setitem__(self, k: SupportsIndex, table: Tensor) -> None:
        check_fits(f"table {k}", table, self[k])
        self[k].copy_(table.detach())

    def __getattr__(self, name: str) -> Tensor:
        """torch.distributed.checkpoint follows a key such as "tables.0" as attributes."""
        if name.isdecimal() and int(name) < len(self):
            return self[int(name)]
        raise AttributeError(f"'Tables' object has no attribute {name!r}")


def check_fits(name: str, given: Tensor, own: Tensor) -> None:
    if not isinstance(given, Tensor) or given.is_floating_point() != own.is_floating_point():
        raise TypeError(f"{name} must be a tensor like the module's, which is {own.dtype}")
    if given.shape != own.shape:
        raise ValueError(f"{name} has shape {list(given.shape)}, but the module's has {list(own.shape)}")


def check_float(name: str, dtype: torch.dtype) -> torch.dtype:
    if dtype not in FLOATS:
        raise TypeError(f"{name} is {dtype}, but must be float32, float64, float16 or bfloat16")
    return dtype


def layout_of(shapes: Sequence[tuple[int, int]], feature_table_map: Sequence[int] | None, bits: int) -> Layout:
    if len(shapes) == 0 or any(not hasattr(shape, "__len__") or len(shape) != 2 for shape in shapes):
        raise ValueError("shapes must be a list of one or more (rows, width)")
    rows, widths = (tuple(as_int("a table's extent", shape[axis]) for shape in shapes) for axis in (0, 1))
    if min(rows + widths) < 0:
        raise ValueError(f"shapes has the extent {min(rows + widths)}, but none may be negative")
    given = range(len(shapes)) if feature_table_map is None else feature_table_map
    table_of_feature = tuple(as_int("an entry of feature_table_map", table) for table in given)
    if not table_of_feature or not all(0 <= table < len(shapes) for table in table_of_feature):
        raise ValueError(f"feature_table_map is {list(table_of_feature)}, but must list tables in [0, {len(shapes)})")
    return Layout(rows, widths, table_of_feature, bits)


class TableModule(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """What both modules share. The tables lie in one tensor, but a state_dict has an entry for each.

    That tensor is no buffer, since DistributedDataParallel would overwrite it with rank 0's in every step.
    """

    _flat: Tensor
    _layout: tuple[Any, ...]  # The members of a Layout

    def __init__(self, layout: Layout, mode: str, dtype: torch.dtype, device: torch.device | str | None) -> None:
        super().__init__()
        self.mode, self._layout = mode, tuple(layout)
        self._flat = torch.zeros(layout.size(), dtype=dtype, device=device)

    @property
    def mode(self) -> str:
        return self._mode

    @mode.setter
    def mode(self, mode: str) -> None:
        check_choice("mode", mode, MODES)
        self._mode = mode

    @property
    def shapes(self) -> list[tuple[int, int]]:
        return list(zip(*self._layout[:2], strict=True))

    @property
    def feature_table_map(self) -> list[int]:
        return list(self._layout[2])

    @property
    def tables(self) -> Tables:
        """Views of the tables, until the module is moved or converted."""
        return self._views(Layout(*self._layout), watched(self._flat))

    @tables.setter
    def tables(self, tables: Sequence[Tensor]) -> None:
        own = self.tables
        if len(tables) != len(own):
            raise ValueError(f"the module has {len(own)} tables, but got {len(tables)}")
        for k, table in enumerate(tables):
            check_fits(f"table {k}", table, own[k])
        memory = self._flat.untyped_storage().data_ptr()  # They may be its own, in another order.
        for k, table in enumerate([t.clone() if t.untyped_storage().data_ptr() == memory else t for t in tables]):
            own[k] = table

    def _views(self, layout: Layout, memory: Tensor) -> Tables:
        return Tables(layout.split(memory))

    def _bags(self, ids: Tensor, offsets: Tensor, weights: Tensor | None) -> tuple[Any, ...]:
        flat, layout = self._flat, self._layout
        return flat, *checked_bags(flat, ids, offsets, weights, len(layout[2])), self._mode, layout

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> TableModule:
        self._flat = fn(self._flat)
        super()._apply(fn, recurse)
        return self

    def _entries(self) -> dict[str, Tensor]:
        return {f"tables.{k}": table for k, table in enumerate(self.tables)}

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        destination.update({prefix + name: tensor for name, tensor in self._entries().items()})
        super()._save_to_state_dict(destination, prefix, keep_vars)

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        metadata: dict[str, Any],
        strict: bool,
        missing: list[str],
        unexpected: list[str],
        errors: list[str],
    ) -> None:
        if metadata.get("assign_to_params_buffers") and (first := state_dict.get(f"{prefix}tables.0")) is not None:
            if self._flat.is_meta:
                self._apply(lambda tensor: torch.zeros_like(tensor, device=first.device))
            self.to(first.device, first.dtype if first.is_floating_point() else None)
        rest, copies = dict(state_dict), []
        for name, own in self._entries().items():
            if (given := rest.pop(prefix + name, None)) is None:
                missing.append(prefix + name)
                continue
            try:
                check_fits(prefix + name, given, own)
            except (TypeError, ValueError) as error:
                errors.append(str(error))
            copies.append((own, given))
        super()._load_from_state_dict(rest, prefix, metadata, strict, missing, unexpected, errors)
        for own, given in [] if errors else copies:
            (own.data if own.is_inference() else own).copy_(given.detach())

    def extra_repr(self) -> str:
        shares = self.feature_table_map != list(range(len(self.shapes)))
        return f"{self.shapes}, mode={self.mode!r}" + (
            f", feature_table_map={self.feature_table_map}" if shares else ""
        )


def setting(place: int, name: str, rule: str, is_valid: Callable[[float], bool]) -> property:
    """A property for one of the doubles of a strew_optimizer."""

    def assign(module: EmbeddingBags, value: float) -> None:
        if not is_valid(float(value)):
            raise ValueError(f"{name} is {value}, but must be {rule}")
        module._settings.data[place] = float(value)

    return property(lambda module: module._settings[place].item(), assign)


def state(name: str) -> property:
    """A property for one of the `states`, so that each key of a state_dict is a path of attributes."""

    def views(module: EmbeddingBags) -> Tables:
        if name not in RULES[module.optimizer]:
            raise AttributeError(name)
        return module.states[name]

    return property(views)


class EmbeddingBags(TableModule):
    """Tables of the given (rows, width), pooled in one call, and trained by its backward pass.

    - `optimizer` is "sgd", "adagrad", "rowwise_adagrad" or "adam". Only rows that were looked up change.
    - `feature_table_map` has the table of each feature. By default each has its own.
    - The result has `output_dtype`, or else the type of the tables. Those start as in torch.nn.EmbeddingBag.
    - The only parameter is a number that stays 0. It ties the module into autograd, and freezing it freezes the tables.
    """

    lr = setting(0, "lr", "finite and not negative", lambda value: 0 <= value < math.inf)
    eps = setting(1, "eps", "finite and more than 0", lambda value: 0 < value < math.inf)
    beta1 = setting(2, "beta1", "in [0, 1)", lambda value: 0 <= value < 1)
    beta2 = setting(3, "beta2", "in [0, 1)", lambda value: 0 <= value < 1)
    weight_decay = setting(4, "weight_decay", "finite and not negative", lambda value: 0 <= value < math.inf)
    sums, means, squares = state("sums"), state("means"), state("squares")

    def __init__(
        self,
        shapes: Sequence[tuple[int, int]],
        mode: str = "sum",
        optimizer: str = "rowwise_adagrad",
        lr: float = 0.01,
        eps: float = 1e-8,
        *,
        beta1: float = 0.9,
        beta2: float = 0.999,
        weight_decay: float = 0,
        feature_table_map: Sequence[int] | None = None,
        dtype: torch.dtype | None = None,
        output_dtype: torch.dtype | None = None,
        device: torch.device | str | None = None,
    ) -> None:
        check_choice("optimizer", optimizer, RULES)
        layout, dtype = layout_of(shapes, feature_table_map, 0), dtype or torch.get_default_dtype()
        super().__init__(layout, mode, check_float("dtype", dtype), device)
        self._rule, self.output_dtype = optimizer, output_dtype
        # These two keep their type, and stay on the CPU.
        self._steps = torch.zeros((), dtype=torch.int64, device="cpu")
        self._settings = torch.zeros(5, dtype=torch.float64, device="cpu")
        self.lr, self.eps, self.beta1, self.beta2, self.weight_decay = lr, eps, beta1, beta2, weight_decay
        shape = len(RULES[optimizer]), layout.of_states(optimizer).size()
        self._states = self._flat.new_empty(shape, dtype=computed(dtype))
        self.anchor = torch.nn.Parameter(self._flat.new_empty(()))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the tables from the standard normal distribution, and starts the optimiser anew."""
        watched(self._flat).normal_()
        watched(self._states).zero_()
        for tensor in (self._steps, self.anchor):
            tensor.data.zero_()

    @property
    def optimizer(self) -> str:
        return self._rule

    @property
    def output_dtype(self) -> torch.dtype | None:
        return self._output_dtype

    @output_dtype.setter
    def output_dtype(self, dtype: torch.dtype | None) -> None:
        self._output_dtype = dtype and check_float("output_dtype", dtype)

    @property
    def steps(self) -> int:
        """The number of updates so far."""
        return int(self._steps)

    @property
    def states(self) -> dict[str, Tables]:
        """Views of the optimiser's states, by name and then by table."""
        layout = Layout(*self._layout).of_states(self._rule)
        return {name: self._views(layout, watched(self._states)[k]) for k, name in enumerate(RULES[self._rule])}

    def forward(self, ids: Tensor, offsets: Tensor, per_sample_weights: Tensor | None = None) -> Tensor:
        """Pools F * B bags, feature by feature, into [B, the sum of the features' widths]. There are F * B + 1 offsets.

        Raises IndexError for a bad id or offset.
        """
        if torch.jit.is_tracing() and self.anchor.requires_grad:
            raise NotImplementedError("a torch.jit.trace cannot train the tables: freeze them by requires_grad_(False)")
        optimizer = self._rule, self._states, self._steps, self._settings
        bags = self._bags(ids, offsets, per_sample_weights)
        result: Tensor = pooled(*bags, self.anchor, optimizer)
        return result.to(self.output_dtype or bags[0].dtype)

    def quantized(self, bits: int = 8) -> QuantizedEmbeddingBags:
        """A copy for serving, in 8 or 4 bits."""
        copy = QuantizedEmbeddingBags(
            self.shapes, self.mode, bits, feature_table_map=self.feature_table_map, device=self._flat.device
        )
        for packed, table in zip(copy.tables, self.tables, strict=True):
            packed.copy_(pack(table, bits))
        return copy

    def _views(self, layout: Layout, memory: Tensor) -> Tables:
        """A compiled backward pass checks no version after the update in it, so its graph reads copies.

        They come out of `unbind`, so that a change in place is an error, and is not lost.
        """
        if torch.compiler.is_dynamo_compiling() and torch.is_grad_enabled() and self.anchor.requires_grad:
            return Tables([copied(view[None], self.anchor).unbind()[0] for view in layout.split(memory)])
        return super()._views(layout, memory)

    def _entries(self) -> dict[str, Tensor]:
        states = {f"{name}.{k}": state for name, its in self.states.items() for k, state in enumerate(its)}
        return {**super()._entries(), **states, "steps": self._steps}

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> EmbeddingBags:
        """The states never pass through 16 bits."""
        super()._apply(fn, recurse)
        states, dtype = fn(self._states), computed(self._flat.dtype)
        self._states = states if states.dtype == dtype else self._states.to(states.device, dtype)
        return self

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, optimizer={self._rule!r}, lr={self.lr}"


class QuantizedEmbeddingBags(TableModule):
    """EmbeddingBags for serving, with results of float32. Each of its `tables` has the layout that quantize gives.

    EmbeddingBags.quantized makes one. This constructor gives tables of zeros, to load into.
    """

    def __init__(
        self,
        shapes: Sequence[tuple[int, int]],
        mode: str = "sum",
        bits: int = 8,
        *,
        feature_table_map: Sequence[int] | None = None,
        device: torch.device | str | None = None,
    ) -> None:
        check_bits(bits)
        super().__init__(layout_of(shapes, feature_table_map, bits), mode, torch.uint8, device)

    @property
    def bits(self) -> int:
        return int(self._layout[3])

    def forward(self, ids: Tensor, offsets: Tensor, per_sample_weights: Tensor | None = None) -> Tensor:
        """As EmbeddingBags.forward."""
        result: Tensor = pooled(*self._bags(ids, offsets, per_sample_weights))
        return result

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bits={self.bits}"
