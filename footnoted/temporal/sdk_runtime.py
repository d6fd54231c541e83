"""The runtime of Temporal's SDK, shared by every connection of a process."""

import logging
from functools import cache

from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig


@cache
def runtime() -> Runtime:
    """The default one prints its warnings on standard output, which belongs to the report."""
    logger = logging.getLogger("temporalio.core")
    logger.addHandler(logging.NullHandler())  # shown only where logging is set up, as in a worker
    forwarded = LoggingConfig(LoggingConfig.default.filter, LogForwardingConfig(logger))
    return Runtime(telemetry=TelemetryConfig(logging=forwarded))
