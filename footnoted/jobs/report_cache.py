"""Answer a repeated question from the cache.

The cache holds only the key of the run that answered first. A deleted run therefore cannot be
served, and no report or question is ever sent to Redis.
"""

import json
from importlib.util import find_spec
from pathlib import Path

from pydantic import SecretStr

from footnoted import __version__
from footnoted.errors import NotFound
from footnoted.jobs.services import given_files
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Report
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.usage import Usage, lost_calls_warning
from footnoted.settings import Settings
from footnoted.settings.groups import CacheSettings, GatewaySettings
from footnoted.sources import choose
from footnoted.sources.folders.files import list_files
from footnoted.sources.folders.index import readers_version
from footnoted.store import Store
from footnoted.store.schema import digest, now

_KIND = "report"
# These options and settings do not affect the answer, so they are left out of the cache key. Any
# other is part of the key, except for secrets.
_OPTIONS_ASIDE = {
    *("id", "key", "session_id", "review_timeout", "warnings", "context"),
    *("on_fault", "needs"),
}
_SETTINGS_ASIDE = {
    *("home", "task_queue", "llm_rpm", "llm_concurrency", "llm_timeout", "llm_allowed_models"),
    *("fault_patience", "payload_codec"),
    *CacheSettings.model_fields,
    *GatewaySettings.model_fields,
}


def entry_name(job: Job, settings: Settings) -> str:
    """Return a job's cache key, which covers everything that affects the answer."""
    choice = choose(job.scope, settings)
    listing = list_files([*map(Path, choice.docs), *given_files(job)])
    asked = {
        "job": job.model_dump(mode="json", exclude=_OPTIONS_ASIDE),
        "back ends": choice.web,
        "ratings": choice.ratings.model_dump(),
        "documents": {url: file.stamp for url, file in listing.files.items()},
        # A report names the files that it could not read.
        "unread": [*(file.url for file in listing.skipped), *map(str, listing.other_kinds)],
        "readers": readers_version(),
    }
    return f"{_setup(settings)}:{_digest(asked)}"


def put(store: Store, settings: Settings, state: RunState, report: Report) -> None:
    """Cache a run, but only if asking again could not be expected to give a better answer."""
    job, name = state.job, state.cache_name
    if (
        name
        # The prefix differs if the run was resumed with other settings.
        and name.startswith(_setup(settings))
        and report.metadata.outcome == "complete"
        and not any(skipped.url in job.scope.sources for skipped in state.skipped)
        and (state.is_checked or not job.enable_verification)
    ):
        seconds, keep = settings.cache_seconds, settings.cache_reports
        store.cache.put(_KIND, name, job.key, seconds, job.owner, keep=keep)


def look_up(store: Store, settings: Settings, job: Job, name: str) -> Report | None:
    """Look in the cache. On a hit, finish the run with its own report, evidence and state."""
    if (running := store.runs.report(job.key)).metadata.cached_from:
        return running  # an earlier attempt at this step already finished the run
    key = store.cache.get(_KIND, name, job.owner)
    if key is None or (old := store.runs.state(key)) is None:
        return None
    try:
        first = store.runs.report(key)
    except NotFound:
        return None
    age = (now() - first.updated_at).total_seconds()
    if age > settings.cache_seconds or not store.evidence.copy(key, job.key):
        return None
    note = (
        f"Answered from the cache, with the report of {old.job.id} from {age / 60:.0f} min ago. "
        "To research it anew, ask with --no-cache."
    )
    told = NewEvent(
        key="cached", type=EventType.WARNING, message=note, payload={"cached_from": old.job.id}
    )
    store.events.append(job.key, [told])
    its_own = [*old.job.warnings, lost_calls_warning(first.metadata.lost_calls)]
    inherited = [text for text in first.metadata.warnings if text not in its_own]
    report = _as_own(first, running, [note, *job.warnings, *inherited])
    # A fork or a follow-up of this run needs what the first run's plan settled.
    planned = job.briefed(old.job.brief).model_copy(update={"language": old.job.language})
    store.runs.finish(job.key, report, old.model_copy(update={"job": planned, "calls": []}))
    return report


def _as_own(first: Report, running: Report, warnings: list[str]) -> Report:
    metadata = {
        "cached_from": first.task_id,
        "warnings": warnings,
        "calls": [],
        "lost_calls": [],
        "timings": {"total": round((now() - running.created_at).total_seconds(), 3)},
    }
    own = ("task_id", "workflow_id", "created_at", "session_id", "context")
    changes = {name: getattr(running, name) for name in own} | {
        "updated_at": now(),
        "usage": Usage(),
        "metadata": first.metadata.model_copy(update=metadata),
    }
    return first.model_copy(update=changes)


def _setup(settings: Settings) -> str:
    chosen = {
        name: value
        for name, value in settings
        if name not in _SETTINGS_ASIDE and value is not None and not isinstance(value, SecretStr)
    }
    # Whether local models are installed decides the default judge and ranker.
    local_models = find_spec("sentence_transformers") is not None
    return _digest([__version__, chosen, local_models])


def _digest(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))
