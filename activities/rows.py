"""Finding a table's rows by research."""

from activities.runtime.services import Activities


class Rows(Activities):
    pass
