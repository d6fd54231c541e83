"""Completing an outline: a place for every note, a length for every section, and the calls."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.draft import CLOSING, ENDS, OPENING, Gap
from footnoted.models.evidence import Finding
from footnoted.models.plan import MAX_NAME, Plan, SectionPlan
from footnoted.models.request import Job
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.reasoning.planning import clip
from footnoted.reasoning.required import by_headings
from footnoted.text.sentences import count_words
from footnoted.text.tokens import tokens

TOKENS_PER_WORD = 2.2  # This allows for citations and tables, with a little to spare.
MIN_SECTION_WORDS = 120
NEW_SECTION_WORDS = 300  # A revision may add sections until there is one for each so many words.
_ADDED = 0.12  # A revision adds at most this part of the report's length to one section.


@dataclass(frozen=True)
class Capacity:
    """What one call to the writing model can hold, in tokens."""

    context: int
    reply: int

    @property
    def words(self) -> int:
        return int(min(self.reply, self.context // 4) / TOKENS_PER_WORD)

    @property
    def notes(self) -> int:
        return self.context // 4


def end_words(job: Job) -> tuple[int, int]:
    """Return the lengths of the opening and of the closing section."""
    opening, closing = min(max(job.words // 10, 80), 320), min(max(job.words // 7, 100), 550)
    most = max(job.words // 6, 1) if job.brief.words else job.words
    return min(opening, most), min(closing, most)


def one_answer(plan: Plan, notes: Sequence[Finding], job: Job) -> ReportOutline:
    ids = [note.id for note in notes]
    words = _filled(job.words, ids, notes, job)
    return ReportOutline(
        sections=[SectionBrief(id=OPENING, heading=plan.title, notes=ids, words=words)]
    )


def from_plan(plan: Plan, notes: Sequence[Finding], job: Job) -> ReportOutline:
    """Give each planned angle that has notes a section, for when no model makes the outline."""
    opening_words, closing_words = end_words(job)
    sections = [SectionBrief(id=OPENING, heading=plan.title, words=opening_words)]
    if job.brief.sections:
        return ReportOutline(sections=[*sections, *by_headings(plan, notes, job.brief.sections)])
    planned = [section for section in plan.report_structure if not section.synthesis]
    homes = {task.id: _home(task.id, plan, planned) for task in plan.subtasks}
    for section in planned:
        if ids := [note.id for note in notes if homes.get(note.subtask_id) == section.id]:
            sections.append(
                SectionBrief(id=section.id, heading=section.heading, notes=ids, words=0)
            )
    if len({note.subtask_id for note in notes}) > 1:
        sections += [
            SectionBrief(id=CLOSING, heading=section.heading, words=closing_words)
            for section in plan.report_structure
            if section.synthesis
        ]
    return ReportOutline(sections=sections)


def completed(outline: ReportOutline, notes: Sequence[Finding], job: Job) -> ReportOutline:
    """Give every note a section, and share the report's length among the body's sections."""
    body = [section for section in outline.sections if section.id not in ENDS]
    if not body:
        return outline
    added = _placed(_unplaced(outline, notes), body, notes)
    total = job.words - sum(section.words for section in outline.sections if section.id in ENDS)
    weights = {s.id: s.words if all(s.words for s in body) else 1 for s in body}
    least = MIN_SECTION_WORDS // (2 if outline.thesis else 1)
    if job.brief.words:  # The headings count towards it.
        total -= sum(count_words(section.heading) for section in outline.sections)
        least = min(least, max(total // (3 * len(body)), 1))

    def whole(section: SectionBrief) -> SectionBrief:
        if section.id in ENDS:
            everything = [note.id for note in notes]
            return _with(section, words=_filled(section.words, everything, notes, job))
        ids = [*section.notes, *added.get(section.id, [])]
        share = max(total * weights[section.id] // sum(weights.values()), least)
        # An outline that a model has thought through needs room to reason from few passages.
        words = _filled(share, ids, notes, job, 2 if outline.thesis else 1)
        spare = added.get(section.id, []) if outline.thesis else []
        return _with(section, notes=ids, spare=spare, words=words)

    return outline.model_copy(update={"sections": list(map(whole, outline.sections))})


def extended(
    outline: ReportOutline, notes: Sequence[Finding], gaps: Sequence[Gap], job: Job
) -> tuple[ReportOutline, list[SectionBrief]]:
    """Place a later round's notes. Returns the new outline, and what each section gains."""
    sections, fresh = list(outline.sections), _unplaced(outline, notes)
    if all(section.id in ENDS for section in sections):
        ids = [note.id for note in notes]
        opening = _with(sections[0], notes=ids, words=_filled(job.words, ids, notes, job))
        return outline.model_copy(update={"sections": [opening]}), []
    added: dict[str, list[str]] = {}
    for gap in gaps:
        ids = [note.id for note in fresh if gap.subtask and note.subtask_id == gap.subtask.id]
        if ids and (section := _section_for(gap, sections, job)):
            if section not in sections:
                sections.insert(sum(s.id != CLOSING for s in sections), section)
            added.setdefault(section.id, []).extend(ids)
            fresh = [note for note in fresh if note.id not in ids]
    for id, ids in _placed(fresh, [s for s in sections if s.id not in ENDS], notes).items():
        added.setdefault(id, []).extend(ids)
    most = max(round(job.words * _ADDED), 1 if job.brief.words else MIN_SECTION_WORDS)
    gains = [
        _with(section, notes=ids, words=_filled(most, ids, notes, job))
        for section in sections
        if (ids := added.get(section.id, []))
    ]
    sections = [_with(s, notes=[*s.notes, *added.get(s.id, [])]) for s in sections]
    return outline.model_copy(update={"sections": sections}), gains


