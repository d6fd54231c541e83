"""Reading for one row of a table, and filling in and checking its cells."""

from activities.runtime.services import Activities


class Cells(Activities):
    pass
