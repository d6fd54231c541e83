"""Sending researchers as child workflows, and taking stock of their notes."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import ApplicationError, ChildWorkflowError

from activities.citations import Citations
from activities.llm import Reasoning
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.event import EventType
from footnoted.models.evidence import Work
from footnoted.models.names import FailureType
from footnoted.models.plan import Plan, SubTask
from footnoted.models.research import NotesStep, ReadResult, StockStep
from footnoted.models.steps import DedupStep, InvestigateStep, Investigation
from workflows.rules.research import enough_passages, shared_out, turns
from workflows.runtime import policies
from workflows.runtime.children import supervised
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import event, execute, message_or_raise


async def investigate(
    context: RunContext,
    plan: Plan,
    subtasks: Sequence[SubTask],
    share: float,
    found: ReadResult | None,
) -> list[Investigation]:
    """Research the sub-tasks side by side. `found` is what was read before the plan."""
    job, subtasks = context.job, sorted(subtasks, key=lambda task: task.priority)
    found = found or ReadResult(reading=None)
    dealt = shared_out(found.given, len(subtasks))
    given = {task.id: own for task, own in zip(subtasks, dealt, strict=True)}
    weights = (turns(task, job) + len(given[task.id]) for task in subtasks)
    models = context.model.portion(share).shares(weights)
    slots = asyncio.Semaphore(job.max_concurrent_agents)

    async def child(subtask: SubTask, model: ModelCaller) -> Investigation:
        async with slots:
            await context.pause.wait_until_running()
            started = event(EventType.AGENT_STARTED, subtask.name, subtask.id, name=subtask.name)
            await context.announce(started)
            step = InvestigateStep(
                **context.step_fields,
                subtask=subtask,
                allowance=model.budget.left,
                enough=enough_passages(subtask, plan, job),
                hold=context.pause.state,
                tried=[*context.state.memory.queries, *context.state.queries],
                held=[*context.state.memory.urls, *found.urls],
                notebooks=context.state.notebooks,
                others=[task.name for task in subtasks if task is not subtask],
                given=given[subtask.id],
            )
            return await _charged(context, step, model)

    planned = event(
        EventType.DELEGATION, f"{len(subtasks)} sub-tasks", plan=plan.model_dump(mode="json")
    )
    async with context.stage("investigate", planned):
        results = await asyncio.gather(*map(child, subtasks, models))
        if not context.state.notebooks and all(r.noted == r.noted_given for r in results):
            contexts = [context] * len(results)
            results = await asyncio.gather(*map(_read_without_model, contexts, subtasks, results))
        while failed := _failed_to_search(context, results):
            await pause_or_fail(context, next(iter(failed.values())))
            again = await asyncio.gather(*(child(subtasks[n], models[n]) for n in failed))
            for n, result in zip(failed, again, strict=True):
                results[n] = await _read_without_model(context, subtasks[n], result)
    _report_failures(context, subtasks, results)
    return results


async def take_stock(context: RunContext, plan: Plan) -> list[SubTask]:
    """Return sub-tasks for what the lead's advice would depend on."""
    state = context.state
    step = StockStep(
        **context.step_fields, plan=plan, notebooks=state.notebooks, tried=state.queries
    )
    async with context.stage("take_stock"):
        model = context.model.portion(context.job.pipeline.shares.take_stock)
        return await model.ask_or_do_without(Reasoning.take_stock, step, "Take stock")


async def group_into_works(context: RunContext) -> list[Work]:
    step = DedupStep(**context.step_fields, notebooks=context.state.notebooks)
    return await execute(Citations.dedup, step, policies.CITATIONS, "One source per work")


async def _charged(context: RunContext, step: InvestigateStep, model: ModelCaller) -> Investigation:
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
    """If the model could read for no sub-task, extract notes from what it left unread."""
    if not result.reading:
        return result
    summary = f"Read for: {subtask.name}"
    step = NotesStep(**context.step_fields, subtask=subtask, reading=result.reading)
    notes = await context.model.do_without(Reasoning.take_notes, step, summary)
    if not notes.noted:
        return result
    context.caveats.add(Caveat(text=f"{summary}: done without the model. {result.failure}"))
    notebooks = [*result.notebooks * bool(result.noted_given), notes.notebook]
    found = {"notebooks": notebooks, "noted": result.noted_given + notes.noted, "failure": None}
    return result.model_copy(update=found)


def _failed_to_search(context: RunContext, results: Sequence[Investigation]) -> dict[int, str]:
    """If the run has no notes at all, return why each sub-task that could not search failed."""
    if context.state.notebooks or any(result.noted for result in results):
        return {}
    causes = (r.search_problem or (None if r.reading else r.failure) for r in results)
    return {n: cause for n, cause in enumerate(causes) if cause}


async def pause_or_fail(context: RunContext, cause: str) -> None:
    """A run that could not search must not end as one that found no evidence."""
    pause = context.pause
    if not pause.pauses_for(FailureType.SEARCH_FAULT):
        result = "table" if context.job.table else "report"
        message = f"Nothing was gathered, so there is no {result}. {cause}"
        raise ApplicationError(message, type=FailureType.SEARCH_FAULT, non_retryable=True)
    await pause.fault(
        PauseState(
            reason=cause, coded={"code": "search_fault", "values": {}}, resumes=pause.state.resumes
        )
    )


def _report_failures(
    context: RunContext, subtasks: Sequence[SubTask], results: Sequence[Investigation]
) -> None:
    found = any(result.noted for result in results)
    for subtask, result in zip(subtasks, results, strict=True):
        if result.failure:
            text = f'Research failed for "{subtask.name}": {result.failure}'
            context.caveats.add(Caveat(text=text, kind="unanswered", subject=subtask.name))
        elif result.search_problem:
            text = f'Searches failed for "{subtask.name}": {result.search_problem}'
            context.caveats.add(Caveat(text=text, kind="search_failed"))
        elif found and not result.noted and subtask.round == 1 and not subtask.optional:
            text = f'No evidence was found for "{subtask.name}".'
            context.caveats.add(Caveat(text=text, kind="not_found", subject=subtask.name))
