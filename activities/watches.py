"""A watch's check: repeating its searches, and recording what they showed."""

from activities.runtime.services import Activities


class Watches(Activities):
    pass
