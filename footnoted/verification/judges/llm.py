"""The judge that asks a chat model. The model names a claim's kind, and code checks what it can."""

import asyncio
import math
import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Document, Passage
from footnoted.models.steps import Asking
from footnoted.models.verification import Doubt, Judgement, Quote, Verdict
from footnoted.text.outline import passage_of
from footnoted.text.reasons import reason
from footnoted.verification.judges.arithmetic.calculation import Recomputed
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.calculated import (
    as_calculation,
    calculate,
    repeated,
    unheld,
)
from footnoted.verification.judges.cut_replies import rulings_from
from footnoted.verification.judges.doubts import doubt_of, settles
from footnoted.verification.judges.llm_prompt import (
    REPLY_TOKENS,
    Detail,
    JudgePrompt,
    Question,
    Ruling,
    Setting,
)
from footnoted.verification.judges.quote_check import check_quotes
from footnoted.verification.judges.quotes import pointed_at

CLAIMS_PER_CALL = 16  # This is for `LlmJudge`. A workflow makes its own batches.
_CONFIDENCE = {"supported": 0.9, "unconfirmed": 0.25, "contradicted": 0.05}
# An example may have a small round number, but such a figure as this is a statement of fact.
_EXACT_FIGURE = re.compile(r"\d[.,]\d")


@dataclass(frozen=True)
class Answer:
    judgement: Judgement
    search: str = ""  # the words with which the model would search everything fetched
    premises: tuple[int, ...] = ()  # positions among the questions
    doubt: Doubt | None = None  # Code has overruled the model, which a second question may undo.
    is_left_out: bool = False  # The reply has no ruling on it, so it is to be asked again.


async def ask(
    turn: Turn, questions: Sequence[Question], setting: Setting, others: Sequence[Passage] = ()
) -> list[Answer]:
    """Judge questions in one call, from the first until the prompt is full.

    The result may be shorter than `questions`. A calculation may take figures from `others` too.
    """
    prompt = await asyncio.to_thread(JudgePrompt, turn, questions, setting)
    expect = REPLY_TOKENS * (len(questions) + 1)
    turn.defers = True
    in_detail = not turn.is_small or any(q.doubt or q.fault for q in questions)
    reply = await rulings_from(turn, prompt.make, expect, in_detail=in_detail)
    rulings = {_number(ruling.id): ruling for ruling in reply.verdicts}
    details = {_number(detail.id): detail for detail in reply.details}
    reader = RulingReader(prompt.shown, setting, others)

    def answer(number: int, question: Question) -> Answer:
        if (ruling := rulings.get(number)) is None:
            said = reason("model.left_out", question.claim)
            return Answer(_plain("unconfirmed", said), is_left_out=True)
        detail = details.get(number) or Detail(id=ruling.id)
        premises = (n - 1 for n in map(_number, detail.premises) if 0 < n <= prompt.asked)
        search = " ".join(detail.search.split())[:300]
        ruled = reader.ruled(question, ruling, detail)
        checked = reader.checked(question, ruled, detail)
        # Better quotes settle a doubt about quotes. A claim with blanks has not been seen whole.
        if (doubt := question.doubt) and (doubt.figures or checked.verdict != "supported"):
            return Answer(reader.second_judgement(question, doubt, ruling, detail))
        return Answer(checked, search, tuple(premises), doubt_of(ruled, checked))

    last = max((n for n in rulings if 0 < n <= prompt.asked), default=prompt.asked)
    numbers = range(1, last + 1)
    return await asyncio.to_thread(list, map(answer, numbers, questions))


