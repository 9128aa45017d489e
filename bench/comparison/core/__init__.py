"""Scatter, COO and CSR reductions of stored items."""
