"""The runs that hold parts of other runs: their follow-ups, forks, diffs and cache hits."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from footnoted.jobs.session_context import remembers
from footnoted.models.report import Status
from footnoted.models.state import RunState
from footnoted.store import RunRecord, Store

StateOf = Callable[[str], RunState | None]


def dependents(store: Store, runs: Sequence[RunRecord]) -> list[RunRecord]:
    """Return the other runs that took from these, directly or through each other, oldest first."""
    # Nothing is ever taken from a run that has no report.
    sources = [run for run in runs if run.status is Status.COMPLETED]
    if not sources:
        return []
    owners, since = {run.job.owner for run in sources}, min(run.created_at for run in sources)
    related = defaultdict[tuple[str, str], list[RunRecord]](list)
    state_of = lru_cache(64)(store.runs.state)
    for run in store.runs.active_since(since, owners):
        keys = (*_followed(state_of, run), *_compared(store, run))
        for tie in (*_ties(run), *((run.job.owner, key) for key in keys)):
            related[tie].append(run)
    seen, found = {run.job.key for run in runs}, []
    while sources:
        source = sources.pop()
        for run in (run for tie in _ties(source) for run in related[tie]):
            if run.job.key not in seen and _took_from(store, state_of, run, source):
                seen.add(run.job.key)
                found.append(run)
                sources += [run] if run.status is Status.COMPLETED else []
    return sorted(found, key=lambda run: run.created_at)


def _ties(run: RunRecord) -> list[tuple[str, str]]:
    """A fork or a cache hit has its source's question, and a follow-up has its session or key."""
    job = run.job
    return [(job.owner, text) for text in (job.query, job.session_id, job.key) if text]


def _followed(state_of: StateOf, run: RunRecord) -> list[str]:
    """Return the keys of the run that this one names in `follows`, and of that run's chain."""
    if not run.job.follows:
        return []
    state = state_of(run.job.key)
    return state.memory.run_keys if state else [run.job.follows]


def _compared(store: Store, run: RunRecord) -> list[str]:
    """Return the keys of the runs whose claims and quotes a diff, or a watch's check, holds."""
    compared = run.job.compared
    if run.job.kind == "check":
        compared = store.runs.report(run.job.key).metadata.diff
    return [compared.old.key, compared.new.key] if compared else []


def _took_from(store: Store, state_of: StateOf, run: RunRecord, source: RunRecord) -> bool:
    if run.job.kind in ("diff", "check"):
        return source.job.key in _compared(store, run)
    if run.job.fork:
        return run.job.fork.key == source.job.key
    if run.job.follows:
        return source.job.key in _followed(state_of, run)
    same_session = bool(run.job.session_id) and run.job.session_id == source.job.session_id
    state, earlier = state_of(run.job.key), state_of(source.job.key)
    if state is None or earlier is None:
        # A run without a report has no record of what it took, but its prompts may hold it.
        return same_session and (not run.status.ended or run.updated_at > source.updated_at)
    if same_session and run.updated_at > source.updated_at and remembers(state, earlier):
        return True
    # A hit has a copy of its source's state. That tells the source from a run with the same id.
    return (
        state.started == earlier.started
        and store.runs.report(source.job.key).metadata.cached_from is None
        and store.runs.report(run.job.key).metadata.cached_from == source.job.id
    )
