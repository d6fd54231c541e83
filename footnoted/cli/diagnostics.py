"""The checks of `doctor`, which try each configured service as a run would use it."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import aclosing
from typing import Literal

from pydantic import SecretStr
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.service import RPCError

from footnoted.cli.checks import CheckWarning, presets, storage, web
from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault, SettingsFault
from footnoted.llm.prices import price_of
from footnoted.llm.replies import Reply
from footnoted.llm.request import ChatRequest
from footnoted.models.base import Model
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources import choose
from footnoted.temporal.connection import connect
from footnoted.temporal.executions import Executions

# A check may take this long, because the first start downloads Temporal and a local model has to be
# loaded.
PATIENCE_SECONDS = 180


class Check(Model):
    name: str
    state: Literal["ok", "warning", "failed"]
    text: str


class _Answer(Reply):
    ok: bool


async def examine(settings: Settings) -> AsyncIterator[Check]:
    """Run all the checks at once, and yield their results in a fixed order."""
    tasks = [asyncio.create_task(_run_check(*check, settings)) for check in _checks(settings)]
    try:
        for task in tasks:
            if check := await task:
                yield check
    finally:
        for task in tasks:
            task.cancel()


def _checks(settings: Settings) -> Iterator[tuple[str, Awaitable[str | None]]]:
    yield "Home", asyncio.to_thread(storage.home, settings.home)
    yield "Presets", asyncio.to_thread(presets.files, settings)
    yield "Store", asyncio.to_thread(storage.store, settings)
    if settings.redis_url:
        yield "Redis", asyncio.to_thread(storage.redis, settings.redis_url)
    yield "Temporal", _temporal(settings)
    yield "Network", web.network()
    yield "Model", _model(settings)
    # Each back end gets its own check, so that one that lacks its key does not hide the others.
    try:
        names = [name.lower() for name in settings.search] or choose(SearchScope(), settings).web
    except (UsageError, OSError):
        names = [""]  # the check of this name meets the same fault, and reports it
    for name in dict.fromkeys(names):
        backend = web.BackendChecks(name, settings)
        yield f"Search {name}".strip(), backend.search()
        yield f"Pages {name}", backend.pages()
    for folder in settings.docs:
        yield "Folder", asyncio.to_thread(storage.folder, folder)
    yield "Indexes", asyncio.to_thread(storage.indexes, settings.home)


async def _run_check(name: str, check: Awaitable[str | None], settings: Settings) -> Check | None:
    """Return the check's result, or None if it found nothing to try."""
    state: Literal["ok", "warning", "failed"]
    try:
        state, text = "ok", await asyncio.wait_for(check, PATIENCE_SECONDS)
    except CheckWarning as warning:
        state, text = "warning", str(warning)
    except FootnotedError as error:
        state, text = "failed", str(error)
    except TimeoutError:
        state, text = "failed", f"No answer in {PATIENCE_SECONDS} s."
    except Exception as error:  # whatever goes wrong here, the other checks are still reported
        state, text = "failed", f"{type(error).__name__}: {error}"
    return Check(name=name, state=state, text=_keyless(text, settings)) if text else None


def _keyless(text: str, settings: Settings) -> str:
    keys = (v.get_secret_value().strip() for _, v in settings if isinstance(v, SecretStr))
    # A secret of fewer than 8 characters is taken to be a placeholder, and is not masked.
    for secret in (*(key for key in keys if len(key) >= 8), *settings.llm_secrets()):
        text = text.replace(secret, "***")
    return text


async def _temporal(settings: Settings) -> str:
    async with connect(settings) as service:
        name, queue = service.client.namespace, settings.task_queue
        try:
            request = DescribeNamespaceRequest(namespace=name)
            found = await service.client.workflow_service.describe_namespace(request)
        except RPCError as error:
            raise FootnotedError(
                f"Temporal at {service.address} refused: {error.message.rstrip('.')}. "
                "Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY."
            ) from None
        days = found.config.workflow_execution_retention_ttl.seconds / 86_400
        where = "Embedded" if service.embedded else f"{service.address}, namespace {name}"
        text = f"{where}; histories are kept for {days:g} days."
        if not service.embedded and not await Executions(service).has_worker(queue):
            raise CheckWarning(f"{text} No worker polls {queue}. Start one with: footnoted worker")
        return text


async def _model(settings: Settings) -> str:
    if not settings.llm_model:
        raise CheckWarning(
            "None is set, so reports are extractive. To use one, set FOOTNOTED_LLM_MODEL."
        )
    return await probe_model(settings)


async def probe_model(settings: Settings) -> str:
    """Make a tiny call to each configured model, and return a line that says what answered.

    A rate limit is not waited out. If a call fails, the error names the setting to correct.
    """
    lines = []
    async with aclosing(ChatClient(settings, patience=0)) as client:
        for model in dict.fromkeys(filter(None, (settings.llm_model, settings.llm_small_model))):
            try:
                reply = await client.complete(_probe(model, settings))
            except ModelFault as fault:
                raise FootnotedError(_with_remedy(fault, model, settings)) from None
            priced = await asyncio.to_thread(price_of, model, settings)
            price = "" if priced else ", price unknown"
            lines.append(f"{model} at {client.endpoint.name} ({reply.seconds:.1f} s{price})")
    return "; ".join(lines) or "none is set (FOOTNOTED_LLM_MODEL), so reports are extractive"


def _probe(model: str, settings: Settings) -> ChatRequest:
    """Ask as a run does: for JSON, and with a cap that leaves a reasoning model room to think."""
    cap = min(settings.llm_max_output_tokens, settings.llm_context_tokens // 4)
    prompt, schema = 'Reply with this JSON only: {"ok": true}', _Answer.model_json_schema()
    return ChatRequest("probe", model, "Be brief.", prompt, cap, uuid.uuid4().hex, schema)


def _with_remedy(fault: ModelFault, model: str, settings: Settings) -> str:
    if isinstance(fault, SettingsFault) or "FOOTNOTED_" in str(fault):
        return str(fault)
    said = f"{str(fault).rstrip('.')}."
    if fault.transient:
        return f"{said} This may pass, so try again later."
    setting = "FOOTNOTED_LLM_MODEL" if model == settings.llm_model else "FOOTNOTED_LLM_SMALL_MODEL"
    return f'{said} If "{model}" is retired, or not offered to this account, change {setting}.'
