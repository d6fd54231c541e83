"""The work of `replay`, and what it prints."""

import asyncio
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from temporalio.client import WorkflowHistory

from footnoted.cli import terminal
from footnoted.cli.terminal import counted, inert, one_line
from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.temporal.codec import data_converter, decoded
from footnoted.temporal.failing_tasks import recorded_failure
from footnoted.temporal.replay import histories as history_files
from footnoted.temporal.replay.divergence import Divergence, replay
from footnoted.temporal.replay.timeline import Span, timeline

# `--all` replays histories in batches of about this many events, to bound its memory.
EVENTS_AT_ONCE = 50_000
_ROW = "{:>4} {:>8} {:>8} {:>5} {:>8} {:>7} {:>8}  {}"
_ADVICE = "Gate the change with workflow.patched, or let the open runs end before you deploy."
_ERROR_ADVICE = "Mend the code: an open run makes no progress while its workflow raises an error."


@dataclass(frozen=True)
class OutputOptions:
    prompts: bool
    steps: list[int]
    as_json: bool


def load_histories(given: Sequence[str], save: Path | None) -> list[WorkflowHistory]:
    """Load the histories of the given runs and files. Only a run opens Temporal and the store.

    They are saved as Temporal holds them, and returned decoded.
    """
    found: dict[str, WorkflowHistory] = {}
    for name in given:
        # Unlike pathlib, os.path does not raise an error for a name that is too long.
        is_file = os.path.isfile(name) or name.lower().endswith(".json")  # noqa: PTH113
        read = history_files.load(Path(name)) if is_file else terminal.run(_fetch(name))
        found |= {history.run_id: history for history in read}
    histories = list(found.values())
    if save:
        history_files.save(histories, save.expanduser())
        terminal.say(f"Saved {save}")
    return terminal.run(_decoded(histories))


def replay_one(histories: Sequence[WorkflowHistory], code: Path, options: OutputOptions) -> bool:
    """Print the timeline and the verdict. Return whether the code agrees with the histories."""
    spans = timeline(histories)
    # Each write to the event log is a local step too. These are left out, or they would bury the
    # other steps.
    rows = [row for span in spans for row in span.walk() if row[1].name != "announce"]
    if unknown := [number for number in options.steps if not 1 <= number <= len(rows)]:
        raise UsageError(f"--step: there is no step {unknown[0]}. Choose from 1 to {len(rows)}.")
    chosen = {
        number: span
        for number, (_, span) in enumerate(rows, 1)
        if number in options.steps or (options.prompts and _calls_a_model(span))
    }
    details = _details(chosen)
    if not options.as_json:
        _print_timeline(rows)
        for detail in details:
            _print_detail(detail)
    given = {history.workflow_id for history in histories}
    if absent := {span.workflow_id for _, span in rows} - given:
        terminal.say(f"Not replayed, for want of their histories: {', '.join(sorted(absent))}")
    # A failed task leaves none of its local steps in the history, so a replay may stop short of it.
    for history in histories:
        if failure := recorded_failure(history):
            terminal.say(f"The last task of {history.workflow_id} failed with {failure}")
    more = {"timeline": [span.model_dump(mode="json") for span in spans], "steps": details}
    return _verdict(len(histories), replay(histories, code), more, as_json=options.as_json)


async def replay_all(code: Path, *, as_json: bool) -> bool:
    from footnoted.temporal.connection import connect

    batch: list[WorkflowHistory] = []
    count, events, found = 0, 0, []
    async with connect(Settings.load()) as service:
        async for history in history_files.retained(service.client):
            if events >= EVENTS_AT_ONCE:
                found += await asyncio.to_thread(replay, batch, code)
                terminal.say(f"Replayed {count:,} so far")
                batch, events = [], 0
            batch.append(await decoded(history, service.client.data_converter))
            count, events = count + 1, events + len(history.events)
        if batch:
            found += await asyncio.to_thread(replay, batch, code)
    return _verdict(count, found, {}, as_json=as_json)


async def _decoded(histories: Sequence[WorkflowHistory]) -> list[WorkflowHistory]:
    converter = data_converter(Settings.load())
    return [await decoded(history, converter) for history in histories]


