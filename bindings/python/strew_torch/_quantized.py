"""One table of 8 or 4 bits, in the layout of torch's quantised embedding bags."""

from __future__ import annotations

import torch
from torch import Tensor

from ._arguments import Quantized, array_bytes
from ._bags import bag_offsets
from ._checks import FLOATS, check_choice, check_tensors, check_type
from ._library import error_of, load
from ._native import name_of
from ._operator import define
from ._table_operators import MODES, checked_bags, pooled, refuse


def check_bits(bits: int) -> None:
    if bits not in (8, 4):
        raise ValueError(f"bits is {bits!r}, but must be 8 or 4")


def packed_result(table: Tensor, bits: int) -> Tensor:
    return table.new_empty((table.shape[0], Quantized.row_bytes(bits, table.shape[1])), dtype=torch.uint8)


def quantize_table(table: Tensor, bits: int) -> Tensor:
    """This verb has no policy, and runs on the host."""
    library, source = load(f"quantize-{name_of(table.dtype)}-quantized{bits}"), table.cpu()
    packed = packed_result(source, bits)
    if status := library.strew_quantize(array_bytes(source) + array_bytes(Quantized(packed, bits, table.shape[1]))):
        raise error_of(library, status)
    return packed.to(table.device)


pack = define(quantize_table, packed_result, unfused=refuse, is_aligned=False)


def quantize(table: Tensor, bits: int = 8) -> Tensor:
    """The bytes of a [rows, width] table: each row's codes, then its scale and bias. 4 bits need an even width."""
    check_tensors(table=table)
    check_type("table", table, FLOATS)
    check_bits(bits)
    if table.dim() != 2 or (bits == 4 and table.shape[1] % 2):
        raise ValueError(
            f"table has shape {list(table.shape)}, but must have two dimensions, and in 4 bits an even width"
        )
    return pack(table.detach(), bits)


def packed_layout(packed: Tensor, bits: int) -> tuple[list[int], list[int], list[int], int]:
    check_tensors(packed=packed)
    check_type("packed", packed, [torch.uint8])
    check_bits(bits)
    extra = Quantized.row_bytes(bits, 0)
    if packed.dim() != 2 or packed.shape[1] < extra:
        raise ValueError(f"packed has shape {list(packed.shape)}, but must have rows of at least {extra} bytes")
    return [packed.shape[0]], [(packed.shape[1] - extra) * 8 // bits], [0], bits


def quantized_embedding_bag(
    input: Tensor,
    packed: Tensor,
    offsets: Tensor | None = None,
    *,
    bits: int = 8,
    mode: str = "sum",
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
) -> Tensor:
    """As embedding_bag, from what quantize gives, into float32. The bytes do not tell their `bits`."""
    layout = packed_layout(packed, bits)
    check_tensors(input=input, offsets=offsets)
    check_choice("mode", mode, MODES)
    bags = checked_bags(packed, input, bag_offsets(input, offsets, include_last_offset), per_sample_weights, 1)
    result: Tensor = pooled(packed.contiguous().view(-1), *bags, mode, layout)
    return result


def dequantize(packed: Tensor, bits: int = 8) -> Tensor:
    """The float32 table that the bytes stand for."""
    rows = packed_layout(packed, bits)[0][0]
    return quantized_embedding_bag(torch.arange(rows, device=packed.device)[:, None], packed, bits=bits)
