"""Comparing two runs."""

from activities.runtime.services import Activities


class Diffs(Activities):
    pass
