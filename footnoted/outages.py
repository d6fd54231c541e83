"""How long a fault that may pass is waited out."""

import random
import time
from dataclasses import dataclass

# A service that has not answered yet is more likely set up wrongly than down, so it gets less time.
FIRST_PATIENCE = 45  # seconds
_LONGEST_WAIT = 15
# A failure that comes this long after the last one begins a new outage.
_FORGOTTEN = 150


def patience(setting: float, *, has_answered: bool) -> float:
    return setting if has_answered else min(setting, FIRST_PATIENCE)


@dataclass
class Outage:
    """The failures of one service since it last answered. All who wait for it share one clock."""

    since: float | None = None
    last: float = 0

    def end(self) -> None:
        self.since = None

    def left(self, patience: float) -> float:
        return patience if self.since is None else patience - (time.monotonic() - self.since)

    def next_wait(
        self, patience: float, *, asked: float | None = None, took: float = 0
    ) -> float | None:
        """Return the seconds to wait after a failure, or None if the fault has lasted too long.

        `asked` is the service's Retry-After, and `took` is how long the failed call lasted.
        """
        now = time.monotonic()
        if self.since is None or now - took - self.last > _FORGOTTEN:
            self.since = now
        lasted, self.last = now - self.since, max(now, self.last)
        left = patience - lasted
        if left <= 0 or (asked or 0) > left:
            return None
        backoff = min(max(lasted / 2, 1), _LONGEST_WAIT, patience / 4) * random.uniform(0.7, 1)
        wait = max(asked or 0, min(backoff, left))
        self.last = max(now + wait, self.last)
        return wait
