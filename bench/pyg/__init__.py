"""Training steps of PyG's models, with and without strew. compare_pyg.py runs them."""