class RulingReader:
    """Turns a model's rulings into judgements, and overrules those that code can show wrong."""

    def __init__(
        self, shown: Sequence[Passage], setting: Setting, others: Sequence[Passage] = ()
    ) -> None:
        self._shown, self._setting, self._others = shown, setting, others
        self._working = list(setting.working)

    def ruled(self, question: Question, ruling: Ruling, detail: Detail) -> Judgement:
        """Return the model's own verdict, with those of its quotes that the passages have."""
        verdict, kind, claim = ruling.verdict, ruling.kind, question.claim
        if question.kind in ("absence", "judgement"):
            kind = question.kind
        supporting = self._quotes(ruling.quotes, question) if verdict == "supported" else []
        # Some models give the words that contradict a claim as its quotes.
        against = ruling.conflicts or ruling.quotes * (verdict == "contradicted")
        conflicting = self._quotes(against, question) if verdict != "unconfirmed" else []
        problem = " ".join(detail.problem.split())[:400] * (verdict != "supported")
        return _plain(verdict, problem or reason(f"model.{verdict}", claim)).model_copy(
            update={
                "kind": kind,
                "supporting": supporting,
                "conflicting": [quote for quote in conflicting if quote not in supporting],
                "supersedes": detail.supersedes and bool(supporting and conflicting),
            }
        )

    def second_judgement(
        self, question: Question, doubt: Doubt, ruling: Ruling, detail: Detail
    ) -> Judgement:
        """Return the model's first verdict if its second answer settles the doubt."""
        first, quotes = doubt.ruled, self._quotes(ruling.quotes, question)
        supporting = list(dict.fromkeys([*quotes, *first.supporting]))
        is_settled = ruling.verdict != "contradicted" and (supporting or first.working)
        if not (is_settled and settles(doubt, detail.blanks, detail.restated, quotes)):
            return _plain("unconfirmed", "")
        said = reason("model.asked_twice", question.claim)
        return first.model_copy(update={"supporting": supporting, "reason": said})

    def checked(self, question: Question, ruled: Judgement, detail: Detail) -> Judgement:
        # A figure counts only if it stands in a passage that the claim will cite.
        kind, quoted = ruled.kind, {q.passage_id for q in (*ruled.supporting, *ruled.conflicting)}
        more = [p for p in (*self._shown, *self._cards(question)) if p.id in quoted]
        passages = list({p.id: p for p in (*question.passages, *more)}.values())
        case = replace(question, passages=passages, given=self._given(question))
        if kind == "absence" or (kind in ("judgement", "background") and not question.expressions):
            is_backed = self._setting.stands_alone and kind != "absence"
            return check_quotes(case, ruled) if is_backed else _of_the_writer(case, ruled)
        offered = detail.working if kind == "calculation" else []
        calculated = calculate(case, question.expressions, offered, self._others, self._working)
        if calculated.working or calculated.problem:
            self._working += calculated.working
            return as_calculation(case, ruled, calculated)
        if kind == "calculation" and (known := repeated(case, self._working)):
            return as_calculation(case, ruled, Recomputed(known, None))
        return check_quotes(case, ruled.model_copy(update={"kind": "fact"}))

    def _given(self, question: Question) -> str:
        results = (one.result for one in self._working if one.result)
        return "\n".join([question.given, self._setting.request, *results]).strip()

    def _quotes(self, copied: Iterable[str], question: Question) -> list[Quote]:
        # A few words or a row may also stand in a document that a search found by chance.
        own, cited = [*question.passages, *question.found], {p.snapshot for p in question.passages}
        found = (
            pointed_at(words, question.claim, [p for p in own if p.snapshot in cited])
            or pointed_at(words, question.claim, question.found)
            or pointed_at(words, question.claim, self._shown)
            or pointed_at(words, question.claim, self._cards(question))
            or _under_heading(words, question.passages)
            for words in copied
        )
        return list(dict.fromkeys(quote for group in found for quote in group))

    def _cards(self, question: Question) -> list[Passage]:
        return [] if self._setting.stands_alone else cards_of(question.passages)


def cards_of(passages: Iterable[Passage]) -> list[Passage]:
    """Return the cards of the passages' sources, as passages that can be quoted."""
    sources = {passage.source.url: passage.source for passage in passages}.values()
    cards = (Document(source=source, text=source.card) for source in sources)
    return [passage_of(card, 0, len(card.text)) for card in cards]


