"""What a model reads in a request, and whether it finds that a finished text meets it."""

from collections.abc import Sequence
from typing import Literal

from footnoted.llm.prompting import render, system_prompt
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.brief import (
    MAX_HEADING_CHARACTERS,
    MAX_QUESTIONS,
    MAX_SECTIONS,
    MAX_WORDS,
    MIN_WORDS,
    Brief,
    OpenQuestion,
    Requirement,
)
from footnoted.models.draft import Section
from footnoted.models.plan import MAX_NAME, MAX_SENTENCE
from footnoted.models.request import Job
from footnoted.models.steps import Step
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.chat.writer import start_of
from footnoted.reasoning.planning import clip
from footnoted.reasoning.understanding import is_quoted, understood
from footnoted.text.markdown import unmarked

_MAX_REQUIREMENTS, _MAX_CHOICES = 12, 4


class Ask(Reply):
    kind: Literal["length", "sections", "format", "audience", "period", "scope", "other"]
    quote: str = ""
    meaning: str = ""


class Unclear(Reply):
    quote: str = ""
    question: str = ""
    choices: list[str] = []
    assumption: str = ""


class Wanted(Reply):
    asks: list[Ask] = []
    words: int = 0
    at_most: bool = False
    sections: list[str] = []
    one_piece: bool = False


class Shortfall(Reply):
    id: str
    why: str = ""
    fix: str = ""


class Shortfalls(Reply):
    unmet: list[Shortfall] = []


def brief_from(
    wanted: Wanted, unclear: Sequence[Unclear], job: Job, feedback: Sequence[str] = ()
) -> Brief:
    """Keep only what quotes the reader's own words, so that a model can't invent a demand."""
    said = [job.query, job.instructions, job.standing_instructions, *feedback]
    asks = [ask for ask in wanted.asks if is_quoted(ask.quote, said)]
    kinds = {ask.kind for ask in asks}
    has_length = "length" in kinds and MIN_WORDS <= wanted.words <= MAX_WORDS
    headings = (clip(plain(heading), MAX_HEADING_CHARACTERS) for heading in wanted.sections)
    sections = list({h.casefold(): h for h in headings if h and "sections" in kinds}.values())
    real = {each.question: each for each in unclear if _is_real(each, said)}
    found = Brief(
        words=wanted.words if has_length else None,
        is_limit=has_length and wanted.at_most,
        sections=sections[:MAX_SECTIONS],
        is_one_piece=wanted.one_piece and "format" in kinds,
        requirements=[
            Requirement(kind=ask.kind, text=text, quote=clip(ask.quote, MAX_SENTENCE))
            for ask in asks
            if ask.kind not in ("length", "sections") and (text := _line(ask.meaning or ask.quote))
        ][:_MAX_REQUIREMENTS],
        questions=[_open(each) for each in real.values()][:MAX_QUESTIONS],
    )
    amended = {ask.kind for ask in asks if is_quoted(ask.quote, feedback)}
    return understood(job, found, [{"length": "words"}.get(kind, kind) for kind in amended])


async def understand(turn: Turn, step: Step, length: int) -> Brief:
    """Read a fork's instructions. `length` is that of the report that it starts from."""
    prompt = render("understand", step, earlier_length=length)
    return brief_from(
        await turn.structured(system_prompt(), lambda _: prompt, Wanted), [], step.job
    )


async def shortfalls(turn: Turn, step: Step, sections: Sequence[Section]) -> list[Shortfall]:
    """Return one entry for each of the brief's requirements that the text does not meet."""
    asked = {f"r{n}": each for n, each in enumerate(step.job.brief.requirements, 1)}

    def prompt(room: int) -> str:
        sizes = sum(len(section.text) for section in sections)
        shown = [
            (s.heading, start_of(unmarked(s.text), room * len(s.text) // sizes)) for s in sections
        ]
        return render("review_brief", step, sections=shown, asked=asked)

    reply = await turn.structured(system_prompt(), prompt, Shortfalls, expect=400)
    return [
        Shortfall(id=id, why=_line(each.why) or asked[id].text, fix=_line(each.fix))
        for id, each in {each.id.strip().lower(): each for each in reply.unmet}.items()
        if id in asked
    ]


def _is_real(unclear: Unclear, said: Sequence[str]) -> bool:
    """An ambiguity lies in the reader's words, and an assumption has to add to them."""
    is_whole = _line(unclear.question) and _line(unclear.assumption)
    return (
        bool(is_whole)
        and is_quoted(unclear.quote, said)
        and not is_quoted(unclear.assumption, said)
    )


def _open(unclear: Unclear) -> OpenQuestion:
    choices = dict.fromkeys(filter(None, (clip(plain(c), MAX_NAME) for c in unclear.choices)))
    return OpenQuestion(
        question=_line(unclear.question),
        assumption=_line(unclear.assumption),
        choices=list(choices)[:_MAX_CHOICES],
    )


def _line(text: str) -> str:
    return clip(plain(text), MAX_SENTENCE)
