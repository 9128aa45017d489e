"""The one kind of failure that compare.py reports without a traceback."""


class ComparisonError(Exception):
    """The comparison cannot go on; the message says why."""
