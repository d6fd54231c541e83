"""The judge that asks a chat model."""

import asyncio
import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Literal

from footnoted.errors import FootnotedError, UsageError
from footnoted.evidence.tokens import tokens
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.replies import Reply
from footnoted.llm.size import estimate_tokens
from footnoted.llm.turn import Turn
from footnoted.models.asking import Asking
from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement, Quote
from footnoted.reasoning.prompting import _TEMPLATES, Labels, system_prompt
from footnoted.verification.batching import batches
from footnoted.verification.judge import Case
from footnoted.verification.quoting import Quotable, Sentence
from footnoted.verification.veto import checked

MAX_EVIDENCE_TOKENS = 12_000  # in one call, however large the context
LEADS_SHOWN = 2
LEAD_SHARE = 0.5  # of a claim's words; a sentence with fewer neither backs nor disputes it
_TAG_TOKENS = 70  # the most that a passage's tag takes
_CONFIDENCE = {"supported": 0.9, "unconfirmed": 0.25, "contradicted": 0.05}
_REASONS = {
    "supported": "The model found it in the quoted text.",
    "unconfirmed": "The model found no text that states all of it.",
    "contradicted": "The model found that the quoted text says otherwise.",
}


class Ruling(Reply):
    id: str
    quotes: list[str] = []
    conflicts: list[str] = []
    verdict: Literal["supported", "contradicted", "unconfirmed", "opinion"]


class Rulings(Reply):
    verdicts: list[Ruling]


@dataclass(frozen=True)
class Question(Case):
    """Its `passages` are shown whole, and of its `leads` only the nearest sentences."""

    context: str = ""
    leads: Sequence[Passage] = ()
    may_be_opinion: bool = False


async def ask(turn: Turn, questions: Sequence[Question]) -> list[Judgement | None]:
    """One call, about as many questions from the start as fit. None stands for an opinion."""
    hearing = await asyncio.to_thread(_Hearing, questions)
    reply = await turn.structured(system_prompt(), hearing.prompt, Rulings)
    return await asyncio.to_thread(hearing.judgements, reply)


class LlmJudge:
    """For use outside a workflow. Raises `FootnotedError` if the model fails."""

    def __init__(self, chat: ChatClient) -> None:
        if not (model := chat.settings.llm_small_model or chat.settings.llm_model):
            raise UsageError("The llm judge needs a model: set FOOTNOTED_LLM_MODEL.")
        self._chat, self._model = chat, model

    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        questions = [Question(case.claim, case.passages) for case in cases]
        judged = await asyncio.gather(*map(self._batch, batches(questions)))
        return [judgement for batch in judged for judgement in batch]

    async def _batch(self, questions: Sequence[Question]) -> list[Judgement]:
        judged: list[Judgement] = []
        asking = Asking()
        while len(judged) < len(questions):
            name = f"verify/{uuid.uuid4()}"
            turn = Turn(self._chat, step="judge", model=self._model, request_id=name, asking=asking)
            try:
                judged += filter(None, await ask(turn, questions[len(judged) :]))
                asking = Asking()
            except Unusable as unusable:
                if unusable.again is None:
                    raise FootnotedError(str(unusable)) from None
                asking = unusable.again
            except ModelFault as fault:
                raise FootnotedError(str(fault)) from None
        return judged


