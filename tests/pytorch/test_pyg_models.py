"""An accelerated model is still the user's model, and what strew does not know keeps PyG's path."""

import copy
import inspect
import io
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from pyg_models import (
    EDGES,
    NODES,
    TARGETS,
    WIDTH,
    Net,
    assert_close,
    assert_fused,
    build_kernels,
    compared,
    edges,
    features,
    graph_of_node,
    kernels_run,
    needs_torchscript,
    outcome,
    tied,
)
from strew_torch import _native, pyg
from strew_torch.pyg._support import against_tensor
from torch_geometric import EdgeIndex, nn
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.utils import coalesce, to_torch_csr_tensor

setup_module = build_kernels


@pytest.fixture
def plain():
    return Net()


@pytest.fixture
def model(plain):
    return pyg.accelerate(copy.deepcopy(plain))


@pytest.fixture
def inputs():
    return features(), edges(), graph_of_node()


def verbs_of(model, inputs):
    with kernels_run() as verbs:
        model(*inputs)
    return set(verbs)


def test_the_page_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "pyg.md").read_text(encoding="utf-8")
    names = {}
    for block in page.split("```python")[1:]:
        exec(block.split("```")[0], names)
    assert capsys.readouterr().out == page.split("```text\n")[1].split("```")[0]


def test_the_import_does_not_load_pyg():
    program = "import sys, strew_torch; strew_torch.pyg.accelerate; sys.exit('torch_geometric' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_model_looks_the_same(plain):
    state, text, signature = plain.state_dict(keep_vars=True), repr(plain), inspect.signature(plain.gat.forward)
    assert pyg.accelerate(plain) is plain
    assert [(name, id(value)) for name, value in plain.state_dict(keep_vars=True).items()] == [
        (name, id(value)) for name, value in state.items()
    ]
    assert (type(plain), type(plain.gat), repr(plain)) == (Net, nn.GATConv, text)
    assert inspect.signature(plain.gat.forward) == signature


def test_twice_is_once_and_restore_undoes_it(plain, model, inputs):
    assert_close(outcome(pyg.accelerate(model), *inputs), outcome(plain, *inputs))
    assert pyg.restore(model) is model
    assert [vars(module).keys() for module in model.modules()] == [vars(module).keys() for module in plain.modules()]
    assert not verbs_of(model, inputs)
    assert {route.reason for route in pyg.report(model).values()} == {"not accelerated"}


def test_what_is_no_model(plain):
    with pytest.raises(TypeError, match=r"must be a torch\.nn\.Module"):
        pyg.accelerate(plain.state_dict())


@needs_torchscript
def test_a_scripted_model_is_refused():
    with pytest.raises(TypeError, match="TorchScript"):
        pyg.accelerate(torch.jit.script(torch.nn.ReLU()))


def saved_and_loaded(model):
    torch.save(model, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=False)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, saved_and_loaded])
def test_a_copy_is_accelerated_and_has_its_own_parameters(plain, model, inputs, duplicate):
    model(*inputs)
    twin = duplicate(model)
    for parameter in model.parameters():
        parameter.data.zero_()
    assert {"propagate", "attention", "reduce"} <= verbs_of(twin, inputs)
    assert_close(outcome(twin, *inputs), outcome(plain, *inputs))


@pytest.mark.parametrize("duplicate", [copy.copy, lambda layer: layer._replicate_for_data_parallel()])
def test_a_shallow_copy_runs_itself(duplicate):
    layer, x, edge_index = pyg.accelerate(nn.SimpleConv()), features(), edges()
    twin = duplicate(layer)
    twin.flow = "target_to_source"
    assert_close(twin(x, edge_index), layer(x, edge_index.flip(0)))


@needs_torchscript
def test_script_and_trace(plain, inputs):
    plain.gat = nn.TransformerConv(WIDTH, WIDTH)  # PyG 2.8 cannot script its own GATConv.
    model = pyg.accelerate(copy.deepcopy(plain))
    assert_close(torch.jit.script(model)(*inputs), plain(*inputs))
    assert_close(torch.jit.script(plain)(*inputs), plain(*inputs))
    assert {"propagate", "attention", "reduce"} <= verbs_of(model, inputs)
    other = features(), edges()
    assert_close(torch.jit.trace(model.gcn, inputs[:2], check_trace=False)(*other), plain.gcn(*other))


