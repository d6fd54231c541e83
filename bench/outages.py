"""The outages of the chaos benchmark. Each lasts as long as its `with` block."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import psutil
from harness import World

from tests.support.processes import unable_to_write

KINDS = ("search", "model", "postgres", "disk", "sleep", "load")
LOAD = 10  # busy processes for each core
_SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


@dataclass(frozen=True)
class Outages:
    world: World
    postgres: Any  # a running server of `tests.support.services`, if the store is in one
    disk: Path | None  # a small file system that holds the home

    def of(self, kind: str, worker: psutil.Process) -> AbstractContextManager[None]:
        match kind:
            case "search" | "model":
                return self._down("chat" if kind == "model" else kind)
            case "postgres":
                return cast(AbstractContextManager[None], self.postgres.stopped())
            case "disk":
                return filled(self.disk) if self.disk else unable_to_write(worker)
            case "sleep":
                return asleep(worker)
        return loaded()

    @contextmanager
    def _down(self, kind: str) -> Iterator[None]:
        self.world.faults(down=kind)
        try:
            yield
        finally:
            self.world.faults(down="")


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    filler = disk / "filler"
    try:
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while file.write(bytes(2**16)):
                pass
        yield
    finally:
        filler.unlink()


@contextmanager
def asleep(process: psutil.Process) -> Iterator[None]:
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def loaded() -> Iterator[None]:
    with ExitStack() as busy:
        for _ in range(LOAD * (os.cpu_count() or 1)):
            # Linux shares the processor between sessions first, so each gets its own.
            spin = [sys.executable, "-c", _SPIN]
            busy.callback(busy.enter_context(subprocess.Popen(spin, start_new_session=True)).kill)
        yield
