"""How far rounding may take a right result from the exact one."""

import math

import torch

from . import by_torch
from .outcome import outcome


def finite(values):
    return values.abs().nan_to_num(0, 0, 0)


def linear_scales(case, arguments, upstream):
    """The same sums, of magnitudes."""
    magnitudes = {k: finite(v) if torch.is_tensor(v) and v.is_floating_point() else v for k, v in arguments.items()}
    reducer = "sum" if case.reducer in ("min", "max") else case.reducer
    return outcome(lambda **its: by_torch.evaluate(case, its, reducer), magnitudes, case.variables, lambda _: upstream)


def scales(case, arguments, exact, upstream):
    """What the error of each array is relative to: itself, unless terms cancel or an exponential magnifies them."""
    found = {name: finite(values) for name, values in exact.items()}
    if case.reducer in ("min", "max") and case.function not in ("weighted_scatter", "embedding_bag"):
        return dict.fromkeys(exact, 0)
    if case.reducer in ("sum", "mean", "gather", "min", "max"):
        return linear_scales(case, arguments, upstream)
    groups, result = by_torch.Grouping(case, arguments["src"]), found["result"]
    largest = groups.reduce(finite(arguments["src"]), "amax")
    if case.reducer == "mul":  # Its roundings may all lean one way.
        return {name: scale * (1 + math.sqrt(groups.n) / 8) for name, scale in found.items()}
    if case.reducer == "std":
        found["result"] = result + largest / 16
        if case.variables:
            per_deviation = by_torch.where_nonzero(result, torch.reciprocal, 0)
            found["src"] = groups.spread(upstream * (1 + largest / 16 * per_deviation) / groups.sizes.clamp(min=1))
            found["src"] = found["src"] + finite(exact["src"]) * groups.spread(1 + largest / 16 * per_deviation)
    elif case.reducer == "logsumexp":
        found["result"] = 1 + result
        for name in case.variables:
            found[name] = found[name] * (4 + (groups.spread(result) if name == "src" else result) / 4)
    else:
        logs = by_torch.softmax(groups, arguments["src"], is_log=True)
        shares = finite(logs.exp()) * (1 + finite(logs))
        found["result"] = shares if case.reducer == "softmax" else 1 + finite(logs)
        if case.variables and case.reducer == "softmax":
            found["src"] = shares * (upstream + groups.spread(groups.reduce(shares * upstream, "sum")))
        elif case.variables:
            found["src"] = upstream + shares * groups.spread(groups.reduce(upstream, "sum"))
    return found


def drift(case, name):
    """The relative error, in epsilons, that a sum of equal terms can gather: their roundings lean one way.

    Each addition errs by up to half an epsilon of the sum so far, which on average is half the total.
    """
    src = case.arguments.get("src")
    has_equal_terms = name == "weight" or (src is not None and src.stride(case.dim - case.ids.dim()) == 0)
    return case.ids.shape[case.dim] / 4 if has_equal_terms else 0


def tolerances(case, arguments, exact, upstream):
    if not case.dtype.is_floating_point:
        return dict.fromkeys(exact, 0)
    limits, accumulator = torch.finfo(case.dtype), torch.finfo(torch.promote_types(case.dtype, torch.float32))
    random_walk = 16 + 4 * math.sqrt(case.ids.shape[case.dim])
    relative_to = scales(case, arguments, exact, None if upstream is None else upstream.double().abs())
    found = {}
    for name, values in exact.items():
        # These go through an array of the values' type.
        rounds_twice = (
            by_torch.old_values(case, arguments) is not None
            or (name == "src" and case.reducer.endswith("softmax"))
            or (name == "weight" and "scale_grad_by_freq" in arguments)
        )
        scale = relative_to[name if name != "out afterwards" else "result"]
        relative = max(random_walk, drift(case, name)) * accumulator.eps + (2 * limits.eps if rounds_twice else 0)
        underflow = max(limits.tiny * limits.eps, accumulator.tiny) * (64 if rounds_twice else 4)
        found[name] = 0 if isinstance(scale, int) else limits.eps * finite(values) + relative * scale + underflow
    return found
