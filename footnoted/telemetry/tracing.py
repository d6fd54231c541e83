"""Send OpenTelemetry traces if the standard variables name a collector.

Otherwise OpenTelemetry is not imported at all.
"""

import logging
import os
from functools import cache
from typing import TYPE_CHECKING

from temporalio.client import Interceptor

from footnoted import __version__
from footnoted.settings import needs_cluster
from footnoted.settings.env_file import env_file_values

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

log = logging.getLogger(__name__)


def interceptors() -> list[Interceptor]:
    """Return the tracing interceptors for a Temporal client. Its workers inherit them."""
    if not (provider := _provider()):
        return []
    from temporalio.contrib.opentelemetry import TracingInterceptor

    # Workflow spans are always created, since a run started from Temporal's own CLI or UI has no
    # client span to continue.
    tracer = provider.get_tracer("footnoted", __version__)
    return [TracingInterceptor(tracer, always_create_workflow_spans=True)]


def flush() -> None:
    """Send the pending spans. A process that ends without its exit handlers must call this."""
    if provider := _provider():
        provider.force_flush()


@cache
def _provider() -> "TracerProvider | None":
    """Return the tracer provider, or None if tracing is off.

    The provider is not made global, since FastAPI would then trace URLs, which may hold a key.
    """
    if not _is_wanted():
        return None
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        # This is only a warning, since the variables may have been set for another program.
        log.warning("No traces are sent. %s", needs_cluster("OTEL_EXPORTER_OTLP_ENDPOINT"))
        return None
    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "footnoted"}))
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider


def _is_wanted() -> bool:
    for name, value in env_file_values().items():
        if name.startswith("OTEL_") and value:
            os.environ.setdefault(name, value)  # the SDK reads only the environment
    off = _variable("SDK_DISABLED") == "true" or _variable("TRACES_EXPORTER") == "none"
    if off or not _of_exporter("ENDPOINT"):
        return False
    if _of_exporter("PROTOCOL") == "grpc":
        log.warning("No traces are sent: OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf.")
        return False
    return True


def _of_exporter(name: str) -> str:
    return _variable(f"EXPORTER_OTLP_TRACES_{name}") or _variable(f"EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()
