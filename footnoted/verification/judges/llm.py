"""The judge that asks a chat model."""

import asyncio
import math
import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Literal

from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.moderation import ModeratedSourceFinder
from footnoted.llm.prompting import PassageLabels, system_prompt, template
from footnoted.llm.replies import Reply
from footnoted.llm.token_counts import estimate_tokens
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.steps import Asking
from footnoted.models.verification import Judgement, Quote
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.quote_check import check_quotes
from footnoted.verification.judges.quotes import nearest, pointed_at, share
from footnoted.verification.judges.sentences import PassageSentence, lines

# One call shows at most this much evidence, however large the model's context is.
MAX_EVIDENCE_TOKENS = 12_000
CLAIMS_PER_CALL = 16  # This is for `LlmJudge`. A workflow makes its own batches.
LEADS_SHOWN = 2
# A lead's sentence is shown only if it has this share of the claim's words. A sentence with fewer
# neither backs nor disputes the claim.
LEAD_SHARE = 0.5
_REPLY_TOKENS = 50  # for each claim
# The tag around a passage takes at most this many tokens.
_TAG_TOKENS = 70
_CONFIDENCE = {"supported": 0.9, "unconfirmed": 0.25, "contradicted": 0.05}
_REASONS = {
    "supported": "The model found it in the quoted text.",
    "unconfirmed": "The model found no text that states all of it.",
    "contradicted": "The model found that the quoted text says otherwise.",
}
# The sentences to show are keyed by their passage's id and their offset in that passage.
_Chosen = dict[tuple[str, int], PassageSentence]


class Ruling(Reply):
    id: str
    quotes: list[str] = []
    conflicts: list[str] = []
    verdict: Literal["supported", "contradicted", "unconfirmed", "opinion"]


class Rulings(Reply):
    verdicts: list[Ruling]


@dataclass(frozen=True)
class Question(Case):
    """A case for the model, which sees whole `passages` but only the best sentences of `leads`."""

    context: str = ""
    leads: Sequence[Passage] = ()
    may_be_opinion: bool = False


async def ask(turn: Turn, questions: Sequence[Question]) -> list[Judgement | None]:
    """Judge questions in one call, from the first until the prompt is full.

    The result may be shorter than `questions`. It has None for a claim that is only an opinion.
    """
    judge_prompt = await asyncio.to_thread(_JudgePrompt, questions, turn.moderation)
    expect = _REPLY_TOKENS * (len(questions) + 1)
    turn.defers = True
    reply = await turn.structured(system_prompt(), judge_prompt.prompt, Rulings, expect=expect)
    return await asyncio.to_thread(judge_prompt.judgements, reply)


class LlmJudge:
    """The `llm` judge for use outside a workflow. Raises `FootnotedError` if the model fails."""

    def __init__(self, chat: ChatClient) -> None:
        if not (model := chat.settings.llm_small_model or chat.settings.llm_model):
            raise UsageError("The llm judge needs a model: set FOOTNOTED_LLM_MODEL.")
        self._chat, self._model = chat, model

    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        questions = [Question(case.claim, case.passages) for case in cases]
        count, size = math.ceil(len(questions) / CLAIMS_PER_CALL), len(questions)
        batches = (questions[size * n // count : size * (n + 1) // count] for n in range(count))
        judged = await asyncio.gather(*map(self._batch, batches))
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


class _JudgePrompt:
    """Builds the prompt for one call, and turns the model's reply into judgements."""

    def __init__(self, questions: Sequence[Question], moderation: ModeratedSourceFinder) -> None:
        self._questions, self._moderation = questions, moderation
        self._wanted = [_evidence_for(question) for question in questions]
        self._asked, self._shown = 0, list[Passage]()

    def prompt(self, room: int) -> str:
        room = min(room, MAX_EVIDENCE_TOKENS)
        chosen, self._asked = self._fitting(room)
        self._shown = list({e.passage.id: e.passage for e in chosen.values()}.values())
        abridged = [_abridged(passage, chosen) for passage in self._shown]
        labels = PassageLabels(abridged, self._moderation)
        passages = labels.show(abridged, room)
        claims = [_tag(self._questions, at, labels) for at in range(self._asked)]
        return template("judge").render(passages=passages, claims=claims).strip()

    def judgements(self, reply: Rulings) -> list[Judgement | None]:
        rulings = {re.sub(r"\D", "", ruling.id): ruling for ruling in reply.verdicts}
        return [
            self._judgement(question, rulings.get(str(number)))
            for number, question in enumerate(self._questions[: self._asked], 1)
        ]

    def _fitting(self, room: int) -> tuple[_Chosen, int]:
        """Return the sentences that fit in `room` tokens, and the number of claims they cover.

        The first claim is always asked, if need be with only some of its sentences. A later claim
        is asked only if all of its sentences fit.
        """
        chosen: _Chosen = {}
        opened: set[str] = set()
        for number, (question, wanted) in enumerate(
            zip(self._questions, self._wanted, strict=True)
        ):
            room -= (estimate_tokens(question.claim + question.context) + 25) * bool(number)
            added: _Chosen = {}
            for sentence in wanted:
                place = sentence.passage.id, sentence.line.start
                size = estimate_tokens(escape(sentence.quote.text, quote=False)) + 2
                size += _TAG_TOKENS * (sentence.passage.id not in opened)
                if place not in chosen and (size <= room or number):
                    room -= size
                    added[place] = sentence
                    opened.add(sentence.passage.id)
            if number and room < 0:
                return chosen, number
            chosen |= added
        return chosen, len(self._questions)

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
        return check_quotes(Case(question.claim, [*question.passages, *others]), judgement)

    def _quotes(self, copied: Iterable[str], question: Question) -> list[Quote]:
        found = (
            pointed_at(words, question.claim, question.passages)
            or pointed_at(words, question.claim, self._shown)
            for words in copied
        )
        return list(dict.fromkeys(quote for group in found for quote in group))


def _evidence_for(question: Question) -> list[PassageSentence]:
    """Return the sentences to show for a question, the most important first."""
    claim, leads = question.claim, nearest(question.claim, question.leads)[:LEADS_SHOWN]
    return nearest(claim, question.passages) + [e for e in leads if share(claim, e) >= LEAD_SHARE]


def _abridged(passage: Passage, chosen: _Chosen) -> Passage:
    """Replace the sentences that were not chosen with "…".

    A table's header does not count as a sentence, so it is kept.
    """
    text, done = "", 0
    for shown, run in groupby(lines(passage), lambda line: (passage.id, line.start) in chosen):
        if not shown:
            left_out = list(run)
            text += passage.text[done : left_out[0].start] + "…"
            done = left_out[-1].end
    return passage.model_copy(update={"text": text + passage.text[done:]})


def _tag(questions: Sequence[Question], at: int, labels: PassageLabels) -> str:
    question = questions[at]
    follows = at and question.context == questions[at - 1].claim
    shown = {
        "see": labels.cite(passage.id for passage in question.passages),
        "context": f"c{at}" if follows else question.context,
    }
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in shown.items() if value)
    return f'<claim id="c{at + 1}"{attributes}>{escape(question.claim, quote=False)}</claim>'
