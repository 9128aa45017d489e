"""CUDA tensors. These tests run on a GPU, or in the simulator (see simulated.py), and skip elsewhere."""

import contextlib
import gc
import weakref
from unittest import mock

import pytest
import simulated
import strew_torch as st
import torch
from calls import CALLS, INDEX, ITEMS, Call
from strew_torch import _cuda, _eager, _native, _table_sets, order_free
from torch._subclasses import FakeTensorMode
from torch.testing import assert_close

HAS_GPU = not simulated.is_running() and torch.cuda.is_available() and _cuda.is_built()
needs_hardware = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU, and a build with CUDA")


class RealGpu:
    device = "cuda"
    in_use_by_strew = contextlib.nullcontext

    def bytes_in_use(self):
        return torch.cuda.memory_allocated()

    def bytes_taken(self):
        return torch.cuda.memory_stats()["allocated_bytes.all.allocated"]


@pytest.fixture(scope="session", autouse=True)
def variants():
    """In place of the folder above's, which compiles kernels that these tests do not need."""


@pytest.fixture(scope="session")
def gpu():
    if not HAS_GPU and not simulated.is_running():
        pytest.skip("needs a GPU and a build with CUDA, or the simulator")
    return RealGpu() if HAS_GPU else simulated.SimulatedGpu()


def inputs(device, items=3000, groups=50):
    generator = torch.Generator().manual_seed(0)
    src, index = torch.randn(items, 12, generator=generator), torch.randint(groups, (items,), generator=generator)
    return src.to(device), index.to(device)


def sums(src, index):
    return st.scatter(src, index, 0, dim_size=50)


def expected_sums(src, index):
    return src.new_zeros(50, 12, dtype=torch.float64).index_add(0, index, src.double()).float()


def with_tables(optimizer, dtype=torch.float32, bits=None):
    def function(ids, weights):
        bags = st.EmbeddingBags([(4, 8), (5, 4)], optimizer=optimizer, lr=0.5, dtype=dtype, device=ids.device)
        bags.tables = [torch.arange(rows * width).view(rows, width).cos() for rows, width in bags.shapes]
        offsets = torch.tensor([0, 2, 2, 3, 6], device=ids.device)
        bags(ids, offsets).square().sum().backward()
        return (bags.quantized(bits) if bits else bags)(ids, offsets, weights[:, 0])

    return function


def on_graph(function):
    """Gives it a graph of six nodes and six edges, and two tensors with a row for each."""
    return lambda ids, x: function(st.Graph(torch.stack([ids.flip(0) + 2, ids]), 6), x, x.cos().flip(0))


def propagate(reduce, is_weighted):
    def function(graph, x, y):
        out = st.propagate(x, graph, y[:, 0] if is_weighted else None, reduce)
        return torch.stack(out) if isinstance(out, list) else out

    return on_graph(function)


# Functions of six ids below 4, and of values of [6, 2].
OTHERS = {
    "median": lambda ids, x: st.scatter_median(x, ids, 0, 4).nan_to_num(),
    "topk": lambda ids, x: st.scatter_topk(x, ids, 2, 0, 4)[0].nan_to_num(0, 0, 0),
    **{f"scan {r}": lambda ids, x, r=r: st.scatter_scan(x, ids, 0, r) for r in ("sum", "max")},
    **{name: with_tables(name) for name in ("sgd", "adagrad", "rowwise_adagrad", "adam")},
    **{f"{bits} bits": with_tables("sgd", bits=bits) for bits in (8, 4)},
    "order_free": lambda ids, x: order_free.scatter(x, ids, 0, dim_size=4),
    **{f"propagate {r}": propagate(r, False) for r in ("sum", "max", "std")},
    **{f"weighted propagate {r}": propagate(r, True) for r in ("mean", "min")},
    "statistics": propagate(["mean", "min", "max", "std"], False),
    "statistics without variance": propagate(["mean", "max"], False),
    "product": on_graph(lambda graph, x, y: st.propagate(x, graph, y)),
    "relu": on_graph(lambda graph, x, y: st.propagate_relu(x, y, graph)),
    "edge_dot": on_graph(lambda graph, x, y: st.edge_dot(x, y, graph)),
    "edge_softmax": on_graph(lambda graph, x, y: st.edge_softmax(st.gatv2_scores(x, y, x[0], graph), graph)),
    "attention": on_graph(lambda graph, x, y: st.attention(x, y, x + y, graph)),
    "gat": on_graph(lambda graph, x, y: st.gat_attention(x[:, 0], y[:, 1], x, graph)),
    "gatv2": on_graph(lambda graph, x, y: st.gatv2_attention(x, y, x[0], graph)),
}
CASES = CALLS | {name: Call(function, INDEX, [ITEMS]) for name, function in OTHERS.items()}


@pytest.mark.parametrize("name", CASES)
def test_results_and_gradients_are_those_of_the_cpu(gpu, name, request):
    if not HAS_GPU and name != "sum" and not request.config.getoption("all_types"):
        pytest.skip("slow to compile: pass --all-types")
    function, ids, shapes = CASES[name]
    values = [torch.randn(shape) for shape in shapes]

    def results(device):
        leaves = [each.to(device).detach().requires_grad_() for each in values]
        out = function(ids.to(device), *leaves)
        grad = torch.arange(1.0, out.numel() + 1, device=device).sin().view(out.shape)
        return [each.cpu() for each in (out, *torch.autograd.grad(out, leaves, grad))]

    expected = results("cpu")
    with gpu.in_use_by_strew():
        _cuda.last_kernels.clear()
        assert_close(results(gpu.device), expected, rtol=1e-4, atol=1e-4)
        assert _cuda.last_kernels
        st.synchronize()


