"""The checks of `doctor`, which try each configured service as a run would use it."""

import asyncio
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import aclosing, closing
from pathlib import Path
from typing import Literal

from pydantic import SecretStr
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.service import RPCError

from footnoted.errors import FootnotedError, UsageError
from footnoted.jobs import presets
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault
from footnoted.llm.prices import price_of
from footnoted.llm.request import ChatRequest
from footnoted.models.base import Model
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources import choose
from footnoted.sources.backends.base import SearchFailed
from footnoted.sources.folders.files import list_files
from footnoted.sources.web.search import probe as probe_search
from footnoted.store import Store, open_redis_cache
from footnoted.store.database import Database
from footnoted.temporal.connection import connect
from footnoted.temporal.executions import Executions

# A check may take this long, because the first start downloads Temporal and a local model has to be
# loaded.
PATIENCE_SECONDS = 180


class Check(Model):
    name: str
    state: Literal["ok", "warning", "failed"]
    text: str


class CheckWarning(Exception):
    """The service works, but perhaps not as the user expects."""


async def examine(settings: Settings) -> AsyncIterator[Check]:
    """Run all the checks at once, and yield their results in a fixed order."""
    tasks = [asyncio.create_task(_run_check(*check, settings)) for check in _checks(settings)]
    try:
        for task in tasks:
            yield await task
    finally:
        for task in tasks:
            task.cancel()


def _checks(settings: Settings) -> Iterator[tuple[str, Awaitable[str]]]:
    yield "Home", asyncio.to_thread(_home, settings.home)
    yield "Presets", asyncio.to_thread(lambda: ", ".join(presets.load().strategies))
    yield "Store", asyncio.to_thread(_store, settings)
    if settings.redis_url:
        yield "Redis", asyncio.to_thread(_redis, settings.redis_url)
    yield "Temporal", _temporal(settings)
    yield "Model", _model(settings)
    # Each back end gets its own check, so that one that lacks its key does not hide the others.
    try:
        names = [name.lower() for name in settings.search] or choose(SearchScope(), settings).web
    except UsageError:
        names = [""]
    for name in dict.fromkeys(names):
        yield f"Search {name}".strip(), _search(name, settings)
    for folder in settings.docs:
        yield "Folder", asyncio.to_thread(_folder, Path(folder).expanduser().absolute())


async def _run_check(name: str, check: Awaitable[str], settings: Settings) -> Check:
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
    for _, value in settings:
        # A secret of fewer than 8 characters is taken to be a placeholder, and is not masked.
        if isinstance(value, SecretStr) and len(value) >= 8:
            text = text.replace(value.get_secret_value(), "***")
    return Check(name=name, state=state, text=text)


def _home(home: Path) -> str:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise UsageError(f"Can't write {home}: {error.strerror}. Set FOOTNOTED_HOME.") from None
    return str(home)


def _store(settings: Settings) -> str:
    with Store(Database.open(settings)) as store:
        # This update matches no run, but it fails without permission to write.
        store.runs.update("", step="")
        return f"{store.database}, with {store.runs.count():,} of your runs"


def _redis(url: SecretStr) -> str:
    with closing(open_redis_cache(url)) as cache:
        cache.put("doctor", "tried", "yes", 1)
        if cache.trouble:
            raise FootnotedError(f"{cache.trouble} Runs work meanwhile, with no cache.")
    return "It takes entries."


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


async def _search(name: str, settings: Settings) -> str:
    if not choose(SearchScope(search=[name] if name else []), settings).web:
        return "It searches the folders below."
    try:
        hits = await probe_search(name, settings)
    except SearchFailed as failure:
        address = f"FOOTNOTED_{name.upper()}_URL, " * hasattr(settings, f"{name}_url")
        advice = (
            "" if "FOOTNOTED_" in str(failure) else f" Check {address}the network or the proxy."
        )
        raise FootnotedError(f"A test query failed: {str(failure).rstrip('.')}.{advice}") from None
    if not hits:
        raise CheckWarning("It answered a test query, but with no result.")
    return f"A test query gave {hits} results."


def _folder(folder: Path) -> str:
    if not folder.exists():
        raise UsageError(f"{folder} does not exist. Check FOOTNOTED_DOCS.")
    listing = list_files([folder])
    text = f"{folder} has {len(listing.files):,} documents."
    if listing.skipped:
        first = listing.skipped[0]
        raise CheckWarning(
            f"{text} Left out: {len(listing.skipped):,}, as {first.url} ({first.reason})."
        )
    if not listing.files:
        raise CheckWarning(f"{folder} has no document of a kind that can be read.")
    return text


async def probe_model(settings: Settings) -> str:
    """Make a tiny call to each configured model, and return a line that says what answered.

    A rate limit is not waited out. If a call fails, the error names the setting to correct.
    """
    lines = []
    async with aclosing(ChatClient(settings, patience=0)) as client:
        for model in dict.fromkeys(filter(None, (settings.llm_model, settings.llm_small_model))):
            request = ChatRequest("probe", model, "Be brief.", "Say OK.", 16, uuid.uuid4().hex)
            try:
                reply = await client.complete(request)
            except ModelFault as fault:
                raise FootnotedError(str(fault)) from None
            price = "" if price_of(model, settings) else ", price unknown"
            lines.append(f"{model} at {client.endpoint.name} ({reply.seconds:.1f} s{price})")
    return "; ".join(lines) or "none is set (FOOTNOTED_LLM_MODEL), so reports are extractive"
