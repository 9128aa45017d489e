"""What is trained, and on which bags."""

import gzip
from dataclasses import dataclass
from itertools import islice

import torch
from peers.tensors import draw_ids

STEPS, BATCH = 200, 64
OPTIMIZERS = ("sgd", "adagrad", "rowwise_adagrad", "adam")


@dataclass(frozen=True)
class Settings:
    optimizer: str
    decay: float
    rate: float = 0.01
    epsilon: float = 1e-6


@dataclass(frozen=True)
class Job:
    shapes: list[tuple[int, int]]
    table_of_feature: list[int]
    bags: list[tuple[torch.Tensor, torch.Tensor]]  # each feature's ids and lengths, for all steps

    def batches(self):
        """The ids and offsets of each step, feature by feature."""
        lengths = torch.stack([lengths.view(STEPS, BATCH) for _, lengths in self.bags], 1)
        by_step = [ids.split(sizes.tolist()) for (ids, _), sizes in zip(self.bags, lengths.sum(2).T, strict=True)]
        for *ids, its_lengths in zip(*by_step, lengths, strict=True):
            yield torch.cat(ids), torch.nn.functional.pad(its_lengths.flatten().cumsum(0), (1, 0))


def seeded_job():
    """The first two features share a table, and a fifth of the bags are empty."""
    shapes, table_of_feature, bags = [(300, 16), (20_000, 4), (50, 12)], [0, 0, 1, 2], []
    for table, skew in zip(table_of_feature, ("zipf", "uniform", "uniform", "uniform"), strict=True):
        lengths = torch.randint(5, (STEPS * BATCH,))
        bags.append((draw_ids([int(lengths.sum())], shapes[table][0], skew), lengths))
    return Job(shapes, table_of_feature, bags)


def first_bags(path, leading_numbers):
    with gzip.open(path, "rt") as lines:
        bags = [[int(word) for word in line.split()[leading_numbers:]] for line in islice(lines, STEPS * BATCH)]
    return torch.tensor([entry for bag in bags for entry in bag]), torch.tensor([len(bag) for bag in bags])


def real_job(directory):
    """Shopping baskets, half of which have one product, and lists of up to thousands of books."""
    bags = [first_bags(directory / "retail.dat.gz", 0), first_bags(directory / "amazon-book-test.txt.gz", 1)]
    return Job([(int(ids.max()) + 1, width) for (ids, _), width in zip(bags, (16, 4), strict=True)], [0, 1], bags)
