"""Outlining, writing and editing a draft, and revising one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from temporalio.exceptions import FailureError

from activities.archive import Archive
from activities.writing import Writing
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Change, StopReason
from footnoted.models.event import EventType, NewEvent
from footnoted.models.names import FailureType
from footnoted.models.plan import Plan
from footnoted.models.state import Revision
from footnoted.models.writing import (
    EditStep,
    EndsStep,
    FurtherStep,
    OutlineResult,
    OutlineStep,
    PartStep,
    TwoTexts,
)
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import event, execute_local, failure_type, message_or_raise


@dataclass(frozen=True)
class Written:
    outline: OutlineResult
    drafts: list[str]
    stop_reason: StopReason | None = None  # This is set if no model could write any of it.


async def write(context: RunContext, plan: Plan) -> Written:
    """Write the first draft. Whatever a model can't write is a list of notes instead."""
    outline = await _outline(context, plan)
    async with context.stage("write", *_outlined(plan, outline)):
        shares = context.job.pipeline.shares
        parts = await _parts(
            context, outline, [], shares.body if outline.needs_ends else shares.answer
        )
        if all(isinstance(part, FailureError) for part in parts):
            return await _one_answer(context, plan, outline, parts)
        drafts = [await _or_as_list(context, outline, *pair) for pair in enumerate(parts)]
        written = await write_ends(context, Written(outline, drafts), is_first=True)
    return await _edit(context, written, None) if outline.needs_ends else written


async def revise(context: RunContext, plan: Plan, revision: Revision) -> Written | None:
    """Add what the new notes say, and make the review's changes. None if the writing failed."""
    outline = await _outline(context, plan, revision)
    old = [] if outline.is_extractive else revision.drafts
    async with context.stage("write", *_outlined(plan, outline)):
        parts = await _parts(context, outline, old, context.job.pipeline.shares.body)
    if failure := next((part for part in parts if isinstance(part, FailureError)), None):
        text = f"A later round could not be written: {message_or_raise(failure)}"
        context.caveats.add(Caveat(text=text))
        return None
    written = Written(outline, [*old, *(part for part in parts if isinstance(part, str))])
    if outline.is_extractive:
        return written
    if context.job.report_mode or revision.changes:
        written = await _edit(context, written, revision)
    if written.drafts == old and outline.structure:
        return written
    async with context.stage("write"):
        return await write_ends(context, written)


async def write_ends(context: RunContext, written: Written, *, is_first: bool = False) -> Written:
    """Write the opening and the closing from the body. If that fails, any earlier ones stay."""
    if not written.outline.needs_ends:
        return written
    step = EndsStep(
        **context.step_fields,
        outline=written.outline.outline,
        notebooks=context.state.notebooks,
        drafts=written.drafts,
    )
    model, title = _share(context, context.job.pipeline.shares.ends), written.outline.title
    try:
        ends = await model.ask(Writing.write_ends, step, f"Write: {title}")
    except FailureError as error:
        text = f'"{title}" could not be written: {message_or_raise(error)}'
        context.caveats.add(
            Caveat(text=text, kind="unwritten" if is_first else "other", subject=title)
        )
        ends = await model.do_without(Writing.write_ends, step, f"List: {title}")
    return replace(written, drafts=[*written.drafts, ends])


async def add_further(context: RunContext, drafts: list[str], *, translate: bool) -> list[str]:
    """Add to a text the notes from sources that its writers passed over."""
    state = context.state
    step = FurtherStep(
        **context.step_fields,
        notebooks=state.notebooks,
        drafts=drafts,
        works=state.works,
        translate=translate,
    )
    model = context.model.portion(context.job.pipeline.shares.translate)
    return await model.ask_or_do_without(Writing.add_further, step, "Cite further sources")


async def edit_to_brief(context: RunContext, drafts: list[str], changes: list[Change]) -> list[str]:
    return await _edited(context, drafts, to_brief=changes)


async def is_same_text(context: RunContext, drafts: list[str], earlier: list[str]) -> bool:
    """Whether two texts read the same. Their names also depend on their verdicts and pieces."""
    pair = TwoTexts(key=context.job.key, drafts=drafts, earlier=earlier)
    return drafts == earlier or await execute_local(Archive.same_text, pair)


def with_outline(plan: Plan, outline: OutlineResult) -> Plan:
    structure = outline.structure or plan.report_structure
    return plan.model_copy(update={"title": outline.title, "report_structure": structure})


