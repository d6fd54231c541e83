"""The workflow that checks anyone's report against the sources that it links."""

from temporalio import workflow

from activities.archive import Archive
from activities.audit import Auditing
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.event import EventType
from footnoted.models.report import Report, Status
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.steps import Audit, Step
from workflows import policies
from workflows.checking import judge
from workflows.desk import Desk
from workflows.gate import Gate
from workflows.steps import event, execute, record


@workflow.defn
class AuditWorkflow:
    @workflow.init
    def __init__(self, job: Job) -> None:
        self._gate = Gate(self._tell_of_fault)
        # Only two steps need the report's text, so the others' payloads go without it.
        brief = job.model_copy(update={"audit": None})
        self._desk = Desk(RunState(job=brief, started=workflow.now()), self._gate)

    @workflow.run
    async def run(self, job: Job) -> Report:
        desk = self._desk
        async with desk.on_record():
            await record(Archive.open, job)
            started = event(EventType.WORKFLOW_STARTED, "Audit started")
            await desk.announce(started, status=Status.RUNNING, step="fetch")
            fetched = await execute(Auditing.fetch_links, job, policies.SEARCH, "Fetch the sources")
            if labels := ", ".join(f"[{label}]" for label in fetched.unlinked[:50]):
                desk.ledger.note(Caveat(text=f"These citations lead to no address: {labels}"))
            async with desk.step("verify"):
                found = await execute(
                    Auditing.find_linked_claims, job, policies.VERIFICATION, "Find the claims"
                )
                judged = await judge(desk.ledger, Step(**desk.basis), found)
            seconds = (workflow.now() - desk.state.started).total_seconds()
            audit = Audit(
                job=desk.job,
                dead=fetched.dead,
                claims=list(filter(None, judged)),
                calls=desk.ledger.calls,
                caveats=desk.ledger.caveats,
                timings=desk.state.timings | {"total": round(seconds, 3)},
            )
            return await execute(
                Auditing.archive_audit, audit, policies.ARCHIVE, "Render and store"
            )

    @workflow.signal
    async def resume(self) -> None:
        was_paused = self._gate.hold.reason is not None
        self._gate.hold = PauseState(resumes=self._gate.hold.resumes + 1)
        if was_paused:
            news = event(EventType.WORKFLOW_RESUMED, "Resumed")
            await self._desk.announce(news, status=Status.RUNNING, step=self._desk.doing)

    async def _tell_of_fault(self, hold: PauseState) -> None:
        news = event(EventType.WORKFLOW_PAUSED, hold.reason or "", fault=True)
        await self._desk.announce(news, status=Status.PAUSED, step=hold.reason)
