"""EmbeddingBags and quantised tables. test_optimizers.py compares long runs of each optimiser with the peers."""

import copy
import io
import pickle
from ctypes import c_int, c_int64, c_void_p, pointer

import pytest
import strew_torch as st
import torch
from strew_torch._build import build
from strew_torch._catalog import kernels_of
from strew_torch._native import reducer_code, run
from strew_torch._table_sets import Layout, TableSet
from torch._dynamo.testing import CompileCounterWithBackend
from torch.nn.functional import embedding_bag, pad
from torch.testing import assert_close

from examples import run_examples

SHAPES, TABLE_OF_FEATURE, BATCH, COLUMNS = [(7, 4), (5, 3)], [0, 1, 0], 4, 11


@pytest.fixture(scope="module", autouse=True)
def kernels():
    others = {"bfloat16": "weighted_gathered", "quantized8": "gathered", "quantized4": "weighted_gathered"}
    build(
        [
            *kernels_of("tables", "float32", "int64"),
            *(f"make_tables-{kind}" for kind in others),
            *(f"embedding_bags-{form}-{kind}-int64-sum" for kind, form in others.items()),
            *(f"embedding_bags-gathered-{kind}-int64-sum" for kind in others),
            *(f"quantize-float32-quantized{bits}" for bits in (8, 4)),
            "embedding_bags_update-bfloat16-int64",
        ]
    )


def make(optimizer="adam", mode="sum", **options):
    return st.EmbeddingBags(SHAPES, mode, optimizer, 0.1, feature_table_map=TABLE_OF_FEATURE, **options)


def draw(batch=BATCH):
    offsets = pad(torch.randint(4, (len(TABLE_OF_FEATURE) * batch,)).cumsum(0), (1, 0))
    return torch.randint(5, (int(offsets[-1]),)), offsets


def by_torch(tables, ids, offsets, weights, mode):
    columns = []
    for feature, k in enumerate(TABLE_OF_FEATURE):
        own = offsets[feature * BATCH : (feature + 1) * BATCH + 1]
        items = slice(own[0], own[-1])
        its_weights = None if weights is None else weights[items]
        sums = embedding_bag(ids[items], tables[k], own[:-1] - own[0], mode="sum", per_sample_weights=its_weights)
        columns.append(sums / own.diff().clamp(min=1)[:, None] if mode == "mean" else sums)
    return torch.cat(columns, 1)


def train(*modules):
    bags = draw()
    for module in modules:
        module(*bags).sin().sum().backward()


def assert_same(a, b):
    assert_close(*(each if isinstance(each, dict) else each.state_dict() for each in (a, b)), rtol=0, atol=0)


def snapshot(module):
    return copy.deepcopy(module.state_dict())


