"""Deep research in which every claim leads to the passage that backs it."""

__version__ = "0.1.0"
