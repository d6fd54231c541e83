"""Turning sources into evidence: identifying, rating, splitting, ranking, quoting and citing."""
