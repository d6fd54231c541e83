"""The processes that a test's own home has caused to run."""

from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from footnoted.temporal.embedded.server import Server, is_alive
from tests.support.waiting import wait_until


def servers(home):
    return Server(Path(home).resolve() / "temporal").processes()


def keepers(home):
    ending = ["footnoted.temporal.embedded.keeper", str(Path(home).resolve() / "temporal")]
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if (process.info["cmdline"] or [])[-2:] == ending]


def kill(processes):
    """kill -9, as if at one instant: none of them sees another die."""
    for end in (psutil.Process.suspend, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                end(process)
    wait_until(lambda: not any(map(is_alive, processes)), "killed processes to go")


def wait_until_nothing_runs(home):
    wait_until(lambda: not servers(home) and not keepers(home), "the server to be stopped", 60)


@contextmanager
def unable_to_write(process):
    """Make every write of the process to a file fail, which needs no privilege."""
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)
