"""The verbs of the C interface that strew_torch does not offer, against torch's operators on seeded random cases."""

import ctypes
from ctypes import c_int, c_int64, c_void_p
from random import Random

import pytest
import torch
from peers.tensors import SKEWS, WIDTHS, draw_ids, draw_steps, laid_out
from strew_torch._arguments import GROUPINGS, Groups, Items, Outputs, Quantized, array_bytes, pointer_to
from strew_torch._build import build
from strew_torch._native import load, reducer_code, run
from torch.testing import assert_close

KERNELS = [
    "quantize-float32-quantized8",
    "quantize-float32-quantized4",
    "reduce-gathered-quantized8-int64-sum",
    "reduce-weighted_gathered-quantized4-int64-sum",
    "make_plan-int64",
    "reduce_backward-float64-int64-max-old",
    "reduce_backward-float64-int64-mean-old",
    "bag_backward-gathered-float64-int64-mean-compact",
    "index_update-float64-int64-add",
    "index_update-float64-int64-put",
    "dot-expanded-gathered-float64-int64",
]

# The powers of ten within which the range of a row fits the type of its scale.
EXPONENTS = {8: (-44.0, 37.0), 4: (-12.0, 4.0)}


@pytest.fixture(scope="module", autouse=True)
def kernels():
    build(KERNELS, jobs=1)


def randoms(count=100):
    for seed in range(count):
        torch.manual_seed(seed)
        yield Random(seed)


def steps(random, *shape):
    return draw_steps(random, shape, torch.float64)


def draw_index(random):
    """With the number of groups."""
    count = random.choice((1, 3, 17, 200))
    return draw_ids([random.choice((1, 5, 40, 300))], count, random.choice(SKEWS)), count


def offsets_of(index, count):
    return torch.searchsorted(index.sort().values, torch.arange(count + 1))


def packed_by_torch(table, bits):
    if bits == 8:
        return torch.ops.quantized.embedding_bag_byte_prepack(table)
    if table.shape[1] % 2:  # torch takes only even widths. A copy of a row's least value leaves its range as it is.
        table = torch.cat([table, table.amin(1, keepdim=True)], 1)
    return torch.ops.quantized.embedding_bag_4bit_prepack(table)


def draw_row(random, width, bits):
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
        case "zeros":  # of both signs
            values *= torch.rand(width) < random.choice((0, 0.2))
    return values * size


