"""The exact prompts sent to a model, and its replies. They are deleted with their run."""

import zlib

from sqlalchemy import select

from footnoted.models.base import Model
from footnoted.store.database import Database
from footnoted.store.events import lock_run
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import digest, transcripts


class Transcript(Model):
    system: str
    prompt: str
    reply: str | None = None  # the raw reply, before any repair; None if the call failed


@obeys_holds
class Transcripts:
    """`call` identifies the activity that asked, and `attempt` is Temporal's attempt number."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, call: str, attempt: int, transcript: Transcript) -> None:
        place = {"run_key": key, "call_digest": digest(call), "attempt": attempt}
        body = {"body": zlib.compress(transcript.model_dump_json().encode())}
        upsert = self._database.insert(transcripts).on_conflict_do_update(
            index_elements=list(place), set_=body
        )
        with self._database.write() as connection:
            lock_run(connection, key)
            connection.execute(upsert, place | body)

    def exist(self, key: str) -> bool:
        """Whether the run has asked a model."""
        query = select(transcripts.c.attempt).where(transcripts.c.run_key == key).limit(1)
        with self._database.read() as connection:
            return connection.scalar(query) is not None

    def of(self, key: str, call: str) -> dict[int, Transcript]:
        """Return a call's transcripts, keyed and ordered by attempt."""
        query = select(transcripts.c.attempt, transcripts.c.body).where(
            transcripts.c.run_key == key, transcripts.c.call_digest == digest(call)
        )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(transcripts.c.attempt)).all()
        return {n: Transcript.model_validate_json(zlib.decompress(body)) for n, body in rows}