def in_parts(
    sections: Sequence[SectionBrief], notes: Sequence[Finding], job: Job, capacity: Capacity
) -> list[list[SectionBrief]]:
    """Share sections among calls. Neighbours share one if its reply and its prompt have room."""
    sizes = {note.id: estimate_tokens(note.text) + 4 * len(note.passage_ids) for note in notes}

    def size(part: Sequence[SectionBrief]) -> int:
        return sum(sizes.get(id, 0) for section in part for id in section.notes)

    most = min(job.pipeline.words_per_call, capacity.words)
    total = sum(section.words for section in sections)
    even = total / max(math.ceil(total / most), 1)
    parts: list[list[SectionBrief]] = []
    for section in sections:
        count = 1 if section.id in ENDS else math.ceil(size([section]) / capacity.notes)
        joined = [*parts[-1], section] if parts else []
        words = sum(s.words for s in joined)
        if count > 1:
            parts += [[piece] for piece in _divided(section, count)]
        elif (
            joined
            and all(s.id not in ENDS for s in joined)
            and words <= most
            and words - section.words / 2 <= even
            and size(joined) <= capacity.notes
        ):
            parts[-1] = joined
        else:
            parts.append([section])
    return parts


def structure(outline: ReportOutline, notes: Sequence[Finding]) -> list[SectionPlan]:
    """Return the outline as a plan's `report_structure`."""
    tasks = {note.id: note.subtask_id for note in notes}
    return [
        SectionPlan(
            id=section.id,
            heading=section.heading,
            subtask_ids=list(dict.fromkeys(tasks[id] for id in ids if id in tasks)),
            synthesis=section.id == CLOSING,
        )
        for section in outline.sections
        if section.id != OPENING
        for ids in [list(tasks) if section.id == CLOSING else section.notes]
    ]


def _with(section: SectionBrief, **changes: Any) -> SectionBrief:
    return section.model_copy(update=changes)


def _divided(section: SectionBrief, count: int) -> list[SectionBrief]:
    ids, words = section.notes, max(section.words // count, MIN_SECTION_WORDS // 2)
    runs = (ids[len(ids) * n // count : len(ids) * (n + 1) // count] for n in range(count))
    return [_with(section, notes=run, words=words) for run in runs if run]


def _filled(
    words: int, ids: Sequence[str], notes: Sequence[Finding], job: Job, factor: int = 1
) -> int:
    """Return `words`, or fewer if the notes point at too few passages to fill them."""
    if job.brief.words:  # The reader has set the length.
        return words
    wanted = set(ids)
    passages = {id for note in notes if note.id in wanted for id in note.passage_ids}
    return min(words, max(len(passages), 1) * job.pipeline.words_per_passage * factor)


def _home(subtask_id: str, plan: Plan, sections: Sequence[SectionPlan]) -> str:
    """Return the id of a sub-task's section. One that was sent later joins the nearest."""
    if own := next((s for s in sections if subtask_id in s.subtask_ids), None):
        return own.id
    aims = {task.id: set(tokens(task.research_objective)) for task in plan.subtasks}

    def nearness(section: SectionPlan) -> float:
        terms = set(tokens(section.heading)).union(*(aims[id] for id in section.subtask_ids))
        return len(terms & aims[subtask_id]) / max(len(terms | aims[subtask_id]), 1)

    return max(sections, key=nearness).id


def _unplaced(outline: ReportOutline, notes: Sequence[Finding]) -> list[Finding]:
    placed = {id for section in outline.sections for id in section.notes}
    return [note for note in notes if note.id not in placed]


def _placed(
    strays: Sequence[Finding], body: Sequence[SectionBrief], notes: Sequence[Finding]
) -> dict[str, list[str]]:
    """Give each stray note to the section whose own notes share the most with it."""
    marks = {note.id: {note.subtask_id, *note.passage_ids, *tokens(note.text)} for note in notes}
    held = {
        section.id: Counter(mark for id in section.notes for mark in marks.get(id, ()))
        for section in body
    }
    everywhere = sum(held.values(), Counter())
    added: dict[str, list[str]] = {}
    for note in strays:
        shared = sorted(mark for mark in marks[note.id] if everywhere[mark])
        scores = {id: sum(own[m] / everywhere[m] for m in shared) for id, own in held.items()}
        added.setdefault(max(scores, key=scores.__getitem__), []).append(note.id)
    return added


def _section_for(gap: Gap, sections: Sequence[SectionBrief], job: Job) -> SectionBrief | None:
    """Return the section that a gap names, which is a new one if the report has room for it."""
    heading = clip(gap.heading, MAX_NAME)
    if named := next((s for s in sections if s.heading.casefold() == heading.casefold()), None):
        return None if named.id in ENDS else named
    room = min(job.max_subtasks + 2, job.words // NEW_SECTION_WORDS)
    if heading and gap.subtask and not job.brief.sections and len(sections) - 1 < room:
        return SectionBrief(id=gap.subtask.id, heading=heading, words=MIN_SECTION_WORDS)
    return None
