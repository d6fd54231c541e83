"""Deleting a run's executions from Temporal: each that continued as new, and every child."""

import asyncio
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import Client, WorkflowExecutionDescription
from temporalio.service import RPCError

from footnoted.errors import StoreFault, Unavailable
from footnoted.store import space
from footnoted.store.leftovers import Leftover
from footnoted.temporal.connection import TemporalService
from footnoted.temporal.embedded.server import Server
from footnoted.temporal.executions import REQUESTS_AT_ONCE, RPC_TIMEOUT, unless_gone

# Temporal puts off deleting a workflow until its closing has been acknowledged, which by default
# happens every 30 seconds.
WAIT_SECONDS = 150
_POLL_SECONDS = 0.2


class Execution(NamedTuple):
    id: str
    run_id: str


async def delete_histories(service: TemporalService, runs: Sequence[Leftover]) -> int:
    """Delete the runs' executions, and wait until Temporal returns none of them.

    Return the number of runs that it had.
    """
    client, slots = service.client, asyncio.Semaphore(REQUESTS_AT_ONCE)
    try:
        families = [await _executions_of(client, run, slots) for run in runs]
        executions = [each for family in families for each in family]
        # Children go first, so that a deletion that is cut off can still find the rest.
        for each in executions:
            await _delete(client, each)
        for each in executions:
            async with asyncio.timeout(WAIT_SECONDS):
                while await _is_returned(client, each):  # noqa: ASYNC110 (Temporal sends no news)
                    await asyncio.sleep(_POLL_SECONDS)
    except RPCError as error:
        raise Unavailable(f"Temporal at {service.address} failed: {error.message}") from error
    except TimeoutError:
        raise Unavailable(
            f"Temporal at {service.address} accepted the deletion, but has not carried it out in "
            f"{WAIT_SECONDS} s"
        ) from None
    return sum(map(bool, families))


def compact_embedded(home: Path, *, thorough: bool) -> None:
    """Clear deleted histories out of the embedded server's file, unless a command is using it."""
    server = Server(home.expanduser().resolve() / "temporal")
    if not server.database.exists():
        return
    with server.control():
        if server.users():
            return
        server.stop()
        try:
            with closing(sqlite3.connect(server.database, isolation_level=None)) as db:
                space.compact(db, server.database, thorough=thorough)
        except sqlite3.Error as error:
            raise StoreFault(f"Can't compact {server.database}: {error}.") from None


async def _executions_of(
    client: Client, run: Leftover, slots: asyncio.Semaphore
) -> list[Execution]:
    """Return the run's executions, children first, so that a second try still finds the rest."""
    # The list lags behind, so the newest execution is asked for directly.
    query = f"WorkflowId = {json.dumps(run.id, ensure_ascii=False)}"
    listed = [each.run_id async for each in client.list_workflows(query, rpc_timeout=RPC_TIMEOUT)]
    seen: set[Execution] = set()
    found: list[Execution] = []
    for run_id in (None, *listed):
        described = await _describe(client, run.id, run_id)
        if described and await _belongs(described, run.key):
            found += await _family(client, Execution(run.id, described.run_id), seen, slots)
    return found


async def _belongs(found: WorkflowExecutionDescription, key: str) -> bool:
    """A client puts the key in the memo. If Temporal started the run, it is the first run id."""
    first = found.raw_description.workflow_execution_info.first_run_id
    return key in (found.run_id, first) or await found.memo_value("key", None) == key


async def _family(
    client: Client, execution: Execution, seen: set[Execution], slots: asyncio.Semaphore
) -> list[Execution]:
    if execution in seen:
        return []
    seen.add(execution)
    async with slots:
        relatives = await _relatives(client, execution)
    families = await asyncio.gather(*(_family(client, each, seen, slots) for each in relatives))
    return [*(each for family in families for each in family), execution]


async def _relatives(client: Client, execution: Execution) -> list[Execution]:
    relatives = []
    handle = client.get_workflow_handle(execution.id, run_id=execution.run_id)
    with unless_gone():
        async for event in handle.fetch_history_events(rpc_timeout=RPC_TIMEOUT):
            child = event.child_workflow_execution_started_event_attributes.workflow_execution
            before = event.workflow_execution_started_event_attributes.continued_execution_run_id
            after = event.workflow_execution_continued_as_new_event_attributes.new_execution_run_id
            relatives += [Execution(child.workflow_id, child.run_id)] if child.run_id else []
            relatives += [Execution(execution.id, run_id) for run_id in (before, after) if run_id]
    return relatives


async def _delete(client: Client, execution: Execution) -> None:
    request = DeleteWorkflowExecutionRequest(
        namespace=client.namespace,
        workflow_execution=WorkflowExecution(workflow_id=execution.id, run_id=execution.run_id),
    )
    with unless_gone():
        service = client.workflow_service
        await service.delete_workflow_execution(request, retry=True, timeout=RPC_TIMEOUT)


async def _is_returned(client: Client, execution: Execution) -> bool:
    if await _describe(client, *execution):
        return True
    query = f"RunId = {json.dumps(execution.run_id)}"
    return bool((await client.count_workflows(query, rpc_timeout=RPC_TIMEOUT)).count)


async def _describe(
    client: Client, id: str, run_id: str | None
) -> WorkflowExecutionDescription | None:
    with unless_gone():
        return await client.get_workflow_handle(id, run_id=run_id).describe(rpc_timeout=RPC_TIMEOUT)
    return None
