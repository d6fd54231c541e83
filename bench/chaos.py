"""Runs against a failing world, through outages and kills of the worker and the Temporal server.

    python bench/chaos.py [--runs 100] [--kills 20] [--outages 2] [--postgres | --disk FOLDER]

Every run has `--on-fault pause`, is resumed whenever it pauses, and must end `complete`.
It prints its figures as JSON, and exits with 1 if a promise was broken. The seed fixes the
questions, the faults and the planned moments; the timing of processes is not reproducible.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from asyncio import FIRST_COMPLETED
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil
from chaos_checks import Witnessed, finished_calls, paid_again, violations
from harness import ROOT, Record, family, installation, measured, mock_world, records
from outages import KINDS, Outages

from footnoted import ResearchClient
from footnoted.errors import FootnotedError, Unavailable
from footnoted.models.event import Event, EventType
from footnoted.temporal.connection import worker_process
from footnoted.temporal.embedded.server import Server
from footnoted.temporal.replay.divergence import replay
from footnoted.temporal.replay.histories import fetch, save
from footnoted.temporal.replay.timeline import timeline
from tests.support.services import running_postgres

LAST_KILL = 0.9  # of all the work, so that the last one still has runs to hit
RESUME_SECONDS = 3


@dataclass
class Follower:
    """Submits one question and reads its events, coming back whenever the server is away."""

    name: str
    question: str
    strategy: str
    id: str = ""  # empty until the run has been submitted
    events: list[Event] = field(default_factory=list)
    progress: float = 0
    pauses: int = 0

    async def follow(self, client: ResearchClient, slots: asyncio.Semaphore) -> None:
        async with slots:
            while self.progress < 1:
                try:
                    await self._go_on(client)
                except FootnotedError as error:
                    if not any(isinstance(each, Unavailable) for each in (error, error.__cause__)):
                        raise
                    await asyncio.sleep(1)

    async def _go_on(self, client: ResearchClient) -> None:
        run = await client.submit(
            self.question, idempotency_key=self.name, strategy=self.strategy, on_fault="pause"
        )
        self.id = run.id
        async for event in run.events(len(self.events)):
            self.events.append(event)
            self.progress = max(self.progress, event.payload.get("progress", 0))
        if self.events and self.events[-1].type is EventType.STREAM_END:
            self.progress = 1
        else:
            self.pauses += 1
            await asyncio.sleep(RESUME_SECONDS)
            await run.resume()


class Chaos:
    def __init__(
        self, options: argparse.Namespace, outages: Outages, client: ResearchClient
    ) -> None:
        self._options, self._outages, self._client = options, outages, client
        self._world = outages.world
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
        self.blows = Counter[str]()
        self.killed_at: list[datetime] = []

    async def work_and_break(self) -> None:
        """Each kill or outage comes at a random point of the progress, once work has gone on."""
        settings, rng = self._client.backend.settings, self._rng
        server = Server(settings.home.resolve() / "temporal")
        plan = self._plan()
        while True:
            async with worker_process(settings, settings.task_queue, show_log=True) as worker:
                blow, process = "", psutil.Process(worker.pid)
                self._died = asyncio.create_task(worker.died())
                while "worker" not in blow:
                    await asyncio.to_thread(self._set_faults, rng.random() < 0.5)
                    moment, blow = plan.pop(0) if plan else (2, "")
                    await self._until(moment)
                    await asyncio.sleep(rng.random())
                    print(f"{self._done():.0%} done. Now: {blow}", file=sys.stderr)
                    self.blows[blow] += any(each.progress < 1 for each in self.followers)
                    if blow in KINDS:
                        await self._outage(blow, process)
                    else:
                        _kill(server.processes() * ("server" in blow))
                        _kill([process] * ("worker" in blow))
                self._died.cancel()
                self.killed_at.append(datetime.now(UTC))

    def _plan(self) -> list[tuple[float, str]]:
        options, rng = self._options, self._rng
        both = ["worker and server"]
        victims = both if options.victims == "both" else [*both, "worker", "server"]
        absent = "disk" if options.postgres else "postgres"
        kinds = [kind for kind in options.kinds if kind != absent]
        blows = [*rng.choices(victims, k=options.kills), *kinds * options.outages]
        return sorted((rng.uniform(0, LAST_KILL), blow) for blow in blows)

    async def _outage(self, kind: str, worker: psutil.Process) -> None:
        shortest, longest = self._options.outage_seconds
        is_fixed = kind == "sleep"
        seconds = (shortest + longest) / 2 if is_fixed else self._rng.uniform(shortest, longest)
        with ExitStack() as outage:
            await asyncio.to_thread(outage.enter_context, self._outages.of(kind, worker))
            await asyncio.sleep(seconds)
            await asyncio.to_thread(outage.close)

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
        while self._done() < share or self._done() == before:
            if self._died.done():
                raise RuntimeError(self._died.result())
            await asyncio.sleep(0.05)

    def _done(self) -> float:
        return sum(each.progress for each in self.followers) / len(self.followers)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def witnessed(client: ResearchClient, id: str, followed: list[Event]) -> Witnessed:
    store, temporal = client.backend.store, await client.backend.temporal()
    [record] = store.runs.named(id)
    closed = await temporal.closes_within(record, 60)
    histories = await fetch(temporal, record)
    return Witnessed(
        report=store.runs.report(record.job.key),
        closed=closed,
        stored=store.events.after(record.job.key, limit=10**6),
        followed=followed,
        histories=histories,
        spans=[span for top in timeline(histories) for _, span in top.walk()],
    )


async def survive(options: argparse.Namespace, outages: Outages) -> Record:
    began, world = datetime.now(UTC), outages.world
    world.reset()  # its log counts seconds from here
    async with ResearchClient.connect(worker=False) as client:
        await client.backend.temporal()
        chaos, slots = Chaos(options, outages, client), asyncio.Semaphore(options.at_once)
        killing = asyncio.create_task(chaos.work_and_break())
        followers = [asyncio.create_task(each.follow(client, slots)) for each in chaos.followers]
        following = asyncio.gather(*followers)
        try:
            # After a timeout, the checks name the runs that are stuck.
            both: list[asyncio.Future[Any]] = [following, killing]
            done, _ = await asyncio.wait(both, timeout=options.timeout, return_when=FIRST_COMPLETED)
            for each in done:
                each.result()
            started = [f for f in chaos.followers if f.id]
            runs = [await _patiently(client, follower) for follower in started]
        finally:
            for task in (killing, *followers):
                task.cancel()
            with suppress(asyncio.CancelledError):
                await killing
    stats = world.stats()
    kills = [(moment - began).total_seconds() for moment in chaos.killed_at]
    broken = [text for run in runs for text in violations(run, stats["log"], began, kills)]
    broken += [f"{each.name} never started" for each in chaos.followers if each not in started]
    histories = [history for run in runs for history in run.histories]
    broken += map(str, await asyncio.to_thread(replay, histories))
    if options.keep:
        _keep(runs, stats["log"], options.keep)
    outcomes = Counter(run.report.metadata.outcome or "none" for run in runs)
    return {
        "runs": len(runs),
        "kills_and_outages": chaos.blows,
        "outcomes": outcomes,
        "pauses": sum(each.pauses for each in chaos.followers),
        "calls_reported_lost": sum(len(run.report.metadata.lost_calls) for run in runs),
        "replies_ended_at_a_kill": sum(len(paid_again(run, stats["log"])) for run in runs),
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
            return await witnessed(client, follower.id, follower.events)
        except FootnotedError:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--runs", type=int, default=100)
    add("--kills", type=int, default=20)
    add("--outages", type=int, default=2, help="of each kind")
    add("--kinds", nargs="+", choices=KINDS, default=KINDS)
    add("--outage-seconds", type=float, nargs=2, default=[30, 90], help="a sleep lasts the mean")
    add("--postgres", action="store_true", help="keep the store there, and stop it, not the disk")
    add("--disk", type=_absolute, help="a small file system for the home, which is filled up")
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
    with ExitStack() as stack:
        variables = {"FOOTNOTED_CACHE_SECONDS": "0"}  # A cache would hide a repeated call.
        postgres = stack.enter_context(running_postgres()) if options.postgres else None
        if postgres:
            variables["FOOTNOTED_DATABASE_URL"] = postgres.url
        if options.disk:
            home = tempfile.TemporaryDirectory(dir=options.disk, ignore_cleanup_errors=True)
            variables["FOOTNOTED_HOME"] = stack.enter_context(home)
        world = stack.enter_context(
            mock_world(options.corpus, ttft=0.5, rate=400, page_latency=0.05)
        )
        stack.enter_context(installation(**world.env, **variables))
        cost = stack.enter_context(measured(lambda: family(without=world.pid)))
        figures = asyncio.run(survive(options, Outages(world, postgres, options.disk)))
    print(json.dumps(figures | {"seconds": round(cost.seconds), "cpu": round(cost.cpu)}, indent=2))
    sys.exit(bool(figures["violations"]))


if __name__ == "__main__":
    main()
