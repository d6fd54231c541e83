"""A run's notes, drafts and other working papers. They are deleted with their run."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

from sqlalchemy import select

from footnoted.errors import NotFound
from footnoted.models.base import Model
from footnoted.store.database import Database
from footnoted.store.events import lock_run
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import artifacts, digest

M = TypeVar("M", bound=Model)


@obeys_holds
class Artifacts:
    """An artifact is named by its content, so no retry can change one that a history names."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: str, artifact: Model) -> str:
        """Keep the artifact, and return its name."""
        kind, text = type(artifact).__name__, artifact.model_dump_json()
        name = f"{kind.lower()}-{digest(text)[:16]}"
        row = {"run_key": key, "name": name, "kind": kind, "body": zlib.compress(text.encode(), 1)}
        with self._database.write() as connection:
            lock_run(connection, key)
            connection.execute(self._database.insert(artifacts).on_conflict_do_nothing(), row)
        return name

    def get(self, key: str, name: str, shape: type[M]) -> M:
        return self.many(key, [name], shape)[0]

    def many(self, key: str, names: Sequence[str], shape: type[M]) -> list[M]:
        """Return the artifacts in the order of `names`."""
        if not names:
            return []
        query = select(artifacts.c.name, artifacts.c.body).where(
            artifacts.c.run_key == key, artifacts.c.name.in_(names)
        )
        with self._database.read() as connection:
            found = dict(connection.execute(query).all())
        if missing := [name for name in names if name not in found]:
            raise NotFound(f"The run has no {missing[0]}. It may have been deleted.")
        return [shape.model_validate_json(zlib.decompress(found[name])) for name in names]

    def names(self, key: str, shape: type[Model]) -> list[str]:
        """Return the names of all the run's artifacts of one type."""
        # The range of names lets the index skip the rest, of which a table has thousands.
        first, last = (f"{shape.__name__.lower()}-{digit * 16}" for digit in "0f")
        query = select(artifacts.c.name).where(
            artifacts.c.run_key == key,
            artifacts.c.name.between(first, last),
            artifacts.c.kind == shape.__name__,
        )
        with self._database.read() as connection:
            return sorted(connection.scalars(query))
