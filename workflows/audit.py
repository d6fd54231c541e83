"""The workflow that checks anyone's report against the sources that it links."""

from temporalio import workflow

from activities.archive import Archive
from activities.audit import Auditing
from activities.legacy import Legacy
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState, RunStatus
from footnoted.models.event import EventType
from footnoted.models.names import PatchName, QueryName, SignalName, WorkflowName
from footnoted.models.report import Report, Status
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.steps import Audit, Step
from footnoted.models.verification import CandidateClaim
from workflows.legacy.verify import judge
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import event, execute, execute_local
from workflows.stages.verify import carry_out


@workflow.defn(name=WorkflowName.AUDIT)
class AuditWorkflow:
    @workflow.init
    def __init__(self, job: Job) -> None:
        # Only the steps that are given `job` itself need the report's text.
        without_text = job.model_copy(update={"audit": None})
        state = RunState(job=without_text, started=workflow.now())
        self._context = RunContext(state, PauseControl(self._announce_fault))

    @workflow.run
    async def run(self, job: Job) -> Report:
        context = self._context
        context.pause.take_charge(job.on_fault)
        async with context.recording_failure():
            await execute_local(Archive.open, job)
            started = event(EventType.WORKFLOW_STARTED, "Audit started")
            await context.announce(started, status=Status.RUNNING, step="fetch")
            fetched = await execute(Auditing.fetch_links, job, policies.SEARCH, "Fetch the sources")
            if labels := ", ".join(f"[{label}]" for label in fetched.unlinked[:50]):
                context.caveats.add(Caveat(text=f"These citations lead to no address: {labels}"))
            async with context.stage("verify"):
                claims, check = await self._check(job)
            seconds = (workflow.now() - context.state.started).total_seconds()
            audit = Audit(
                job=context.job,
                dead=fetched.dead,
                claims=claims,
                check=check,
                calls=context.state.calls,
                caveats=context.state.caveats,
                timings=context.state.timings | {"total": round(seconds, 3)},
            )
            return await execute(
                Auditing.archive_audit, audit, policies.ARCHIVE, "Render and store"
            )

    async def _check(self, job: Job) -> tuple[list[CandidateClaim], str | None]:
        """Return the claims, if the history holds them as in release 1, or the check's name."""
        context, summary = self._context, "Find the claims"
        if workflow.patched(PatchName.KINDS):
            started = await execute(Auditing.start_audit, job, policies.VERIFICATION, summary)
            return [], (await carry_out(context, context.model, started)).check
        found = await execute(Legacy.find_linked_claims, job, policies.VERIFICATION, summary)
        judged = await judge(context.model, Step(**context.step_fields), found)
        return list(filter(None, judged)), None

    @workflow.signal(name=SignalName.RESUME)
    async def resume(self) -> None:
        if self._context.pause.resume():
            await self._context.announce_resumed()

    @workflow.signal(name=SignalName.FINISH)
    async def finish(self) -> None:
        self._context.pause.resume(finish=True)
        await self._context.announce_resumed()

    @workflow.query(name=QueryName.STATUS)
    def status(self) -> RunStatus:
        return self._context.status

    async def _announce_fault(self, paused: PauseState) -> None:
        await self._context.announce_paused(paused.reason or "", fault=True)
