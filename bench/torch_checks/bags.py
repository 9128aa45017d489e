"""strew's gathered and weighted items against torch's embedding_bag and its quantised forms."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import torch
from comparison.arguments import Groups, Items, Quantized, Table
from comparison.library import Library

from .quantizers import torch_pack
from .variants import BAG_VARIANTS, BagVariant

WIDTHS = (*range(1, 20), 24, 31, 32, 33, 47, 63, 64, 65, 96, 127, 128, 129, 200, 300)
UNTOUCHED = 7.0  # fills the columns beside the output


@dataclass(frozen=True)
class Bags:
    ids: torch.Tensor  # [n], or [bags, size] for the grouping "size"
    lengths: torch.Tensor
    grouping: str
    padding: int | None

    @property
    def offsets(self) -> torch.Tensor:
        return torch.cat([self.lengths.new_zeros(1), self.lengths.cumsum(0)]).to(self.ids.dtype)

    def groups(self) -> Groups:
        if self.grouping == "size":
            return Groups.of("size", size=self.ids.shape[1])
        if self.grouping in ("index", "sorted_index"):
            return Groups.of(self.grouping, torch.repeat_interleave(self.lengths).to(self.ids.dtype))
        return Groups.of(self.grouping, self.offsets[: -1 if self.grouping == "starts" else None])


def draw_bags(random: Random, rows: int, id_type: torch.dtype) -> Bags:
    grouping = random.choice(("offsets", "starts", "size", "sorted_index", "index"))
    count, longest = random.choice((1, 2, 5, 17, 60)), random.choice((1, 3, 10, 70))
    if grouping == "size":
        lengths = [random.randint(1, longest)] * count
    else:
        lengths = [random.randint(0, longest) if random.random() < 0.8 else 0 for _ in range(count)]
        if random.random() < 0.02:  # long enough to be cut into chunks
            lengths[random.randrange(count)] = random.randint(5_000, 20_000)
    ids = torch.randint(rows, (count, lengths[0]) if grouping == "size" else (sum(lengths),), dtype=id_type)
    return Bags(ids, torch.tensor(lengths), grouping, random.randrange(rows) if random.random() < 0.4 else None)


def torch_bags(table: torch.Tensor, bags: Bags, weights: torch.Tensor | None, mode: str) -> torch.Tensor:
    offsets = None if bags.grouping == "size" else bags.offsets[:-1]
    return torch.nn.functional.embedding_bag(
        bags.ids, table, offsets, mode=mode, per_sample_weights=weights, padding_idx=bags.padding
    )


def torch_quantized_bags(table: Quantized, bags: Bags, weights: torch.Tensor | None) -> torch.Tensor:
    """These operators have no padding, so the padded ids are taken out first."""
    ids = bags.ids.flatten()
    kept = ids != (-1 if bags.padding is None else bags.padding)
    offsets = torch.cat([ids.new_zeros(1), kept.cumsum(0)])[bags.offsets]
    weights = None if weights is None else weights.flatten()[kept]
    operator = getattr(torch.ops.quantized, f"embedding_bag_{'byte' if table.bits == 8 else '4bit'}_rowwise_offsets")
    return operator(table.packed, ids[kept], offsets, False, 0, False, weights, None, True)[:, : table.width]


def draw_case(
    random: Random, variant: BagVariant
) -> tuple[Table, Bags, torch.Tensor | None, torch.Tensor, torch.Tensor]:
    """The table, the bags and the weights; then torch's result, and how far from it a right one can be."""
    rows, width = random.choice((1, 2, 7, 100)), random.choice(WIDTHS)
    is_quantized = variant.table.startswith("quantized")
    dtype = torch.float32 if is_quantized else getattr(torch, variant.table)
    bags = draw_bags(random, rows, getattr(torch, variant.ids))
    weights = torch.randn(bags.ids.shape).to(dtype) if variant.is_weighted else None
    values = torch.randn(rows, width + 3).to(dtype)[:, 1 : width + 1]  # with gaps, and misaligned
    if random.random() < 0.7:
        values = values.contiguous()

    table: Table = values
    exact_weights = None if weights is None else weights.double()
    if is_quantized:
        bits = int(variant.table.removeprefix("quantized"))
        table = Quantized(torch_pack(values, bits), bits, width)
        expected = torch_quantized_bags(table, bags, weights)
        values = values.abs().amax(1, keepdim=True).expand_as(values) * 3  # bounds the code's term and the bias
    else:
        if bags.padding is not None:
            values[bags.padding] = torch.nan
        # In its own type, torch would be the less accurate side: it adds left to right, and in places in 16 bits.
        expected = torch_bags(values.double(), bags, exact_weights, variant.mode)

    if variant.mode == "max":
        return table, bags, weights, expected.to(dtype), torch.zeros(())
    magnitude = torch_bags(
        values.double().abs(), bags, None if exact_weights is None else exact_weights.abs(), variant.mode
    )
    roundings = bags.lengths + 2  # the bound for sums in any order
    if not is_quantized:  # in a long bag it would hide a lost item, and only strew rounds
        roundings = torch.minimum(roundings, 8 * bags.lengths.sqrt())
    tolerance = magnitude * roundings[:, None] * torch.finfo(torch.promote_types(dtype, torch.float32)).eps
    last_place = torch.finfo(dtype).eps * expected.abs().clamp(min=torch.finfo(dtype).tiny)
    return table, bags, weights, expected.to(dtype), tolerance + last_place


def check(library: Library, random: Random) -> str | None:
    variant = random.choice(BAG_VARIANTS)
    table, bags, weights, expected, tolerance = draw_case(random, variant)
    (count, width), margin = expected.shape, random.choice((0, 0, 3))
    buffer = expected.new_full((count, width + 2 * margin), UNTOUCHED)
    out = buffer[:, margin : margin + width].fill_(torch.nan)
    items = Items.of(variant.form, table, bags.ids, weights=weights, padding=bags.padding)
    library.reduce(items, bags.groups(), [out], variant.mode)()

    case = f"{variant.kernel}, width {width}, {count} bags by {bags.grouping}, padding {bags.padding}"
    wrong = ~((out.double() - expected.double()).abs() <= tolerance)  # true for NaN
    if wrong.any():
        bag, column = wrong.nonzero()[0].tolist()
        return (
            f"{case}: bag {bag} of {int(bags.lengths[bag])} ids has {out[bag, column].item()} in column {column}, "
            f"and torch {expected[bag, column].item()}"
        )
    out.fill_(UNTOUCHED)
    return None if (buffer == UNTOUCHED).all() else f"{case}: a column beside the output was written"
