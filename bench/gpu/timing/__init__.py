"""The driver that times strew beside its peers. It needs torch, and PyG for some peers."""
