"""Runs against a failing world, while the worker and the Temporal server are killed at random.

    python bench/chaos.py [--runs 100] [--kills 50] [--seed 1]

It prints its figures as JSON, and exits with 1 if a promise was broken. The seed fixes the
questions, the faults and the planned moments; the timing of processes is not reproducible.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import psutil
from chaos_checks import Witnessed, finished_calls, violations
from harness import ROOT, Record, World, family, installation, measured, mock_world, records

from footnoted import ResearchClient
from footnoted.errors import FootnotedError
from footnoted.models.event import Event
from footnoted.temporal.connection import worker_process
from footnoted.temporal.embedded.server import Server
from footnoted.temporal.executions import Unreachable
from footnoted.temporal.replay.divergence import replay
from footnoted.temporal.replay.histories import fetch, save
from footnoted.temporal.replay.timeline import timeline

LAST_KILL = 0.9  # of all the work, so that the last one still has runs to hit


@dataclass
class Follower:
    """Submits one question and reads its events, coming back whenever the server is away."""

    id: str
    question: str
    strategy: str
    events: list[Event] = field(default_factory=list)
    progress: float = 0

    async def follow(self, client: ResearchClient, slots: asyncio.Semaphore) -> None:
        async with slots:
            while self.progress < 1:
                try:
                    await self._go_on(client)
                except FootnotedError as error:
                    if not isinstance(error.__cause__ or error, Unreachable):
                        raise
                    await asyncio.sleep(1)

    async def _go_on(self, client: ResearchClient) -> None:
        if not client.backend.store.runs.named(self.id):
            await client.submit(self.question, id=self.id, strategy=self.strategy)
        async for event in (await client.get(self.id)).events(len(self.events)):
            self.events.append(event)
            self.progress = max(self.progress, event.payload.get("progress", 0))
        self.progress = 1


class Chaos:
    def __init__(self, options: argparse.Namespace, world: World, client: ResearchClient) -> None:
        self._options, self._world, self._client = options, world, client
        self._rng = random.Random(options.seed)
        titles = [document["title"] for document in records(options.corpus)]
        self.followers = [
            Follower(
                f"run-{n}",
                f"{self._rng.choice(titles)}: what is known? (case {n})",
                self._rng.choice(["quick", "quick", "standard"]),
            )
            for n in range(options.runs)
        ]
        self.kills = Counter[str]()

    async def work_and_kill(self) -> None:
        """Each kill comes at a random point of the progress, once work has gone on again."""
        settings, rng = self._client.backend.settings, self._rng
        server = Server(settings.home.resolve() / "temporal")
        moments = sorted(rng.uniform(0, LAST_KILL) for _ in range(self._options.kills))
        both = ["worker and server"]
        victims = both if self._options.victims == "both" else [*both, "worker", "server"]
        while True:
            async with worker_process(settings, settings.task_queue, show_log=True) as worker:
                victim = ""
                while "worker" not in victim:
                    await asyncio.to_thread(self._set_faults, rng.random() < 0.5)
                    await self._until(moments.pop(0) if moments else 2)
                    await asyncio.sleep(rng.random())
                    victim = rng.choice(victims)
                    doomed = server.processes() if "server" in victim else []
                    _kill(doomed + ([psutil.Process(worker.pid)] if "worker" in victim else []))
                    self.kills[victim] += any(each.progress < 1 for each in self.followers)
                    print(f"Kill {self.kills.total()}: {self._done():.0%} done", file=sys.stderr)

    def _set_faults(self, drip: bool) -> None:
        self._world.faults(
            rate_429=0.3,
            rate_500=0.1,
            retry_after=self._options.retry_after,
            kinds="chat search page",
            hang_pages=2,
            drip=drip,
            seed=self._rng.randrange(2**32),
        )

    async def _until(self, share: float) -> None:
        before = self._done()
        while self._done() < share or self._done() == before:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def _done(self) -> float:
        return sum(each.progress for each in self.followers) / len(self.followers)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def witnessed(client: ResearchClient, follower: Follower) -> Witnessed:
    store, temporal = client.backend.store, await client.backend.temporal()
    [record] = store.runs.named(follower.id)
    closed = await temporal.closes_within(record, 60)
    histories = await fetch(temporal, record)
    return Witnessed(
        report=store.runs.report(record.job.key),
        closed=closed,
        stored=store.events.after(record.job.key, limit=10**6),
        followed=follower.events,
        histories=histories,
        spans=[span for top in timeline(histories) for _, span in top.walk()],
    )


async def survive(options: argparse.Namespace, world: World) -> Record:
    began = datetime.now(UTC)
    world.reset()  # its log counts seconds from here
    async with ResearchClient.connect(worker=False) as client:
        await client.backend.temporal()
        chaos, slots = Chaos(options, world, client), asyncio.Semaphore(options.at_once)
        killing = asyncio.create_task(chaos.work_and_kill())
        following = asyncio.gather(*(each.follow(client, slots) for each in chaos.followers))
        try:
            with suppress(TimeoutError):  # the checks then name the runs that are stuck
                await asyncio.wait_for(following, options.timeout)
            started = [f for f in chaos.followers if client.backend.store.runs.named(f.id)]
            runs = [await _patiently(client, follower) for follower in started]
        finally:
            killing.cancel()
            with suppress(asyncio.CancelledError):
                await killing
    stats = world.stats()
    broken = [text for run in runs for text in violations(run, stats["log"], began)]
    broken += [f"{each.id} never started" for each in chaos.followers if each not in started]
    histories = [history for run in runs for history in run.histories]
    broken += map(str, await asyncio.to_thread(replay, histories))
    if options.keep:
        _keep(runs, stats["log"], options.keep)
    outcomes = Counter(run.report.metadata.outcome or "none" for run in runs)
    return {
        "runs": len(runs),
        "kills": chaos.kills,
        "outcomes": outcomes,
        "calls": stats["calls"],
        "refusals": stats["errors"],
        "finished_model_calls": sum(len(finished_calls(run, stats["log"])) for run in runs),
        "reported_tokens": sum(run.report.usage.total_tokens for run in runs),
        "tokens_with_interrupted_calls": sum(stats["tokens"].values()),
        "histories_replayed": len(histories),
        "violations": broken,
    }


def _keep(runs: list[Witnessed], log: list[Record], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "calls.json").write_text(json.dumps(log))
    for run in runs:
        save(run.histories, folder / f"{run.report.task_id}.json")
        lines = "".join(f"{each.model_dump_json()}\n" for each in (*run.stored, run.report))
        (folder / f"{run.report.task_id}.jsonl").write_text(lines, encoding="utf-8")


def _absolute(name: str) -> Path:
    return Path(name).resolve()


async def _patiently(client: ResearchClient, follower: Follower) -> Witnessed:
    """The last kill may have come as the last run ended."""
    deadline = time.monotonic() + 60
    while True:
        try:
            return await witnessed(client, follower)
        except FootnotedError:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--runs", type=int, default=100)
    add("--kills", type=int, default=50)
    add("--victims", choices=["both", "any"], default="both", help="any: also one of the two alone")
    add("--at-once", type=int, default=20)
    add("--retry-after", type=float, default=1, help="seconds that a 429 asks for")
    add("--timeout", type=float, default=3600, help="seconds after which a run is stuck")
    add("--seed", type=int, default=1)
    add(
        "--corpus",
        type=_absolute,
        default=ROOT / "tests/support/corpus.jsonl",
    )
    add("--keep", type=_absolute, help="a folder for the histories, events, reports and calls")
    options = parser.parse_args()
    # A cache would hide a call that is made again.
    uncached = {f"FOOTNOTED_{kind}CACHE_SECONDS": "0" for kind in ("", "SEARCH_", "PAGE_")}
    with (
        mock_world(options.corpus, ttft=0.5, rate=400, page_latency=0.05) as world,
        installation(**world.env, **uncached),
        measured(lambda: family(without=world.pid)) as cost,
    ):
        figures = asyncio.run(survive(options, world))
    print(json.dumps(figures | {"seconds": round(cost.seconds), "cpu": round(cost.cpu)}, indent=2))
    sys.exit(bool(figures["violations"]))


if __name__ == "__main__":
    main()
