"""Seeded random calls, and what torch and torch_scatter make of them."""
