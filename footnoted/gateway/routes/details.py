"""What the web page needs to know of a run, beyond its report."""

import asyncio
from typing import Any

from fastapi import APIRouter

from footnoted.gateway.dependencies import Client, Task
from footnoted.gateway.frames import Json
from footnoted.jobs.presets import resolve
from footnoted.models.request import Job, ResearchRequest

router = APIRouter(prefix="/tasks/{task_id}", tags=["reading"])

# No request may name a folder, and the rest are not choices about the research.
_NOT_OPTIONS = {"docs", "context", "warnings", "session_id", "follows", "selection"}


@router.get("/request")
async def get_request(run: Task, client: Client) -> Json:
    """The question and the preset, with each option that they and the profile would not give."""
    job, profile = run.job, (await client.profile.get()).model_dump()
    bare = ResearchRequest(query=job.query, research_strategy=job.research_strategy)
    settings = client.backend.settings
    plain = await asyncio.to_thread(resolve, bare, settings, id="", key="", profile=profile)
    usual = _options(plain)
    own = {name: value for name, value in _options(job).items() if value != usual[name]}
    return bare.model_dump(exclude_unset=True) | own


@router.get("/warnings")
async def get_warnings(run: Task, client: Client) -> Json:
    """The report's warnings, each with a code and values if its kind is known."""
    metadata = (await run.report()).metadata
    state = await asyncio.to_thread(client.backend.store.runs.state, run.job.key)
    caveats = state.caveats if state else []
    known: dict[str, tuple[str, str]] = {c.text: (c.kind, c.subject) for c in caveats}
    known |= {source.warning: ("skipped", source.url) for source in metadata.skipped}

    def described(text: str) -> Json:
        kind, subject = known.get(text, ("other", ""))
        return {"message": text, "code": f"warning.{kind}", "values": {"subject": subject}}

    return {"warnings": list(map(described, metadata.warnings))}


def _options(job: Job) -> dict[str, Any]:
    fields = job.model_dump(mode="json") | job.scope.model_dump(mode="json")
    # A job always has these three, though they may not have been chosen by anyone.
    fields["language"] = None if job.language_is_guess else job.language
    for name in ("words", "sections"):
        fields[name] = getattr(job.brief, name) if name in job.explicit else None
    return {name: fields.get(name) for name in ResearchRequest.model_fields.keys() - _NOT_OPTIONS}
