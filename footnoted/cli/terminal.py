"""The terminal: exit statuses, interrupts, and making untrusted text safe to print."""

import io
import os
import re
import signal
import sys
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

# `list` and `show` wait this long for Temporal, and then rely on the store alone.
SERVICE_SECONDS = 5
BEGAN = time.monotonic()  # roughly when the command was typed

FAILED = 1
BAD_USAGE = 2
NO_EVIDENCE = 3
INTERRUPTED = 130

# This matches control characters, which start escape sequences, and the bidirectional overrides,
# which reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _CONTROL.sub("", text)


def inert_json(text: str) -> str:
    """Escape the characters that a terminal would act on. The JSON value stays the same."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = inert(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else f"{line[: limit - 1]}…"


def say(message: str) -> None:
    """Print a message to stderr. Only results go to stdout."""
    print(inert(message), file=sys.stderr, flush=True)


def flush() -> None:
    """Write the rest of the output now, so that a full disk raises an error that can be told."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Python would try again as it exits, and print the exception.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OSError(error.errno, error.strerror, "the output") from None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tokens(total: int, cached: int) -> str:
    return counted(total, "token") + f" ({cached:,} cached)" * bool(cached)


def dollars(cost: float | None) -> str:
    return "price unknown" if cost is None else f"${cost:.4f}"


def prepare() -> None:
    """Write UTF-8 to a pipe or a file whatever the locale, since a report can be in any script."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")


def run(work: Coroutine[Any, Any, T]) -> T:
    """Run a command's work. SIGTERM winds it down as Ctrl-C does: both raise KeyboardInterrupt."""
    import asyncio
    import logging

    # The client's log is meant for programs. It is silenced here, because the commands print the
    # same news in their own words.
    logging.getLogger("footnoted.client").addHandler(logging.NullHandler())
    # A shell starts a background job with SIGINT ignored, yet `kill -INT` should stop it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    return asyncio.run(work)
