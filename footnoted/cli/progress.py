"""A run's progress, worked out from its events."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Literal

from footnoted.cli.terminal import BEGAN, counted, dollars, one_line, tokens
from footnoted.models.brief import Brief
from footnoted.models.event import Event, EventType
from footnoted.models.usage import Call, Usage, summed
from footnoted.render.reading import in_brief, reading, why

FIRST_SEARCH = "First search"
_LONGEST_REASON = 200  # characters
_ENDED_ROWS_SHOWN, _WORKING_ROWS_SHOWN = 3, 8


@dataclass
class SubTaskProgress:
    name: str
    state: Literal["waiting", "working", "done", "failed"] = "waiting"
    doing: str = ""
    why: str = ""
    sources: set[str] = field(default_factory=set)


class Progress:
    """The progress according to the events so far. Every text in it is one line, safe to print."""

    def __init__(self) -> None:
        self.step = "Starting"
        self.indexing: tuple[int, int] | None = None  # (files done, files in all)
        self.subtasks: dict[str, SubTaskProgress] = {}
        self.brief: list[str] = []  # how the request was understood
        self.rows = 0  # how many a table has. Events don't tell, so the follower sets it.
        self.ended_rows = 0
        self._working_rows: dict[str, SubTaskProgress] = {}
        self._last_rows: deque[SubTaskProgress] = deque(maxlen=_ENDED_ROWS_SHOWN)
        self._sources: set[str] = set()
        self._calls: list[Call] = []
        self._headings: list[str] = []

    def add(self, event: Event) -> str | None:
        """Update the progress from an event, and return a line to print if it is worth one."""
        payload = event.payload
        match event.type:
            case EventType.PROGRESS if "estimate" in payload:
                return one_line(event.message)
            case EventType.PROGRESS:
                return self._step(event)
            case EventType.DELEGATION:
                return self._plan(payload["plan"])
            case EventType.DATA_PROCESSING if "call" in payload:
                self._calls = [summed([*self._calls, Call.model_validate(payload["call"])])]
            case EventType.LLM_PARTIAL if payload.get("heading"):
                self.step = f"Writing: {one_line(payload['heading'], 80)}"
            case EventType.WARNING:
                return f"Warning: {one_line(event.message)}"
            case EventType.WORKFLOW_PAUSED:
                self.step = "Paused"
            case EventType.WORKFLOW_COMPLETED:
                self.step = "Done"
                return f"Done: {self.totals()}"
            case _ if event.agent_id and ("row" in payload or event.agent_id in self._working_rows):
                return self._row(event.agent_id, event)
            case _ if event.agent_id:
                return self._subtask(event.agent_id, event)
            case EventType.TOOL_OBSERVATION:  # The first search is the planner's, and has no agent.
                self._sources |= _urls(event)
                return f"  {FIRST_SEARCH}: {_observed(event)}"
        return None

    def shown(self) -> list[SubTaskProgress]:
        """Return what the panel lists: every sub-task, or the few rows that a table is at.

        They are copied, because Rich's thread calls this while events come in.
        """
        working = list(self._working_rows.values())[:_WORKING_ROWS_SHOWN]
        return [*self._last_rows.copy(), *working] or list(self.subtasks.values())

    def totals(self) -> str:
        usage = Usage.of(self._calls)
        minutes, seconds = divmod(int(time.monotonic() - BEGAN), 60)
        parts = [f"{counted(len(self._sources), 'source')} read"] if self.subtasks else []
        if self.rows:
            parts.insert(0, f"{self.ended_rows:,} of {counted(self.rows, 'row')}")
        if self._calls:
            used = tokens(usage.total_tokens, usage.cached_tokens)
            parts += [used, dollars(usage.estimated_cost)]
        return " · ".join([*parts, f"{minutes}:{seconds:02}"])

    def _plan(self, plan: dict[str, Any]) -> str | None:
        """Take in the plan, which is sent again for new sub-tasks and for the outline."""
        verb = "Added" if self.subtasks else "Planned"
        planned = [task for task in plan["subtasks"] if task["id"] not in self.subtasks]
        for task in planned:
            self.subtasks[task["id"]] = SubTaskProgress(one_line(task["name"], 80))
        brief = Brief.model_validate(plan.get("brief") or {})
        assumed = (f"Assuming: {each.assumption}" for each in brief.questions)
        self.brief = [one_line(line) for line in (*brief.demands, *assumed)]
        before = self._headings
        self._headings = [one_line(s["heading"], 80) for s in plan.get("report_structure", ())]
        if planned:
            names = "; ".join(self.subtasks[task["id"]].name for task in planned)
            told = [f"  {line}" for line in self.brief if verb == "Planned"]
            return "\n".join([f"{verb} {counted(len(planned), 'sub-task')}: {names}", *told])
        outline = "; ".join(filter(None, self._headings))
        return f"Outline: {outline}" if outline and self._headings != before else None

    def _step(self, event: Event) -> str | None:
        before, self.indexing = self.step, None
        if "total" in event.payload:
            self.indexing = done, total = event.payload["done"], event.payload["total"]
            self.step = f"Indexing files: {done:,} of {total:,}"
        elif text := one_line(event.message or event.payload.get("step", "")):
            self.step = text[0].upper() + text[1:]
        return None if self.step == before else self.step

    def _row(self, id: str, event: Event) -> str | None:
        """Only a row's end is worth a line, since there may be a thousand."""
        name = one_line(event.payload.get("name", id), 80)
        row = self._working_rows[id] = self.subtasks.setdefault(id, SubTaskProgress(name))
        self._subtask(id, event)
        if event.type is not EventType.AGENT_COMPLETED:
            return None
        outcome = event.message.removeprefix(f"{event.payload['name']}: ")
        row.doing, row.why = one_line(outcome, _LONGEST_REASON), ""
        self._last_rows.append(self._working_rows.pop(id))
        self.ended_rows += 1
        return f"  [{self.ended_rows}/{self.rows}] {row.name}: {row.doing}"

    def _subtask(self, id: str, event: Event) -> str | None:
        payload = event.payload
        if event.type is EventType.AGENT_STARTED:
            name = one_line(payload.get("name", id), 80)
            self.subtasks.setdefault(id, SubTaskProgress(name)).state = "working"
        if (task := self.subtasks.get(id)) is None:
            return None
        match event.type:
            case EventType.TOOL_INVOKED:
                queries = one_line("; ".join(payload.get("queries", ())), 160)
                if not queries and task.doing:  # What it reads is told by the next event.
                    return None
                task.doing = f"searching: {queries or 'the evidence at hand'}"
            case EventType.TOOL_OBSERVATION:
                task.sources |= _urls(event)
                self._sources |= task.sources
                task.doing = _observed(event)
            case EventType.AGENT_COMPLETED if payload.get("failed"):
                task.state, task.doing = "failed", "failed"
            case EventType.AGENT_COMPLETED if not payload["findings"]:
                task.state, task.doing = "done", "no findings"
            case EventType.AGENT_COMPLETED:
                findings = counted(payload["findings"], "finding")
                task.state = "done"
                task.doing = f"{findings} in {counted(len(task.sources), 'source')}"
            case _:
                return None
        # A search and the reading that follows it often have one reason, which is printed once.
        told, task.why = task.why, one_line(why(event), _LONGEST_REASON)
        return f"  {task.name}: {task.doing}" + f" — {task.why}" * (task.why not in ("", told))


def _urls(event: Event) -> set[str]:
    met = (*event.payload.get("sources", ()), *event.payload.get("reading", ()))
    return {source["url"] for source in met}


def _observed(event: Event) -> str:
    if parts := reading(event):
        return f"reading {one_line(in_brief(parts))}"
    # Release 1 recorded only the sources that it found.
    if "reading" not in event.payload and (found := _urls(event)):
        return f"reading {counted(len(found), 'source')}"
    return "found nothing new to read"
