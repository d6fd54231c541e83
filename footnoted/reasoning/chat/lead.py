"""The lead's two looks at all the notes: taking stock, and outlining the report."""

from collections.abc import Sequence

from footnoted.llm.prompting import render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.draft import CLOSING, OPENING, Gap
from footnoted.models.evidence import Finding
from footnoted.models.plan import MAX_NAME, MAX_SENTENCE
from footnoted.models.research import Notebook, StockStep, standing_notes
from footnoted.models.writing import OutlineStep, ReportOutline, SectionBrief
from footnoted.reasoning.chat.notes import NoteLabels, plain, weightiest
from footnoted.reasoning.outlining import end_words
from footnoted.reasoning.planning import clip

WORDS_PER_SECTION = 160  # The body may have one section for each so many words.
_MAX_SOURCES = 30


class NamedGap(Reply):
    missing: str
    queries: list[str] = []


class Stock(Reply):
    view: str = ""
    gaps: list[NamedGap]


class OutlinedSection(Reply):
    heading: str = ""
    point: str = ""
    notes: list[str] = []
    words: int = 0


class Outlined(Reply):
    thesis: str = ""
    title: str = ""
    sections: list[OutlinedSection] = []
    closing: OutlinedSection | None = None


async def take_stock(
    turn: Turn, step: StockStep, notebooks: Sequence[Notebook], sources: Sequence[str]
) -> list[Gap]:
    """Return what the advice would depend on. `sources` has a line for each source found."""
    notes = standing_notes(notebooks)

    def prompt(room: int) -> str:
        return render(
            "take_stock",
            step,
            # The outline's prompt lists them alike, so that a prefix cache can serve them there.
            notes=NoteLabels().show(_for_room(turn, notes), room * 3 // 4),
            missing=within(room // 12, _still_missing(notebooks)),
            sources=within(room // 12, sources[:_MAX_SOURCES]),
            tried=within(room // 12, step.tried),
        )

    reply = await turn.structured(system_prompt(), prompt, Stock)
    gaps = {plain(gap.missing): gap.queries for gap in reply.gaps}
    return [Gap(missing=missing, queries=queries) for missing, queries in gaps.items() if missing]


async def outline(
    turn: Turn, step: OutlineStep, notebooks: Sequence[Notebook]
) -> ReportOutline | None:
    """Return the model's outline, or None if it does not follow the notes."""
    notes, labels = standing_notes(notebooks), NoteLabels()
    opening_words, closing_words = end_words(step.job)
    words = step.job.words - opening_words - closing_words
    most = max(2, min(words // WORDS_PER_SECTION + 1, step.job.max_subtasks + 1))
    most = max(most, len(step.job.brief.sections))

    def prompt(room: int) -> str:
        nonlocal labels
        labels = NoteLabels()
        return render(
            "outline",
            step,
            notes=labels.show(notes, room * 9 // 10),
            missing=within(room // 10, _still_missing(notebooks)),
            thesis_words=min(900, max(step.job.words // 2, 200)),
            fewest=min(2, most),
            most=most + 1,
            words=words,
        )

    reply = await turn.structured(system_prompt(), prompt, Outlined, expect=2000)

    def brief(id: str, section: OutlinedSection, words: int) -> SectionBrief:
        return SectionBrief(
            id=id,
            heading=clip(plain(section.heading), MAX_NAME),
            point=plain(section.point),
            notes=[note.id for note in labels.find(section.notes)],
            words=words,
        )

    body = [brief(f"s{n}", s, max(s.words, 0)) for n, s in enumerate(reply.sections[: 2 * most], 1)]
    # A section with no notes may still say what was not found, or work with another's figures.
    body = [section for section in body if section.heading and (section.notes or section.point)]
    if not any(section.notes for section in body):
        return None
    title = clip(plain(reply.title), MAX_SENTENCE) or step.plan.title
    opening = SectionBrief(id=OPENING, heading=title, words=opening_words)
    closing = brief(CLOSING, reply.closing or OutlinedSection(), closing_words)
    sections = [opening, *body, *([closing] if closing.heading else [])]
    return ReportOutline(thesis=plain(reply.thesis), sections=sections)


def _for_room(turn: Turn, notes: list[Finding]) -> list[Finding]:
    """A small context holds only some notes, so there each turn's best go first."""
    return weightiest(notes) if turn.is_small else notes


def _still_missing(notebooks: Sequence[Notebook]) -> list[str]:
    """Return what each researcher lacked at its last turn."""
    last = {notebook.subtask_id: notebook for notebook in notebooks}
    return list(dict.fromkeys(text for notebook in last.values() for text in notebook.open))
