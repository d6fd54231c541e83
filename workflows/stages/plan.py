"""Making the plan, with the hits of a first search in view."""

from dataclasses import dataclass

from temporalio.exceptions import FailureError

from activities.llm import Reasoning
from activities.search import Searching
from footnoted.models.plan import Plan
from footnoted.models.research import ReadResult, ReadStep
from footnoted.models.steps import PlanStep, Step
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute, message_or_raise


@dataclass(frozen=True)
class Planned:
    plan: Plan
    first_search: ReadResult


async def make_plan(context: RunContext) -> Planned:
    async with context.stage("plan"):
        given = await read_given(context)
        found = await _first_search(context)
        skipped = [*given.skipped, *found.skipped]
        found = found.model_copy(update={"given": given.given, "skipped": skipped})
        if kept := context.state.plan:  # A watch has given the run its plan and its sources.
            urls = [*found.urls, *context.state.held]
            return Planned(kept, found.model_copy(update={"urls": urls}))
        step = PlanStep(**context.step_fields, reading=found.reading)
        model = context.model.portion(context.job.pipeline.shares.plan)
        return Planned(await model.ask_or_do_without(Reasoning.plan, step, "Plan"), found)


async def read_given(context: RunContext) -> ReadResult:
    """Read the sources that the person named. That is no search, so it needs no approval."""
    earlier = context.state.memory.earlier
    if not (context.job.scope.sources or any(each.sources for each in earlier)):
        return ReadResult(reading=None)
    step = Step(**context.step_fields)
    given = await execute(Searching.read_given, step, policies.SEARCH, "Read the given sources")
    context.caveats.add(*given.caveats)
    return given


async def _first_search(context: RunContext) -> ReadResult:
    """Search for the question itself.

    A follow-up's own words may not say what it is about, and a person who reviews the plan expects
    nothing to be searched before it is approved.
    """
    job = context.job
    if not job.chase_gaps or job.review_plan or context.state.memory.earlier:
        return ReadResult(reading=None)
    step = ReadStep(**context.step_fields)
    try:
        return await execute(Searching.read, step, policies.SEARCH, "Search for the question")
    except FailureError as error:
        message_or_raise(error)  # The researchers will meet the same fault, and report it.
        return ReadResult(reading=None)
