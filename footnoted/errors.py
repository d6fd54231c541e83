"""Errors whose message is meant for the user: what failed, and what to do next.

FootnotedError
├── UsageError    bad input or settings (exit status 2, HTTP 400)
├── NotFound      no such run, or another owner's
├── Conflict      the run is in no state for that action
├── TooMany       the owner has as many unfinished runs, or uploads, as are allowed
├── Unavailable   Temporal or a worker is not there to do it now
│   └── StoreFault    the store is away, full or damaged
├── RunFailed     the run failed, was cancelled or timed out
└── RunPaused     the run waits for a person, because of a fault that has lasted
"""

from typing import Any


class CodedError(Exception):
    """An English message, with a code and values from which the web page can word it anew.

    The page's phrase is `cause.CODE` in `gateway/static/zh.js`, with a `{place}` for each value.
    """

    def __init__(self, *args: object, code: str = "", **values: Any) -> None:
        super().__init__(*args)
        self.coded = coded(code, **values) if code else {}


def coded(code: str, **values: Any) -> dict[str, Any]:
    """Return the fields that stand beside a message, in an error's body or an event's payload."""
    return {"code": code, "values": values}


class FootnotedError(CodedError):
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
