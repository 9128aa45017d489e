"""Whole GNN layers through a graph, against PyG's."""