@pytest.mark.parametrize("bits", [8, 4])
def test_quantizers_give_the_bytes_of_torch(bits):
    quantize = load(f"quantize-float32-quantized{bits}").strew_quantize
    for random in randoms(500):
        width = random.choice(WIDTHS)
        table = torch.stack([draw_row(random, width, bits) for _ in range(random.randint(1, 6))])
        has_spare_nibble = bits == 4 and width % 2 == 1
        if has_spare_nibble:  # torch's choice between a bias of +0 and -0 depends on the width.
            table[table == 0] = 0
        expected = packed_by_torch(table, bits)
        if has_spare_nibble:
            expected[:, width // 2] &= 0x0F
        out = Quantized(torch.empty_like(expected), bits, width)
        assert quantize(array_bytes(table) + array_bytes(out)) == 0
        assert torch.equal(out.packed, expected), table


@pytest.fixture
def make_plan():
    plans = []

    def make(index, count):
        plans.append(c_void_p())
        run("make_plan-int64", 0, index, c_int64(count), ctypes.pointer(plans[-1]))
        return Groups(GROUPINGS.index("plan"), plan=pointer_to(plans[-1].value, None))

    yield make
    for plan in plans:
        load("make_plan-int64").strew_free_plan(plan)


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize(("bits", "form"), [(8, "gathered"), (4, "weighted_gathered")])
def test_quantized_bags_by_every_kind_of_groups(bits, form, grouping, make_plan):
    operator = getattr(torch.ops.quantized, f"embedding_bag_{'byte' if bits == 8 else '4bit'}_rowwise_offsets")
    for random in randoms(20):
        (index, count), width = draw_index(random), random.choice(WIDTHS)
        index = torch.arange(count).repeat_interleave(3) if grouping == "size" else index.sort().values
        offsets, ids = offsets_of(index, count), torch.randint(50, index.shape)
        table = Quantized(packed_by_torch(torch.rand(50, width), bits), bits, width)
        weights = torch.rand(index.shape) if form == "weighted_gathered" else None
        expected = operator(table.packed, ids, offsets, False, 0, False, weights, None, True)[:, :width]

        if grouping == "plan":
            groups = make_plan(index, count)
        elif grouping == "size":
            groups = Groups.of("size", size=3)
        else:
            forms = {"offsets": offsets, "starts": offsets[:-1], "lengths": offsets.diff()}
            groups = Groups.of(grouping, forms.get(grouping, index))
        out = torch.full((count, width), torch.nan)
        items = Items.of(form, table, ids, weights=weights)
        run(f"reduce-{form}-quantized{bits}-int64-sum", 0, items, groups, Outputs.of([out]), reducer_code("sum"))
        assert_close(out, expected, rtol=2e-5, atol=1e-6)


@pytest.mark.parametrize(("reducer", "in_torch"), [("max", "amax"), ("mean", "mean")])
def test_gradients_with_old_values_and_split_ties_are_those_of_scatter_reduce(reducer, in_torch):
    for random in randoms():
        (index, count), width = draw_index(random), random.choice(WIDTHS)
        items, old = (steps(random, rows, width).requires_grad_() for rows in (len(index), count))
        out, upstream = (
            old.scatter_reduce(0, index[:, None].expand_as(items), items, in_torch),
            steps(random, *old.shape),
        )
        actual = torch.empty_like(items), torch.empty_like(old)
        given = (items, Groups.of("index", index), Outputs.of([out]), Outputs.of([upstream]))
        fields = (*given, actual[0], old, actual[1], reducer_code(reducer))
        run(f"reduce_backward-float64-int64-{reducer}-old", 0, *fields, options=("include_self", "split_ties"))
        assert_close(actual, torch.autograd.grad(out, (items, old), upstream))


def test_a_compact_gradient_is_the_coalesced_sparse_one():
    for random in randoms():
        (index, count), rows, width = draw_index(random), random.choice((1, 7, 1000)), random.choice(WIDTHS)
        table, ids = steps(random, rows, width).requires_grad_(), torch.randint(rows, index.shape)
        offsets, upstream = offsets_of(index, count), steps(random, count, width)
        out = torch.nn.functional.embedding_bag(ids, table, offsets[:-1], mode="mean", sparse=True)
        expected = torch.autograd.grad(out, table, upstream)[0].coalesce()

        values, distinct, found = torch.empty_like(table), torch.full((rows,), -1), torch.full((1,), -1)
        given = (Items.of("gathered", table, ids), Groups.of("offsets", offsets), Outputs(), Outputs.of([upstream]))
        fields = (*given, values, distinct, found, None, reducer_code("mean"))
        run("bag_backward-gathered-float64-int64-mean-compact", 0, *fields)
        assert_close((distinct[: int(found)], values[: int(found)]), (expected.indices()[0], expected.values()))


@pytest.mark.parametrize(("code", "update"), list(enumerate(["add", "put"])))
def test_updates_along_any_axis(code, update):
    for random in randoms():
        (index, rows), shape = draw_index(random), [random.choice((1, 2, 9)) for _ in range(random.randint(0, 2))]
        axis = random.randint(0, len(shape))
        src, old = (steps(random, *shape[:axis], extent, *shape[axis:]) for extent in (len(index), rows))
        if update == "add":
            expected = old.index_add(axis, index, src)
        else:  # torch lets any duplicate win, so it gets only the last.
            last = torch.full((rows,), -1).scatter_reduce(0, index, torch.arange(len(index)), "amax")
            expected = old.index_copy(axis, index[last[last >= 0]], src.index_select(axis, last[last >= 0]))
        out = laid_out(random, old)
        run(
            f"index_update-float64-int64-{update}",
            axis,
            laid_out(random, src),
            index,
            out,
            c_int(code),
        )
        assert torch.equal(out, expected)


def test_dot_of_a_group_s_row_and_a_table_s():
    for random in randoms():
        (index, count), width = draw_index(random), random.choice(WIDTHS)
        per_group, table, ids = steps(random, count, width), steps(random, 9, width), torch.randint(9, index.shape)
        out = torch.full(index.shape, torch.nan, dtype=torch.float64)
        operands = Items.of("expanded", per_group, offsets_of(index, count)), Items.of("gathered", table, ids)
        run("dot-expanded-gathered-float64-int64", 0, *operands, out)
        assert torch.equal(out, (per_group[index.sort().values] * table[ids]).sum(1))