def _outlined(plan: Plan, outline: OutlineResult) -> list[NewEvent]:
    """Tell readers of the log the report's sections, if they are not the planned ones."""
    if (changed := with_outline(plan, outline)) == plan:
        return []
    message = f"{len(changed.report_structure)} sections"
    return [event(EventType.DELEGATION, message, plan=changed.model_dump(mode="json"))]


def _share(context: RunContext, share: float) -> ModelCaller:
    """Writing may take more of the budget when none has to be kept for the check."""
    more = 1 if context.job.enable_verification else context.job.pipeline.shares.unchecked
    return context.model.portion(min(share * more, context.job.pipeline.shares.check))


async def _outline(
    context: RunContext, plan: Plan, revision: Revision | None = None
) -> OutlineResult:
    job, notebooks = context.job, context.state.notebooks
    step = OutlineStep(**context.step_fields, plan=plan, notebooks=notebooks, revision=revision)
    model = context.model.portion(job.pipeline.shares.outline)
    if revision or not (job.report_mode and job.opening_last):
        return await model.ask_or_do_without(Writing.outline, step, "Outline")
    async with context.stage("outline"):
        return await model.ask_or_do_without(Writing.outline, step, "Outline")


def _part_step(context: RunContext, outline: OutlineResult, part: int, old: list[str]) -> PartStep:
    return PartStep(
        **context.step_fields,
        outline=outline.outline,
        notebooks=context.state.notebooks,
        drafts=old,
        part=part,
        without_model=outline.is_extractive,
    )


async def _parts(
    context: RunContext, outline: OutlineResult, old: list[str], share: float
) -> list[str | FailureError]:
    """Write the outline's parts side by side. A part that fails gives its failure."""

    async def write_part(part: int, model: ModelCaller) -> str | FailureError:
        step = _part_step(context, outline, part, old)
        try:
            return await model.ask(Writing.write_part, step, f"Write: {outline.parts[part].name}")
        except FailureError as error:
            message_or_raise(error)
            return error

    models = _share(context, share).shares(part.words for part in outline.parts)
    return await asyncio.gather(*map(write_part, range(len(models)), models))


async def _or_as_list(
    context: RunContext, outline: OutlineResult, part: int, result: str | FailureError
) -> str:
    if isinstance(result, str):
        return result
    name = outline.parts[part].name
    text = f'"{name}" could not be written: {message_or_raise(result)}'
    context.caveats.add(Caveat(text=text, kind="unwritten", subject=name))
    return await _as_list(context, outline, part)


async def _as_list(context: RunContext, outline: OutlineResult, part: int) -> str:
    step = _part_step(context, outline, part, []).model_copy(update={"as_list": True})
    summary = f"List: {outline.parts[part].name}"
    return await context.model.do_without(Writing.write_part, step, summary)


async def _one_answer(
    context: RunContext, plan: Plan, outline: OutlineResult, parts: Sequence[str | FailureError]
) -> Written:
    """No part could be written. A budget that is too small to share may still pay for one text."""
    failures = [part for part in parts if isinstance(part, FailureError)]
    had_sections, notebooks = bool(outline.structure), context.state.notebooks
    step = OutlineStep(**context.step_fields, plan=plan, notebooks=notebooks, as_one_answer=True)
    outline = await context.model.do_without(Writing.outline, step, "Outline")
    failure = next((f for f in failures if failure_type(f) != FailureType.OVER_BUDGET), failures[0])
    if had_sections and failure_type(failure) == FailureType.OVER_BUDGET:
        (answer,) = await _parts(context, outline, [], context.job.pipeline.shares.answer)
        if isinstance(answer, str):
            return Written(outline, [answer])
        failure = answer
    if is_down := failure_type(failure) != FailureType.OVER_BUDGET:
        text = f"The model stayed down. {message_or_raise(failure)}"
        context.caveats.add(Caveat(text=text, kind="degraded"))
    listed = await _as_list(context, outline, 0)
    return Written(outline, [listed], "model_down" if is_down else "budget")


async def _edit(context: RunContext, written: Written, revision: Revision | None) -> Written:
    return replace(written, drafts=await _edited(context, written.drafts, revision=revision))


async def _edited(context: RunContext, drafts: list[str], **asked: Any) -> list[str]:
    step = EditStep(
        **context.step_fields, notebooks=context.state.notebooks, drafts=drafts, **asked
    )
    async with context.stage("edit"):
        model = _share(context, context.job.pipeline.shares.edit)
        return await model.ask_or_do_without(Writing.edit, step, "Edit")
