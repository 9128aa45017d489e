"""The functions on graphs, in torch's own operations, with a row for each edge."""

import torch


def random_edges(sources, targets, count):
    """With repeats and loops. The last target has no edge."""
    return torch.stack([torch.randint(sources, (count,)), torch.randint(targets - 1, (count,))])


def from_left(tensor, like):
    return tensor.reshape(*tensor.shape, *[1] * (like.dim() - tensor.dim()))


def reduce(messages, edges, targets, reducer="sum"):
    if reducer in ("var", "std"):
        centred = messages - reduce(messages, edges, targets, "mean")[edges[1]]
        variance = reduce(centred**2, edges, targets, "mean")
        return variance if reducer == "var" else torch.where(variance > 0, variance.clamp(min=1e-30).sqrt(), 0)
    index = from_left(edges[1], messages).expand_as(messages)
    name = {"min": "amin", "max": "amax"}.get(reducer, reducer)
    return messages.new_zeros(targets, *messages.shape[1:]).scatter_reduce(0, index, messages, name, include_self=False)


def propagate(x, edges, targets, weight=None, reducer="sum"):
    return reduce(x[edges[0]] if weight is None else x[edges[0]] * from_left(weight, x), edges, targets, reducer)


def softmax(scores, edges, targets):
    powers = (scores - reduce(scores.detach(), edges, targets, "max")[edges[1]]).exp()
    return powers / reduce(powers, edges, targets)[edges[1]]


def attend(scores, value, edges, targets):
    return propagate(value, edges, targets, softmax(scores, edges, targets))


def edge_dot(x_source, x_target, edges):
    return (x_source[edges[0]] * x_target[edges[1]]).sum(-1)


def activated(x_source, x_target, edges, slope):
    return torch.nn.functional.leaky_relu(x_source[edges[0]] + x_target[edges[1]], slope)
