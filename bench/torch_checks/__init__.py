"""The parts of check_against_torch.py. A check draws one case, and returns None or says what differs."""
