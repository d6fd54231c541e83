"""Deleting a run from every table, within the caller's transaction."""

from sqlalchemy import Connection, exists, select

from footnoted.store.leftovers import Leftover, note_leftover
from footnoted.store.schema import cache, runs, sessions, snapshots, sources
from footnoted.store.uploads import delete_unused, lock_uploads_of


def delete_run(connection: Connection, key: str, *, started: bool) -> None:
    """Delete the run, the snapshots that no other run uses, and its session if that is now empty.

    A run that was `started` has a history and may have filled the cache. It also takes with it the
    uploads that no other run uses. One that failed to start leaves them for the next attempt.
    """
    used = select(sources.c.snapshot).where(sources.c.run_key == key)
    # The snapshots are locked first, so that if another run is adding one of them, the check for
    # unused snapshots below sees that run.
    mine = select(snapshots.c.name).where(snapshots.c.name.in_(used))
    names = connection.scalars(mine.order_by(snapshots.c.name).with_for_update()).all()
    uploaded = lock_uploads_of(connection, key)
    deleted = runs.delete().where(runs.c.key == key)
    columns = runs.c["id", "key", "owner", "session_id", "created_at"]
    run = connection.execute(deleted.returning(*columns)).first()
    if run is None:
        return
    unused = ~exists().where(sources.c.snapshot == snapshots.c.name)
    connection.execute(snapshots.delete().where(snapshots.c.name.in_(names), unused))
    if run.session_id:
        _delete_if_empty(connection, run.owner, run.session_id)
    if started:
        delete_unused(connection, uploaded)
        # Entries are named by digests, and an owner's runs share them, so all of them go.
        connection.execute(cache.delete().where(cache.c.owner == run.owner))
        note_leftover(
            connection, Leftover(id=run.id, key=key, owner=run.owner, created_at=run.created_at)
        )


def _delete_if_empty(connection: Connection, owner: str, id: str) -> None:
    session = (sessions.c.owner == owner, sessions.c.id == id)
    # A run that joins the session locks this row too, so the check below sees that run.
    connection.execute(select(sessions.c.id).where(*session).with_for_update())
    empty = ~exists().where(runs.c.owner == owner, runs.c.session_id == id)
    connection.execute(sessions.delete().where(*session, empty))
