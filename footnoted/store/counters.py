"""Totals for monitoring. They are kept in the store, so they span all processes and restarts."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from footnoted.models.usage import Call
from footnoted.store.database import Database, insert
from footnoted.store.schema import counters

BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600, float("inf"))  # seconds


class Count(NamedTuple):
    name: str
    labels: dict[str, str]  # labels must never hold a user's text
    value: float = 1


class Counters:
    """Reads the totals, and buffers counts that are made outside a transaction until `flush`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._waiting = _summed([])

    def note(self, *counts: Count) -> None:
        with self._lock:
            for place, value in _summed(counts).items():
                self._waiting[place] += value

    def flush(self) -> None:
        with self._lock:
            taken, self._waiting = self._waiting, _summed([])
        counts = [Count(name, json.loads(labels), n) for (name, labels), n in taken.items()]
        if not counts:
            return
        try:
            with self._database.write() as connection:
                add_counts(connection, counts)
        except Exception:
            self.note(*counts)
            raise

    def totals(self) -> list[Count]:
        with self._database.read() as connection:
            rows = connection.execute(select(counters).order_by(*counters.primary_key))
            return [Count(name, json.loads(labels), value) for name, labels, value in rows]


def add_counts(connection: Connection, counts: Iterable[Count]) -> None:
    """Add counts to the totals. Call this late in a transaction, as all processes share the rows.

    The rows are always locked in the same order, to avoid deadlocks.
    """
    rows = [
        {"name": name, "labels": labels, "value": value}
        for (name, labels), value in sorted(_summed(counts).items())
    ]
    if rows:
        new = insert(connection, counters)
        more = {"value": counters.c.value + new.excluded.value}
        upsert = new.on_conflict_do_update(index_elements=["name", "labels"], set_=more)
        connection.execute(upsert, rows)


def timed(name: str, labels: dict[str, str], seconds: float) -> list[Count]:
    """Return the counts for one observation of a histogram, in the lowest bucket that holds it."""
    bucket = next(bound for bound in BUCKETS if seconds <= bound)
    return [Count(name, labels, seconds), Count(f"{name}<={bucket}", labels)]


def spent_on(call: Call) -> list[Count]:
    model = {"model": call.model}
    return [
        Count("model_calls", model),
        Count("tokens", model | {"direction": "input"}, call.input_tokens),
        Count("tokens", model | {"direction": "output"}, call.output_tokens),
        # A further direction of `tokens` would count these twice in a sum.
        *([Count("cached_tokens", model, call.cached_tokens)] if call.cached_tokens else []),
        *([] if call.cost is None else [Count("cost_usd", model, call.cost)]),
    ]


def _summed(counts: Iterable[Count]) -> defaultdict[tuple[str, str], float]:
    sums = defaultdict[tuple[str, str], float](float)
    for name, labels, value in counts:
        sums[name, json.dumps(labels, sort_keys=True)] += value
    return sums
