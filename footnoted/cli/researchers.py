"""What `show` prints of a run's researchers: what they read, and why."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from footnoted.cli.progress import FIRST_SEARCH, Progress, SubTaskProgress
from footnoted.cli.terminal import inert_json, one_line, say
from footnoted.client import ResearchClient
from footnoted.models.event import Event, EventType
from footnoted.render.reading import reading, why

_TURNS = (EventType.TOOL_INVOKED, EventType.TOOL_OBSERVATION)
_RESEARCH = (EventType.DELEGATION, EventType.AGENT_STARTED, *_TURNS, EventType.AGENT_COMPLETED)


async def research_events(client: ResearchClient, id: str) -> list[Event]:
    key = (await client.get(id)).job.key
    return await asyncio.to_thread(client.backend.store.events.of_types, key, _RESEARCH)


def print_latest(events: Sequence[Event]) -> None:
    """Print what each researcher is doing now."""
    tasks = _replayed(events).subtasks.values()
    if tasks:
        print("\nResearchers")
    for task in tasks:
        idle = "starting" if task.state == "working" else "waiting"
        print(f"  {task.name}: {task.doing or idle}")
        if task.why:
            print(f"    Why: {task.why}")


def print_all(events: Sequence[Event], *, as_json: bool) -> None:
    """Print each researcher's searches and readings, in order."""
    tasks: dict[str | None, SubTaskProgress] = {}
    if first := [event for event in events if event.type in _TURNS and not event.agent_id]:
        is_done = first[-1].type is EventType.TOOL_OBSERVATION
        tasks[None] = SubTaskProgress(FIRST_SEARCH, "done" if is_done else "working")
    tasks.update(_replayed(events).subtasks.items())
    turns: dict[str | None, list[Event]] = {id: [] for id in tasks}
    for event in events:
        if event.type in _TURNS and event.agent_id in turns:
            turns[event.agent_id].append(event)
    if as_json:
        records = [
            {
                "id": id,
                "name": task.name,
                "state": task.state,
                "steps": list(map(_record, turns[id])),
            }
            for id, task in tasks.items()
        ]
        print(inert_json(json.dumps(records, ensure_ascii=False, indent=2)))
    elif tasks:
        print("\n\n".join("\n".join([t.name, *_lines(turns[id])]) for id, t in tasks.items()))
    else:
        say("This run has no researchers of its own, or none yet.")


def _replayed(events: Sequence[Event]) -> Progress:
    progress = Progress()
    for event in events:
        progress.add(event)
    return progress


def _record(event: Event) -> dict[str, Any]:
    listed = {name: event.payload.get(name, []) for name in ("queries", "sources", "reading")}
    return {"why": why(event), **listed}


def _lines(turns: Sequence[Event]) -> list[str]:
    lines, told = [], ""
    for event in turns:
        if why(event) not in ("", told):
            told = why(event)
            lines.append(f"  Why: {one_line(told)}")
        lines += [f"    Searched: {one_line(query)}" for query in event.payload.get("queries", ())]
        lines += [f"    Read: {one_line(source)}" for source in reading(event)]
        if "reading" not in event.payload:  # Release 1 recorded only the sources that it found.
            found = event.payload.get("sources", ())
            lines += [f"    Found: {one_line(s.get('title') or s['url'])}" for s in found]
        elif not event.payload["reading"]:
            lines.append("    Found nothing new to read.")
    return lines