@pytest.mark.parametrize("fullgraph", [False, True])
def test_compile_keeps_the_fused_calls_unless_it_needs_one_graph(fullgraph):
    torch.compiler.reset()
    plain, x = nn.GraphSAGE(WIDTH, WIDTH, 2), features()
    layer = torch.compile(pyg.accelerate(copy.deepcopy(plain.convs[0])), backend="eager", fullgraph=fullgraph)
    assert_close(layer(x, edge_index := edges()), plain.convs[0](x, edge_index))
    compiled = torch.compile(pyg.accelerate(copy.deepcopy(plain)), backend="aot_eager", fullgraph=fullgraph)
    for edge_index in (edges(), edges()):
        with kernels_run() as verbs:
            assert_close(outcome(compiled, x, edge_index), outcome(plain, x, edge_index))
        assert ("propagate" in verbs) != fullgraph


def test_a_compiled_backward_pass():
    torch.compiler.reset()
    plain, x, edge_index = nn.SAGEConv(WIDTH, 4), features().requires_grad_(), edges()
    loss = pyg.accelerate(copy.deepcopy(plain))(x, edge_index).square().sum()
    with torch._dynamo.compiled_autograd._enable(torch.compile(backend="eager")):
        loss.backward()
    assert_close(x.grad, *torch.autograd.grad(plain(x, edge_index).square().sum(), x))


def test_many_compiled_models_share_no_limit_on_recompilations():
    torch.compiler.reset()
    x, edge_index = features(), edges()
    with torch._dynamo.config.patch(recompile_limit=1, fail_on_recompile_limit_hit=True):
        for plain in (nn.GraphSAGE(WIDTH, 4, 1), nn.LEConv(WIDTH, 4), nn.GATConv(WIDTH, 4), nn.GCNConv(WIDTH, 4)):
            compiled = torch.compile(pyg.accelerate(copy.deepcopy(plain)), backend="eager")
            assert_close(compiled(x, edge_index), plain(x, edge_index))


@pytest.mark.parametrize("strict", [False, True])
def test_export(strict):
    plain, inputs = nn.GraphSAGE(WIDTH, WIDTH, 1), (features(), edges())
    exported = torch.export.export(pyg.accelerate(copy.deepcopy(plain)), inputs, strict=strict)
    assert "strew" not in exported.graph_module.code
    assert_close(exported.module()(*inputs), plain(*inputs))


def test_transforms_and_forward_mode(plain, model, inputs):
    x, *rest = inputs

    def derivatives(net):
        with torch.autograd.forward_ad.dual_level():
            dual = net(torch.autograd.forward_ad.make_dual(x, x.cos()), *rest)
            tangent = torch.autograd.forward_ad.unpack_dual(dual).tangent
        return tangent, torch.func.grad(lambda v: net(v, *rest).square().sum())(x)

    assert_close(derivatives(model), derivatives(plain))


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_without_gradients(plain, model, mode):
    with mode():
        inputs = features(), edges(), graph_of_node()
        for _ in range(2):
            assert_close(model(*inputs), plain(*inputs))
            inputs[1].copy_(edges())
        assert {"propagate", "attention", "reduce"} <= verbs_of(model, inputs)


@pytest.mark.parametrize("make", [nn.GCN, nn.GraphSAGE, nn.GIN, nn.GAT])
def test_pygs_own_models(make):
    assert_fused(make(WIDTH, 8, 2, dropout=0.3, jk="cat"), features(), edges())


def two_layers():
    return nn.Sequential("x, edge_index", [(nn.SAGEConv(WIDTH, WIDTH), "x, edge_index -> x") for _ in range(2)])


