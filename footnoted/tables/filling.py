"""Asking a model for a row's open cells, and taking only the answers that their quotes bear out."""

import asyncio
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, create_model, model_validator

from footnoted.llm.prompting import PassageLabels, render, system_prompt
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.base import folded
from footnoted.models.columns import Column, Row
from footnoted.models.evidence import Document, Passage
from footnoted.models.research import Lookup
from footnoted.models.row_steps import OpenCell, RowDraft
from footnoted.models.steps import Step
from footnoted.models.table import Cell
from footnoted.models.verification import Quote
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.chat.offers import Offers
from footnoted.reasoning.chat.researcher import MAX_REQUESTS, fitted
from footnoted.tables.backing import cited_working, is_stated, located, sourced, worked_out
from footnoted.tables.checking import claim_of
from footnoted.tables.drafts import columns_of, turns_left
from footnoted.tables.reasons import said
from footnoted.tables.values import Typed, is_in_another_unit, readings

TOKENS_PER_CELL = 180
_CONTENTS_TOKENS, _MAX_FINDS, _MAX_PASSAGES = 1500, 3, 8


def _text(value: object) -> object:
    """A model that is not held to the schema gives a number, a truth value or null as such."""
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _texts(value: object) -> object:
    return [_text(one) for one in value] if isinstance(value, list) else [value] * bool(value)


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[list[str], BeforeValidator(_texts)]


# The evidence comes before the value, since a model writes the fields in this order.
class Evidence(Reply):
    passages: Texts = []
    quotes: Texts = []
    expression: Text = ""
    value: Text | list[str] = ""
    unit: Text = ""
    status: Annotated[Literal["found", "not_found", "not_applicable"], BeforeValidator(folded)] = (
        "found"
    )
    note: Text = ""
    conflicts: Texts = []
    find: Texts = []


class Answer(Evidence):
    value: Text = ""


class ListAnswer(Evidence):
    value: Texts = []


class Answers(Reply):
    @model_validator(mode="after")
    def _answers_a_column(self) -> Self:
        if not self.model_fields_set - Requests.model_fields.keys():
            raise ValueError("it has no field for any column, such as c1")
        return self


class Requests(Reply):
    read: Texts = []
    queries: Texts = []


@cache
def _shape(are_lists: tuple[bool, ...], requests: tuple[str, ...]) -> type[Reply]:
    """Give each column a field of its own, so that a provider's strict mode lets none be missed."""
    kinds = [ListAnswer if is_list else Answer for is_list in are_lists]
    fields: dict[str, Any] = {f"c{n}": (kind, kind()) for n, kind in enumerate(kinds, 1)}
    fields |= dict.fromkeys(requests, (Texts, []))
    return create_model("Cells", __base__=Answers, **fields)


async def fill(
    turn: Turn,
    step: Step,
    row: Row,
    draft: RowDraft,
    passages: Sequence[Passage],
    documents: Sequence[Document],
) -> RowDraft:
    """Fill in the columns of the draft's first reading."""
    prompt = await asyncio.to_thread(_Prompt, turn, step, row, draft, passages, documents)
    shape = _shape(tuple(column.type == "list" for column in prompt.columns), prompt.requests)
    expect = TOKENS_PER_CELL * len(prompt.columns)
    reply = await turn.structured(system_prompt(), prompt.make, shape, expect=expect)
    return await asyncio.to_thread(prompt.answered, reply)


