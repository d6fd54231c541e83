"""Watches, and the checks that each has made."""

from footnoted.store.database import Database


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database