class _Hearing:
    """One prompt, and the reading of its reply."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._questions, self._quotable = questions, Quotable()
        self._wanted = [self._evidence_for(question) for question in questions]
        self._asked, self._shown = 0, list[Passage]()

    def prompt(self, room: int) -> str:
        chosen, self._asked = self._fitting(min(room, MAX_EVIDENCE_TOKENS))
        self._shown = list({s.passage.id: s.passage for s in chosen}.values())
        excerpts = [self._excerpt(passage, set(chosen)) for passage in self._shown]
        labels = Labels(excerpts)
        passages = labels.show(excerpts, room)
        claims = [
            _tag(number, question, labels)
            for number, question in enumerate(self._questions[: self._asked], 1)
        ]
        return _TEMPLATES.get_template("judge.j2").render(passages=passages, claims=claims).strip()

    def judgements(self, reply: Rulings) -> list[Judgement | None]:
        rulings = {re.sub(r"\D", "", ruling.id): ruling for ruling in reply.verdicts}
        return [
            self._judgement(question, rulings.get(str(number)))
            for number, question in enumerate(self._questions[: self._asked], 1)
        ]

    def _evidence_for(self, question: Question) -> list[Sentence]:
        """The most needed first."""
        terms = frozenset(tokens(question.claim))
        leads = self._quotable.nearest(question.claim, question.leads)[:LEADS_SHOWN]
        own = self._quotable.nearest(question.claim, question.passages)
        return own + [lead for lead in leads if lead.share_of(terms) >= LEAD_SHARE]

    def _fitting(self, room: int) -> tuple[list[Sentence], int]:
        """The sentences to show, and for how many claims. Only the first may get less than all."""
        chosen: dict[Sentence, None] = {}
        opened: set[str] = set()
        for number, wanted in enumerate(self._wanted):
            question, added = self._questions[number], []
            room -= (estimate_tokens(question.claim + question.context) + 25) * bool(number)
            for sentence in (s for s in wanted if s not in chosen):
                size = estimate_tokens(escape(sentence.text, quote=False)) + 2
                size += _TAG_TOKENS * (sentence.passage.id not in opened)
                if size <= room or number:
                    room -= size
                    added.append(sentence)
                    opened.add(sentence.passage.id)
            if number and room < 0:
                return list(chosen), number
            chosen |= dict.fromkeys(added)
        return list(chosen), len(self._questions)

    def _excerpt(self, passage: Passage, chosen: set[Sentence]) -> Passage:
        parts = []
        for shown, run in groupby(self._quotable.sentences([passage]), chosen.__contains__):
            together = list(run)
            parts.append(passage.text[together[0].start : together[-1].end] if shown else "…")
        return passage.model_copy(update={"text": " ".join(parts)})

    def _judgement(self, question: Question, ruling: Ruling | None) -> Judgement | None:
        if ruling is None:
            reason = "The model left it out of its reply."
            return Judgement(verdict="unconfirmed", confidence=0.25, judge="llm", reason=reason)
        if ruling.verdict == "opinion" and question.may_be_opinion:
            return None
        verdict = "unconfirmed" if ruling.verdict == "opinion" else ruling.verdict
        supporting = self._quotes(ruling.quotes, question) if verdict == "supported" else []
        # Some models give the words that contradict a claim as its quotes.
        against = ruling.conflicts or ruling.quotes * (verdict == "contradicted")
        conflicting = self._quotes(against, question) if verdict != "unconfirmed" else []
        judgement = Judgement(
            verdict=verdict,
            confidence=_CONFIDENCE[verdict],
            judge="llm",
            supporting=supporting,
            conflicting=[quote for quote in conflicting if quote not in supporting],
            reason=_REASONS[verdict],
        )
        # A figure counts only if it stands in a passage that the claim will cite.
        quoted = {quote.passage_id for quote in (*supporting, *conflicting)}
        others = [p for p in self._shown if p.id in quoted and p not in question.passages]
        return checked(Case(question.claim, [*question.passages, *others]), judgement)

    def _quotes(self, copied: Iterable[str], question: Question) -> list[Quote]:
        found = (
            self._quotable.holding(words, question.claim, question.passages)
            or self._quotable.holding(words, question.claim, self._shown)
            for words in copied
        )
        return list(dict.fromkeys(sentence.quote for group in found for sentence in group))


def _tag(number: int, question: Question, labels: Labels) -> str:
    shown = {
        "see": labels.cite(passage.id for passage in question.passages),
        "context": question.context,
    }
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in shown.items() if value)
    return f'<claim id="c{number}"{attributes}>{escape(question.claim, quote=False)}</claim>'
