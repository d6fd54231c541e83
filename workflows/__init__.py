"""Deterministic orchestration. Nothing here reads a clock, a file, a setting or the network."""