def test_scratch_comes_from_torch_and_goes_back(gpu):
    src, index = inputs(gpu.device)
    with gpu.in_use_by_strew():
        in_use, taken = gpu.bytes_in_use(), gpu.bytes_taken()
        out = sums(src, index)
        assert gpu.bytes_taken() - taken > 2 * out.nbytes
        assert_close(out, expected_sums(src, index))
        del out
        assert gpu.bytes_in_use() == in_use


def test_a_lack_of_memory_is_torchs_error_and_holds_no_tensor(gpu):
    src, index = inputs(gpu.device)

    def fail(size, device):
        raise torch.OutOfMemoryError("torch's own words")

    gc.disable()
    try:
        with gpu.in_use_by_strew():
            doomed = src.clone()
            reference = weakref.ref(doomed)
            with mock.patch.object(_cuda, "new_block", fail), pytest.raises(torch.OutOfMemoryError, match="own words"):
                sums(doomed, index)
            del doomed
            assert reference() is None
            assert_close(sums(src, index), expected_sums(src, index))
    finally:
        gc.enable()


def test_a_bad_id_is_raised_later_or_under_launch_blocking_at_once(gpu):
    src, index = inputs(gpu.device)
    bad = index.clone()
    bad[7] = 50
    with gpu.in_use_by_strew():
        sums(src, bad)
        with pytest.raises(IndexError, match="= 50 is out of range"):
            st.synchronize()

        sums(src, bad)
        torch.cuda.synchronize()
        with pytest.raises(IndexError, match="an earlier call's"):
            st.gather_coo(src, index.sort().values)  # It may be in another library.

        with mock.patch.object(_cuda, "IS_BLOCKING", True), pytest.raises(IndexError, match="= 50 is out of range"):
            sums(src, bad)
        assert_close(sums(src, index), expected_sums(src, index))
        st.synchronize()


def test_a_handle_has_torchs_memory_until_every_stream_is_done(gpu):
    flat, layout = torch.zeros(32, device=gpu.device), _table_sets.Layout([4], [8], [0])
    with gpu.in_use_by_strew():
        in_use = gpu.bytes_in_use()
        tables = _table_sets.TableSet(flat, layout)
        assert gpu.bytes_in_use() > in_use
        if not HAS_GPU:
            gpu.stream = other = simulated.Stream()
            sums(*inputs(gpu.device))
            assert other not in gpu.recorded
        del tables
        assert gpu.bytes_in_use() == in_use
        assert HAS_GPU or other in gpu.recorded


@needs_hardware
def test_a_call_follows_the_work_on_the_current_stream():
    src, index = inputs("cuda")
    sums(src, index)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        late = torch.zeros_like(src)
        torch.cuda._sleep(10**8)
        assert_close(sums(late.copy_(src), index), expected_sums(src, index))


@needs_hardware
def test_a_captured_call_replays_with_other_ids():
    src, index = inputs("cuda")
    sums(src, index)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = sums(src, index)
    index.copy_(index.flip(0))
    graph.replay()
    assert_close(out, expected_sums(src, index))


@needs_hardware
@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compiled_calls(mode):
    src, index = inputs("cuda")
    compiled = torch.compile(sums, fullgraph=True, mode=mode)
    for shift in range(4):
        assert_close(compiled(src, index.roll(shift)), expected_sums(src, index.roll(shift)))


@needs_hardware
def test_a_device_that_is_not_current():
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    src, index = inputs("cuda:1")
    assert_close(sums(src, index), expected_sums(src, index))
    assert torch.cuda.current_device() == 0
    with pytest.raises(ValueError, match="one device"):
        sums(src, index.to("cuda:0"))


def test_the_device_of_a_call_is_that_of_all_its_tensors():
    with FakeTensorMode():
        host, first, second = (torch.empty(2, device=name) for name in ("cpu", "cuda:0", "cuda:1"))
    described = mock.Mock(sources=(second, None))
    assert _cuda.device_of([host, None, 3]) == -1
    assert _cuda.device_of([None, described, second]) == 1
    with pytest.raises(ValueError, match="cuda:0 and cuda:1"):
        _cuda.device_of([first, described])
    with pytest.raises(ValueError, match="cpu and cuda:1"):
        _cuda.device_of([host, described])


def test_a_build_without_cuda_names_the_switch():
    with mock.patch.object(_cuda, "IS_BUILT", False), FakeTensorMode():
        table = torch.empty(3, 2, device="cuda")
        with pytest.raises(NotImplementedError, match=r"table is on cuda:0.*STREW_TORCH_CUDA=ON"):
            st.quantize(table)
        with (
            mock.patch.object(_native, "is_initialized", lambda: True),
            pytest.raises(NotImplementedError, match="STREW_TORCH_CUDA=ON"),
        ):
            _native.run("gather-float32-int64", 0, table)


def test_cuda_tensors_go_straight_to_a_kernel_only_in_a_build_with_cuda():
    keys = torch._C.DispatchKeySet(torch._C.DispatchKey.CUDA).add(torch._C.DispatchKey.AutogradCUDA)
    assert bool(keys.raw_repr() & _eager.SPECIAL_TENSORS) != _cuda.is_built()


@pytest.mark.parametrize("is_built", [True, False])
def test_a_strict_export_has_strews_operator_or_else_torchs_own(is_built):
    class Sums(torch.nn.Module):
        def forward(self, src, index):
            return sums(src, index)

    with FakeTensorMode():
        arguments = torch.empty(9, 12, device="cuda"), torch.empty(9, dtype=torch.int64, device="cuda")
    with mock.patch.object(_cuda, "IS_BUILT", is_built):
        program = torch.export.export(Sums(), arguments, strict=True)
    assert ("ops.strew." in program.graph_module.code) == is_built
