"""Reach Temporal, embedded or not."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfigProfile
from temporalio.service import RPCError, RPCStatusCode

from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings
from footnoted.telemetry import tracing
from footnoted.temporal.codec import data_converter
from footnoted.temporal.embedded.attach import NAMESPACE, attach
from footnoted.temporal.embedded.server import HOST
from footnoted.temporal.sdk_runtime import runtime
from footnoted.temporal.variables import is_embedded as is_embedded
from footnoted.temporal.variables import temporal_variables
from footnoted.temporal.worker_process import worker_process as worker_process

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class TemporalService:
    client: Client
    address: str
    ui_url: str | None  # known only for the embedded server
    embedded: bool
    # This raises an error once the address no longer leads to the embedded server.
    check: Callable[[], None] = lambda: None


@asynccontextmanager
async def connect(settings: Settings, *, ui: bool = False) -> AsyncIterator[TemporalService]:
    """Connect to the service that the TEMPORAL_ variables name, or else to the embedded server.

    `ui` asks the embedded server for Temporal's usual ports, for a person who will use its UI and
    CLI.
    """
    variables, options = temporal_variables(), _client_options(settings)
    if address := variables.get("TEMPORAL_ADDRESS"):
        client = await _connect_to_service(variables, options)
        yield TemporalService(client, address, None, embedded=False)
        return
    async with attach(settings.home, usual_ports=ui) as (ports, check):
        address, ui_url = f"{HOST}:{ports.grpc}", f"http://{HOST}:{ports.ui}"
        client = await Client.connect(address, namespace=NAMESPACE, **options)
        yield TemporalService(client, address, ui_url, embedded=True, check=check)


async def _connect_to_service(variables: dict[str, str], options: dict[str, Any]) -> Client:
    try:
        profile = ClientConfigProfile.load(override_env_vars=variables)
        config = profile.to_client_connect_config()
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"The TEMPORAL_ settings can't be used: {error}") from error
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            client = await Client.connect(**config, **options)
            await _check_namespace(client)
            return client
    except (RuntimeError, TimeoutError, ValueError) as error:
        raise FootnotedError(
            f"Temporal can't be reached at {profile.address}. Start it, or unset TEMPORAL_ADDRESS "
            f"to use the embedded server. ({str(error) or 'No answer.'})"
        ) from error


async def _check_namespace(client: Client) -> None:
    """Raise an error if the namespace is missing. It is never created in someone else's service."""
    try:
        request = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(request)
    # Other errors are ignored, as a role may be allowed to run workflows but not to ask this.
    except RPCError as error:
        if error.status is RPCStatusCode.NOT_FOUND:
            raise UsageError(
                f"Temporal has no namespace {client.namespace}. Check TEMPORAL_NAMESPACE."
            ) from None


def _client_options(settings: Settings) -> dict[str, Any]:
    return {
        "data_converter": data_converter(settings),
        "runtime": runtime(),
        "interceptors": tracing.interceptors(),
    }
