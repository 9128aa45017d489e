"""The parts of compare.py. Those that choose cases, build the library and report need no torch."""
