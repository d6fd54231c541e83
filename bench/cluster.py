"""Two gateways and three workers on PostgreSQL, with one of each killed in the midst of the work.

    python bench/cluster.py [--runs 200]

Every run has a stream open before the workers start. It prints its figures as JSON, and exits
with 1 if a run did not complete, a stream differs from the store, or the metrics are wrong.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil
from harness import FOOTNOTED, ROOT, Record, family, installation, measured, mock_world, records
from prometheus_client.parser import text_string_to_metric_families

from footnoted.gateway.frames import frame
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.temporal.connection import connect

sys.path.append(str(ROOT))
from tests.support import CORPUS
from tests.support.gateway import Gateway, running_gateway
from tests.support.services import running_postgres

GATEWAYS, WORKERS = 2, 3
KILL_AT = 15  # events for each run, of about 35


@dataclass
class Reader:
    """Follows one run, and goes on at the other gateway when its stream breaks."""

    task: str
    gateway: int
    frames: list[tuple[str, str]] = field(default_factory=list)  # id and data
    connections: int = 0
    open: bool = False

    async def follow(self, http: httpx.AsyncClient, urls: list[str]) -> None:
        while True:
            with suppress(httpx.TransportError):
                return await self._read(http, urls[self.gateway])
            self.gateway = (self.gateway + 1) % len(urls)

    async def _read(self, http: httpx.AsyncClient, url: str) -> None:
        resume = {"Last-Event-ID": self.frames[-1][0]} if self.frames else {}
        async with http.stream(
            "GET", f"{url}/api/v1/tasks/{self.task}/stream", headers=resume
        ) as it:
            it.raise_for_status()
            self.connections, self.open, fields = self.connections + 1, True, {}
            try:
                async for line in it.aiter_lines():
                    name, _, value = line.partition(": ")
                    fields[name] = value
                    if not line:
                        if "data" in fields:
                            self.frames.append((fields.get("id", ""), fields["data"]))
                        fields = {}
            finally:
                self.open = False


async def submit(http: httpx.AsyncClient, urls: list[str], runs: int) -> list[Reader]:
    titles, readers = [document["title"] for document in records(CORPUS)], []
    for number in range(runs):
        task = {"query": titles[number % len(titles)], "research_strategy": "quick"}
        reply = await http.post(f"{urls[number % len(urls)]}/api/v1/tasks", json=task)
        readers.append(Reader(reply.raise_for_status().json()["task_id"], number % len(urls)))
    return readers


def start_worker(stack: ExitStack, number: int) -> "subprocess.Popen[bytes]":
    """Each has a home of its own, as on a machine of its own."""
    log = stack.enter_context(Path(f"worker-{number}.log").open("wb"))  # noqa: SIM115
    env = os.environ | {"FOOTNOTED_HOME": f"worker-{number}"}
    worker = stack.enter_context(subprocess.Popen([*FOOTNOTED, "worker"], env=env, stderr=log))
    stack.callback(worker.kill)
    return worker


def steps_by_worker() -> list[int]:
    return [Path(f"worker-{n}.log").read_text().count("(attempt") for n in range(WORKERS)]


async def exercise(stack: ExitStack, gateways: list[Gateway], runs: int) -> Record:
    urls = [gateway.url for gateway in gateways]
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(timeout=120, limits=limits, trust_env=False) as http:
        readers = await submit(http, urls, runs)
        reading = asyncio.gather(*(reader.follow(http, urls) for reader in readers))
        while not reading.done() and not all(reader.open for reader in readers):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        began, workers = time.monotonic(), [start_worker(stack, n) for n in range(WORKERS)]
        while not reading.done() and sum(len(r.frames) for r in readers) < KILL_AT * runs:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        steps, open_at_kill = steps_by_worker(), sum(reader.open for reader in readers)
        workers[steps.index(max(steps))].kill()
        gateways[0].process.kill()
        await reading
        seconds = time.monotonic() - began
        for worker in workers:  # which stores the last of their counts
            worker.terminate()
            await asyncio.to_thread(worker.wait)
        metrics = (await http.get(f"{urls[1]}/metrics")).raise_for_status().text
    return {
        "runs": runs,
        "seconds": round(seconds, 1),
        "runs_per_minute": round(runs / seconds * 60, 1),
        "streams_open_at_the_kill": open_at_kill,
        "streams_resumed": sum(reader.connections > 1 for reader in readers),
        "events": sum(len(reader.frames) for reader in readers),
        "steps_by_worker": steps_by_worker(),
        **await asyncio.to_thread(checked, readers, metrics),
    }


def checked(readers: list[Reader], metrics: str) -> Record:
    totals, outcomes, tokens, violations = Counter[str](), Counter[str](), 0, []
    for metric in text_string_to_metric_families(metrics):
        for sample in metric.samples:
            totals[sample.name] += round(sample.value)
    with Store.open(Settings()) as store:
        for reader in readers:
            (run,) = store.runs.named(reader.task)
            outcomes[run.outcome or run.status] += 1
            tokens += run.usage.total_tokens
            stored = [frame(event) for event in store.events.after(run.job.key, limit=10_000)]
            if run.status is not Status.COMPLETED:
                violations.append(f"{reader.task}: {store.runs.report(run.job.key).error}")
            if reader.frames != [(str(n), sent.data) for n, sent in enumerate(stored, 1)]:
                violations.append(f"{reader.task}: the stream differs from the store")
    for name, true in {"runs": len(readers), "tokens": tokens}.items():
        if (told := totals[f"footnoted_{name}_total"]) != true:
            violations.append(f"the metrics give {told} {name}, not {true}")
    retried = totals["footnoted_step_retries_total"]
    return {"outcomes": outcomes, "steps_retried": retried, "violations": violations}


def store_megabytes() -> float:
    with Store.open(Settings()) as store, store.database.read() as connection:
        size = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return round(int(connection.exec_driver_sql(size).scalar_one()) / 1e6, 1)


async def benchmark(runs: int, seconds: float) -> Record:
    async with connect(Settings()) as temporal:
        os.environ["TEMPORAL_ADDRESS"] = temporal.address
        with ExitStack() as stack, measured(family) as cost:
            gateways = [stack.enter_context(running_gateway(os.environ)) for _ in range(GATEWAYS)]
            figures = await asyncio.wait_for(exercise(stack, gateways, runs), seconds)
    return figures | {
        "store_mb": store_megabytes(),
        "cpu_seconds": round(cost.cpu),
        "peak_mb": round(cost.peak_mb),
        "load_average": round(psutil.getloadavg()[1], 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--timeout", type=float, default=1800, help="seconds, for all the runs")
    options = parser.parse_args()
    unlimited = {"FOOTNOTED_RUNS_PER_KEY": "0", "FOOTNOTED_REQUESTS_PER_MINUTE": "0"}
    with running_postgres() as postgres, mock_world(CORPUS, ttft=0.3) as world:
        settings = {"FOOTNOTED_DATABASE_URL": postgres.url, "FOOTNOTED_CACHE_SECONDS": "0"}
        with installation(**world.env, **unlimited, **settings):
            figures = asyncio.run(benchmark(options.runs, options.timeout))
    print(json.dumps(figures, indent=2))
    sys.exit(bool(figures["violations"]))


if __name__ == "__main__":
    main()
