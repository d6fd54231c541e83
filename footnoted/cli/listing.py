"""What `list` and `show` print: a table of runs, one run's state, and its usage."""

import asyncio
import json
import shlex
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from footnoted.cli.terminal import (
    SERVICE_SECONDS,
    counted,
    dollars,
    inert_json,
    one_line,
    say,
    tokens,
)
from footnoted.client import ResearchClient, Run, queues
from footnoted.client.monitor import is_stuck
from footnoted.errors import FootnotedError
from footnoted.models.report import Report, Status
from footnoted.models.usage import Call, Usage
from footnoted.store import RunRecord

_COLOURS = {"completed": "green", "running": "cyan", "queued": "cyan", "failed": "red"}


async def print_runs(
    client: ResearchClient, status: Status | None, session: str | None, limit: int, *, as_json: bool
) -> None:
    records = await client.list(status=status, session=session, limit=limit)
    if await _reconcile(client, records):
        records = await client.list(status=status, session=session, limit=limit)
    states = [await _state(client, record) for record in records]
    if as_json:
        entries = list(map(_entry, records, states))
        print(inert_json(json.dumps(entries, ensure_ascii=False, indent=2)))
        return
    rows, seen = [], set()
    for record, state in zip(records, states, strict=True):
        job = record.job
        # A run is listed under its key if a newer run has taken its id, or if the id can't be
        # typed as it is shown.
        typable = one_line(job.id) == job.id and not job.id.startswith("-")
        name = job.id if typable and job.id not in seen else job.key
        seen.add(job.id)
        started = _local(record.created_at)
        question = f"[{job.kind}] " * (job.kind != "research") + one_line(job.query)
        rows.append((one_line(name), state, started, job.research_strategy, question))
    if not rows:
        say("No such runs." if status or session else 'No runs yet. Try: footnoted ask "QUESTION"')
    elif sys.stdout.isatty():
        _print_table(rows)
    else:
        print("\n".join("\t".join(row) for row in rows))
    if len(rows) == limit and (more := await client.count(status=status, session=session) - limit):
        say(f"{counted(more, 'earlier run')} not shown. Raise --limit to see more.")


def print_state(report: Report) -> None:
    """Print the state of a run that has no report, or has none yet."""
    status = report.status.name.lower()
    facts = {
        "Run": report.task_id,
        "Question": report.query,
        "Status": status if report.status.ended else f"{status} ({report.progress:.0%})",
        "Last step" if report.status.ended else "Step": report.metadata.step,
        "Cause": report.error,
        "Started": _local(report.created_at),
        "Used": tokens(report.usage.total_tokens, report.usage.cached_tokens),
    }
    if report.status is Status.PAUSED:
        facts["Go on with"] = f"footnoted resume {shlex.quote(report.task_id)}"
    for name, value in [*facts.items(), *(("Warning", w) for w in report.metadata.warnings)]:
        if value:
            print(f"{name:<11}{one_line(value)}")


def print_usage(calls: list[Call]) -> None:
    """Print what each step spent on each model, to stderr, so that a pipe gets only the report."""
    groups: dict[tuple[str, str], list[Call]] = {}
    for call in calls:
        groups.setdefault((call.step, one_line(call.model)), []).append(call)
    rows: list[tuple[str, ...]] = [
        ("Step", "Model", "Calls", "Tokens in", "Cached", "Tokens out", "Seconds", "Cost")
    ]
    for names, made in [*groups.items(), (("Total", ""), calls)]:
        used = Usage.of(made)
        numbers = (len(made), used.input_tokens, used.cached_tokens, used.output_tokens)
        counts = (f"{number:,}" for number in numbers)
        seconds = f"{sum(call.seconds for call in made):.1f}"
        rows.append((*names, *counts, seconds, dollars(used.estimated_cost)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, "<<>>>>>>", widths, strict=True)
        say("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells))


async def _reconcile(client: ResearchClient, records: Sequence[RunRecord]) -> bool:
    """Ask Temporal about the unfinished runs on shared queues. Return whether there are any."""
    shared = [r for r in records if not r.status.ended and not queues.is_private(r.task_queue)]
    try:
        async with asyncio.timeout(SERVICE_SECONDS):
            for record in shared:
                # A queued run that this Temporal lacks may be another's, and must not be started.
                if await (await client.backend.temporal()).describe(record):
                    await Run(client.backend, record).reconcile()
    except (FootnotedError, TimeoutError) as error:
        say(f"Warning: unfinished runs are as last stored. {str(error) or 'Temporal is slow.'}")
    return bool(shared)


async def _state(client: ResearchClient, record: RunRecord) -> str:
    if is_stuck(record):
        return "stuck"
    if record.outcome and record.outcome != "complete":
        return record.outcome.replace("_", " ")
    active = record.status in (Status.QUEUED, Status.RUNNING)
    if active and await client.backend.lacks_worker(record.task_queue):
        return "interrupted"
    return record.status.name.lower()


def _entry(record: RunRecord, state: str) -> dict[str, Any]:
    job = record.job
    return {
        "task_id": job.id,
        "key": job.key,
        "kind": job.kind,
        "query": job.query,
        "research_strategy": job.research_strategy,
        "session_id": job.session_id,
        "forked_from": job.forked_from and job.forked_from.model_dump(),
        "state": state,
        **record.model_dump(mode="json", exclude={"job"}),
    }


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _print_table(rows: list[tuple[str, str, str, Any, str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    fixed = (Column(name, no_wrap=True) for name in ("ID", "Status", "Started", "Strategy"))
    question = Column("Question", no_wrap=True, ratio=1)
    table = Table(*fixed, question, box=None, pad_edge=False, expand=True)
    for name, state, *rest in rows:
        table.add_row(Text(name), Text(state, _COLOURS.get(state, "yellow")), *map(Text, rest))
    Console().print(table)
