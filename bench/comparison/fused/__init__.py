"""Bags, message passing and weighted scatter."""
