"""Registers the workflows and activities, and runs them until it is stopped."""

# ruff: noqa: E402

import gc

from footnoted.garbage import collect_less_often

collect_less_often()
gc.disable()  # Whatever the imports make is there to stay.

import argparse
import asyncio
import logging
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from datetime import timedelta
from pathlib import Path

from temporalio.worker import FixedSizeSlotSupplier, Worker, WorkerTuner

from activities.archive import Archive
from activities.audit import Auditing
from activities.brief import Briefing
from activities.cache import Caching
from activities.cells import Cells
from activities.citations import Citations
from activities.diffs import Diffs
from activities.legacy import Legacy
from activities.llm import Reasoning
from activities.plans import Plans
from activities.rows import Rows
from activities.runtime.metering import Metering
from activities.runtime.recovery import Recovery
from activities.runtime.services import Services, members
from activities.runtime.slots import ActivitySlots
from activities.search import Searching
from activities.tables import Tables
from activities.verification import Checking
from activities.watches import Watches
from activities.writing import Writing
from footnoted import __version__
from footnoted.client.worker_webhooks import sending_webhooks
from footnoted.errors import FootnotedError, StoreFault
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.telemetry import logs, tracing
from footnoted.temporal.connection import connect
from workflows.sandbox import WORKFLOWS, runner

gc.freeze()
gc.enable()

GROUPS = (
    Archive,
    Caching,
    Reasoning,
    Plans,
    Searching,
    Citations,
    Writing,
    Briefing,
    Checking,
    Auditing,
    Tables,
    Rows,
    Cells,
    Diffs,
    Watches,
    Legacy,
)
MAX_ACTIVITIES = 200
# More workflow tasks at once would compete for the interpreter lock until all of them timed out.
MAX_WORKFLOW_TASKS = 8
DRAIN = timedelta(minutes=2)  # how long calls in flight may take to finish after SIGTERM
REPORT_SECONDS = 5
# Once the command that started this worker has gone, metrics and traces get this long to flush.
FLUSH_SECONDS = 0.5

log = logging.getLogger("footnoted.worker")


async def work(settings: Settings, store: Store, queue: str, alive_file: Path | None) -> None:
    stop = stop_on_signal()
    with ThreadPoolExecutor(MAX_ACTIVITIES) as threads:
        async with (
            aclosing(Services(settings, store)) as services,
            connect(settings) as service,
            sending_webhooks(settings, store, service, queue),
            Worker(
                service.client,
                task_queue=queue,
                workflows=WORKFLOWS,
                workflow_runner=runner(),
                activities=[member for group in GROUPS for member in members(group(services))],
                activity_executor=threads,
                interceptors=[Metering(store.counters), Recovery(services)],
                tuner=WorkerTuner.create_composite(
                    workflow_supplier=FixedSizeSlotSupplier(MAX_WORKFLOW_TASKS),
                    activity_supplier=ActivitySlots(MAX_ACTIVITIES),
                    local_activity_supplier=FixedSizeSlotSupplier(MAX_ACTIVITIES),
                    nexus_supplier=FixedSizeSlotSupplier(1),
                ),
                build_id=__version__,  # The default id would hash every imported module.
                # After a crash, another worker takes the run over once this time has passed.
                sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
                max_heartbeat_throttle_interval=timedelta(seconds=2),
                graceful_shutdown_timeout=DRAIN,
            ),
        ):
            log.info("Serving %s at %s, with %s", queue, service.address, store.database)
            while not stop.is_set():
                service.check()
                if alive_file:
                    with suppress(OSError):  # A full disk is waited out.
                        await asyncio.to_thread(alive_file.touch)
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), REPORT_SECONDS)
                await asyncio.to_thread(flush_counts, store)
            log.info("Finishing the steps in hand, for up to %d s", DRAIN.total_seconds())


def stop_on_signal() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def drain(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C exits without waiting.
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, drain)
    return stop


def flush_counts(store: Store) -> None:
    try:
        store.counters.flush()
    except StoreFault as error:
        log.warning("The metrics were not stored: %s", error)


def take_stdin() -> int:
    """Move stdin to another descriptor.

    On Windows, a library that looks at stdin as it loads, as NumPy does, would wait for our read.
    """
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def exit_with_stdin(pipe: int, store: Store) -> None:
    """The command that started this worker holds its stdin, so the spending stops with it."""
    # Nothing is ever written to the pipe, so this read returns when it is closed.
    os.read(pipe, 1)
    threading.Timer(FLUSH_SECONDS, os._exit, [0]).start()
    flush_counts(store)
    tracing.flush()
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task-queue", help="default: FOOTNOTED_TASK_QUEUE, or footnoted")
    parser.add_argument("--alive-file", type=Path, help="touched every 5 s, for a health check")
    parser.add_argument("--exit-with-stdin", action="store_true", help=exit_with_stdin.__doc__)
    options = parser.parse_args()
    try:
        settings = Settings.load()
        logs.set_up(settings, verbose=not options.exit_with_stdin)
        with Store.open(settings) as store:
            if options.exit_with_stdin:
                watched = [take_stdin(), store]
                threading.Thread(target=exit_with_stdin, args=watched, daemon=True).start()
            queue = options.task_queue or settings.task_queue
            asyncio.run(work(settings, store, queue, options.alive_file))
            flush_counts(store)
    except (FootnotedError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
