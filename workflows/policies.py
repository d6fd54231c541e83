"""Each kind of activity's deadlines and retries.

Deadlines are per attempt and by heartbeat only. An overall one would keep running while no worker
does, and spoil tomorrow's `resume`.
"""

from datetime import timedelta

from temporalio.common import RetryPolicy
from temporalio.workflow import ActivityConfig, LocalActivityConfig

# A worker killed inside a workflow task holds the run up for this long.
TASK_TIMEOUT = timedelta(seconds=5)
# Shorter would recover sooner from a crash, but a busy worker would then pay for calls twice.
_HEARTBEAT = timedelta(seconds=10)


def _retries(attempts: int, first: float, longest: float) -> RetryPolicy:
    return RetryPolicy(
        maximum_attempts=attempts,
        initial_interval=timedelta(seconds=first),
        maximum_interval=timedelta(seconds=longest),
        non_retryable_error_types=["UsageError", "FootnotedError", "NotFound"],
    )


LLM = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=30),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(3, first=2, longest=10),
)
SEARCH = ActivityConfig(
    # Fetches have short deadlines of their own, but a large folder's first indexing takes long.
    start_to_close_timeout=timedelta(hours=2),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(4, first=0.5, longest=5),
)
CITATIONS = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=5),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(5, first=0.5, longest=5),
)
CACHE = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=10),  # it looks at every file of the run's folders
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(2, first=0.5, longest=1),
)
VERIFICATION = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=30),  # a local model may have to be downloaded
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(2, first=0.5, longest=1),
)
# All the paid work is behind it, so it waits out a database that is down for an hour.
ARCHIVE = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=5),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(120, first=0.5, longest=30),
)
BOOKKEEPING = LocalActivityConfig(
    start_to_close_timeout=timedelta(minutes=1),
    retry_policy=_retries(30, first=0.5, longest=30),
)
