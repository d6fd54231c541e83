"""The messages that webhooks are to be sent, and what became of each."""

from footnoted.store.database import Database


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database
