"""The runtime of Temporal's SDK, shared by every connection of a process."""

import logging
from functools import cache

from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig


@cache
def runtime() -> Runtime:
    """Return a runtime that forwards its warnings to `logging`.

    The SDK's default runtime prints them on standard output, which is kept for the report.
    """
    logger = logging.getLogger("temporalio.core")
    # The warnings are shown only where logging is set up, as it is in a worker.
    logger.addHandler(logging.NullHandler())
    forwarded = LoggingConfig(LoggingConfig.default.filter, LogForwardingConfig(logger))
    return Runtime(telemetry=TelemetryConfig(logging=forwarded))
