"""Random values, ids and strides. torch's generator has been seeded too."""

import math

import torch

WIDTHS = (1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 64, 100, 129)
SKEWS = ("uniform", "zipf", "hub", "one group", "few of many")


def draw_count(random):
    """Of items. A few are enough for chunks and threads."""
    if random.random() < 0.03:
        return random.randint(5_000, 60_000)
    return random.choice((0, 1, 2, *(random.randint(3, most) for most in (8, 8, 30, 30, 100, 100, 400))))


def draw_shape(random, rank, dim, n):
    """With n along dim, and small enough for the references."""
    shape = [random.choice((1, 2, 2, 3, 5)) for _ in range(rank)]
    shape[-1] = random.choice(WIDTHS) if random.random() < 0.6 else shape[-1]
    if random.random() < 0.02:
        shape[random.randrange(rank)] = 0
    shape[dim] = n
    while math.prod(shape) > (300_000 if n >= 5_000 else 12_000):
        widest = max((k for k in range(rank) if k != dim), key=shape.__getitem__)
        shape[widest] //= 2
    return shape


def draw_ids(shape, count, skew):
    uniform = torch.randint(count, shape)
    if skew == "zipf":
        return ((count + 1) ** torch.rand(shape, dtype=torch.float64)).long().clamp(max=count) - 1
    if skew == "few of many":
        return torch.randint(count, (3,))[torch.randint(3, shape)]
    share = {"uniform": 0, "hub": 0.9, "one group": 1}[skew]
    return uniform.masked_fill(torch.rand(shape) < share, torch.randint(count, ()))


def draw_steps(random, shape, dtype):
    """Every type holds these and sums their products exactly. They have zeros and ties."""
    steps = random.choice((1, 4, 32))
    return (torch.randint(-steps, steps + 1, shape) / 8).to(dtype)


def draw_values(random, shape, dtype):
    if dtype.is_floating_point:
        if random.random() < 0.5:
            return draw_steps(random, shape, dtype)
        return torch.randn(shape, dtype=torch.float64).to(dtype)
    limits, bound = torch.iinfo(dtype), random.choice((2, 100, 2**40))
    return torch.randint(max(limits.min, -bound), min(limits.max, bound) + 1, shape).to(dtype)


def draw_factors(random, shape, dtype, n):
    """Their products neither overflow nor underflow, and some are 0."""
    if not dtype.is_floating_point:
        return draw_values(random, shape, dtype) | random.choice((0, 1))
    values = (torch.randn(shape, dtype=torch.float64) / math.sqrt(n + 1)).exp() * (torch.randint(2, shape) * 2 - 1)
    return values.masked_fill(torch.rand(shape) < random.choice((0, 0.05, 2 / (n + 1))), 0).to(dtype)


def sprinkled(random, values, specials):
    for special in specials:
        values = values.masked_fill(torch.rand(values.shape) < random.choice((0.02, 0.1, 0.6)), special)
    return values


def laid_out(random, values, may_repeat=False):
    """The same values with other strides; or, if they may repeat, at times one slice of them with a stride of 0."""
    rank, layout = values.dim(), random.choice(("plain", "plain", "plain", "permuted", "gaps", "steps", "repeated"))
    k = random.randrange(rank)
    if layout == "permuted":
        order = random.sample(range(rank), rank)
        return values.permute(order).contiguous().permute([order.index(j) for j in range(rank)])
    if layout == "gaps":
        return torch.nn.functional.pad(values, (1, 2))[..., 1:-2]
    if layout == "steps":
        return torch.stack([values, torch.zeros_like(values)], k + 1).select(k + 1, 0)
    if layout == "repeated" and may_repeat and values.shape[k] > 0:
        return values.narrow(k, 0, 1).expand(values.shape)
    return values
