"""The result: one object for `--json`, HTTP and Python, in the shape of Shannon's task."""

from collections.abc import Callable
from datetime import date, datetime
from enum import StrEnum
from typing import Any, ClassVar, Literal

from pydantic import Field, computed_field

from footnoted.models.base import Model
from footnoted.models.diff import Diff
from footnoted.models.draft import Iteration, StopReason
from footnoted.models.evidence import FileCounts, Skipped
from footnoted.models.plan import Plan
from footnoted.models.table import Table
from footnoted.models.usage import Call, Usage
from footnoted.models.verdicts import Verification
from footnoted.models.watch import Check

Outcome = Literal["complete", "partial", "degraded", "no_evidence"]


class Status(StrEnum):
    QUEUED = "TASK_STATUS_QUEUED"
    RUNNING = "TASK_STATUS_RUNNING"
    PAUSED = "TASK_STATUS_PAUSED"
    COMPLETED = "TASK_STATUS_COMPLETED"
    FAILED = "TASK_STATUS_FAILED"
    CANCELLED = "TASK_STATUS_CANCELLED"
    TIMEOUT = "TASK_STATUS_TIMEOUT"

    @property
    def ended(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING, Status.PAUSED)


class CitedPassage(Model):
    id: str
    text: str
    page: int | None = None
    section: list[str] = []  # the headings above it, the outermost first
    header: str = ""  # if it starts within a table or a list, their header row and lead-in
    anchor: str | None = None  # the fragment of the source's address that leads to its section
    ocr: bool = False  # The text was recognised in a scan.


class Citation(Model):
    """Item n-1 of `citations` is the report's `[n]`, unless it has a `label`."""

    url: str
    title: str
    source: str  # the domain
    quality_score: float
    credibility_score: float
    tool_source: Literal["search", "fetch"] = "fetch"  # "search": only an excerpt was read
    used_inline: bool
    doi: str | None = None
    published: date | None = None
    authors: list[str] = []
    venue: str | None = None
    retracted: bool = False
    identifier: str | None = None
    status: str | None = None
    version: str | None = None
    passages: list[CitedPassage] = []
    # An audit shows its sources under the numbers that the audited report gave them.
    label: str | None = None


class Consulted(Model):
    url: str
    title: str


class ModelShare(Model):
    model: str
    provider: str
    executions: int
    tokens: int
    cached_tokens: int = 0
    cost_usd: float | None
    percentage: float  # of the run's tokens


class Metadata(Model):
    outcome: Outcome | None = None
    warnings: list[str] = []
    language: str | None = None
    words: int | None = None  # the length of the text, as `Brief.words` counts it
    step: str | None = None  # what an unfinished run is doing, or waiting for
    plan: Plan | None = None
    queries: list[str] = []
    iterations: list[Iteration] = []
    stop_reason: StopReason | None = None
    quality_score: float | None = None  # the returned draft's overall score, from 0 to 1
    verification: Verification | None = Field(None, exclude_if=lambda value: value is None)
    table: Table | None = Field(None, exclude_if=lambda value: value is None)
    diff: Diff | None = Field(None, exclude_if=lambda value: value is None)
    check: Check | None = Field(None, exclude_if=lambda value: value is None)
    cached_from: str | None = None  # the run whose report the cache gave
    timings: dict[str, float] = {}  # seconds by stage, and "total"
    citations: list[Citation] = []
    consulted: list[Consulted] = []
    skipped: list[Skipped] = []
    files: FileCounts | None = None  # counts of the files in the folders that were searched
    calls: list[Call] = []
    # These were cut off or made twice, so the provider may bill them. `usage` leaves them out.
    lost_calls: list[Call] = []
    agent_count: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost_usd(self) -> float | None:
        return Usage.of(self.calls).estimated_cost

    @computed_field  # type: ignore[prop-decorator]
    @property
    def model_breakdown(self) -> list[ModelShare]:
        by_model: dict[tuple[str, str], list[Call]] = {}
        for call in self.calls:
            by_model.setdefault((call.model, call.provider), []).append(call)
        return [
            ModelShare(
                model=model,
                provider=provider,
                executions=len(calls),
                tokens=(used := Usage.of(calls)).total_tokens,
                cached_tokens=used.cached_tokens,
                cost_usd=used.estimated_cost,
                percentage=round(
                    100 * used.total_tokens / max(Usage.of(self.calls).total_tokens, 1), 1
                ),
            )
            for (model, provider), calls in by_model.items()
        ]


class Report(Model):
    task_id: str
    workflow_id: str
    status: Status
    result: str | None = None  # the report, in Markdown
    error: str | None = None
    created_at: datetime
    updated_at: datetime
    query: str
    session_id: str | None = None
    context: dict[str, Any] = {}
    progress: float = 0
    model_used: str | None = None
    provider: str | None = None
    usage: Usage = Usage()
    metadata: Metadata = Metadata()

    # This renders a report by media type. It is set from above, as models may not import `render`.
    _display: ClassVar[Callable[["Report"], dict[str, str]] | None] = None

    @classmethod
    def display_with(cls, render: Callable[["Report"], dict[str, str]]) -> None:
        Report._display = render

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """Show the report itself in a notebook. IPython picks the media types that it wants."""
        return Report._display(self) if Report._display else {}