@pytest.mark.parametrize("mode", ["sum", "mean"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_step_is_that_of_torch(mode, is_weighted):
    bags, (ids, offsets), grad = make("sgd", mode), draw(), torch.randn(COLUMNS, BATCH).t()
    tables = [table.clone().requires_grad_() for table in bags.tables]
    weights = [torch.randn(len(ids), requires_grad=True)] * is_weighted
    expected = by_torch(tables, ids, offsets, *weights or [None], mode)
    gradients = torch.autograd.grad(expected, tables + weights, grad)

    out = bags(ids.int(), offsets.int(), *weights)
    out.backward(grad)
    assert_close(out, expected)
    assert_close(bags.tables, [table - 0.1 * gradient for table, gradient in zip(tables, gradients[:2], strict=True)])
    assert_close([each.grad for each in weights], gradients[2:])


def test_16_bit_tables_take_weights_of_any_type_and_lose_no_small_steps():
    bags, (ids, offsets) = make("sgd", dtype=torch.bfloat16, output_dtype=torch.float32), draw()
    weights = torch.randn(len(ids), dtype=torch.float64, requires_grad=True)
    expected = by_torch([table.float() for table in bags.tables], ids, offsets, weights.float(), "sum")
    out = bags(ids, offsets, weights)
    assert_close(*((each, torch.autograd.grad(each.sum(), weights)[0].float()) for each in (out, expected)))

    bags = st.EmbeddingBags([(1, 4096)], optimizer="sgd", lr=1e-4, dtype=torch.bfloat16)  # A last bit is 4e-3.
    bags.tables[0].fill_(1)
    for _ in range(50):
        out = bags(torch.tensor([0]), torch.tensor([0, 1]))
        out.backward(torch.ones_like(out))
    assert out.dtype == torch.bfloat16
    assert bags.tables[0].float().mean().item() == pytest.approx(0.995, abs=4e-4)


def test_autocast_keeps_the_type():
    bags, dense, batch = make(), torch.nn.Linear(COLUMNS, 1), draw()
    plain = copy.deepcopy(bags)
    with torch.autocast("cpu"):
        (out := bags(*batch)).retain_grad()
        dense(out).sum().backward()
    plain(*batch).backward(out.grad)
    assert out.dtype == torch.float32
    assert_same(bags, plain)


def test_nothing_changes_without_a_backward_pass_or_when_frozen():
    bags, (ids, offsets) = make(), draw()
    before, weights = snapshot(bags), torch.randn(len(ids), requires_grad=True)
    bags(ids, offsets)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert not bags(ids, offsets, weights).requires_grad
    bags.requires_grad_(False)(ids, offsets, weights).sum().backward()
    assert weights.grad.any()
    assert_same(bags, before)


def test_another_optimizer_over_its_parameters_changes_nothing():
    bags = make()
    train(bags)
    before = snapshot(bags)
    torch.optim.AdamW(bags.parameters()).step()
    assert_same(bags, before)


@pytest.mark.parametrize("backend", [None, "aot_eager", "inductor"])
def test_each_call_is_one_step(backend):
    """Even two equal calls in one graph, and calls of that graph before either's backward pass."""
    bags, batch = make(), draw()
    expected = copy.deepcopy(bags)

    def twice(ids, offsets):
        return (bags(ids, offsets) + bags(ids, offsets)).sum()

    torch.compiler.reset()
    loss = torch.compile(twice, backend=backend, fullgraph=True) if backend else twice
    (loss(*batch) + loss(*batch)).backward()
    for _ in range(4):
        expected(*batch).sum().backward()
    assert bags.steps == 4
    assert_same(bags, expected)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compilation_serves_any_rate_and_batch(backend):
    bags, counter = make("rowwise_adagrad"), CompileCounterWithBackend(backend)
    eager = copy.deepcopy(bags)
    torch.compiler.reset()
    compiled = torch.compile(bags, backend=counter, fullgraph=True, dynamic=True)
    for step in range(3):
        ids, offsets = draw(9 + step)
        weights, grad = torch.randn(len(ids), requires_grad=True), torch.randn(9 + step, COLUMNS)
        results = []
        for module, pool in ((bags, compiled), (eager, eager)):
            out = pool(ids, offsets, weights)
            module.lr = 0.5**step
            out.backward(grad)
            results.append((out, weights.grad))
            weights.grad = None
        assert_close(*results)
        assert_same(bags, eager)
    assert counter.frame_count == 1


def test_a_recomputed_forward_pass_is_no_step():
    bags = make()
    torch.utils.checkpoint.checkpoint(lambda *batch: bags(*batch).sin(), *draw(), use_reentrant=False).sum().backward()
    assert bags.steps == 1


def through_a_file(bags):
    torch.save(torch.nn.Sequential(bags).state_dict(), file := io.BytesIO())
    loaded = make(dtype=bags.tables[0].dtype)
    torch.nn.Sequential(loaded).load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    return loaded


def assigned(bags):
    with torch.device("meta"):
        loaded = make()
    loaded.load_state_dict(snapshot(bags), assign=True)
    return loaded


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x)), through_a_file, assigned])
def test_a_copy_trains_on_alike_and_apart(copied, dtype):
    bags = make(dtype=dtype)
    train(bags)
    other = copied(bags)
    train(bags, other)
    assert_same(bags, other)
    before = snapshot(bags)
    train(other)
    assert_same(bags, before)


def test_a_checkpoint_that_does_not_fit_changes_nothing():
    bags, other = make(), snapshot(make())
    before = snapshot(bags)
    assert set(before) == {"anchor", "steps", *(f"{name}.{k}" for name in ("tables", "means", "squares") for k in "01")}
    with pytest.raises(RuntimeError, match=r"squares.1 has shape \[1, 3\]"):
        bags.load_state_dict({**other, "squares.1": torch.zeros(1, 3)})
    assert_same(bags, before)
    found = bags.load_state_dict(make("adagrad").state_dict(), strict=False)
    assert (len(found.missing_keys), found.unexpected_keys) == (4, ["sums.0", "sums.1"])


def test_conversions_keep_the_states_wide():
    bags = make()
    train(bags)
    before = copy.deepcopy(bags.states)
    assert bags.bfloat16().tables[0].dtype == torch.bfloat16
    assert_close(bags.states, before, rtol=0, atol=0)
    train(bags)
    assert bags.double().states["means"][0].dtype == torch.float64
    assert bags.to("meta")(*(each.to("meta") for each in draw())).shape == (BATCH, COLUMNS)


