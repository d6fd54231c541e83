"""What was really sent to a model, and what came back. It is deleted with its run."""

import zlib

from sqlalchemy import select

from footnoted.models.base import Model
from footnoted.store.database import Database
from footnoted.store.events import lock_run
from footnoted.store.schema import digest, transcripts


class Transcript(Model):
    system: str
    prompt: str
    reply: str | None = None  # as it came, before any repair; None if the call failed


class Transcripts:
    """`call` is the identity of the activity that asked, and `attempt` is Temporal's number."""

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
        """By attempt, in order."""
        query = select(transcripts.c.attempt, transcripts.c.body).where(
            transcripts.c.run_key == key, transcripts.c.call_digest == digest(call)
        )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(transcripts.c.attempt)).all()
        return {n: Transcript.model_validate_json(zlib.decompress(body)) for n, body in rows}
