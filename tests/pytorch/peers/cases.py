"""Draws a call."""

from dataclasses import dataclass, field

import torch

from .tensors import (
    SKEWS,
    WIDTHS,
    draw_count,
    draw_factors,
    draw_ids,
    draw_shape,
    draw_steps,
    draw_values,
    laid_out,
    sprinkled,
)


@dataclass
class Case:
    function: str
    arguments: dict
    reducer: str  # or "gather", "softmax" or "log_softmax"
    dtype: torch.dtype
    ids: torch.Tensor  # Each item's group, or `count` for none. They broadcast to the items.
    dim: int
    count: int
    skew: str
    specials: tuple = ()  # Values that are not finite
    variables: list = field(default_factory=list)  # The arguments that get a gradient

    def __str__(self):
        def shown(value):
            return f"<{value.dtype} {list(value.shape)} by {value.stride()}>" if torch.is_tensor(value) else repr(value)

        arguments = ", ".join(f"{name}={shown(value)}" for name, value in self.arguments.items())
        return f"{self.function}({arguments}), {self.skew}, with {self.specials}"


def draw_group_count(random, n):
    return max(random.choice((1, 2, 5, 17, n // 3, n, min(10 * n, 2000))), 1)


def stated_count(random, arguments, ids, count):
    """Passes dim_size, or leaves it to the ids."""
    if random.random() < 0.6:
        arguments["dim_size"] = count
        return count
    return int(ids.max()) + 1 if ids.numel() else 0


def offsets_of(sorted_ids, count):
    bounds = torch.arange(count + 1).expand(*sorted_ids.shape[:-1], -1)
    return torch.searchsorted(sorted_ids.contiguous(), bounds.contiguous())


def draw_index_shape(random, shape, dim, form):
    """As it is passed, and on src's dimensions."""
    if form == "scatter" and random.random() < 0.5:
        return [shape[dim]], [extent if k == dim else 1 for k, extent in enumerate(shape)]
    rank = random.randint(dim + 1, len(shape)) if form == "scatter" else dim + 1
    given = [extent if k == dim or random.random() < 0.6 else 1 for k, extent in enumerate(shape[:rank])]
    return given, given + [1] * (len(shape) - rank)


def draw_items(random, operation, shape, dtype, n):
    """With the values among them that are not finite."""
    if operation == "mul":
        return draw_factors(random, shape, dtype, n), ()
    values, specials = draw_values(random, shape, dtype), ()
    if operation in ("std", "logsumexp", "softmax", "log_softmax"):
        values = values * random.choice((1, 1, 8)) + random.choice((0, 0, 100, -100))
    if dtype.is_floating_point and operation != "std" and random.random() < 0.12:
        specials = random.choice(((-torch.inf,), (-torch.inf,), (torch.inf, -torch.inf), (torch.nan, torch.inf)))
    return sprinkled(random, values, specials), specials


def draw_grouped(random, operation, dtype, id_type):
    has_segments = operation in ("sum", "mean", "min", "max")
    form = random.choice(("scatter", "scatter", "coo", "csr")) if has_segments else "scatter"
    reducer = "gather" if operation == "sum" and form != "scatter" and random.random() < 0.4 else operation
    rank, n, skew = random.choice((1, 2, 2, 2, 3, 3, 4, 5, 8)), draw_count(random), random.choice(SKEWS)
    dim, count = random.randrange(rank), draw_group_count(random, n)
    shape = draw_shape(random, rank, dim, max(n, count))
    shape[dim] = n
    given, lined_up = draw_index_shape(random, shape, dim, form)
    index = draw_ids(given, count, skew)
    index = index if form == "scatter" else index.sort().values

    arguments = {}
    has_out = operation not in ("softmax", "log_softmax") and random.random() < 0.3
    if form == "csr":
        offsets = offsets_of(index, count)
        if random.random() < 0.3 and (has_out or reducer != "gather"):  # Some items are in no group.
            first, last = sorted((random.randint(0, n), random.randint(0, n)))
            offsets = offsets.clamp(first, last)
            index = index.masked_fill((torch.arange(n) < first) | (torch.arange(n) >= last), count)
        if reducer == "gather" and not has_out and offsets.numel() == 0:  # Nothing tells the number of items.
            shape[dim] = lined_up[dim] = 0
        arguments["indptr"] = laid_out(random, offsets.to(id_type))
    else:
        arguments["index"] = laid_out(random, index.to(id_type))
        if form == "scatter" and random.random() < 0.15:  # as PyTorch Geometric passes it
            arguments["index"] = index.to(id_type).reshape(lined_up).expand(shape)
        if not has_out and reducer != "gather":
            count = stated_count(random, arguments, arguments["index"], count)
    if form == "scatter" and (dim != rank - 1 or random.random() < 0.5):
        arguments["dim"] = random.choice((dim, dim - rank))

    per_group = [count if k == dim else extent for k, extent in enumerate(shape)]
    src_shape, out_shape = (per_group, shape) if reducer == "gather" else (shape, per_group)
    src, specials = draw_items(random, operation, src_shape, dtype, n)
    must_fit = has_out and operation == "mean" and not dtype.is_floating_point  # Or the old value can make an error.
    arguments["src"] = laid_out(random, src // 2 if must_fit else src, may_repeat=operation != "mul")
    if has_out:
        old = draw_factors(random, out_shape, dtype, n) if operation == "mul" else draw_values(random, out_shape, dtype)
        old = old // 2 if must_fit else old
        arguments["out"] = laid_out(random, old.abs() if operation == "std" else old)
    if operation == "std" and random.random() < 0.7:
        arguments["unbiased"] = random.random() < 0.4
    if operation in ("logsumexp", "log_softmax") and random.random() < 0.3:
        arguments["eps"] = 0.0

    name = random.choice(("sum", "add")) if operation == "sum" else operation
    if reducer == "gather":
        function = f"gather_{form}"
    elif (has_segments or operation == "mul") and random.random() < 0.4:
        function, arguments["reduce"] = "scatter" if form == "scatter" else f"segment_{form}", name
    else:
        function = f"scatter_{name}" if form == "scatter" else f"segment_{name}_{form}"
    variables = [name for name in ("src", "out") if name in arguments]
    return Case(function, arguments, reducer, dtype, index.reshape(lined_up), dim, count, skew, specials, variables)


def draw_weighted(random, reducer, dtype, id_type):
    rank, n, skew = random.choice((1, 2, 2, 2, 3, 4)), draw_count(random), random.choice(SKEWS)
    dim, count = random.choice((0, random.randrange(rank))), draw_group_count(random, n)
    shape, weight_sets = (
        draw_shape(random, rank, dim, max(n, count)),
        random.choice(([], [], [1], [3], [9] if n < 99 else [])),
    )
    shape[dim] = n
    draw = draw_steps if reducer in ("min", "max") else draw_values  # Rounding must not pick the winner.
    index = draw_ids([n], count, skew)
    arguments = {
        "src": laid_out(random, draw(random, shape, dtype), may_repeat=True),
        "weights": laid_out(random, draw(random, [*weight_sets, n], dtype), may_repeat=True),
        "index": laid_out(random, index.to(id_type)),
        "dim": random.choice((dim, dim - rank)),
        "reduce": reducer,
    }
    count = stated_count(random, arguments, index, count)
    ids = index.reshape([1] * len(weight_sets) + [n if k == dim else 1 for k in range(rank)])
    variables = random.choice((["src"], ["weights"], ["src", "weights"]))
    return Case("weighted_scatter", arguments, reducer, dtype, ids, dim + len(weight_sets), count, skew, (), variables)


def draw_bag(random, reducer, dtype, id_type, is_weighted):
    n, skew, rows = draw_count(random), random.choice(SKEWS), random.choice((1, 2, 7, 100))
    count, width = draw_group_count(random, n), random.choice(WIDTHS if n < 5_000 else WIDTHS[:7])
    draw = draw_steps if is_weighted and reducer in ("min", "max") else draw_values
    # The references add left to right in double. Thousands of copies of one row are exact only with bits to spare.
    table = draw(random, [rows, width], torch.float32 if dtype == torch.float64 and n > 1000 else dtype).to(dtype)
    arguments = {"weight": laid_out(random, table), "mode": reducer}
    if random.random() < 0.25:
        shape = [min(count, 50), max(n // min(count, 50), 1)]
        count, bags = shape[0], torch.arange(shape[0]).repeat_interleave(shape[1])
    else:
        shape, bags, includes_last = [n], draw_ids([n], count, skew).sort().values, random.random() < 0.5
        offsets = offsets_of(bags, count)[: None if includes_last else -1]
        arguments.update(offsets=laid_out(random, offsets.to(id_type)), include_last_offset=includes_last)
    ids = draw_ids(shape, rows, random.choice(SKEWS))
    arguments["input"] = laid_out(random, ids.to(id_type))
    variables = ["weight"]
    if is_weighted:
        arguments["per_sample_weights"] = laid_out(random, draw(random, shape, dtype))
        variables = random.choice((["weight"], ["per_sample_weights"], ["weight", "per_sample_weights"]))
    if random.random() < 0.4:
        arguments["padding_idx"] = random.randrange(-rows, rows)
        bags = bags.masked_fill(ids.flatten() == arguments["padding_idx"] % rows, count)
    if random.random() < 0.3:
        arguments[random.choice(("sparse", "scale_grad_by_freq"))] = True
    return Case("embedding_bag", arguments, reducer, dtype, bags[:, None], 0, count, skew, (), variables)


def draw_case(random, variant):
    family, _, reducer = variant.operation.rpartition("_")
    types = getattr(torch, variant.values), getattr(torch, variant.ids)
    if family == "weighted":
        case = draw_weighted(random, reducer, *types)
    elif family.endswith("bag"):
        case = draw_bag(random, reducer, *types, is_weighted=family == "weighted_bag")
    else:
        case = draw_grouped(random, variant.operation, *types)
    # Without a gradient, min and max take other kernels. No peer has one for NaN or +inf.
    if not case.dtype.is_floating_point or len(case.specials) > 1 or random.random() < 0.15:
        case.variables = []
    return case
