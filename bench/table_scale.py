"""Fills in a small and a large table against the mock world, while workers are killed at random.

    python bench/table_scale.py [--rows 100 1000] [--rows-per-kill 50] [--seed 1]

No row may be lost, no finished call repeated, and no history near Temporal's limits. Time and peak
memory may grow no faster than the rows. It prints its figures as JSON, and exits with 1 if a check
fails. The seed fixes the corpus and the rows at which kills come, but not the timing of processes.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
from chaos import witnessed
from chaos_checks import (
    Witnessed,
    finished_at,
    finished_calls,
    flaws_in_paying,
    paid_again,
    query_of,
)
from harness import Record, World, family, installation, measured, mock_world

from footnoted import ResearchClient
from footnoted.client.run import Run
from footnoted.models.event import Event, EventType
from footnoted.models.names import WorkflowName
from footnoted.temporal.connection import worker_process
from footnoted.temporal.embedded.server import Server

# Temporal warns at these sizes. It ends a workflow at 51,200 events or 50 MB.
WARNING_EVENTS, WARNING_MB = 10_240, 10
COLUMNS = [
    {"name": "Revenue", "type": "number"},
    {"name": "Employees", "type": "integer"},
    {"name": "Head office"},
]
_NAME = re.compile(r"Firm(\d+)")
_TOWNS = ("Bergen", "Cork", "Gdansk", "Leith", "Nantes", "Porto", "Turku", "Vigo")


def name_of(number: int) -> str:
    return f"Firm{number:04}"


def write_corpus(file: Path, rows: int, seed: int) -> None:
    """Write a page of about 500 words for each row, with the three facts among others."""
    rng = random.Random(seed)
    with file.open("w", encoding="utf-8") as lines:
        for name in map(name_of, range(1, rows + 1)):
            paragraphs = [
                f"The revenue of {name} was {rng.randint(2, 900)} million euros in 2024.",
                f"{name} has {rng.randint(10, 9000)} employees.",
                f"The head office of {name} is in {rng.choice(_TOWNS)}.",
                *(
                    f"In {year}, {name} delivered {rng.randint(5, 500)} orders to customers in "
                    f"{rng.choice(_TOWNS)}, and {rng.randint(1, 30)} percent of them came late."
                    for year in range(2000, 2025)
                ),
            ]
            rng.shuffle(paragraphs)
            print(
                json.dumps({"id": name, "title": name, "text": "\n\n".join(paragraphs)}), file=lines
            )


class Trial:
    """One table, with its follower and the workers that are killed under it."""

    def __init__(self, client: ResearchClient, rows: int, options: argparse.Namespace) -> None:
        self._client, self._rows, self._options = client, rows, options
        self._server = Server(client.backend.settings.home.resolve() / "temporal").processes()
        self._worker: int | None = None
        self._rows_ended = 0
        self.events: list[Event] = []
        self.killed_at: list[datetime] = []

    def processes(self) -> list[psutil.Process]:
        return [psutil.Process(), *self._server, *(family(self._worker) if self._worker else [])]

    async def submit(self) -> Run:
        return await self._client.table(
            "Firms",
            rows=list(map(name_of, range(1, self._rows + 1))),
            columns=COLUMNS,
            max_concurrent_agents=self._options.at_once,
        )

    async def follow(self, run: Run) -> None:
        async for event in run.events():
            self.events.append(event)
            self._rows_ended += event.type is EventType.AGENT_COMPLETED

    async def work_and_kill(self) -> None:
        """Each kill comes up to a second after a random row has ended, with others under way."""
        settings, rng = self._client.backend.settings, random.Random(self._options.seed)
        possible = range(1, max(self._rows - 2 * self._options.at_once, 1))
        kills = min(self._rows // self._options.rows_per_kill, len(possible))
        for moment in (*sorted(rng.sample(possible, kills)), self._rows + 1):
            async with worker_process(settings, settings.task_queue, show_log=True) as worker:
                self._worker, before = worker.pid, self._rows_ended
                died = asyncio.create_task(worker.died())
                while self._rows_ended < max(moment, before + 1):
                    if (await asyncio.wait([died], timeout=0.05))[0]:
                        raise RuntimeError(died.result())
                await asyncio.sleep(rng.random())
                died.cancel()
                psutil.Process(worker.pid).kill()
                self.killed_at.append(datetime.now(UTC))
                print(f"Killed the worker at row {self._rows_ended}", file=sys.stderr)


async def fill(world: World, rows: int, options: argparse.Namespace) -> Record:
    began = datetime.now(UTC)
    world.reset()  # Its log counts seconds from here.
    async with ResearchClient.connect(worker=False) as client:
        await client.backend.temporal()
        trial = Trial(client, rows, options)
        killing = asyncio.create_task(trial.work_and_kill())
        try:
            with measured(trial.processes) as cost:
                run = await trial.submit()
                both = [asyncio.create_task(trial.follow(run)), killing]
                ended, _ = await asyncio.wait(
                    both, timeout=options.timeout, return_when=asyncio.FIRST_COMPLETED
                )
            for task in ended:
                task.result()
            seen = await witnessed(client, run.id, trial.events)
        finally:
            killing.cancel()
            with suppress(asyncio.CancelledError):
                await killing
    kills = [(moment - began).total_seconds() for moment in trial.killed_at]
    spent = {"seconds": cost.seconds, "cpu_seconds": cost.cpu, "peak_mb": cost.peak_mb}
    figures = {"rows": rows, "kills": len(kills)} | {k: round(v, 1) for k, v in spent.items()}
    return figures | checked(seen, rows, world.stats()["log"], began, kills)


def checked(
    run: Witnessed, rows: int, log: list[Record], began: datetime, kills: list[float]
) -> Record:
    events = max(len(history.events) for history in run.histories)
    size = max(sum(event.ByteSize() for event in history.events) for history in run.histories) / 1e6
    broken = [
        *lost_rows(run, rows),
        *flaws_in_paying(run, log, began, kills),
        *repeated_searches(run, log, began),
    ]
    if events > WARNING_EVENTS or size > WARNING_MB:
        broken.append(f"a history has {events} events or {size:.1f} MB")
    steps, calls = {span.identity for span in run.spans}, [c for c in log if c["kind"] == "chat"]
    broken += [f"no step made the call {c['caller']}" for c in calls if c["caller"] not in steps]
    # These replies had been sent, but not yet stored, when their worker was killed.
    unstored = [
        min((k for k in kills if k > c["start"] - 1), default=0) - c["start"] - c["seconds"]
        for c in paid_again(run, log)
    ]
    return {
        "histories": len(run.histories),
        "largest_history_events": f"{events} of 51200",
        "largest_history_mb": f"{size:.2f} of 50",
        "finished_model_calls": len(finished_calls(run, log)),
        "calls_cut_off_by_a_kill": sum(not call["answered"] for call in calls),
        "replies_ended_at_a_kill": len(unstored),
        "most_seconds_before_the_kill": round(max([0, *unstored]), 2),
        "calls_reported_lost": len(run.report.metadata.lost_calls),
        "violations": broken,
    }


def lost_rows(run: Witnessed, rows: int) -> Iterator[str]:
    if not (run.closed and (table := run.report.metadata.table)):
        yield f"the table is {run.report.status}: {run.report.error or run.report.metadata.step}"
        return
    if [row.name for row in table.rows] != list(map(name_of, range(1, rows + 1))):
        yield "the rows are not those that were given"
    if run.followed != run.stored:
        yield "a client that followed the table saw other events than are stored"
    children = Counter(span.workflow_id for span in run.spans if span.name == WorkflowName.ROW)
    asked = {span.workflow_id for span in run.spans if span.model}
    for row in table.rows:
        id = f"{run.report.task_id}/{row.agent_id}"
        left_out = any(
            c.empty in ("failed", "budget", "finished_early") for c in row.cells.values()
        )
        if row.status != "done" or len(row.cells) != len(COLUMNS) or left_out or id not in asked:
            yield f"{row.name} was not filled in: {row.status}, {row.error}"
        if children[id] != 1:
            yield f"{row.name} had {children[id]} workflows"


def repeated_searches(run: Witnessed, log: list[Record], began: datetime) -> Iterator[str]:
    """A search may be made again only if its row has finished no step since it was first made."""
    ends, by_row = finished_at(run, began), defaultdict[str, list[float]](list)
    for span in run.spans:
        if span.identity in ends:
            by_row[span.workflow_id].append(ends[span.identity])
    first: dict[str, float] = {}
    for call in (call for call in log if call["kind"] == "search"):
        since = first.setdefault(query := query_of(call), call["start"])
        if named := _NAME.match(query):
            steps = by_row[f"{run.report.task_id}/row-{int(named[1])}"]
            if any(since < end < call["start"] for end in steps):
                yield f"the finished search {query!r} was made again"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rows", type=int, nargs="+", default=[100, 1000], help="of each table")
    add("--rows-per-kill", type=int, default=50)
    add("--at-once", type=int, default=10, help="rows side by side")
    add("--timeout", type=float, default=7200, help="seconds after which a table is stuck")
    add("--seed", type=int, default=1)
    options, tables = parser.parse_args(), list[Record]()
    with tempfile.TemporaryDirectory() as scratch:
        write_corpus(corpus := Path(scratch, "corpus.jsonl"), max(options.rows), options.seed)
        with mock_world(corpus, ttft=0.5, rate=400, page_latency=0.05) as world:
            for rows in sorted(options.rows):
                # A cache would hide a repeated call.
                with installation(**world.env, FOOTNOTED_CACHE_SECONDS="0"):
                    tables.append(asyncio.run(fill(world, rows, options)))
    few, many = tables[0], tables[-1]
    growth = {name: round(many[name] / few[name], 2) for name in ("rows", "seconds", "peak_mb")}
    broken = [
        f"{name} grew faster than the rows" for name in growth if growth[name] > growth["rows"]
    ]
    print(json.dumps({"tables": tables, "growth": growth, "violations": broken}, indent=2))
    sys.exit(bool(broken) or any(table["violations"] for table in tables))


if __name__ == "__main__":
    main()
