"""The back ends and settings that a run began with, and must keep until it ends."""

import os
from pathlib import Path

from footnoted.errors import UsageError
from footnoted.models.request import Job
from footnoted.models.research import is_web_address
from footnoted.settings import Settings
from footnoted.sources.choice import DOCS, choose


def with_services(job: Job, settings: Settings) -> Job:
    """Record what these settings choose for the job. Raises `UsageError` if that can't work."""
    names = ["llm_model", "llm_base_url"] if settings.llm_model else []
    scope = job.scope
    if job.searches:
        choice = choose(scope, settings)
        names += [f"{name}_{part}" for name in choice.web for part in ("url", "api_key")]
        reads_pages = choice.web or any(map(is_web_address, scope.sources))
        names += ["allow_private_urls", "allowed_private_hosts"] if reads_pages else []
        # Folders with no back end named keep a run off the web already.
        search = scope.search or (choice.web and [*choice.web, *[DOCS] * bool(choice.docs)])
        scope = scope.model_copy(update={"search": search, "docs": choice.docs})
    needs = [name for name in names if _is_set(name, settings)]
    return job.model_copy(update={"scope": scope, "needs": job.needs or needs})


def given_files(job: Job) -> list[Path]:
    """Return the files on disk that the run must read."""
    paths = map(Path, job.scope.sources if job.searches else [])
    return [path for path in paths if path.is_absolute()]


def check_given_files(job: Job) -> None:
    """Raise `UsageError` if this worker can't see a file that the client saw."""
    for path in given_files(job):
        # To a watch, a file that has gone from its folder is news.
        if not os.access(path.parent if job.watch else path, os.F_OK):
            raise UsageError(
                f"The worker can't see {path}. A file in --source must be at the same path on "
                "every worker. Otherwise, upload it."
            )


def what_is_lacking(job: Job, settings: Settings, *, for_model: bool) -> str | None:
    """Say which of the run's settings are gone, among those of the model or those of searching."""
    wanted = [name for name in job.needs if name.startswith("llm_") == for_model]
    # With a key and a model, a person has moved the run to the default provider on purpose.
    if settings.llm_api_key and "llm_base_url" in wanted:
        wanted.remove("llm_base_url")
    gone = [name for name in wanted if not _is_set(name, settings)]
    return lacking(gone) if gone else None


def lacking(names: list[str]) -> str:
    variables = " and ".join(f"FOOTNOTED_{name.upper()}" for name in names)
    return (
        f"The run began with {variables}, which its worker now lacks. Set that again, or resume "
        "from the folder whose .env file has it."
    )


def _is_set(name: str, settings: Settings) -> bool:
    field = Settings.model_fields.get(name)
    return field is not None and bool(getattr(settings, name) != field.default)
