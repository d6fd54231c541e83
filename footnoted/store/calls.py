"""Every call that a run has sent to a model, and what its step made of the reply.

A retry of the step takes that result, instead of paying again. The rows go with their run.
"""

import zlib

from sqlalchemy import select

from footnoted.models.usage import Call
from footnoted.store.database import Database
from footnoted.store.events import lock_run
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import calls, digest


@obeys_holds
class Calls:
    """`id` names one request to the provider, and `step` is what all tries of one step share."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: str, id: str, step: str, call: Call, result: str | None = None) -> None:
        """Record a call: with an estimate before it is sent, and again with its step's result."""
        place = {"run_key": key, "id": id}
        values = {
            "step_digest": digest(step),
            "call": call.model_dump_json(),
            "result": zlib.compress(result.encode(), 1) if result else None,
        }
        upsert = self._database.insert(calls).on_conflict_do_update(
            index_elements=list(place), set_=values
        )
        with self._database.write() as connection:
            lock_run(connection, key)
            connection.execute(upsert, place | values)

    def remove(self, key: str, id: str) -> None:
        """Forget a call that was refused, and so cost nothing."""
        with self._database.write() as connection:
            connection.execute(calls.delete().where(calls.c.run_key == key, calls.c.id == id))

    def result(self, key: str, step: str) -> str | None:
        query = select(calls.c.id, calls.c.result).where(
            calls.c.run_key == key, calls.c.step_digest == digest(step), calls.c.result.is_not(None)
        )
        # To order by id, SQLite would go through all the run's calls instead of the step's index.
        with self._database.read() as connection:
            first = min(connection.execute(query), key=lambda row: row.id, default=None)
        return zlib.decompress(first.result).decode() if first else None

    def has_answered(self, key: str, model: str) -> bool:
        query = select(calls.c.call).where(calls.c.run_key == key, calls.c.result.is_not(None))
        # A table has thousands of calls, of which the first nearly always settles this.
        with self._database.read() as connection, connection.scalars(query) as made:
            return any(Call.model_validate_json(call).model == model for call in made)

    def lost(self, key: str) -> list[Call]:
        """Return the calls that were cut off, and those whose step had been answered already."""
        query = select(calls.c.step_digest, calls.c.call, calls.c.result.is_not(None))
        with self._database.read() as connection:
            rows = connection.execute(query.where(calls.c.run_key == key).order_by(calls.c.id))
            answered, lost = set(), []
            for step, call, has_result in rows:
                if has_result and step not in answered:
                    answered.add(step)
                else:
                    lost.append(Call.model_validate_json(call))
        return lost
