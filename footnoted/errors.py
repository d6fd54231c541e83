"""Errors whose message is meant for the user: what failed, and what to do next.

FootnotedError
├── UsageError    bad input or settings (exit status 2, HTTP 400)
├── NotFound      no such run, or another owner's
├── Conflict      the run is in no state for that action
├── TooMany       the owner has as many unfinished runs as are allowed
├── Unavailable   Temporal or a worker is not there to do it now
│   └── StoreFault    the store is away, full or damaged
├── RunFailed     the run failed, was cancelled or timed out
└── RunPaused     the run waits for a person, because of a fault that has lasted
"""


class FootnotedError(Exception):
    pass


class UsageError(FootnotedError):
    pass


class NotFound(FootnotedError):
    pass


class Conflict(FootnotedError):
    pass


class TooMany(FootnotedError):
    pass


class Unavailable(FootnotedError):
    pass


class StoreFault(Unavailable):
    pass


class RunFailed(FootnotedError):
    pass


class RunPaused(FootnotedError):
    pass
