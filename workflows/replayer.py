"""Replays saved histories against the workflows of this folder. `footnoted replay` runs it.

To use an editor's breakpoints, run it there: python -m workflows.replayer HISTORY.json
"""

import argparse
import asyncio
import json
import logging
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import patch

from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from footnoted import __version__
from footnoted.errors import FootnotedError
from footnoted.settings import Settings
from footnoted.temporal.codec import data_converter, decoded
from footnoted.temporal.replay.histories import load
from footnoted.temporal.sdk_runtime import runtime
from workflows.sandbox import WORKFLOWS, runner

Replay = Callable[[WorkflowHistory], Awaitable[Exception | None]]

_FIRST_TASK = 3  # the events up to the start of the first workflow task
# The SDK gives its message inside a dump of a Rust structure.
_MESSAGE = re.compile(r'message: "((?:[^"\\]|\\.)*)"')
# The SDK's result leaves out an exception in a task that the history has not completed, as in a
# run that is stuck. It logs every exception here.
_SDK_LOG = logging.getLogger("temporalio.worker._workflow_instance")


@asynccontextmanager
async def replaying() -> AsyncIterator[Replay]:
    replayer = Replayer(
        workflows=WORKFLOWS,
        workflow_runner=runner(),
        data_converter=pydantic_data_converter,
        runtime=runtime(),
        build_id=__version__,
        debug_mode=True,  # allows breakpoints, and takes no pause at one for a deadlock
    )
    waiting: list[WorkflowHistory] = []
    raised: list[Exception] = []

    def note(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, Exception) and record.getMessage().startswith("Failed activation"):
            raised.append(error)
        return True

    async def histories() -> AsyncIterator[WorkflowHistory]:
        while waiting:
            yield waiting.pop()

    async with replayer.workflow_replay_iterator(histories()) as results:

        async def replay(history: WorkflowHistory) -> Exception | None:
            waiting.append(history)
            raised.clear()
            failure = (await anext(results)).replay_failure
            return raised[0] if raised else failure

        _SDK_LOG.addFilter(note)
        try:
            yield replay
        finally:
            _SDK_LOG.removeFilter(note)


async def first_bad_event(replay: Replay, history: WorkflowHistory) -> int:
    """The SDK seldom names the event, so the shortest beginning that fails is searched for."""
    good, bad = _FIRST_TASK - 1, len(history.events)
    logging.disable()
    with patch.object(sys, "breakpointhook", lambda *_, **__: None):
        while bad - good > 1:
            middle = (good + bad) // 2
            failed = await replay(WorkflowHistory(history.workflow_id, history.events[:middle]))
            good, bad = (good, middle) if failed else (middle, bad)
    logging.disable(logging.NOTSET)
    return bad


def explained(failure: Exception) -> dict[str, object]:
    diverged = isinstance(failure, NondeterminismError)
    if inner := _MESSAGE.search(str(failure)):
        reason = re.sub(r"\\(['\"\\])", r"\1", inner[1])
    else:
        reason = str(failure) if diverged else f"{type(failure).__name__}: {failure}"
    return {"reason": reason, "raised": not diverged}


async def divergences(files: list[Path]) -> list[dict[str, object]]:
    converter = data_converter(Settings.load())
    histories = [await decoded(history, converter) for file in files for history in load(file)]
    found: list[dict[str, object]] = []
    async with replaying() as replay:
        for number, history in enumerate(histories):
            # No code has run yet for a workflow that no worker has taken up.
            begun = any(
                e.HasField("workflow_task_started_event_attributes") for e in history.events
            )
            if begun and (failure := await replay(history)):
                event_id = await first_bad_event(replay, history)
                found.append({"history": number, "event_id": event_id, **explained(failure)})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, help="for the divergences; default: stdout")
    options = parser.parse_args()
    try:
        found = json.dumps(asyncio.run(divergences(options.histories)))
    except FootnotedError as error:
        sys.exit(str(error))
    if options.output:
        options.output.write_text(found, encoding="utf-8")
    else:
        print(found)


if __name__ == "__main__":
    main()
