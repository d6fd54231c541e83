"""What the web page needs to know of a run, beyond its report."""

import asyncio
from functools import partial
from typing import Any

from fastapi import APIRouter

from footnoted.gateway.dependencies import Client, Task
from footnoted.gateway.frames import Json
from footnoted.jobs.preset_files import BrokenPreset, UnknownPreset
from footnoted.jobs.presets import resolve
from footnoted.jobs.sources import given_sources
from footnoted.models.event import EventType
from footnoted.models.request import Job, ResearchRequest
from footnoted.render.messages import why_unread

router = APIRouter(prefix="/tasks/{task_id}", tags=["reading"])

# No request may name a folder, and the rest are not choices about the research.
_NOT_OPTIONS = {"docs", "context", "warnings", "session_id", "follows", "selection"}


@router.get("/request")
async def get_request(run: Task, client: Client) -> Json:
    """The question and the preset, with each option that they and the profile would not give."""
    job, profile = run.job, (await client.profile.get()).model_dump()
    bare = ResearchRequest(query=job.query, research_strategy=job.research_strategy)
    as_today = partial(resolve, bare, client.backend.settings, id="", key="", profile=profile)
    try:
        plain = await asyncio.to_thread(as_today)
    except (UnknownPreset, BrokenPreset):
        plain = await asyncio.to_thread(as_today, preset=job.preset)
    usual = _options(plain)
    own = {name: value for name, value in _options(job).items() if value != usual[name]}
    if job.fork:
        own.pop("max_iterations", None)  # A fork has one round, though nobody chose that.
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


@router.get("/skip-reasons")
async def get_skip_reasons(run: Task, language: str = "en") -> Json:
    """Each reason why a source was skipped, with its wording in the language if it has one."""
    events = await run.past_events([EventType.TOOL_OBSERVATION])
    reasons = {each["reason"] for event in events for each in event.payload.get("skipped", [])}
    reasons |= {source.reason for source in (await run.report()).metadata.skipped}
    return {"reasons": {reason: why_unread(reason, language) for reason in sorted(reasons)}}


def _options(job: Job) -> dict[str, Any]:
    fields = job.model_dump(mode="json") | job.scope.model_dump(mode="json")
    # A job always has these three, though they may not have been chosen by anyone.
    fields["language"] = None if job.language_is_guess else job.language
    for name in ("words", "sections"):
        fields[name] = getattr(job.brief, name) if name in job.explicit else None
    # An address in the question or the instructions is no option, and goes when they are edited.
    written = given_sources(ResearchRequest(query=job.query, instructions=job.instructions))
    fields["sources"] = [each for each in job.scope.sources if each not in written["sources"]]
    return {name: fields.get(name) for name in ResearchRequest.model_fields.keys() - _NOT_OPTIONS}
