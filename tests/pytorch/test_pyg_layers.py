"""Each fused layer gives PyG's results and gradients, with each of its options."""

import copy

import pytest
import torch
from pyg_models import (
    EDGES,
    NODES,
    TARGETS,
    WIDTH,
    assert_close,
    assert_fused,
    build_kernels,
    edges,
    features,
    kernels_run,
    outcome,
    tied,
)
from strew_torch import pyg
from torch_geometric import EdgeIndex, nn

setup_module = build_kernels

REVERSED = {"flow": "target_to_source"}
LAYERS = {
    "gcn": lambda **options: nn.GCNConv(WIDTH, 5, **options),
    "sage": lambda **options: nn.SAGEConv(WIDTH, 5, **options),
    "graph": lambda **options: nn.GraphConv(WIDTH, 5, **options),
    "gin": lambda **options: nn.GINConv(torch.nn.Linear(WIDTH, 5), **options),
    "gine": lambda **options: nn.GINEConv(torch.nn.Linear(WIDTH, 5), **options),
    "gat": lambda **options: nn.GATConv(WIDTH, 5, **{"heads": 3, **options}),
    "gatv2": lambda **options: nn.GATv2Conv(WIDTH, 5, **{"heads": 3, **options}),
    "transformer": lambda **options: nn.TransformerConv(WIDTH, 5, **{"heads": 3, **options}),
}
ATTENTION = ["gat", "gatv2", "transformer"]
OPTIONS = [
    *((name, options) for name in LAYERS for options in ({}, REVERSED)),
    *((name, options) for name in ATTENTION for options in ({"heads": 1}, {"concat": False}, {"dropout": 0.4})),
    *((name, {"edge_dim": 3, "dropout": 0.3, **flow}) for name in ATTENTION for flow in ({}, REVERSED)),
    *((name, {"add_self_loops": False}) for name in ("gcn", "gat", "gatv2")),
    *((name, {"residual": True, "negative_slope": 0.05, "bias": False}) for name in ("gat", "gatv2")),
    ("gcn", {"improved": True}),
    ("gcn", {"normalize": False}),
    ("gcn", {"aggr": "mean"}),
    ("sage", {"normalize": True, "project": True, "root_weight": False}),
    ("sage", {"aggr": ["mean", "max"], "aggr_kwargs": {"mode": "sum"}}),
    ("gin", {"train_eps": True, "eps": 0.3}),
    ("gine", {"edge_dim": 3, "aggr": "mean"}),
    ("gat", {"edge_dim": 3, "fill_value": 0.5}),
    ("gatv2", {"share_weights": True}),
    ("transformer", {"beta": True}),
    ("transformer", {"root_weight": False}),
]


@pytest.fixture(autouse=True, params=["small", "large"])
def is_large(request, monkeypatch):
    """Sums over a small graph need no sorted edges."""
    if request.param == "large":
        monkeypatch.setattr("strew_torch.pyg._unsorted.MOST_EDGES", 0)
    return request.param == "large"


def edge_features(name, layer, count=EDGES):
    if getattr(layer, "lin_edge", None) is not None or (name == "gine" and layer.lin is not None):
        return [features(count, 3)]
    return [features(count, WIDTH)] if name == "gine" else []


@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    layer = LAYERS[name](**options)
    assert_fused(layer, features(), edges(), *edge_features(name, layer))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("gcn", options) for options in ({}, {"improved": True}, {"normalize": False}, REVERSED)),
        ("gcn", {"add_self_loops": False, **REVERSED}),
        *(("graph", {"aggr": aggr}) for aggr in ("add", "mean", "max")),
    ],
    ids=str,
)
def test_edge_weights(name, options):
    assert_fused(LAYERS[name](**options), features(), edges(), edge_weight=torch.rand(EDGES) + 0.5)


@pytest.mark.parametrize("aggr", ["add", "mean"])
def test_constant_edge_weights_with_a_stride(aggr):
    weight = torch.rand(2 * EDGES)[::2]
    weighted = (lambda edge_index: (edge_index, weight), "e -> e, w")
    layer = nn.Sequential("x, e", [weighted, (LAYERS["graph"](aggr=aggr, **REVERSED), "x, e, w -> x")])
    assert_fused(layer, features(), edges())


@pytest.mark.parametrize("name", ["gcn", "sage", "gine"])
def test_a_batch_of_gradients(name):
    plain, x, edge_index = LAYERS[name](), features().requires_grad_(), edges()
    rest, grads = edge_features(name, plain), features(3, NODES, 5)

    def gradients(layer):
        out = layer(x, edge_index, *rest)
        by_vmap = torch.vmap(lambda grad: torch.autograd.grad(out, x, grad, retain_graph=True))(grads)
        return by_vmap, torch.autograd.grad(out, x, grads, is_grads_batched=True)

    assert_close(gradients(pyg.accelerate(copy.deepcopy(plain))), gradients(plain))


@pytest.mark.parametrize("aggr", ["max", "min", ["sum", "min", "mean", "max"], ["max"]], ids=str)
def test_ties_share_the_gradient_as_in_pyg(aggr):
    assert_fused(LAYERS["sage"](aggr=aggr), tied(), edges())


