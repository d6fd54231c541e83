"""The caller's preferences, and what the installation lets them choose from."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body

from footnoted import __version__
from footnoted.errors import UsageError
from footnoted.gateway.capabilities import models_offered, search_offered, uploads_offered
from footnoted.gateway.dependencies import Client, Limit
from footnoted.gateway.frames import Json
from footnoted.jobs import presets
from footnoted.jobs.preset_list import PresetList, list_presets
from footnoted.jobs.sources import MAX_SOURCES
from footnoted.models.brief import MAX_INSTRUCTION_CHARACTERS
from footnoted.models.estimate import Estimate
from footnoted.models.profile import Profile
from footnoted.models.request import MAX_QUERY_CHARACTERS, SearchScope

router = APIRouter(tags=["profile"])


@router.get("/setup")
async def get_setup(client: Client) -> Json:
    """What a new task would use. With no `model`, reports are extractive."""
    backend, settings = client.backend, client.backend.settings
    service, known = (await backend.temporal()).service, await asyncio.to_thread(presets.load)
    ui = settings.temporal_ui_url or service.ui_url
    return {
        "version": __version__,
        "owner": client.owner,
        "key_required": settings.api_keys is not None,
        "model": settings.llm_model,
        "small_model": settings.llm_small_model,
        "allowed_models": models_offered(settings),
        "search": search_offered(settings, SearchScope()),
        "allowed_search": search_offered(settings),
        "default_strategy": known.default,
        "strategies": known.strategies,
        "max_query_characters": MAX_QUERY_CHARACTERS,
        "max_instruction_characters": MAX_INSTRUCTION_CHARACTERS,
        "max_sources": MAX_SOURCES,
        "uploads": uploads_offered(settings),
        "worker_alive": not await backend.lacks_worker(backend.task_queue),
        # A task's page in Temporal's UI is at this URL, followed by a slash and the task's id.
        "temporal_ui": ui and f"{ui.rstrip('/')}/namespaces/{service.client.namespace}/workflows",
    }


@router.get("/presets")
async def get_presets(client: Client) -> PresetList:
    """What `research_strategy` takes. `broken` names each file that can't be used, and why."""
    return await asyncio.to_thread(list_presets, client.backend.settings)


@router.get("/presets/estimates")
async def get_estimates(client: Client) -> dict[str, Estimate]:
    """What a task is likely to cost with each preset, by its name. It is empty with no model."""
    estimates = {}
    for preset in (await get_presets(client)).presets:
        with suppress(UsageError):  # The caller's profile may rule a preset out.
            if found := await client.estimate("?", strategy=preset.name, language="en"):
                estimates[preset.name] = found
    return estimates


@router.get("/profile")
async def get_profile(client: Client) -> Profile:
    return await client.profile.get()


@router.patch("/profile")
async def change_profile(client: Client, changes: Annotated[Json, Body()]) -> Profile:
    """Set the named preferences and keep the rest. `null` unsets one."""
    return await client.profile.update(changes)


@router.get("/profile/history")
async def get_history(client: Client, limit: Limit = 20) -> Json:
    """The questions asked since the history was last cleared, newest first."""
    return {"questions": await client.profile.history(limit)}


@router.delete("/profile/history")
async def clear_history(client: Client) -> Json:
    """The tasks themselves are kept."""
    return {"cleared": await client.profile.clear_history()}
