"""The deadlines and retries of each kind of activity.

Every deadline is for one attempt, or between heartbeats. An overall deadline would keep running
while no worker is alive, and a run that was resumed the next day would then fail.
"""

from datetime import timedelta

from temporalio.common import RetryPolicy
from temporalio.workflow import ActivityConfig, LocalActivityConfig

from footnoted.models.names import FailureType

# If a worker is killed inside a workflow task, the run waits this long for another to take over.
TASK_TIMEOUT = timedelta(seconds=5)
# A shorter timeout would notice a crash sooner, but a busy worker would then pay for calls twice.
_HEARTBEAT = timedelta(seconds=10)
_NOT_RETRIED = (FailureType.USAGE_ERROR, FailureType.FOOTNOTED_ERROR, FailureType.NOT_FOUND)


def _retries(attempts: int, first: float, longest: float) -> RetryPolicy:
    return RetryPolicy(
        maximum_attempts=attempts,
        initial_interval=timedelta(seconds=first),
        maximum_interval=timedelta(seconds=longest),
        non_retryable_error_types=_NOT_RETRIED,
    )


LLM = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=30),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(3, first=2, longest=10),
)
SEARCH = ActivityConfig(
    # Fetches have short deadlines of their own, but indexing a large folder can take this long.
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
    start_to_close_timeout=timedelta(minutes=10),  # It looks at every file of the run's folders.
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(2, first=0.5, longest=1),
)
VERIFICATION = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=30),  # A local model may have to be downloaded.
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(2, first=0.5, longest=1),
)
# By this step everything has been paid for, so it waits out a database that is down for an hour.
ARCHIVE = ActivityConfig(
    start_to_close_timeout=timedelta(minutes=5),
    heartbeat_timeout=_HEARTBEAT,
    retry_policy=_retries(120, first=0.5, longest=30),
)
BOOKKEEPING = LocalActivityConfig(
    start_to_close_timeout=timedelta(minutes=1),
    retry_policy=_retries(30, first=0.5, longest=30),
)
