"""What the benchmarks share: the mock world, a new installation, and the cost of processes."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx
import psutil

ROOT = Path(__file__).resolve().parent.parent
FOOTNOTED = (sys.executable, "-m", "footnoted")
# A verbatim claim needs no judge. A real model rewords, so here the mock does too.
# A real planner finds no demand and no ambiguity in a plain question, and so writes none.
REALISTIC = {
    "ttft": 0.5,
    "rate": 200,
    "search_latency": 0.5,
    "page_latency": 0.3,
    "reword": 1,
    "empty": "wanted unclear",
}
# This mock plans, reads on and writes as much as a strong model did.
ANALYST = {"analyst": 1, "prefix_cache": 1}
Record = dict[str, Any]


def records(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def absolute(path: str) -> Path:
    return Path(path).resolve()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass(frozen=True)
class World:
    url: str
    pid: int

    @property
    def env(self) -> dict[str, str]:
        """Settings that make this the model, the search engine and the web."""
        return {
            "FOOTNOTED_SEARCH": "searxng",
            "FOOTNOTED_SEARXNG_URL": self.url,
            "FOOTNOTED_CROSSREF_URL": self.url,
            "FOOTNOTED_OPENALEX_URL": self.url,
            "FOOTNOTED_NLI_MODEL": "off",
            "FOOTNOTED_RERANKER": "off",
            "FOOTNOTED_EMBEDDER": "off",
            "FOOTNOTED_ALLOW_PRIVATE_URLS": "true",
            "FOOTNOTED_LLM_MODEL": "mock",
            "FOOTNOTED_LLM_BASE_URL": f"{self.url}/v1",
            "FOOTNOTED_LLM_API_KEY": "sk-mock-key",
        }

    def reset(self) -> None:
        self._call("POST", "/reset")

    def faults(self, **faults: Any) -> None:
        self._call("POST", "/faults", json=faults)

    def stats(self) -> Record:
        """Counters by name, and under "log" an entry for each call."""
        return self._call("GET", "/stats?log=1")

    def _call(self, method: str, path: str, **how: Any) -> Record:
        reply = httpx.request(method, self.url + path, trust_env=False, timeout=60, **how)
        return dict(reply.raise_for_status().json())


@contextlib.contextmanager
def mock_world(corpus: Path | None = None, **options: float) -> Iterator[World]:
    """Options are those of `python -m tests.support.mock_world`, such as `page_latency`."""
    port = free_port()
    given = {"port": port, "corpus": corpus and corpus.resolve(), **options}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value]
    command = [sys.executable, "-m", "tests.support.mock_world", *flags]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        try:
            world = World(f"http://127.0.0.1:{port}", process.pid)
            while process.poll() is None:
                with contextlib.suppress(httpx.ConnectError):
                    world.reset()
                    break
                time.sleep(0.1)
            yield world
        finally:
            process.kill()


@contextlib.contextmanager
def installation(**variables: str) -> Iterator[Path]:
    """A new home with only these settings, whatever this shell or a .env file sets."""
    # An installed package has its bytecode, so a checkout is allowed to keep its own.
    theirs = ("FOOTNOTED_", "OPENAI_", "TEMPORAL_", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        patch.dict(os.environ, env | {"FOOTNOTED_HOME": f"{scratch}/home"} | variables, clear=True),
        contextlib.chdir(scratch),
    ):
        yield Path(scratch)


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    peak_mb: float = 0  # resident, all the processes together


@contextlib.contextmanager
def measured(processes: Callable[[], list[psutil.Process]]) -> Iterator[Cost]:
    """Samples five times a second, so it misses the last moment of a process that ends."""
    cost, done, cpu = Cost(), threading.Event(), dict[int, float]()

    def sample() -> None:
        resident = 0
        for process in processes():
            with contextlib.suppress(psutil.Error):
                cpu[process.pid] = sum(process.cpu_times()[:2])
                resident += process.memory_info().rss
        cost.peak_mb = max(cost.peak_mb, resident / 1e6)

    def watch() -> None:
        while not done.wait(0.2):
            sample()

    sample()
    before, started = sum(cpu.values()), time.monotonic()
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield cost
    finally:
        cost.seconds = time.monotonic() - started
        done.set()
        watcher.join()
        sample()
        cost.cpu = sum(cpu.values()) - before


def family(pid: int | None = None, *, without: int | None = None) -> list[psutil.Process]:
    """A process, by default this one, and its descendants."""
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        return [p for p in (root, *root.children(recursive=True)) if p.pid != without]
    return []
