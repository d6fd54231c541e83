"""Running a round's sub-tasks as child workflows, and collecting what they found. Frozen."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import ChildWorkflowError

from activities.citations import Citations
from activities.legacy import Legacy
from footnoted.models.caveat import Caveat
from footnoted.models.event import EventType
from footnoted.models.plan import Plan, SubTask
from footnoted.models.request import Job
from footnoted.models.steps import DedupStep, InvestigateStep, Investigation, OrientStep
from workflows.legacy.rules.outline import enough_passages
from workflows.runtime import policies
from workflows.runtime.children import supervised
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import event, execute, message_or_raise


async def investigate(context: RunContext, plan: Plan) -> bool:
    """Research this round's sub-tasks. Returns whether they found new evidence."""
    state = context.state
    subtasks = sorted(
        (t for t in plan.subtasks if t.round == context.round), key=lambda t: t.priority
    )
    models = context.model.portion(_share(context.job)).shares(
        context.job.effort[t.complexity].cycles for t in subtasks
    )
    slots, before = asyncio.Semaphore(context.job.max_concurrent_agents), _evidence(context)
    planned = event(
        EventType.DELEGATION, f"{len(subtasks)} sub-tasks", plan=plan.model_dump(mode="json")
    )
    async with context.stage("investigate", planned):
        children = (
            _child(context, plan, *pair, slots) for pair in zip(subtasks, models, strict=True)
        )
        results = await asyncio.gather(*children)
        if not before and not any(result.findings for result in results):
            results = await asyncio.gather(
                *map(_read_without_model, [context] * len(results), subtasks, results)
            )
    _add_to_state(context, subtasks, results)
    if (evidence := _evidence(context)) == before:
        return False
    step = DedupStep(**context.step_fields, passage_ids=evidence)
    state.works = await execute(Citations.dedup, step, policies.CITATIONS, "One source per work")
    return True


def _share(job: Job) -> float:
    """The part of the remaining budget for research. The rest is kept for writing and checking."""
    return 0.7 - 0.25 * job.report_mode - 0.1 * job.enable_verification


def _evidence(context: RunContext) -> list[str]:
    return list(
        dict.fromkeys(id for finding in context.state.findings for id in finding.passage_ids)
    )


async def _child(
    context: RunContext, plan: Plan, subtask: SubTask, model: ModelCaller, slots: asyncio.Semaphore
) -> Investigation:
    async with slots:
        await context.pause.wait_until_running()
        await context.announce(
            event(EventType.AGENT_STARTED, subtask.name, subtask.id, name=subtask.name)
        )
        step = InvestigateStep(
            **context.step_fields,
            subtask=subtask,
            allowance=model.budget.left,
            enough=enough_passages(subtask, plan, context.job),
            hold=context.pause.state,
            seen=_evidence(context),
            tried=[*context.state.memory.queries, *context.state.queries],
            held=context.state.memory.urls,
        )
        try:
            result = await supervised(context, step)
        except ChildWorkflowError as error:
            return Investigation(failure=message_or_raise(error))
        model.budget.charge(*result.calls)
        model.caveats.add(*result.caveats)
        return result


async def _read_without_model(
    context: RunContext, subtask: SubTask, result: Investigation
) -> Investigation:
    """If the model could read for no sub-task, extract findings from what it left unread."""
    if not result.unread:
        return result
    summary = f"Read for: {subtask.name}"
    step = OrientStep(**context.step_fields, subtask=subtask, passage_ids=result.unread)
    found = await context.model.do_without(Legacy.orient, step, summary)
    if not found.findings:
        return result
    context.caveats.add(Caveat(text=f"{summary}: done without the model. {result.failure}"))
    return result.model_copy(update={"findings": found.findings, "failure": None})


def _add_to_state(
    context: RunContext, subtasks: Sequence[SubTask], results: Sequence[Investigation]
) -> None:
    state, found = context.state, any(result.findings for result in results)
    for subtask, result in zip(subtasks, results, strict=True):
        state.findings += result.findings
        state.queries += result.queries
        state.files = result.files or state.files
        state.skipped += [source for source in result.skipped if source not in state.skipped]
        state.retracted += [id for id in result.retracted if id not in state.retracted]
        if result.failure:
            text = f'Research failed for "{subtask.name}": {result.failure}'
            context.caveats.add(Caveat(text=text, kind="unanswered", subject=subtask.name))
        elif found and not result.findings and subtask.round == 1 and not subtask.optional:
            text = f'No evidence was found for "{subtask.name}".'
            context.caveats.add(Caveat(text=text, kind="not_found", subject=subtask.name))
