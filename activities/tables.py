"""A table's record in the store, from its opening to its result."""

from activities.runtime.services import Activities


class Tables(Activities):
    pass