async def _fetch(id: str) -> list[WorkflowHistory]:
    """Fetch a run's histories, or those of any workflow with this id.

    Temporal also has workflows that the store lacks: child workflows, other people's runs, and runs
    whose input was refused.
    """
    from footnoted.client import ResearchClient

    async with ResearchClient.connect(worker=False) as client:
        runs = client.backend.store.runs
        named = await asyncio.to_thread(runs.named, id)
        temporal = await client.backend.temporal()
        if named:
            return await history_files.fetch_raw(temporal, named[0])
        return await history_files.fetch_workflow(temporal.service.client, id)


def _calls_a_model(span: Span) -> bool:
    """Return whether the step called a model, or may have tried to.

    The history names no model for a call that failed, but that call's prompt matters most.
    """
    may_ask = span.kind == "activity" and isinstance(span.input, dict) and "asking" in span.input
    return bool(span.model) or (may_ask and span.status != "completed")


def _details(chosen: dict[int, Span]) -> list[dict[str, Any]]:
    """Return each step's prompts and replies from the store, or else its input and result."""
    if not chosen:
        return []
    from footnoted.store import Store

    details = []
    with Store.open(Settings.load()) as store:
        for number, span in chosen.items():
            job = span.input.get("job", {}) if isinstance(span.input, dict) else {}
            kept = store.transcripts.of(job.get("key", ""), span.identity)
            detail: dict[str, Any] = {"step": number, "name": span.name, "summary": span.summary}
            if kept:
                detail["attempts"] = [{"attempt": n, **t.model_dump()} for n, t in kept.items()]
            else:
                detail |= {"input": span.input, "result": span.result}
                if _calls_a_model(span):
                    detail["note"] = "This store has no prompt for it. The history has this."
            details.append(detail)
    return details


def _print_timeline(rows: Sequence[tuple[int, Span]]) -> None:
    began = rows[0][1].start
    print(_ROW.format("#", "Start", "Seconds", "Tries", "In", "Out", "Cost", "Step"))
    for number, (depth, span) in enumerate(rows, 1):
        seconds = f"{(span.end - span.start).total_seconds():.2f}" if span.end else ""
        cost = "unknown" if span.cost is None else terminal.dollars(span.cost)
        paid = (f"{span.input_tokens:,}", f"{span.output_tokens:,}", cost)
        print(
            _ROW.format(
                number,
                f"{(span.start - began).total_seconds():.2f}",
                seconds,
                span.attempts if span.kind in ("activity", "local") and span.end else "",
                *(paid if span.input_tokens or span.output_tokens else ("", "", "")),
                "  " * depth + _label(span),
            ),
            flush=True,
        )


def _label(span: Span) -> str:
    name = {"workflow": span.workflow_id, "signal": f"signal {span.name}"}.get(span.kind, span.name)
    state = None if span.status == "completed" else span.status.replace("_", " ")
    waits = (f"waited {wait.seconds:.0f} s: {wait.cause}" for wait in span.waits)
    notes = "; ".join(one_line(n, 120) for n in (span.model, state, span.error, *waits) if n)
    label = " · ".join(one_line(part, 60) for part in (name, span.summary) if part)
    return f"{label} [{notes}]" if notes else label


def _print_detail(detail: dict[str, Any]) -> None:
    lines = [f"\n=== Step {detail['step']}: {detail['name']} {detail['summary']}".rstrip()]
    for each in detail.get("attempts", ()):
        for part in ("system", "prompt", "reply"):
            lines += [f"--- Attempt {each['attempt']}: {part}", each[part] or "(none)"]
    if "note" in detail:
        lines.append(detail["note"])
    for part in ("input", "result"):
        if part in detail:
            lines += [f"--- {part.title()}", json.dumps(detail[part], indent=2, ensure_ascii=False)]
    print(inert("\n".join(lines)), flush=True)


def _verdict(count: int, found: list[Divergence], more: dict[str, Any], *, as_json: bool) -> bool:
    diverged = [each.model_dump() for each in found if not each.raised]
    raised = [each.model_dump() for each in found if each.raised]
    if as_json:
        verdict = {"replayed": count, "divergences": diverged, "errors": raised}
        print(terminal.inert_json(json.dumps(verdict | more, indent=2, ensure_ascii=False)))
    elif found:
        parts = [f"{len(diverged):,} diverged. {_ADVICE}"] * bool(diverged)
        parts += [f"{len(raised):,} raised an error. {_ERROR_ADVICE}"] * bool(raised)
        summary = f"Replayed {counted(count, 'workflow')}: {' '.join(parts)}"
        print(inert("\n".join([*map(str, found), summary])))
    else:
        print(f"Replayed {counted(count, 'workflow')}: no divergence.")
    return not found
