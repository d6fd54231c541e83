"""Show a run's plan at the terminal, and take approval or feedback."""

import asyncio
import sys
import threading
from concurrent.futures import Future

from footnoted.cli.terminal import say
from footnoted.client import Run
from footnoted.errors import Conflict, FootnotedError, UsageError
from footnoted.models.event import EventType

_YES = {"", "y", "yes", "ok", "approve", "好", "是"}
_NO = {"n", "no", "cancel"}


async def review_plan(run: Run) -> None:
    """Returns once the plan is approved, here or elsewhere, or the run has stopped."""
    async for event in run.events():
        if event.type is EventType.RESEARCH_PLAN_READY:
            break
    else:
        return
    while not (await run.report()).status.ended:
        review = await run.plan_review()
        if review.status == "approved":
            return
        say(f"\n{review.current_plan}\n\nPress Enter to approve, say what to change, or type no:")
        if not (line := await _typed_line()):
            raise FootnotedError(f"The plan waits for an answer: footnoted resume {run.id}")
        try:
            if (answer := line.strip()).lower() in _YES:
                await run.approve(review.version)
            elif answer.lower() in _NO:
                await run.cancel("The plan was not approved.")
            else:
                say("Changing the plan")
                await run.give_feedback(answer, review.version)
        except (Conflict, UsageError) as error:
            say(str(error))


async def _typed_line() -> str:
    """Read in a daemon thread: asyncio's own would keep the command alive after Ctrl-C."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    threading.Thread(target=lambda: line.set_result(sys.stdin.readline()), daemon=True).start()
    return await asyncio.wrap_future(line)
