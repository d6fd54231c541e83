"""Deleting runs from every place that holds them.

The store comes first, since that frees the disk and needs no other service. It notes each run as a
leftover until Temporal and the cache have been cleared too.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from footnoted.client.backend import ClientBackend
from footnoted.client.run import Run
from footnoted.errors import Conflict, FootnotedError, NotFound, StoreFault, Unavailable, UsageError
from footnoted.jobs.dependents import dependents
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store
from footnoted.store.leftovers import Leftover, Leftovers

_RUNS_AT_ONCE = 100  # Temporal is asked to delete this many, and then waited for


@dataclass
class Removal:
    deleted: list[RunRecord] = field(default_factory=list)
    # These are the names of the surviving runs that hold parts of the deleted ones.
    dependents: list[str] = field(default_factory=list)
    # These are the folders whose index was deleted, and those whose index other runs use.
    deleted_indexes: list[str] = field(default_factory=list)
    kept_indexes: list[str] = field(default_factory=list)
    unknown_to_temporal: int = 0  # how many of the runs it had no history of
    compacted: bool = True
    faults: list[FootnotedError] = field(default_factory=list)  # why the work is not finished

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """One place that fails must not keep the others from being cleared."""
        try:
            yield
        except FootnotedError as error:
            self.faults.append(error)
        except OSError as error:
            self.faults.append(StoreFault(str(error)))

    def check(self, remedy: str) -> None:
        """Raise an error of one line if something is left."""
        if self.faults:
            causes = dict.fromkeys(
                " ".join(str(fault).split()).rstrip(".") for fault in self.faults
            )
            private = any(isinstance(fault, StoreFault) for fault in self.faults)
            kind = StoreFault if private else Unavailable
            raise kind(f"The deletion is not finished. {'. '.join(causes)}. {remedy}")


async def delete(
    backend: ClientBackend,
    runs: Sequence[RunRecord],
    earlier: Sequence[Leftover] = (),
    *,
    with_dependents: bool = False,
    thorough: bool = False,
) -> Removal:
    """Delete runs, and finish the `earlier` deletions. The result's `faults` say what is left."""
    store, removal = backend.store, Removal()
    others = await asyncio.to_thread(dependents, store, runs)
    removal.deleted = [*runs, *others] if with_dependents else list(runs)
    for record in removal.deleted:
        if not record.status.ended:
            # On a full disk the store can't record the end, and deleting the workflow stops it.
            with suppress(Conflict, NotFound, StoreFault):
                await Run(backend, record).cancel("Deleted.")
    # One at a time, so that no lock is held for long. The newest go first, so that if this is cut
    # off, the runs that are left still lead to their dependents.
    for record in sorted(removal.deleted, key=lambda record: record.created_at, reverse=True):
        await asyncio.to_thread(store.runs.delete, record.job.key)
    if not with_dependents:
        removal.dependents = await asyncio.to_thread(names_of, store, others)
    with removal.noting_faults():
        await asyncio.to_thread(_delete_indexes, store, backend.settings, removal)
    with removal.noting_faults():
        await asyncio.to_thread(store.uploads.drop_expired)
    with removal.noting_faults():
        removal.compacted = await asyncio.to_thread(store.database.compact, thorough=thorough)
    await _finish(backend, [*map(_leftover, removal.deleted), *earlier], removal)
    with removal.noting_faults():
        await asyncio.to_thread(store.database.empty_log)
    return removal


async def delete_named(
    backend: ClientBackend, owner: str, id: str, with_dependents: bool
) -> Removal:
    """Delete the owner's runs with this id or key, or finish doing so."""
    store = backend.store
    runs = await asyncio.to_thread(store.runs.named, id, owner)
    earlier = await asyncio.to_thread(Leftovers(store.database).of, owner)
    if not runs and not any(id in (each.id, each.key) for each in earlier):
        raise NotFound(f"There is no run {id}.")
    return await delete(backend, runs, earlier, with_dependents=with_dependents)


async def prune(backend: ClientBackend, age: timedelta, *, with_dependents: bool) -> Removal:
    """Delete every owner's runs that ended over `age` ago, and finish all earlier deletions.

    A watch's current report is kept, since its next change is told against that.
    """
    store = backend.store
    ended = await asyncio.to_thread(store.runs.ended_before, age)
    watched = await asyncio.to_thread(store.watches.current_reports)
    old = [run for run in ended if run.job.key not in watched]
    earlier = await asyncio.to_thread(Leftovers(store.database).all)
    await asyncio.to_thread(store.runs.drop_unused, age)
    return await delete(backend, old, earlier, with_dependents=with_dependents, thorough=True)


def names_of(store: Store, runs: Sequence[RunRecord]) -> list[str]:
    """Return each run's id, or its key if the id would name other runs too."""
    jobs = (run.job for run in runs)
    return [job.id if len(store.runs.named(job.id, job.owner)) == 1 else job.key for job in jobs]


def _leftover(run: RunRecord) -> Leftover:
    return Leftover(id=run.job.id, key=run.job.key, owner=run.job.owner, created_at=run.created_at)


async def _finish(backend: ClientBackend, left: Sequence[Leftover], removal: Removal) -> None:
    from footnoted.temporal.deletion import delete_histories

    store, finished = backend.store, []
    with removal.noting_faults():
        for start in range(0, len(left), _RUNS_AT_ONCE):
            batch = left[start : start + _RUNS_AT_ONCE]
            known = await delete_histories((await backend.temporal()).service, batch)
            removal.unknown_to_temporal += len(batch) - known
            finished.append(batch)
    # The cache comes last, as a step that was in flight may have added to it meanwhile.
    with removal.noting_faults():
        for owner in {each.owner for each in left}:
            await asyncio.to_thread(store.cache.clear, owner)
        for batch in finished:
            await asyncio.to_thread(Leftovers(store.database).drop, batch)


def _delete_indexes(store: Store, settings: Settings, removal: Removal) -> None:
    """Delete each index in this home that the deleted runs used and no other run does."""
    if not (settings.home / "indexes").is_dir():
        return
    from footnoted.sources.folders.index import FolderIndex

    def indexes(scopes: Sequence[SearchScope]) -> dict[Path, FolderIndex]:
        folders = {tuple(_folders(scope, settings)) for scope in scopes}
        found = (FolderIndex(settings.home, list(each)) for each in folders if each)
        return {index.path: index for index in found if index.exists()}

    if used := indexes([record.job.scope for record in removal.deleted]):
        needed = indexes(store.runs.scopes())
        for path, index in used.items():
            if path in needed:
                removal.kept_indexes += map(str, index.roots)
            else:
                index.delete()
                removal.deleted_indexes += map(str, index.roots)


def _folders(scope: SearchScope, settings: Settings) -> list[str]:
    """Return the folders that a run named, or else those that the settings give it."""
    from footnoted.sources import choose

    if scope.docs or not settings.docs:
        return scope.docs
    try:
        return choose(scope, settings).docs
    except UsageError:  # a back end of the run is no longer set up
        return settings.docs