def test_calls_follow_tables_that_are_replaced_or_moved():
    bags, batch = make(), draw()
    changes = [
        lambda: bags.tables.__setitem__(1, torch.randn(SHAPES[1])),
        lambda: setattr(bags, "tables", [torch.randn(shape) for shape in SHAPES]),
        bags.share_memory,
        lambda: bags.bfloat16().float(),
        lambda: bags.to_empty(device="cpu").reset_parameters(),
    ]
    for change in changes:
        pending = bags(*batch)
        change()
        pending.sum().backward()
        expected = copy.deepcopy(bags)
        assert_close(bags(*batch), by_torch(bags.tables, *batch, None, "sum"))
        train(bags, expected)
        assert_same(bags, expected)


@pytest.mark.parametrize("compiles", [None, "bags", "all"])
@pytest.mark.parametrize("name", ["tables", "means"])
def test_a_gradient_never_reads_values_from_after_the_update(name, compiles):
    def loss(z):
        return (z * getattr(bags, name)[0]).sum() + pool(*batch).sum()

    torch.compiler.reset()
    bags, batch, z = make(), draw(), torch.ones(SHAPES[0], requires_grad=True)
    pool = torch.compile(bags, backend="aot_eager") if compiles == "bags" else bags
    if compiles == "all":
        old = getattr(bags, name)[0].clone()
        torch.compile(loss, backend="inductor" if name == "tables" else "aot_eager", fullgraph=True)(z).backward()
        assert_close(z.grad, old)
        assert bags.steps == 1
    else:
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss(z).backward()


def test_compiled_code_loses_no_change_to_a_table():
    torch.compiler.reset()
    bags = make()
    clear = torch.compile(lambda: bags.tables[0].zero_(), backend="aot_eager", fullgraph=True)
    with pytest.raises(RuntimeError, match=r"inplace|in-place"):
        clear()
    with torch.no_grad():
        clear()
    assert not bags.tables[0].any()


def test_tables_may_swap_places():
    bags = st.EmbeddingBags([(2, 2), (2, 2)])
    expected = [table.clone() for table in bags.tables[::-1]]
    bags.tables = bags.tables[::-1]
    assert_close(bags.tables, expected)


def test_a_bad_id_changes_nothing():
    bags, offsets = make(), torch.arange(4)
    before = snapshot(bags)
    with pytest.raises(IndexError, match=r"ids\[1\] = 5 in feature 1"):
        bags(torch.tensor([6, 5, 6]), offsets)
    out = bags(ids := torch.tensor([6, 4, 6]), offsets)
    ids.data[2] = 7  # Unseen by autograd
    with pytest.raises(IndexError, match=r"ids\[2\] = 7 in feature 2"):
        out.sum().backward()
    assert_same(bags, before)


def test_empty_batches_and_bags():
    bags, none = make(), torch.zeros(0, dtype=torch.int64)
    before = [table.clone() for table in bags.tables]
    for batch in (0, 2):
        out = bags(none, none.new_zeros(3 * batch + 1), torch.zeros(0, requires_grad=True))
        out.sum().backward()
        assert_close(out, torch.zeros(batch, COLUMNS))
    assert_close(bags.tables, before)


@pytest.mark.parametrize(("bits", "name"), [(8, "byte"), (4, "4bit")])
def test_one_quantised_table_is_as_in_torch(bits, name):
    table, (ids, offsets) = torch.randn(5, 6), draw()
    packed, weights = st.quantize(table, bits), torch.randn(len(ids)) if bits == 4 else None
    prepack, unpack, pool = (
        getattr(torch.ops.quantized, f"embedding_bag_{name}_{verb}")
        for verb in ("prepack", "unpack", "rowwise_offsets")
    )
    assert torch.equal(packed, prepack(table))
    assert_close(st.dequantize(packed, bits), unpack(packed))
    torch.compiler.reset()
    compiled = torch.compile(st.quantized_embedding_bag, fullgraph=True, backend="aot_eager")
    for function in (st.quantized_embedding_bag, compiled):
        actual = function(ids, packed, offsets[:-1], bits=bits, per_sample_weights=weights)
        assert_close(actual, pool(packed, ids, offsets[:-1], per_sample_weights=weights))


