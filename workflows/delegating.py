"""Running a round's sub-tasks as child workflows, and filing what they found."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ApplicationError, ChildWorkflowError

from activities.citations import Citations
from activities.llm import Reasoning
from footnoted.models.caveat import Caveat
from footnoted.models.event import EventType
from footnoted.models.plan import Plan, SubTask
from footnoted.models.request import Job
from footnoted.models.steps import DedupStep, InvestigateStep, Investigation, OrientStep
from footnoted.reasoning.outline import enough_passages
from workflows import policies
from workflows.desk import Desk
from workflows.investigate import InvestigateWorkflow
from workflows.ledger import Ledger
from workflows.steps import brief, event, execute, survivable


async def investigate(desk: Desk, plan: Plan) -> bool:
    """Research this round's sub-tasks. True if they found new evidence."""
    state = desk.state
    subtasks = sorted((t for t in plan.subtasks if t.round == desk.round), key=lambda t: t.priority)
    ledgers = desk.ledger.portion(_share(desk.job)).shares(
        desk.job.effort[t.complexity].cycles for t in subtasks
    )
    slots, before = asyncio.Semaphore(desk.job.max_concurrent_agents), _evidence(desk)
    planned = event(
        EventType.DELEGATION, f"{len(subtasks)} sub-tasks", plan=plan.model_dump(mode="json")
    )
    async with desk.step("investigate", planned):
        children = (
            _child(desk, plan, *pair, slots) for pair in zip(subtasks, ledgers, strict=True)
        )
        results = await asyncio.gather(*children)
        if not before and not any(result.findings for result in results):
            results = await asyncio.gather(*map(_rescued, [desk] * len(results), subtasks, results))
    _file(desk, subtasks, results)
    if (evidence := _evidence(desk)) == before:
        return False
    step = DedupStep(**desk.basis, passage_ids=evidence)
    state.works = await execute(Citations.dedup, step, policies.CITATIONS, "One source per work")
    return True


def _share(job: Job) -> float:
    """Of the budget that is left. The rest is kept back to write and verify."""
    return 0.7 - 0.25 * job.report_mode - 0.1 * job.enable_verification


def _evidence(desk: Desk) -> list[str]:
    return list(dict.fromkeys(id for finding in desk.state.findings for id in finding.passage_ids))


async def _child(
    desk: Desk, plan: Plan, subtask: SubTask, ledger: Ledger, slots: asyncio.Semaphore
) -> Investigation:
    async with slots:
        await desk.gate.passed()
        await desk.announce(
            event(EventType.AGENT_STARTED, subtask.name, subtask.id, name=subtask.name)
        )
        step = InvestigateStep(
            **desk.basis,
            subtask=subtask,
            allowance=ledger.left,
            enough=enough_passages(subtask, plan, desk.job),
            hold=desk.gate.hold,
            seen=_evidence(desk),
            tried=[*desk.state.memory.queries, *desk.state.queries],
            held=desk.state.memory.urls,
        )
        try:
            result = await _supervised(desk, step)
        except ChildWorkflowError as error:
            return Investigation(failure=survivable(error))
        ledger.note(*result.caveats, calls=result.calls)
        return result


async def _supervised(desk: Desk, step: InvestigateStep) -> Investigation:
    """Run a child, and tell it of each pause and resume."""
    child = await workflow.start_child_workflow(
        InvestigateWorkflow.run,
        step,
        id=f"{desk.job.id}/{step.subtask.id}",
        task_timeout=policies.TASK_TIMEOUT,
        static_summary=brief(step.subtask.name),
    )
    told = step.hold

    def has_news() -> bool:
        return child.done() or desk.gate.hold != told

    while not child.done():
        await workflow.wait_condition(has_news)
        if not child.done():
            told = desk.gate.hold
            with suppress(ApplicationError):  # it has just ended
                await child.signal(InvestigateWorkflow.hold, told)
    return await child


async def _rescued(desk: Desk, subtask: SubTask, result: Investigation) -> Investigation:
    """When the model read nothing for any sub-task, what it left unread is all that there is."""
    if not result.unread:
        return result
    summary = f"Read for: {subtask.name}"
    step = OrientStep(**desk.basis, subtask=subtask, passage_ids=result.unread)
    found = await desk.ledger.do_without(Reasoning.orient, step, summary)
    if not found.findings:
        return result
    desk.ledger.note(Caveat(text=f"{summary}: done without the model. {result.failure}"))
    return result.model_copy(update={"findings": found.findings, "failure": None})


def _file(desk: Desk, subtasks: Sequence[SubTask], results: Sequence[Investigation]) -> None:
    state, found = desk.state, any(result.findings for result in results)
    for subtask, result in zip(subtasks, results, strict=True):
        state.findings += result.findings
        state.queries += result.queries
        state.files = result.files or state.files
        state.skipped += [source for source in result.skipped if source not in state.skipped]
        state.retracted += [id for id in result.retracted if id not in state.retracted]
        if result.failure:
            text = f'Research failed for "{subtask.name}": {result.failure}'
            desk.ledger.note(Caveat(text=text, kind="unanswered", subject=subtask.name))
        elif found and not result.findings and subtask.round == 1 and not subtask.optional:
            text = f'No evidence was found for "{subtask.name}".'
            desk.ledger.note(Caveat(text=text, kind="not_found", subject=subtask.name))
