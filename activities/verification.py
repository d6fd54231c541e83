"""Checking claims."""

from activities.services import Activities


class Checking(Activities):
    pass
