"""A case by the function that it stands in for, in 64 bits, and where the two are meant to differ."""

import torch
import torch_scatter

from . import by_torch
from .outcome import outcome, wide_arguments
from .tolerance import drift, finite


def objection(case, exact):
    """Why the peer has no answer, if it has none."""
    arguments = case.arguments
    if case.specials:
        return "torch_scatter is unsound on values that are not finite"
    if case.function == "embedding_bag":
        if case.reducer == "min" or ("per_sample_weights" in arguments and case.reducer != "sum"):
            return "torch's embedding_bag lacks the mode"
        if "sparse" in arguments and case.reducer == "max":
            return "torch's embedding_bag lacks the mode"
        return "torch's embedding_bag miscounts frequencies" if "scale_grad_by_freq" in arguments else None
    return "torch_scatter can crash on a result with no elements" if exact["result"].numel() == 0 else None


def peer_of(case):
    if case.function == "embedding_bag":
        return lambda **its: torch.nn.functional.embedding_bag(
            **{name: value.contiguous() if torch.is_tensor(value) else value for name, value in its.items()}
        )
    if case.function == "weighted_scatter":
        return lambda **its: torch_scatter.scatter(
            by_torch.items_of(case, its), its["index"], case.dim, dim_size=its.get("dim_size"), reduce=case.reducer
        )
    return getattr(torch_scatter, case.function)


def has_no_backward(case):
    """Calls whose backward pass fails in torch_scatter, or follows wrong positions."""
    if case.ids.numel() == 0 and case.function != "embedding_bag":
        return True
    form = case.function.rpartition("_")[2]
    if case.reducer == "mean" and form == "csr":
        return bool((case.ids == case.count).any())
    return "out" in case.arguments and (
        case.reducer == "logsumexp" or (form == "coo" and case.reducer in ("min", "max"))
    )


def evaluate(case, upstream):
    """torch_scatter mostly gives `out` no gradient, and updates only a contiguous one."""
    arguments = wide_arguments(case)
    if "out" in arguments:
        arguments["out"] = arguments["out"].contiguous()
    if case.function.endswith("coo"):  # Its gather_coo, which is also a backward pass, does not broadcast.
        arguments["index"] = arguments["index"].expand(*arguments["src"].shape[: case.dim], -1)
    variables = [] if has_no_backward(case) else [name for name in case.variables if name != "out"]
    found = outcome(peer_of(case), arguments, variables, upstream)
    found.pop("out afterwards", None)
    return found


def differences(case, exact):
    """For each array that has any, the elements where docs/pytorch.md states another answer than torch_scatter's."""
    if case.function in ("embedding_bag", "weighted_scatter"):
        return {}
    src = case.arguments["src"]
    groups = by_torch.Grouping(case, src)
    if case.reducer == "gather":
        return {"result": ~groups.is_grouped}
    found = {"src": ~groups.is_grouped}  # Its gradient is uninitialised memory.
    if groups.n == 0 and (case.reducer == "mul" or (case.function.endswith("csr") and "out" in case.arguments)):
        found["result"] = True  # It returns before it looks at the reducer.
    elif case.reducer == "logsumexp":
        found["result"] = groups.sizes == 0
    elif case.reducer == "mul":
        found["src"] = src == 0
    elif case.reducer == "std":
        found["src"] = groups.spread(exact["result"] == 0)
    elif case.reducer == "mean" and not case.dtype.is_floating_point and case.function.startswith("segment"):
        found["result"] = exact["result"] < 0  # It rounds towards 0.
    if case.function.endswith("coo") and "out" in case.arguments:
        # It starts a line's first group from the old value of group 0, and where an old value wins, keeps a position
        # from an earlier group.
        is_first = (groups.sizes.cumsum(case.dim) == groups.sizes) & (groups.sizes > 0)
        is_first.narrow(case.dim, 0, 1).fill_(False)
        found["result"] = is_first | found.get("result", False)
        if "positions" in exact:
            found["positions"] = is_first | ((exact["positions"] == groups.n) & (groups.sizes > 0))
    return found


def epsilon(case, values):
    """What torch_scatter's epsilons change, and the rounding of the mean that it measures deviations from."""
    if case.reducer == "std":
        src = case.arguments["src"]
        largest = finite(src).max().item() if src.numel() else 0
        return 1e-6 * finite(values) + 1e-12 + drift(case, "result") * torch.finfo(values.dtype).eps * largest
    return 1e-11 * (1 + finite(values)) if case.reducer in ("logsumexp", "log_softmax") else 0
