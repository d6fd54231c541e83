"""The workflow that answers one question."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ChildWorkflowError, FailureError, is_cancelled_exception

from activities.archive import Archive
from activities.citations import Citations
from activities.llm import Reasoning
from footnoted.models.caveat import Caveat
from footnoted.models.dossier import Announcement, Dossier, Ending
from footnoted.models.draft import Section
from footnoted.models.event import EventType, NewEvent
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.report import Report, Status
from footnoted.models.steps import (
    DedupStep,
    InvestigateStep,
    Investigation,
    PlanStep,
    WriteStep,
)
from footnoted.reasoning import outline as outlining
from workflows import policies
from workflows.intake import job_from
from workflows.investigate import InvestigateWorkflow
from workflows.ledger import Ledger, announce, brief, event, execute, reason


@workflow.defn
class ResearchWorkflow:
    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        self._dossier = Dossier(job=await job_from(given, extra), started=workflow.now())
        self._job = self._dossier.job
        self._common: dict[str, Any] = {"job": self._job, "today": workflow.now().date()}
        self._ledger = Ledger(self._dossier.calls, self._dossier.caveats)
        async with self._recorded():
            plan = await self._plan()
            await self._investigate(plan)
            if self._dossier.findings:
                await self._dedup()
                await self._write(plan)
            return await self._archive()

    async def _plan(self) -> Plan:
        started = event(EventType.WORKFLOW_STARTED, "Research started")
        async with self._step("plan", "Planning", 0.02, started):
            plan = await self._ledger.ask(Reasoning.plan, PlanStep(**self._common), "Plan")
        self._dossier.plan = plan
        return plan

    async def _investigate(self, plan: Plan) -> None:
        slots = asyncio.Semaphore(self._job.max_concurrent_agents)
        subtasks = sorted(plan.subtasks, key=lambda subtask: subtask.priority)
        message = f"{len(subtasks)} sub-tasks"
        planned = event(EventType.DELEGATION, message, plan=plan.model_dump(mode="json"))
        async with self._step("investigate", "Searching and reading", 0.1, planned):
            results = await asyncio.gather(*(self._child(task, slots) for task in subtasks))
        self._file(subtasks, results)

    async def _child(self, subtask: SubTask, slots: asyncio.Semaphore) -> Investigation:
        async with slots:
            started = event(EventType.AGENT_STARTED, subtask.name, subtask.id, name=subtask.name)
            await announce(Announcement(key=self._job.key, events=[started]))
            try:
                return await workflow.execute_child_workflow(
                    InvestigateWorkflow.run,
                    InvestigateStep(**self._common, subtask=subtask),
                    id=f"{self._job.id}/{subtask.id}",
                    task_timeout=policies.TASK_TIMEOUT,
                    static_summary=brief(subtask.name),
                )
            except ChildWorkflowError as error:
                if workflow.cancellation_reason() is not None:
                    raise
                return Investigation(failure=reason(error))

    def _file(self, subtasks: Sequence[SubTask], results: Sequence[Investigation]) -> None:
        dossier, found = self._dossier, any(result.findings for result in results)
        for subtask, result in zip(subtasks, results, strict=True):
            dossier.findings += result.findings
            dossier.queries += result.queries
            dossier.skipped += result.skipped
            dossier.calls += result.calls
            dossier.caveats += result.caveats
            if result.failure:
                text = f'Research failed for "{subtask.name}": {result.failure}'
                dossier.caveats.append(Caveat(text=text, kind="unanswered", subject=subtask.name))
            elif found and not result.findings:
                text = f'No evidence was found for "{subtask.name}".'
                dossier.caveats.append(Caveat(text=text, kind="not_found", subject=subtask.name))

    async def _dedup(self) -> None:
        ids = [id for finding in self._dossier.findings for id in finding.passage_ids]
        step = DedupStep(**self._common, passage_ids=ids)
        self._dossier.works = await execute(
            Citations.dedup, step, policies.CITATIONS, "One source per work"
        )

    async def _write(self, plan: Plan) -> None:
        dossier, calls = self._dossier, len(self._dossier.calls)
        outline = outlining.fit(plan, dossier.findings, self._job)
        async with self._step("write", "Writing", 0.6):
            body = await asyncio.gather(*(self._section(part, outline) for part in outline))
            body = [section for section in body if section.text]
            opening = await self._section(outlining.opening(plan), outline, body)
        sections = [section for section in (opening, *body) if section.text]
        further = outlining.further_evidence(sections, dossier.findings, dossier.works, self._job)
        dossier.sections = sections + further
        dossier.extractive = len(dossier.calls) == calls

    async def _section(
        self, section: SectionPlan, outline: list[SectionPlan], written: Sequence[Section] = ()
    ) -> Section:
        findings = self._dossier.findings
        step = WriteStep(
            **self._common,
            section=section,
            outline=outline,
            findings=findings,
            words=outlining.words_for(section, outline, findings, self._job),
            written=list(written),
        )
        text = await self._ledger.ask(Reasoning.write, step, f"Write: {section.heading}")
        return Section(id=section.id, heading=section.heading, text=text)

    async def _archive(self) -> Report:
        self._dossier.timings["total"] = (workflow.now() - self._dossier.started).total_seconds()
        return await execute(Archive.archive, self._dossier, policies.ARCHIVE, "Render and store")

    @asynccontextmanager
    async def _step(
        self, name: str, message: str, progress: float, *before: NewEvent
    ) -> AsyncIterator[None]:
        started = workflow.now()
        events = [*before, event(EventType.PROGRESS, message, step=name, progress=progress)]
        await announce(
            Announcement(
                key=self._job.key,
                events=events,
                status=Status.RUNNING,
                step=name,
                progress=progress,
            )
        )
        yield
        self._dossier.timings[name] = (workflow.now() - started).total_seconds()

    @asynccontextmanager
    async def _recorded(self) -> AsyncIterator[None]:
        """Open the run's record, and close it if the run ends without a report."""
        try:
            await workflow.execute_local_activity_method(
                Archive.open, self._job, **policies.BOOKKEEPING
            )
            yield
        except (FailureError, asyncio.CancelledError) as error:
            cancelled = is_cancelled_exception(error)
            ending = Ending(
                key=self._job.key,
                status=Status.CANCELLED if cancelled else Status.FAILED,
                error="The run was cancelled." if cancelled else reason(error),
            )
            await workflow.execute_local_activity_method(
                Archive.end, ending, **policies.BOOKKEEPING
            )
            raise
