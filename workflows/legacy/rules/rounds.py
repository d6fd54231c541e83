"""Whether there is another round, and what it researches. Frozen."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from footnoted.models.draft import Gap, Section, StopReason
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.request import Job
from workflows.legacy.rules.terms import terms

SMALL_GAINS = 3  # This many small gains in a row end a run.
MAX_GAPS = 2  # A round researches at most this many of the review's gaps.
NEW_SECTION_WORDS = 300  # A report may have one section for each so many words.
MAX_NAME, MAX_SENTENCE = 120, 400  # Both are in characters.


def stop_reason(scores: Sequence[float], job: Job) -> StopReason | None:
    """`scores` has each finished round's overall score."""
    if len(scores) >= job.min_iterations:
        if job.quality_threshold and max(scores) >= job.quality_threshold:
            return "quality_threshold"
        gains = [later - earlier for earlier, later in pairwise(scores)][-SMALL_GAINS:]
        if len(gains) == SMALL_GAINS and max(gains) < job.min_gain:
            return "diminishing_returns"
    return "max_iterations" if len(scores) >= job.max_iterations else None


def accuracy(sections: Sequence[Section]) -> float | None:
    """The percentage of claims that are supported, or None if some text is unchecked."""
    if any(section.claims is None for section in sections):
        return None
    verdicts = [claim.judgement.verdict for s in sections for claim in s.claims or ()]
    return round(100 * verdicts.count("supported") / max(len(verdicts), 1), 1)


def with_gaps(plan: Plan, gaps: Iterable[Gap], round: int, job: Job) -> Plan:
    """Each gap becomes a sub-task, for the section that it names or else for a new one."""
    subtasks, sections = list(plan.subtasks), list(plan.report_structure)
    for gap in islice(gaps, MAX_GAPS):
        task = _subtask_for(gap, len(subtasks) + 1, round, plan, job)
        subtasks.append(task)
        place = _place_for(gap, sections, job)
        if place is None:
            place = sum(not section.synthesis for section in sections)
            heading = _clip(gap.heading, MAX_NAME)
            sections.insert(place, SectionPlan(id=task.id, heading=heading, subtask_ids=[]))
        ids = [*sections[place].subtask_ids, task.id]
        sections[place] = sections[place].model_copy(update={"subtask_ids": ids})
    return plan.model_copy(update={"subtasks": subtasks, "report_structure": sections})


def _place_for(gap: Gap, sections: Sequence[SectionPlan], job: Job) -> int | None:
    """Return the index of the gap's section, or None if it should get a new one."""
    headings = [section.heading.casefold() for section in sections]
    if (wanted := _clip(gap.heading, MAX_NAME).casefold()) in headings:
        return headings.index(wanted)
    if wanted and len(sections) < min(job.max_subtasks + 2, job.words // NEW_SECTION_WORDS):
        return None
    wanted_terms = terms(f"{gap.heading} {gap.missing}")
    return max(range(len(headings)), key=lambda n: len(wanted_terms & terms(headings[n])))


def _subtask_for(gap: Gap, number: int, round: int, plan: Plan, job: Job) -> SubTask:
    name, objective = _clip(gap.missing, MAX_NAME), _clip(gap.missing, MAX_SENTENCE)
    effort = job.effort["simple"]
    first_cycle = max(1, effort.queries - effort.cycles + 1)
    return SubTask(
        id=f"t{number}",
        name=name,
        description=objective,
        search_queries=new_queries(gap.queries, [])[:first_cycle] or [objective],
        priority=number,
        expected_output=f"Cited findings on: {name}",
        scope_boundaries="",
        research_objective=objective,
        expected_sources=plan.subtasks[0].expected_sources,
        complexity="simple",
        round=round,
    )


def new_queries(queries: Iterable[str], tried: Iterable[str]) -> list[str]:
    """Drop the queries that are blank, repeated or tried already."""
    seen, fresh = {query.casefold() for query in tried}, []
    for query in (_clip(query, MAX_SENTENCE) for query in queries):
        if query and query.casefold() not in seen:
            seen.add(query.casefold())
            fresh.append(query)
    return fresh


def _clip(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return re.sub(r" \S{0,20}$", "", line[: limit - 1]) + "…"
