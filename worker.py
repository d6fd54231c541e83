"""Registers the workflows and activities, and runs them until it is stopped."""

import argparse
import asyncio
import logging
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from datetime import timedelta

from temporalio.worker import Worker

from activities.archive import Archive
from activities.audit import Auditing
from activities.cache import Caching
from activities.citations import Citations
from activities.llm import Reasoning
from activities.search import Searching
from activities.services import Services, members
from activities.verification import Checking
from footnoted import __version__
from footnoted.connection import connect
from footnoted.errors import FootnotedError
from footnoted.llm.client import ChatClient
from footnoted.settings import Settings
from footnoted.sources.gather import Gatherer
from footnoted.store import Store
from workflows.sandbox import WORKFLOWS, runner

GROUPS = (Archive, Caching, Reasoning, Searching, Citations, Checking, Auditing)
MAX_ACTIVITIES = 200
DRAIN = timedelta(minutes=2)  # how long calls in flight may take to finish after SIGTERM


async def work(settings: Settings, task_queue: str) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    with closing(Store.open(settings)) as store, ThreadPoolExecutor(MAX_ACTIVITIES) as threads:
        async with (
            aclosing(ChatClient(settings, store.limits)) as chat,
            aclosing(Gatherer(settings, store)) as gatherer,
            connect(settings) as service,
        ):
            services = Services(settings, store, chat, gatherer)
            async with Worker(
                service.client,
                task_queue=task_queue,
                workflows=WORKFLOWS,
                workflow_runner=runner(),
                activities=[member for group in GROUPS for member in members(group(services))],
                activity_executor=threads,
                max_concurrent_activities=MAX_ACTIVITIES,
                build_id=__version__,  # the default hashes every imported module
                # After a crash, another worker takes the run over this soon.
                sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
                max_heartbeat_throttle_interval=timedelta(seconds=2),
                graceful_shutdown_timeout=DRAIN,
            ):
                await stop.wait()


def exit_with_stdin() -> None:
    """The command that started this worker holds its stdin, so the spending stops with it."""
    os.read(0, 1)  # nothing is ever written; `sys.stdin` would hold a lock that aborts an exit
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task-queue", help="default: FOOTNOTED_TASK_QUEUE, or footnoted")
    parser.add_argument("--exit-with-stdin", action="store_true", help=exit_with_stdin.__doc__)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    if options.exit_with_stdin:
        threading.Thread(target=exit_with_stdin, daemon=True).start()
    try:
        settings = Settings.load()
        asyncio.run(work(settings, options.task_queue or settings.task_queue))
    except FootnotedError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
