"""Backward passes, index_add and index_put."""