def test_heterogeneous_models():
    types = [("a", "to", "b"), ("b", "to", "a")]
    x = {"a": features(), "b": features(TARGETS, WIDTH)}
    edge_index = {types[0]: edges(NODES, TARGETS), types[1]: edges(TARGETS, NODES)}
    layers = [nn.SAGEConv((-1, -1), 4), nn.GATConv((-1, -1), 4, add_self_loops=False)]
    assert_fused(nn.HeteroConv(dict(zip(types, layers, strict=True))), x, edge_index)
    converted = nn.to_hetero(two_layers(), (list(x), types))
    assert_fused(converted, x, edge_index)
    converted_later = nn.to_hetero(pyg.accelerate(two_layers()), (list(x), types))
    for model in (converted_later, pickle.loads(pickle.dumps(pyg.accelerate(converted)))):
        assert "propagate" in verbs_of(model, (x, edge_index))


class Doubled(nn.SAGEConv):
    def message(self, x_j):
        return 2 * x_j


def with_own_message():
    layer = nn.SAGEConv(WIDTH, 4)
    layer.message = lambda x_j: 2 * x_j
    return layer


def with_a_method_of_another_module():
    layer = nn.SAGEConv(WIDTH, 4)
    layer.update = nn.PairNorm().forward
    return layer


def with_own_aggregation():
    layer = nn.SAGEConv(WIDTH, 4)
    layer.aggr_module.forward = lambda x, **groups: nn.SumAggregation()(x, **groups)
    return layer


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Doubled(WIDTH, 4), "a subclass of SAGEConv"),
        (with_own_message, "message was replaced"),
        (with_a_method_of_another_module, "update was replaced"),
        (with_own_aggregation, "a method of the aggregation was replaced"),
        (lambda: nn.LEConv(WIDTH, 4), "no fused call for this layer"),
        (lambda: nn.SAGEConv(WIDTH, 4, aggr=["mean", "softmax"]), "no fused call for SoftmaxAggregation"),
        (lambda: nn.GATConv(WIDTH, 4, aggr="max"), "no fused call for this layer with aggr=max"),
        (lambda: nn.GCNConv(WIDTH, 4, decomposed_layers=2), "decomposed_layers"),
    ],
)
def test_an_unknown_layer_runs_on_the_plain_calls(make, reason):
    report, verbs = compared(make(), features(), edges())
    assert report[""].reason == reason
    assert "reduce" in verbs and "propagate" not in verbs


@pytest.mark.filterwarnings("ignore:Sparse")
def test_unknown_inputs():
    adjacency = to_torch_csr_tensor(coalesce(edges()), size=NODES)
    assert compared(nn.SAGEConv(WIDTH, 4), features(), adjacency)[0][""].reason == "edge_index is sparse"
    report, verbs = compared(nn.GATConv(WIDTH, 4).double(), features().double(), edges())
    assert (report[""].reason, verbs) == ("x is torch.float64", [])
    layer = pyg.accelerate(nn.SAGEConv(WIDTH, 4)).to("meta")
    assert layer(features().to("meta"), edges().to("meta")).shape == (NODES, 4)
    assert pyg.report(layer)[""].reason == "edge_index is on meta"


@pytest.mark.parametrize("step", ["propagate", "message", "aggregate", "edge_update"])
def test_a_hook_that_comes_later(plain, model, inputs, step):
    handles = [getattr(net.gat, f"register_{step}_forward_hook")(lambda _, __, out: 2 * out) for net in (plain, model)]
    assert pyg.report(model)["gat"].reason == f"a hook on {step}"
    assert_close(outcome(model, *inputs), outcome(plain, *inputs))
    handles[1].remove()
    assert "attention" in verbs_of(model, inputs)


def test_torchs_own_hooks(plain, model, inputs):
    for net in (plain, model):
        net.gat.register_forward_hook(lambda layer, _, out: out * layer.heads)
        net.gcn.aggr_module.register_forward_hook(lambda _, __, out: -out)
    assert_close(outcome(model, *inputs), outcome(plain, *inputs))
    assert [pyg.report(model)[name].reason for name in ("gat", "gcn")] == [None, "a hook on the aggregation"]


def test_a_hook_on_all_modules():
    def doubled(module, _, out):
        return 2 * out if isinstance(module, nn.Aggregation) else None

    with torch.nn.modules.module.register_module_forward_hook(doubled):
        assert compared(nn.SAGEConv(WIDTH, 4), features(), edges())[0][""].reason == "a hook on all modules"


