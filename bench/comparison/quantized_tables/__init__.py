"""Inference on many 8-bit and 4-bit tables: the trials of `tables`, with another target."""
