"""Follow a run to its end: have its plan reviewed, show its progress and deliver its report."""

import asyncio
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import typer

from footnoted.cli import terminal
from footnoted.cli.output import Output, exit_status
from footnoted.cli.plan_commands import COMMANDS, is_command, subtasks_after
from footnoted.cli.progress import Progress
from footnoted.cli.terminal import say
from footnoted.client import ResearchClient, Run
from footnoted.errors import FootnotedError, RunFailed, RunPaused, Unavailable
from footnoted.models.control import PlanReview
from footnoted.models.event import Event, EventType

_YES = {"", "y", "yes", "ok", "approve", "好", "是"}
_NO = {"n", "no", "cancel"}
_PROMPT = f"To edit it: {COMMANDS}\nPress Enter to approve, say what to change, or type no:"


def follow(
    begin: Callable[[ResearchClient], Awaitable[Run]],
    output: Output,
    *,
    quiet: bool,
    worker: bool | None,
) -> None:
    exit_message = "Stopped."

    async def work() -> int:
        nonlocal exit_message
        async with ResearchClient.connect(worker=worker) as client:
            run = await begin(client)
            output.expect(run.job.kind)
            exit_message = _exit_message(
                run, ours=client.backend.worker_on(run.task_queue) is not None
            )
            if run.job.review_plan:
                await review_plan(run)
            await show_progress(run, quiet=quiet)
            try:
                report = await run.result()
            except (RunFailed, RunPaused):
                output.deliver(await run.report())
                raise
            output.deliver(report)
            exit_message = f"To see the report again: footnoted show {run.id}"
            return exit_status(report)

    try:
        status = terminal.run(work())
    except KeyboardInterrupt:
        terminal.say(f"\n{exit_message}")
        status = terminal.INTERRUPTED
    raise typer.Exit(status)


async def show_progress(run: Run, *, quiet: bool) -> None:
    told, began = (
        set[str](),
        datetime.now(UTC) - timedelta(seconds=time.monotonic() - terminal.BEGAN),
    )
    progress = Progress()
    # A doubt about a table's rows is told at once, while stopping the run still saves something.
    for warning in run.job.warnings if run.job.table else ():
        terminal.say(f"Warning: {terminal.one_line(warning)}")
        told.add(warning)
    with display(quiet=quiet, progress=progress) as show:
        async for event in run.events():
            if run.job.table and "row" in event.payload and not progress.rows:
                progress.rows = len((await run.table()).rows)
            # A resume goes through the run's past events, whose waits are over.
            if not (event.payload.get("passing") and event.timestamp < began):
                show(event)
            told.add(event.message)
    metadata = (await run.report()).metadata
    if (files := metadata.files) and not quiet:
        terminal.say("Files: " + ", ".join(f"{count:,} {kind}" for kind, count in files))
    for warning in metadata.warnings:
        if warning not in told:
            terminal.say(f"Warning: {terminal.one_line(warning)}")


def _exit_message(run: Run, *, ours: bool) -> str:
    """Return the message for Ctrl-C, which says what becomes of the run and how to go on."""
    if ours:
        return f"Stopped. The work so far is kept. Go on with: footnoted resume {run.id}"
    return (
        f"The run goes on, and may spend, on the workers of the task queue {run.task_queue}.\n"
        f"Follow it with: footnoted resume {run.id}\n"
        f"Stop it with:   footnoted cancel {run.id}"
    )


async def review_plan(run: Run) -> None:
    """Ask about the plan until it is approved, here or elsewhere, or the run has stopped."""
    async for event in run.events():
        if event.type is EventType.RESEARCH_PLAN_READY:
            break
    else:
        return
    shown = None
    while not (await run.report()).status.ended:
        review = await run.plan_review()
        if review.status == "approved":
            return
        # Showing the same plan again would push the reason for a refusal out of sight.
        say(_PROMPT if review.version == shown else f"\n{review.current_plan}\n\n{_PROMPT}")
        shown = review.version
        if not (line := await _typed_line()):
            raise FootnotedError(f"The plan waits for an answer: footnoted resume {run.id}")
        try:
            await _answer(run, review, line.strip())
        except Unavailable:
            raise
        except FootnotedError as error:
            say(str(error))


async def _answer(run: Run, review: PlanReview, answer: str) -> None:
    if answer.lower() in _YES:
        await run.approve(review.version)
    elif answer.lower() in _NO:
        await run.cancel("The plan was not approved.")
    elif is_command(answer):
        await run.edit_plan(subtasks_after(answer, review.plan), review.version)
    else:
        say("Changing the plan")
        await run.give_feedback(answer, review.version)


async def _typed_line() -> str:
    """Read a line in a daemon thread. One of asyncio's would block the exit after Ctrl-C."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    threading.Thread(target=lambda: line.set_result(sys.stdin.readline()), daemon=True).start()
    return await asyncio.wrap_future(line)


@contextmanager
def display(*, quiet: bool, progress: Progress | None = None) -> Iterator[Callable[[Event], None]]:
    """Yield the function to call with each event. Warnings are shown even when `quiet`."""
    progress = progress or Progress()
    if not quiet and sys.stderr.isatty():
        from footnoted.cli.panel import panel

        with panel(progress) as show:
            yield show
        return

    def write_line(event: Event) -> None:
        if (line := progress.add(event)) and (not quiet or event.type is EventType.WARNING):
            say(line)

    yield write_line
