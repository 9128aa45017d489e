"""The parts of compare.py. Only library, peers, runner, screen, verify and workload import torch."""
