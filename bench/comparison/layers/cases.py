"""The table of cases: each layer, forward alone and with its gradients."""

from __future__ import annotations

from collections.abc import Iterator

from ..cases import TYPES, Case, Family, File, Generated, Input, Sources

# In the order of strew_layer_kind, each with its reducer.
LAYERS = {
    "graph-sum": "sum",
    "gine": "sum",
    "schnet": "sum",
    "gat": "attention",
    "gatv2": "attention",
    "transformer": "attention",
}
TRAIN = "train-"  # begins the operation of a forward and a backward call together
OPERATIONS = (*LAYERS, *(TRAIN + layer for layer in LAYERS))

HEADS_BY_WIDTH = {1: 1, 15: 3, 16: 2, 64: 4, 128: 8, 300: 3}
EDGES, NODES = 500_000, 50_000
WIDTHS, REAL_WIDTHS = (16, 128), (64,)

# Small enough for one lost edge to show in a hub's softmax. See workload.py for what is in them.
IRREGULAR = Generated("hub", 20_000, 2_000, "-irregular")
BIPARTITE = Generated("hub", 20_000, 700, "-bipartite")


def inputs(sources: Sources) -> Iterator[Input]:
    widths: dict[Generated | File, tuple[int, ...]] = {}
    if "hub" in sources.distributions:
        widths |= {IRREGULAR: (1, 15, 64, 300), BIPARTITE: (15, 128)}
    widths |= {Generated(d, EDGES, NODES): WIDTHS for d in ("uniform", "zipf", "hub") if d in sources.distributions}
    widths |= dict.fromkeys(sources.graphs, REAL_WIDTHS)
    return (Input(source, width) for source, its_widths in widths.items() for width in its_widths)


def cases(sources: Sources) -> Iterator[Case]:
    for data in inputs(sources):
        yield from (Case(data, prefix + layer, reducer) for layer, reducer in LAYERS.items() for prefix in ("", TRAIN))


def layer_of(case: Case) -> str:
    return case.operation.removeprefix(TRAIN)


def kernels(case: Case) -> list[str]:
    values, ids = TYPES[case.input.types]
    return [f"layer-{layer_of(case).replace('-', '_')}-{values}", f"make_graph-{ids}"]


FAMILY = Family(
    "layers", "Whole GNN layers", OPERATIONS, ("sum", "attention"), cases, kernels, (6, 3), needs=("torch_geometric",)
)
