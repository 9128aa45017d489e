"""Softmax, logsumexp, stddev and fused reducers."""
