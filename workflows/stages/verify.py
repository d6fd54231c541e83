"""Checking a text. Activities decide which claims wait for what, and this runs their batches."""

import asyncio
from dataclasses import dataclass

from temporalio.exceptions import FailureError

from activities.verification import Checking
from footnoted.models.caveat import WEAKER_CHECK, Caveat
from footnoted.models.writing import (
    AdvanceCheckStep,
    BatchStep,
    CheckProgress,
    StartCheckStep,
    Task,
)
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import execute, message_or_raise


@dataclass(frozen=True)
class Checked:
    drafts: list[str]
    body_changed: bool = False


async def check(
    context: RunContext, drafts: list[str], earlier: list[str], *, without_model: bool = False
) -> Checked:
    """Return the text judged and rewritten, or as it was if the check itself fails.

    A sentence that `earlier` has too, with the same evidence, keeps its verdict.
    """
    if not context.job.enable_verification:
        return Checked(drafts)
    step = StartCheckStep(
        **context.step_fields,
        drafts=drafts,
        notebooks=context.state.notebooks,
        checked=earlier,
        without_model=without_model,
    )
    model = context.model.portion(context.job.pipeline.shares.check)
    async with context.stage("verify"):
        try:
            begun = await execute(
                Checking.start_check, step, policies.VERIFICATION, "Find the claims"
            )
            done = await carry_out(context, model, begun, without_model=without_model)
        except FailureError as error:
            text = f"The claims could not be checked: {message_or_raise(error)}"
            context.caveats.add(Caveat(text=text))
            return Checked(drafts)
    assert done.draft
    return Checked([done.draft], done.body_changed)


async def carry_out(
    context: RunContext, model: ModelCaller, progress: CheckProgress, *, without_model: bool = False
) -> CheckProgress:
    """Run a check's tasks until it has none left. A task's batches run side by side."""
    while task := progress.task:
        steps = [
            BatchStep(**context.step_fields, batch=batch, without_model=without_model)
            for batch in progress.batches
        ]
        models = model.shares([1] * len(steps))
        results = await asyncio.gather(*map(_batch, [task] * len(steps), steps, models))
        # A model that could not judge is not asked to rewrite.
        without_model = without_model or WEAKER_CHECK in model.caveats.items
        step = AdvanceCheckStep(
            **context.step_fields,
            check=progress.check,
            results=[name for names in results for name in names],
            may_rewrite=not without_model,
        )
        summary = "Take in the verdicts"
        progress = await execute(Checking.advance_check, step, policies.VERIFICATION, summary)
    return progress


async def _batch(task: Task, step: BatchStep, model: ModelCaller) -> list[str]:
    """This takes one call, or more if the model's context can't hold all the evidence."""
    if task == "rewrite":
        try:
            return [(await model.ask(Checking.rewrite_batch, step, "Rewrite claims")).done]
        except FailureError as error:
            text = f"Some claims could not be rewritten: {message_or_raise(error)}"
            model.caveats.add(Caveat(text=text))
            return []
    activity, summary = {
        "judge": (Checking.judge_batch, "Judge claims"),
        "look_again": (Checking.look_again, "Search the sources for claims"),
    }[task]
    done = []
    while True:
        result = await model.ask_or_do_without(activity, step, summary)
        done.append(result.done)
        if not result.rest:
            return done
        step = step.model_copy(update={"batch": result.rest})
