"""A run's progress, worked out from its events."""

import time
from dataclasses import dataclass, field
from typing import Literal

from footnoted.cli.terminal import BEGAN, counted, dollars, one_line
from footnoted.models.event import Event, EventType
from footnoted.models.usage import Call, Usage


@dataclass
class SubTaskProgress:
    name: str
    state: Literal["waiting", "working", "done", "failed"] = "waiting"
    doing: str = ""
    sources: set[str] = field(default_factory=set)


class Progress:
    """The progress according to the events so far. Every text in it is one line, safe to print."""

    def __init__(self) -> None:
        self.step = "Starting"
        self.indexing: tuple[int, int] | None = None  # (files done, files in all)
        self.subtasks: dict[str, SubTaskProgress] = {}
        self._sources: set[str] = set()
        self._calls: list[Call] = []

    def add(self, event: Event) -> str | None:
        """Update the progress from an event, and return a line to print if it is worth one."""
        payload = event.payload
        match event.type:
            case EventType.PROGRESS:
                return self._step(event)
            case EventType.DELEGATION:
                planned = [t for t in payload["plan"]["subtasks"] if t["id"] not in self.subtasks]
                for task in planned:
                    self.subtasks[task["id"]] = SubTaskProgress(one_line(task["name"], 80))
                names = "; ".join(self.subtasks[task["id"]].name for task in planned)
                return f"Planned {counted(len(planned), 'sub-task')}: {names}"
            case EventType.DATA_PROCESSING if "call" in payload:
                self._calls.append(Call.model_validate(payload["call"]))
            case EventType.LLM_PARTIAL if payload.get("heading"):
                self.step = f"Writing: {one_line(payload['heading'], 80)}"
            case EventType.WARNING:
                return f"Warning: {one_line(event.message)}"
            case EventType.WORKFLOW_PAUSED:
                self.step = "Paused"
            case EventType.WORKFLOW_COMPLETED:
                self.step = "Done"
                return f"Done: {self.totals()}"
            case _ if event.agent_id:
                return self._subtask(event.agent_id, event)
        return None

    def totals(self) -> str:
        usage = Usage.of(self._calls)
        minutes, seconds = divmod(int(time.monotonic() - BEGAN), 60)
        parts = [f"{counted(len(self._sources), 'source')} read"] if self.subtasks else []
        if self._calls:
            parts += [counted(usage.total_tokens, "token"), dollars(usage.estimated_cost)]
        return " · ".join([*parts, f"{minutes}:{seconds:02}"])

    def _step(self, event: Event) -> str | None:
        before, self.indexing = self.step, None
        if "total" in event.payload:
            self.indexing = done, total = event.payload["done"], event.payload["total"]
            self.step = f"Indexing files: {done:,} of {total:,}"
        elif text := one_line(event.message or event.payload.get("step", "")):
            self.step = text[0].upper() + text[1:]
        return None if self.step == before else self.step

    def _subtask(self, id: str, event: Event) -> str | None:
        payload = event.payload
        if event.type is EventType.AGENT_STARTED:
            name = one_line(payload.get("name", id), 80)
            self.subtasks.setdefault(id, SubTaskProgress(name)).state = "working"
        if (task := self.subtasks.get(id)) is None:
            return None
        match event.type:
            case EventType.TOOL_INVOKED:
                queries = one_line("; ".join(payload["queries"]), 160)
                task.doing = f"searching: {queries or 'the evidence at hand'}"
            case EventType.TOOL_OBSERVATION:
                task.sources |= {source["url"] for source in payload["sources"]}
                self._sources |= task.sources
                task.doing = f"reading {counted(len(task.sources), 'source')}"
            case EventType.AGENT_COMPLETED if payload.get("failed"):
                task.state, task.doing = "failed", "failed"
            case EventType.AGENT_COMPLETED:
                found = counted(payload["findings"], "finding")
                task.state = "done"
                task.doing = f"{found} in {counted(len(task.sources), 'source')}"
            case _:
                return None
        return f"  {task.name}: {task.doing}"