class _Prompt:
    def __init__(
        self,
        turn: Turn,
        step: Step,
        row: Row,
        draft: RowDraft,
        passages: Sequence[Passage],
        documents: Sequence[Document],
    ) -> None:
        self._turn, self._step, self._row, self._draft = turn, step, row, draft
        self._passages, self._labels = passages, PassageLabels(passages, turn.moderation)
        self.columns = [columns_of(step.job)[name] for name in draft.readings[0].columns]
        self._aim = " ".join(f"{column.name} {column.description}" for column in self.columns)
        self._goes_on = turns_left(step.job, draft) > 0
        reads, searches = self._goes_on and not turn.is_small, self._goes_on and not row.source
        self.requests = ("read",) * reads + ("queries",) * searches
        self._offers = Offers(documents if reads else [], self._aim, self._labels)

    def make(self, room: int) -> str:
        labels, draft, names = self._labels, self._draft, [column.name for column in self.columns]
        labels.clear()
        aside = min(_CONTENTS_TOKENS, room // 8) * ("read" in self.requests)
        passages = labels.show(fitted(self._passages, room - aside, self._aim), room - aside)
        return render(
            "fill",
            self._step,
            row=self._row,
            brief=self._turn.is_small,
            passages=passages,
            contents=self._offers.contents(set(draft.seen.get(names[0], ())), (), aside),
            columns=[(column, draft.open[column.name].remark) for column in self.columns],
            known={name: c.text for name, c in draft.cells.items() if c.verdict == "supported"},
            goes_on=self._goes_on,
            requests=self.requests,
            tried=draft.queries,
        )

    def answered(self, reply: Reply) -> RowDraft:
        draft = self._draft
        asked = Requests.model_validate(reply.model_dump(include=set(self.requests)))
        spans = self._offers.spans(asked.read[:MAX_REQUESTS])
        cells, opened, claims = dict(draft.cells), dict(draft.open), dict(draft.claims)
        for number, column in enumerate(self.columns, 1):
            name, answer = column.name, getattr(reply, f"c{number}")
            reader = _AnswerReader(self._step, column, answer, self._labels)
            cell, before = reader.cell(), opened.pop(name)
            # A value that failed its check stays, unless the model replaces it or takes it back.
            is_void = cell.empty in ("unquoted", "failed")
            if not (is_void and before.has_failed_check):
                cells[name] = cell
            if cell.value is not None:
                claims[name] = claim_of(self._row, column, cell, [*reader.cited, *reader.rivals()])
            elif is_void and not before.remark:
                opened[name] = reader.reopened(f'You gave "{reader.written}". {cell.reason}')
            elif cell.empty == "not_found" and (answer.find or spans or asked.queries):
                opened[name] = reader.reopened()
        shown = [passage.id for passage in self._labels.shown]
        seen = {c.name: [*draft.seen.get(c.name, ()), *shown] for c in self.columns}
        lookup = Lookup(
            queries=[*draft.lookup.queries, *asked.queries[:MAX_REQUESTS]],
            spans=[*draft.lookup.spans, *spans],
        )
        return draft.but(
            cells=cells,
            open=opened,
            claims=claims,
            readings=draft.readings[1:],
            seen=draft.seen | seen,
            lookup=lookup,
        )


class _AnswerReader:
    """Makes a cell, as yet with no verdict, of the model's answer for one column."""

    def __init__(self, step: Step, column: Column, answer: Evidence, labels: PassageLabels) -> None:
        self._job, self._column, self._answer = step.job, column, answer
        value = answer.value
        self.written = " ".join((value if isinstance(value, str) else "; ".join(value)).split())[
            :200
        ]
        self._shown = {passage.id: passage for passage in labels.shown}
        named = [self._shown[id] for id in labels.ids(answer.passages) if id in self._shown]
        self._quotes = self._located(answer.quotes, named)
        ids = [
            *(quote.passage_id for quote in self._quotes),
            *(p.id for p in named[:_MAX_PASSAGES]),
        ]
        self.cited = [self._shown[id] for id in dict.fromkeys(ids)]

    def cell(self) -> Cell:
        answer, language = self._answer, self._job.language
        if not answer.model_fields_set:
            return Cell(empty="failed", reason=said("left_out", language))
        if answer.status != "found" or not self.written:
            why = "not_found" if answer.status == "found" else answer.status
            return Cell(empty=why, reason=plain(answer.note)[:300] or said(why, language))
        if not self._quotes:
            return self._refused("no_quote")
        if not (meant := readings(self._column, answer.value, answer.unit, language)):
            has_choices = self._column.choices and self._column.type in ("text", "list")
            return self._refused("no_choice" if has_choices else "wrong_type")
        if is_in_another_unit(self._column, meant[0]):
            return self._refused("wrong_unit")
        stated = next((one for one in meant if is_stated(one, self._quotes, self.cited)), None)
        if answer.expression.strip() and (calculated := self._calculated(meant, stated)):
            return calculated
        if stated:
            return self._filled(stated, self._quotes)
        return self._refused("not_calculated" if answer.expression.strip() else "not_in_quote")

    def rivals(self) -> list[Passage]:
        """Return where the model saw other passages disagree. Whether they do is for the judge."""
        own = {quote.passage_id for quote in self._quotes}
        others = [passage for passage in self._shown.values() if passage.id not in own]
        against = located(self._answer.conflicts, self._column.name, others, [])
        return [self._shown[quote.passage_id] for quote in against]

    def reopened(self, remark: str = "") -> OpenCell:
        words = filter(None, (" ".join(one.split())[:200] for one in self._answer.find))
        ids = [passage.id for passage in self.cited]
        return OpenCell(remark=remark, words=list(words)[:_MAX_FINDS], passage_ids=ids)

    def _calculated(self, meant: Sequence[Typed], stated: Typed | None) -> Cell | None:
        expression, request = self._answer.expression, self._job.request_text
        for typed in meant:
            working = worked_out(typed, expression, self._quotes, self.cited, request)
            operands = [one for step in working for one in step.operands]
            # To restate one figure in the column's scale is no calculation.
            if working and not (stated and sum(one.origin != "constant" for one in operands) < 2):
                quotes = [*(one.quote for one in operands if one.quote), *self._quotes]
                steps = [cited_working(step, self._shown) for step in working]
                cell = self._filled(typed, list(dict.fromkeys(quotes)))
                return cell.model_copy(update={"kind": "calculation", "working": steps})
        return None

    def _filled(self, typed: Typed, quotes: Sequence[Quote]) -> Cell:
        return Cell(
            value=typed.value,
            text=typed.text,
            unit=typed.unit,
            quotes=[sourced(quote, self._shown[quote.passage_id]) for quote in quotes],
        )

    def _located(self, copied: Sequence[str], named: Sequence[Passage]) -> list[Quote]:
        about = f"{self._column.name} {self.written}"
        return located(copied, about, named, list(self._shown.values()))

    def _refused(self, why: str) -> Cell:
        values = {"type": self._column.type, "expression": self._answer.expression[:100]}
        return Cell(empty="unquoted", reason=said(why, self._job.language, **values))
