"""What can be chosen, and what is measured. It needs no torch."""

from __future__ import annotations

from dataclasses import dataclass

MODELS = ("GCN", "SAGE", "GIN", "GINE", "GAT", "GATv2", "Transformer")
WORKLOADS = ("large", "molecules")
MEASURES = ("default", "kept", "memory")
CONTENDERS = {"pyg": "PyG", "compiled": "PyG, compiled", "sparse": "PyG, sparse", "strew": "Accelerated"}


@dataclass(frozen=True)
class Settings:
    graph: str | None
    nodes: int
    edges: int
    molecules: int
    width: int
    dropout: float
    threads: int
    rounds: int


@dataclass
class Result:
    workload: str
    model: str
    contender: str
    default_seconds: float | None = None  # with malloc's defaults
    seconds: float | None = None  # with a malloc that keeps freed memory
    peak_bytes: int | None = None
    failure: str | None = None  # PyG cannot run every model in every way.


def contenders_of(workload: str, model: str, chosen: list[str]) -> list[str]:
    """Each batch of molecules has a new shape and new edges, which neither compiling nor a matrix repays."""
    if workload == "molecules":
        return [name for name in chosen if name in ("pyg", "strew")]
    return [name for name in chosen if (name, model) != ("sparse", "GINE")]
