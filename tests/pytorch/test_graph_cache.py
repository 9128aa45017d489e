"""Edges are sorted once, and never go stale."""

import copy
import gc
import pickle
import weakref

import pytest
import strew_torch as strew
import torch
from strew_torch import _edge_cache

X = torch.tensor([1.0, 10, 100])


@pytest.fixture
def edges():
    return torch.tensor([[0, 2, 1, 0], [2, 1, 2, 1]])


@pytest.fixture
def sorts(monkeypatch):
    """A weak reference to each strew_graph that is made."""
    made, make = [], _edge_cache.SortedEdges

    def counted(*arguments):
        made.append(weakref.ref(result := make(*arguments)))
        return result

    monkeypatch.setattr(_edge_cache, "SortedEdges", counted)
    return made


@pytest.mark.parametrize("as_graph", [lambda edges: edges, strew.Graph, lambda edges: edges.int()])
def test_edges_are_sorted_once_and_freed_with_their_last_user(sorts, as_graph):
    graph, x = as_graph(torch.tensor([[0, 2, 1, 0], [2, 1, 2, 1]])), X.clone().requires_grad_()
    loss = strew.propagate(strew.propagate(x, graph), graph, reduce="mean").sum()
    del graph
    gc.disable()  # Reference counts alone must free a graph.
    try:
        loss.backward()
        del loss
        assert [alive() for alive in sorts] == [None]
    finally:
        gc.enable()


@pytest.mark.parametrize("through", [lambda edges: edges, lambda edges: edges.data, torch.Tensor.numpy])
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_change_in_place_is_noticed(edges, through, mode):
    with mode():
        edges = edges.clone()
        graph = strew.Graph(edges)
        assert strew.propagate(X, edges).tolist() == [0, 101, 11]
        through(edges)[1, 0] = 0
        assert strew.propagate(X, edges).tolist() == [1, 101, 10]
        assert strew.propagate(X, graph).tolist() == [0, 101, 11]


def test_a_graph_from_inference_mode_serves_training(edges):
    with torch.inference_mode():
        graph = strew.Graph(edges)
        strew.propagate(X, graph, torch.ones(4), "mean")
    x = X.clone().requires_grad_()
    strew.propagate(x, graph, torch.ones(4), "mean").sum().backward()
    assert x.grad.tolist() == [1, 0.5, 0.5]


def test_a_graph_can_be_copied_and_pickled_once_it_is_sorted(edges):
    graph = strew.Graph(edges, (3, 4))
    assert graph.degree.tolist() == [0, 2, 2, 0]
    for other in (copy.deepcopy(graph), pickle.loads(pickle.dumps(graph))):
        assert strew.propagate(X, other).tolist() == [0, 101, 11, 0]


def test_an_exported_model_takes_other_edges(edges):
    class Layer(torch.nn.Module):
        def forward(self, x, edge_index):
            return strew.propagate(x, edge_index, reduce="mean")

    sizes = ({0: torch.export.Dim("nodes")}, {1: torch.export.Dim("edges")})
    exported = torch.export.export(Layer(), (X, edges), dynamic_shapes=sizes).module()
    assert exported(torch.arange(4.0), torch.tensor([[1, 3, 2], [0, 0, 3]])).tolist() == [2, 0, 0, 2]


def test_two_pairs_of_node_counts_are_each_sorted_once(edges, sorts):
    x = torch.ones(5, 2)
    for _ in range(3):
        strew.propagate(x, edges, strew.edge_dot(x, x[:3], edges))
    assert len(sorts) == 2
    edges.numpy()[1, 0] = 0
    strew.propagate(x, edges)
    assert [alive() is not None for alive in sorts] == [False, False, True]


def test_few_pairs_of_node_counts_are_kept(edges, sorts):
    for nodes in range(3, 20):
        strew.propagate(torch.ones(nodes), edges)
        strew.propagate(X, edges)
    assert len(sorts) == 17
    assert sum(alive() is not None for alive in sorts) == _edge_cache.MOST_COPIES


def test_views_of_a_graph_leave_nothing_behind(edges, sorts):
    graph = strew.Graph(edges)
    assert strew.propagate(X, graph).tolist() == [0, 101, 11]
    assert [strew.propagate(X, graph.edge_index[:, k : k + 1]).sum() for k in range(4)] == [1, 100, 10, 1]
    assert strew.propagate(X, graph.edge_index[:]).tolist() == [0, 101, 11]
    assert [alive() is not None for alive in sorts] == [True] + [False] * 4
