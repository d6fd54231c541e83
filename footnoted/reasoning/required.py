"""Giving an outline, and a finished text, the sections that the reader requires."""

from collections.abc import Sequence
from typing import TypeVar

from footnoted.models.draft import CLOSING, OPENING, Section
from footnoted.models.evidence import Finding
from footnoted.models.plan import Plan
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.text.outline import ALIKE, likeness
from footnoted.text.tokens import tokens

_LENT_NOTES = 8  # for a section that has none of its own

Part = TypeVar("Part", Section, SectionBrief)


def by_headings(
    plan: Plan, notes: Sequence[Finding], headings: Sequence[str]
) -> list[SectionBrief]:
    """Share the notes among the required sections, for when no model makes the outline."""
    tasks = {task.id: task for task in plan.subtasks}
    terms = {heading: set(tokens(heading)) for heading in headings}
    placed: dict[str, list[str]] = {heading: [] for heading in headings}
    for note in notes:
        task = tasks.get(note.subtask_id)
        name, aim = (task.name, task.research_objective) if task else ("", "")
        about = set(tokens(f"{name} {aim} {note.text}"))
        fit = {
            h: (likeness(h, name) >= ALIKE, len(terms[h] & about), -len(placed[h]))
            for h in headings
        }
        placed[max(fit, key=fit.__getitem__)].append(note.id)
    return [
        SectionBrief(id=f"r{number}", heading=heading, notes=ids, words=0)
        for number, (heading, ids) in enumerate(placed.items(), 1)
    ]


def in_outline(outline: ReportOutline, headings: Sequence[str]) -> ReportOutline:
    """Give the required sections their exact headings and their order, and add any that lack."""
    sections, slots = list(outline.sections), _matches(outline.sections, headings)
    for slot, heading in zip(sorted(slots.values()), slots, strict=True):
        sections[slot] = outline.sections[slots[heading]].model_copy(update={"heading": heading})
    added = {
        heading: SectionBrief(id=f"r{number}", heading=heading, words=0)
        for number, heading in enumerate(headings, 1)
        if heading not in slots
    }
    return outline.model_copy(update={"sections": inserted(sections, headings, added)})


def with_lent_notes(outline: ReportOutline, notes: Sequence[Finding]) -> ReportOutline:
    """Give a section with no notes or point the weightiest of all, for a model to reason from."""
    best = [note.id for note in sorted(notes, key=lambda note: -note.weight)[:_LENT_NOTES]]
    sections = [
        s
        if s.notes or s.point or s.id in (OPENING, CLOSING)
        else s.model_copy(update={"notes": best})
        for s in outline.sections
    ]
    return outline.model_copy(update={"sections": sections})


def lacking(sections: Sequence[Section], headings: Sequence[str]) -> list[str]:
    has = {section.heading for section in sections if section.id != OPENING}
    return [heading for heading in headings if heading not in has]


def inserted(
    sections: Sequence[Part], headings: Sequence[str], added: dict[str, Part]
) -> list[Part]:
    """Put each added section after the required one that precedes it."""
    whole = list(sections)
    at = sum(section.id == OPENING for section in whole)
    for heading in headings:
        if heading in added:
            whole.insert(at, added[heading])
        at = next(n for n, s in enumerate(whole, 1) if s.heading == heading and s.id != OPENING)
    # A closing that has got a section after it is no longer the closing.
    return [
        s.model_copy(update={"id": "closing_part"}) if s.id == CLOSING and s is not whole[-1] else s
        for s in whole
    ]


def _matches(sections: Sequence[SectionBrief], headings: Sequence[str]) -> dict[str, int]:
    """Return the place of each required heading that the outline has, in the required order."""
    pairs = [
        (likeness(heading, section.heading), heading, place)
        for heading in headings
        for place, section in enumerate(sections)
        if section.id != OPENING
    ]
    found: dict[str, int] = {}
    for score, heading, place in sorted(pairs, key=lambda pair: -pair[0]):
        if score >= ALIKE and heading not in found and place not in found.values():
            found[heading] = place
    return {heading: found[heading] for heading in headings if heading in found}
