"""Temporal's histories of runs: getting them, reading them and replaying them."""
