"""A case by torch's scatter_reduce, gather and autograd, in 64 bits, with strew's answers at the edges."""

import torch


class Grouping:
    """Items in no group go to an extra one, which is cut off."""

    def __init__(self, case, like):
        self.dim, self.count, self.n = case.dim, case.count, case.ids.shape[case.dim]
        self.ids = case.ids.expand([self.n if k == self.dim else extent for k, extent in enumerate(like.shape)])
        self.is_grouped = self.ids < self.count
        self.sizes = self.reduce(torch.ones_like(self.ids), "sum")

    def reduce(self, items, how, empty=0):
        start = items.new_full([self.count + 1 if k == self.dim else e for k, e in enumerate(items.shape)], empty)
        return start.scatter_reduce(self.dim, self.ids, items, how, include_self=False).narrow(self.dim, 0, self.count)

    def spread(self, per_group):
        return with_zeros(per_group, self.dim).gather(self.dim, self.ids)


def with_zeros(values, dim):
    return torch.cat([values, values.new_zeros([1 if k == dim else e for k, e in enumerate(values.shape)])], dim)


def where_nonzero(values, f, otherwise):
    """f(values), with no gradient at 0."""
    return f(values.masked_fill(values == 0, 1)).masked_fill(values == 0, otherwise)


def extremum(groups, items, reducer, old):
    best = groups.reduce(items.detach(), f"a{reducer}")
    places = torch.arange(groups.n).reshape([-1 if k == groups.dim else 1 for k in range(items.dim())])
    wins = (items == groups.spread(best)) | items.isnan()
    positions = groups.reduce(torch.where(wins, places, groups.n), "amin", empty=groups.n)
    values = with_zeros(items, groups.dim).gather(groups.dim, positions)
    if old is None:
        return values, positions
    stays = (groups.sizes == 0) | (getattr(torch, f"{reducer}imum")(old, best) == old)
    return torch.where(stays, old, values), positions.masked_fill(stays, groups.n)


def exponentials(groups, items, old=None):
    """The shift of each group, and the sum of its shifted exponentials."""
    shift = groups.reduce(items.detach(), "amax", empty=-torch.inf)
    shift = (shift if old is None else shift.maximum(old.detach())).nan_to_num(posinf=0, neginf=0)
    total = groups.reduce((items - groups.spread(shift)).exp(), "sum")
    return shift, total if old is None else total + (old - shift).exp()


def softmax(groups, items, is_log):
    shift, total = exponentials(groups, items)
    total = torch.where(total.isinf(), torch.nan, total)
    logs = items - groups.spread(shift) - groups.spread(where_nonzero(total, torch.log, 0))
    logs = logs.masked_fill((groups.spread(total) == 0) | (logs == -torch.inf), -torch.inf)
    return logs if is_log else logs.exp()


def stddev(groups, items, unbiased, old):
    # Measured from an item, so that a constant group has no deviation from rounding.
    items = items - groups.spread(groups.reduce(items.detach(), "amax"))
    squares = groups.reduce((items - groups.spread(groups.reduce(items, "mean"))).square(), "sum")
    freedom = (groups.sizes - int(unbiased)).clamp(min=1)
    return where_nonzero((squares if old is None else squares + old) / freedom, torch.sqrt, 0)


def items_of(case, arguments):
    if case.function == "weighted_scatter":
        src, weights = arguments["src"], arguments["weights"]
        return src * weights.reshape(*weights.shape[:-1], *case.ids.shape[-src.dim() :])
    if case.function == "embedding_bag":
        by_frequency, weights = arguments.get("scale_grad_by_freq", False), arguments.get("per_sample_weights")
        ids = arguments["input"].flatten().contiguous()
        rows = torch.nn.functional.embedding(ids, arguments["weight"], scale_grad_by_freq=by_frequency)
        return rows if weights is None else rows * weights.reshape(-1, 1)
    return arguments["src"]


def old_values(case, arguments):
    return None if case.function.endswith("csr") or case.reducer == "gather" else arguments.get("out")


def evaluate(case, arguments, reducer=None):
    items, old, reducer = items_of(case, arguments), old_values(case, arguments), reducer or case.reducer
    groups = Grouping(case, items)
    match reducer:
        case "gather":
            return groups.spread(items)
        case "sum" | "mean":
            total = groups.reduce(items, "sum") + (0 if old is None else old)
            rounding = None if items.is_floating_point() else "floor"
            return total if reducer == "sum" else total.div(groups.sizes.clamp(min=1), rounding_mode=rounding)
        case "mul":
            return groups.reduce(items, "prod", empty=1) * (1 if old is None else old)
        case "min" | "max":
            both = extremum(groups, items, reducer, old)
            return both if reducer in case.function else both[0]
        case "std":
            return stddev(groups, items, arguments.get("unbiased", True), old)
        case "logsumexp":
            shift, total = exponentials(groups, items, old)
            return shift + where_nonzero(total, torch.log, -torch.inf)
    return softmax(groups, items, reducer == "log_softmax")
