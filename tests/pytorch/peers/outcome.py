"""Runs a case forward and backward."""

import torch


def widened(value):
    if not torch.is_tensor(value):
        return value
    return value.to(torch.float64 if value.is_floating_point() else torch.int64, copy=True)


def wide_arguments(case):
    return {name: widened(value) for name, value in case.arguments.items()}


def outcome(function, arguments, variables, upstream):
    """The result, any positions, and the variables' gradients by their names. `upstream` gives that of the result."""
    leaves = {name: arguments[name].detach().requires_grad_() for name in variables}
    passed = {**arguments, **leaves}
    if (old := passed.get("out")) is not None:  # It is overwritten, which a leaf cannot be.
        passed["out"] = torch.empty_strided(old.shape, old.stride(), dtype=old.dtype).copy_(old)
    returned = function(**passed)
    found = dict(zip(("result", "positions"), returned if isinstance(returned, tuple) else [returned], strict=False))
    result = found["result"]
    if old is not None:
        found["out afterwards"] = passed["out"]
    if leaves:
        gradients = torch.autograd.grad(result, list(leaves.values()), upstream(result), materialize_grads=True)
        found.update({name: gradient.to_dense() for name, gradient in zip(leaves, gradients, strict=True)})
    return {name: value.detach() for name, value in found.items()}
