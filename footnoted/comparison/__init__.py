"""Comparing two runs by their claims and quotes."""