@pytest.mark.parametrize("name", [name for name in LAYERS if name != "gcn"])
@pytest.mark.parametrize(("sources", "targets"), [(NODES, TARGETS), (TARGETS, NODES)])
def test_two_sets_of_nodes(name, sources, targets):
    layer, edge_index = LAYERS[name](), edges(sources, targets)
    x, rest = (features(sources, WIDTH), features(targets, WIDTH)), edge_features(name, layer)
    assert_fused(layer, x, edge_index, *rest)
    if name not in ("gatv2", "transformer"):
        assert_fused(layer, (x[0], None), edge_index, *rest, size=(sources, targets))


@pytest.mark.parametrize("name", LAYERS)
def test_other_forms_of_edges(name):
    layer, x = LAYERS[name](), features()
    by_target = EdgeIndex(edges(), sparse_size=(NODES, NODES)).sort_by("col")[0]
    for edge_index in (edges().t().contiguous().t(), EdgeIndex(edges()), by_target, edges()[:, :0]):
        assert_fused(layer, x, edge_index, *edge_features(name, layer, edge_index.shape[1]))
    # With int32 ids, PyG's own gradients are wrong under torch 2.8.
    edge_index, rest, accelerated = edges(), edge_features(name, layer), pyg.accelerate(copy.deepcopy(layer))
    assert_close(outcome(accelerated, x, edge_index.int(), *rest), outcome(layer, x, edge_index, *rest))
    assert pyg.report(accelerated)[""].is_fused


@pytest.mark.parametrize("name", ["gcn", "sage", "gin"])
def test_a_batch_of_features_on_one_graph(name):
    assert_fused(LAYERS[name](), features(2, NODES, WIDTH), edges())


@pytest.mark.parametrize("name", ATTENTION)
def test_attention_weights_are_returned_and_only_then_stored(name):
    layer = LAYERS[name](dropout=0.5)
    assert "attention" not in assert_fused(layer, features(), edges(), return_attention_weights=True)
    assert "attention" in assert_fused(layer.eval(), features(), edges())


@pytest.mark.parametrize("make", [nn.GCNConv, nn.SAGEConv, nn.GATConv, nn.TransformerConv])
def test_lazy_channels(make):
    assert_fused(make(-1, 4), features(), edges())


@pytest.mark.parametrize("options", [{}, REVERSED, {"add_self_loops": False}], ids=str)
def test_a_cached_gcn_keeps_its_first_graph_until_it_is_reset(options):
    plain = LAYERS["gcn"](cached=True, **options)
    layer, x = pyg.accelerate(copy.deepcopy(plain)), features()
    for step, edge_index in enumerate([edges() for _ in range(4)]):
        for each in (plain, layer) if step == 2 else ():
            torch.manual_seed(3)
            each.reset_parameters()
        assert_close(outcome(layer, x, edge_index), outcome(plain, x, edge_index))
        assert_close(layer._cached_edge_index, plain._cached_edge_index)
        assert pyg.report(layer)[""].is_fused


@pytest.mark.parametrize("name", LAYERS)
def test_half_types_and_autocast(name):
    plain, x, edge_index = LAYERS[name](), features(), edges()
    rest, layer = edge_features(name, plain), pyg.accelerate(copy.deepcopy(plain))
    with torch.autocast("cpu"):
        found, expected = layer(x, edge_index, *rest), plain(x, edge_index, *rest)
    assert pyg.report(layer)[""].is_fused
    assert_close(found, expected, 0.05)
    found.sum().backward()
    assert all(parameter.grad.dtype == torch.float32 for parameter in layer.parameters())
    halves = [x.bfloat16(), edge_index, *(each.bfloat16() for each in rest)]
    assert_close(layer.bfloat16()(*halves), plain.bfloat16()(*halves), 0.1)


@pytest.mark.parametrize("name", LAYERS)
def test_second_derivatives(name):
    plain, x, edge_index = LAYERS[name](), features().requires_grad_(), edges()
    rest = edge_features(name, plain)

    def penalty_gradients(layer):
        (force,) = torch.autograd.grad(layer(x, edge_index, *rest).tanh().sum(), x, create_graph=True)
        return torch.autograd.grad(force.square().sum(), [x, *layer.parameters()], materialize_grads=True)

    assert_close(penalty_gradients(pyg.accelerate(copy.deepcopy(plain))), penalty_gradients(plain), 2e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {"bias": False}) for name in ("gcn", "gat", "gatv2")), ("transformer", {"root_weight": False})],
)
def test_a_result_may_be_changed_in_place(name, options):
    layer = nn.Sequential("x, e", [(LAYERS[name](**options), "x, e -> x"), torch.nn.ReLU(inplace=True)])
    assert_fused(layer, features(), edges())


@pytest.mark.parametrize("name", ["gcn", "sage", "gat"])
def test_a_graph_is_made_once_and_again_after_a_change(name, is_large):
    plain, x, edge_index = LAYERS[name](), features(), edges()
    first, second = (pyg.accelerate(copy.deepcopy(plain)) for _ in range(2))
    with torch.inference_mode(), kernels_run() as verbs:
        assert_close(first(x, edge_index), plain(x, edge_index))
    assert verbs.count("make_graph") == (is_large or name == "gat")
    outcome(first, x, edge_index)
    with kernels_run() as verbs:
        outcome(second, x, edge_index)
    assert verbs and not {"make_graph", "gather"} & set(verbs)
    for change in (lambda: edge_index[1].copy_(edges()[0]), lambda: edge_index.numpy().__setitem__((0, 0), NODES - 1)):
        change()
        assert_close(outcome(first, x, edge_index), outcome(plain, x, edge_index))
