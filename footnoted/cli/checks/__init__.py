"""Checks of `doctor`. Each returns what it found, or raises an error that names the remedy."""


class CheckWarning(Exception):
    """The service works, but perhaps not as the user expects."""