def test_a_forward_that_is_replaced_in_the_class(monkeypatch):
    def forward(self, x, edge_index, size=None):
        return self.propagate(edge_index.flip(0), x=(x, x), size=size)

    monkeypatch.setattr(nn.SAGEConv, "forward", forward)
    assert compared(nn.SAGEConv(WIDTH, 4), features(), edges())[0][""].reason == "forward was replaced"


def test_ties_in_sorted_edges_under_deterministic_algorithms():
    edge_index = EdgeIndex(edges(), sparse_size=(NODES, NODES)).sort_by("col")[0]
    torch.use_deterministic_algorithms(True)
    try:
        assert not compared(nn.SAGEConv(WIDTH, 4, aggr="max"), tied(), edge_index)[0][""].is_fused
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("is_capturing", [False, True])
def test_the_capture_of_a_cuda_graph_keeps_pygs_path(monkeypatch, is_capturing):
    monkeypatch.setattr("strew_torch._cuda.IS_BUILT", True)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: is_capturing)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    assert against_tensor("x", features()) == ("the capture of a CUDA graph" if is_capturing else None)


@pytest.mark.parametrize("make", [nn.SAGEConv, nn.LEConv, lambda *sizes: nn.GINEConv(torch.nn.Linear(*sizes))])
def test_an_earlier_calls_error_on_a_gpu_is_not_lost(monkeypatch, make):
    layer = pyg.accelerate(make(WIDTH, 4))
    rest = [features(EDGES, WIDTH)] * isinstance(layer, nn.GINEConv)
    errors = [IndexError("an earlier call's id")]

    def verb_of(kernel, working=_native.verb_of):
        if errors:
            raise errors.pop()
        return working(kernel)

    monkeypatch.setattr(_native, "verb_of", verb_of)
    for module in ("_convolutions", "_routers"):
        monkeypatch.setattr(f"strew_torch.pyg.{module}.is_checked_at_once", lambda tensor: False)
    with pytest.raises(IndexError, match="an earlier call's"):
        layer(features(), edges(), *rest)


def test_a_class_that_changes_later(plain, model, inputs):
    for net in (plain, model):
        torch.nn.utils.parametrize.register_parametrization(net.gat, "att_src", torch.nn.Tanh())
    assert_close(outcome(copy.deepcopy(model), *inputs), outcome(plain, *inputs))
    assert pyg.report(model)["gat"].reason == "a subclass of GATConv"


def test_explanations():
    plain, inputs = nn.GCN(WIDTH, 4, 2), (features(), edges())
    model, task = pyg.accelerate(copy.deepcopy(plain)), {"mode": "regression", "task_level": "node"}

    def mask(net):
        torch.manual_seed(1)
        return Explainer(net, GNNExplainer(epochs=3), "model", task, edge_mask_type="object")(*inputs).edge_mask

    assert_close(mask(model), mask(plain), 1e-4)
    assert "propagate" in verbs_of(model, inputs)


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("bad", [-1, NODES])
def test_a_bad_id_in_a_gine_layer_gets_pygs_error(row, bad):
    plain, inputs = nn.GINEConv(torch.nn.Linear(WIDTH, 4)), (features(), edges(), features(EDGES, WIDTH))
    inputs[1][row, 3] = bad
    with pytest.raises((IndexError, ValueError, RuntimeError)) as expected:
        plain(*inputs)
    with pytest.raises(expected.type) as found:
        pyg.accelerate(plain)(*inputs)
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("make", [nn.GCNConv, nn.GraphConv, nn.GATConv])
def test_bad_input_gets_pygs_error(make):
    plain, x, edge_index = make(WIDTH, 4, **({"edge_dim": 1} if make is nn.GATConv else {})), features(), edges()
    layer = pyg.accelerate(copy.deepcopy(plain))
    for arguments in [
        (x, edge_index + 5),
        (x, edge_index - 1),
        (x, edge_index.float()),
        (x, edge_index[:1]),
        (x, edge_index, torch.rand(EDGES + 1)),
        (x[:, :2], edge_index),
    ]:
        with pytest.raises((IndexError, ValueError, RuntimeError)) as expected:
            plain(*arguments)
        with pytest.raises(expected.type) as found:
            layer(*arguments)
        assert str(found.value) == str(expected.value)
