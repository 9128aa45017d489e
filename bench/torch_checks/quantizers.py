"""quantize8 and quantize4 against torch's prepack operators, byte for byte."""

from __future__ import annotations

from random import Random

import torch
from comparison.library import Library

WIDTHS = (*range(1, 20), 31, 32, 33, 64, 100, 128, 257)

# Powers of ten. The largest keep a row's range within the type of its scale, or strew would refuse the row.
EXPONENTS = {8: (-44.0, 37.0), 4: (-12.0, 4.0)}


def torch_pack(table: torch.Tensor, bits: int) -> torch.Tensor:
    if bits == 8:
        return torch.ops.quantized.embedding_bag_byte_prepack(table.contiguous())
    if table.shape[1] % 2:  # torch refuses odd widths. A row's least value keeps its range, and fills the last byte.
        table = torch.cat([table, table.amin(1, keepdim=True)], 1)
    return torch.ops.quantized.embedding_bag_4bit_prepack(table.contiguous())


def draw_row(random: Random, width: int, bits: int) -> torch.Tensor:
    size = 10 ** random.uniform(*EXPONENTS[bits]) if random.random() < 0.5 else 1.0
    values, top = torch.rand(width) * 2 - 1, 2**bits - 1
    match random.choice(("plain", "plain", "constant", "narrow", "one sign", "ties", "zeros")):
        case "constant":
            values[:] = values[0].item()
        case "narrow":  # a small range, far from 0
            values = random.uniform(-1, 1) + values * 10 ** random.uniform(-8, -1)
        case "one sign":
            values = values.abs() * random.choice((-1, 1))
        case "ties":  # halfway between codes
            values = torch.randint(2 * top + 1, (width,)) / 2
            values[0], values[-1], size = 0, top, 2.0 ** random.randint(-8, 4)
        case "zeros":
            values *= torch.rand(width) < random.choice((0, 0.2))  # of both signs
    return values * size


def check(library: Library, random: Random) -> str | None:
    bits, width = random.choice((8, 4)), random.choice(WIDTHS)
    table = torch.stack([draw_row(random, width, bits) for _ in range(random.randint(1, 6))])
    is_padded = bits == 4 and width % 2 == 1
    if is_padded:  # torch's choice between +0 and -0 as the bias depends on the width, and it has none for this one
        table[table == 0] = 0
    ours, theirs = library.quantize(table, bits).packed, torch_pack(table, bits)
    if is_padded:  # the nibble that stands for no column
        theirs[:, width // 2] &= 0x0F
    if torch.equal(ours, theirs):
        return None
    row = int((ours != theirs).any(1).nonzero()[0])
    return (
        f"quantize{bits} packs {table[row].tolist()}\n"
        f"  as    {bytes(ours[row].tolist()).hex(' ')}\n  torch {bytes(theirs[row].tolist()).hex(' ')}"
    )
