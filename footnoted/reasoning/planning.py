"""Turn a reasoner's `PlanDraft` into a `Plan`: trim it, and fill in what needs no judgement."""

import re
from collections.abc import Iterable

from footnoted.jobs.brief import settled
from footnoted.models.draft import CLOSING, Gap
from footnoted.models.plan import (
    MAX_NAME,
    MAX_SENTENCE,
    Angle,
    Plan,
    PlanDraft,
    SectionPlan,
    SubTask,
)
from footnoted.models.request import Job
from footnoted.text.language import code_of, same_script

SIMPLE_ANGLES = 2  # the most that a simple question keeps


def make_plan(draft: PlanDraft, job: Job) -> Plan:
    # A weak model may name any language, so it can only choose among those of the same script.
    named = code_of(draft.language)
    language = named if job.language_is_guess and named in same_script(job.language) else None
    brief = settled(draft.brief or job.brief, job)
    title = clip(draft.title or job.query, MAX_SENTENCE)
    angles = _distinct(draft.angles) or [Angle(name=title, objective=job.query, queries=[])]
    query_type = "simple" if len(angles) == 1 else draft.query_type
    most = SIMPLE_ANGLES if query_type == "simple" else max(job.max_subtasks, len(brief.sections))
    angles = angles[:most]
    subtasks = [make_subtask(angle, number, job) for number, angle in enumerate(angles, 1)]
    sections = [SectionPlan(id=t.id, heading=t.name, subtask_ids=[t.id]) for t in subtasks]
    if query_type != "simple" and len(subtasks) == 2:
        # A search for each of two subjects misses the sources that treat both, so the whole
        # question becomes a third sub-task.
        whole = Angle(name=title, objective=job.query, queries=[], complexity="simple")
        subtasks.append(make_subtask(whole, 3, job))
        if not draft.synthesis or job.style == "brief":
            sections.append(SectionPlan(id="t3", heading=title, subtask_ids=["t3"]))
    sections += [
        SectionPlan(
            id=CLOSING,
            heading=clip(heading, MAX_NAME),
            subtask_ids=[subtask.id for subtask in subtasks],
            synthesis=True,
        )
        for heading in draft.synthesis[:1]
        if job.style != "brief"
    ]
    return Plan(
        language=language,
        brief=brief if brief.is_worth_showing else None,
        query_type=query_type,
        title=title,
        report_structure=sections,
        worker_count=min(len(subtasks), job.max_concurrent_agents),
        subtasks=subtasks,
    )


def make_subtask(angle: Angle, number: int, job: Job) -> SubTask:
    name = clip(angle.name, MAX_NAME)
    objective = clip(angle.objective or angle.name, MAX_SENTENCE)
    effort = job.effort[angle.complexity]
    # Each later cycle keeps at least one query, for the gaps that reading will show.
    first = max(1, effort.queries - effort.cycles + 1)
    return SubTask(
        id=f"t{number}",
        name=name,
        optional=angle.optional,
        description=objective,
        search_queries=new_queries(angle.queries, [])[:first] or [objective],
        priority=number,
        expected_output=f"Cited findings on: {name}",
        scope_boundaries=clip(angle.scope, MAX_SENTENCE),
        research_objective=objective,
        expected_sources=_expected_sources(job),
        complexity=angle.complexity,
    )


def with_subtasks(gaps: Iterable[Gap], plan: Plan, job: Job) -> list[Gap]:
    """Give each gap the sub-task that is to fill it, in the plan's next round."""
    round, filled = max(task.round for task in plan.subtasks) + 1, []
    for number, gap in enumerate(gaps, len(plan.subtasks) + 1):
        angle = Angle(
            name=gap.missing, objective=gap.missing, queries=gap.queries, complexity="simple"
        )
        subtask = make_subtask(angle, number, job).model_copy(update={"round": round})
        filled.append(
            Gap(
                missing=subtask.research_objective,
                queries=subtask.search_queries,
                heading=clip(gap.heading, MAX_NAME),
                subtask=subtask,
            )
        )
    return filled


def new_queries(queries: Iterable[str], tried: Iterable[str]) -> list[str]:
    """Drop the queries that are blank, repeated or tried already."""
    seen, fresh = {query.casefold() for query in tried}, []
    for query in (clip(query, MAX_SENTENCE) for query in queries):
        if query and query.casefold() not in seen:
            seen.add(query.casefold())
            fresh.append(query)
    return fresh


def _distinct(angles: Iterable[Angle]) -> list[Angle]:
    """An angle that repeats a name is renamed if it asks something else, and dropped if not."""
    kept: dict[str, Angle] = {}
    for angle in angles:
        twin = kept.get(angle.name.casefold())
        if twin and twin.objective == angle.objective:
            continue
        name = angle.objective if twin or not angle.name.strip() else angle.name
        if name.strip():
            kept.setdefault(name.casefold(), angle.model_copy(update={"name": name}))
    return list(kept.values())


def _expected_sources(job: Job) -> list[str]:
    kinds = {"academic": "scholarly papers", "news": "news reports"}
    web = [kinds.get(job.scope.search_type, "web pages")]
    if not job.scope.docs:
        return web
    return ["local documents", *(web if set(job.scope.search) - {"docs"} else [])]


def clip(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return re.sub(r" \S{0,20}$", "", line[: limit - 1]) + "…"