def _under_heading(words: str, passages: Sequence[Passage]) -> list[Quote]:
    """Quote the start of a passage, if the words are those of a heading or a header above it."""
    wanted = " ".join(words.casefold().split())
    for passage in passages:
        above = " ".join(" › ".join([*passage.section, passage.header]).casefold().split())
        if len(wanted) > 3 and (wanted in above or wanted in passage.text[:400].casefold()):
            return [Quote(passage_id=passage.id, text=passage.text.partition("\n\n")[0][:400])]
    return []


def _of_the_writer(case: Case, ruled: Judgement) -> Judgement:
    """Settle an absence, a judgement or background, none of which needs a quote to stand."""
    if ruled.verdict == "contradicted":
        return ruled if ruled.conflicting else _with(ruled, "unconfirmed", ruled.reason)
    if ruled.kind == "background" and (
        wrong := [f for f in unheld(case) if _EXACT_FIGURE.search(f)]
    ):
        said = reason("model.unheld", case.claim, figures=", ".join(wrong))
        return _with(ruled, "unconfirmed", said).model_copy(update={"kind": "fact"})
    name = "absence_unsearched" if ruled.kind == "absence" else ruled.kind
    standing = _with(ruled, "supported", reason(f"model.{name}", case.claim))
    return standing.model_copy(update={"conflicting": [], "supersedes": False})


def _plain(verdict: Verdict, said: str) -> Judgement:
    return Judgement(verdict=verdict, confidence=_CONFIDENCE[verdict], judge="llm", reason=said)


def _with(judgement: Judgement, verdict: Verdict, said: str) -> Judgement:
    changes = {"verdict": verdict, "confidence": _CONFIDENCE[verdict], "reason": said}
    return judgement.model_copy(update=changes)


def _number(label: str) -> int:
    found = re.fullmatch(r"\D{0,6}(\d{1,6})\W?", label.strip())
    return int(found[1]) if found else 0


class LlmJudge:
    """The `llm` judge for use outside a workflow. Raises `FootnotedError` if the model fails."""

    def __init__(self, chat: ChatClient) -> None:
        if not (model := chat.settings.llm_small_model or chat.settings.llm_model):
            raise UsageError("The llm judge needs a model: set FOOTNOTED_LLM_MODEL.")
        self._chat, self._model = chat, model

    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        questions = [Question(c.claim, c.passages, c.given, c.context) for c in cases]
        count, size = math.ceil(len(questions) / CLAIMS_PER_CALL), len(questions)
        batches = (questions[size * n // count : size * (n + 1) // count] for n in range(count))
        judged = await asyncio.gather(*map(self._batch, batches))
        return [judgement for batch in judged for judgement in batch]

    async def _batch(self, questions: Sequence[Question]) -> list[Judgement]:
        first = await self._answers(questions, Setting(stands_alone=True))
        doubted = {at: one.doubt for at, one in enumerate(first) if one.doubt}
        again = [replace(questions[at], doubt=doubt) for at, doubt in doubted.items()]
        second = await self._answers(again, Setting(stands_alone=True))
        for at, answer in zip(doubted, second, strict=True):
            first[at] = answer if answer.judgement.verdict == "supported" else first[at]
        return [answer.judgement for answer in first]

    async def _answers(self, questions: Sequence[Question], setting: Setting) -> list[Answer]:
        judged: dict[int, Answer] = {}
        asking = Asking()
        while left := [at for at in range(len(questions)) if at not in judged]:
            name = f"verify/{uuid.uuid4()}"
            turn = Turn(self._chat, step="judge", model=self._model, request_id=name, asking=asking)
            try:
                answers = await ask(turn, [questions[at] for at in left], setting)
                given = dict(zip(left, answers, strict=False))
                # A reply with no ruling at all is final, or the asking would never end.
                judged |= {at: one for at, one in given.items() if not one.is_left_out} or given
                asking = Asking()
            except Unusable as unusable:
                if unusable.again is None:
                    raise FootnotedError(str(unusable)) from None
                asking = unusable.again
            except ModelFault as fault:
                raise FootnotedError(str(fault)) from None
        return [judged[at] for at in range(len(questions))]