def test_a_quantised_module_pools_its_dequantised_tables():
    bags, (ids, offsets) = make(), draw()
    served = st.QuantizedEmbeddingBags(SHAPES, bits=4, feature_table_map=TABLE_OF_FEATURE)
    served.load_state_dict(bags.quantized(4).state_dict())
    tables = [st.dequantize(packed, 4)[:, :width] for packed, (_, width) in zip(served.tables, SHAPES, strict=True)]
    for table, exact in zip(tables, bags.tables, strict=True):
        assert ((table - exact).abs().amax(1) <= (exact.amax(1) - exact.amin(1)) / 29 + 2e-3).all()
    weights = torch.randn(len(ids), requires_grad=True)
    outs = served(ids, offsets, weights), by_torch(tables, ids, offsets, weights, "sum")
    assert_close(*((out, torch.autograd.grad(out.sin().sum(), weights)) for out in outs))


def test_the_c_interface_pads_and_refuses_what_does_not_fit():
    flat, layout = torch.tensor([1.0, 10, 100]), Layout([3], [1], [0])
    tables, halves = TableSet(flat, layout), TableSet(flat.bfloat16(), layout)
    padding, out = pointer(c_int64(1)), torch.empty(1, 1)
    bags = tables.pointer, torch.arange(3), None, padding, torch.tensor([0, 3]), reducer_code("mean")

    def update(rule, state):
        optimizer = c_int(rule), state, c_void_p(), 0, 2.0, 1e-8, 0.0, 0.0, 0.0, 0
        run("embedding_bags_update-float32-int64", 0, *bags, torch.ones(1, 1), *optimizer)

    run("embedding_bags-gathered-float32-int64-mean", 0, *bags, out)
    assert out.item() == 50.5
    for rule, state, words in ((4, c_void_p(), "strew_rule"), (1, c_void_p(), "given"), (1, halves.pointer, "types")):
        with pytest.raises(RuntimeError, match=words):
            update(rule, state)
    update(0, c_void_p())
    assert flat.tolist() == [0, 10, 99]


IDS, OFFSETS = torch.zeros(3, dtype=torch.int64), torch.arange(4)
MISTAKES = [
    (ValueError, "one or more", lambda: st.EmbeddingBags([])),
    (ValueError, "one or more", lambda: st.EmbeddingBags((5, 4))),
    (ValueError, "extent -1", lambda: st.EmbeddingBags([(-1, 4)])),
    (ValueError, "feature_table_map", lambda: st.EmbeddingBags(SHAPES, feature_table_map=[0, 2])),
    (ValueError, "optimizer is", lambda: make("lion")),
    (ValueError, "mode is", lambda: make(mode="max")),
    (ValueError, "mode is 'max'", lambda: setattr(make(), "mode", "max")),
    (TypeError, "output_dtype is", lambda: setattr(make(), "output_dtype", torch.int8)),
    (ValueError, "eps is 0", lambda: make(eps=0)),
    (ValueError, "lr is nan", lambda: setattr(make(), "lr", torch.nan)),
    (TypeError, "dtype is", lambda: make(dtype=torch.int8)),
    (ValueError, "table 1 has shape", lambda: setattr(make(), "tables", [torch.zeros(7, 4), torch.zeros(3)])),
    (ValueError, "3 entries for each sample", lambda: make()(IDS, OFFSETS[:-1])),
    (IndexError, "offsets", lambda: make()(IDS, OFFSETS + 1)),
    (TypeError, "offsets must be a tensor", lambda: make()(IDS, None)),
    (TypeError, "ids is", lambda: make()(IDS.float(), OFFSETS)),
    (ValueError, "per_sample_weights has shape", lambda: make()(IDS, OFFSETS, torch.ones(2))),
    (NotImplementedError, "vmap", lambda: torch.vmap(make().requires_grad_(False), (0, None))(IDS[None], OFFSETS)),
    (ValueError, "bits is 2", lambda: make().quantized(2)),
    (ValueError, "even width", lambda: st.quantize(torch.zeros(2, 3), 4)),
    (RuntimeError, "row 1 .* NaN", lambda: st.quantize(torch.tensor([[0], [torch.nan]]))),
    (ValueError, "at least 8 bytes", lambda: st.dequantize(torch.zeros(2, 7, dtype=torch.uint8))),
    (IndexError, "= 1", lambda: st.quantized_embedding_bag(OFFSETS[None], st.quantize(torch.zeros(1, 2)))),
]


@pytest.mark.parametrize(("error", "words", "mistake"), MISTAKES, ids=[words for _, words, _ in MISTAKES])
def test_mistakes(error, words, mistake):
    with pytest.raises(error, match=words):
        mistake()


def test_the_examples_in_the_manual():
    run_examples("pytorch-tables.md")
