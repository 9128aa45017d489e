"""The parts of compare.py. Only library, peers, runner, verify and workload import torch."""
