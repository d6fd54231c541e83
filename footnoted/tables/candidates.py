"""Every place where the passages plainly give one of a row's cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePath
from typing import Protocol

from footnoted.models.columns import Column
from footnoted.models.evidence import Passage
from footnoted.tables import answers_en, answers_zh
from footnoted.tables.clauses import PRONOUN, Answer, Setting
from footnoted.tables.column_words import ColumnWords, label_keys, last_measure, measure_of
from footnoted.tables.naming import mentions
from footnoted.tables.periods import PERIOD, Period, period_of
from footnoted.tables.row_subject import RowSubject
from footnoted.tables.statements import Field, Sentence, statements
from footnoted.tables.values import scale_in
from footnoted.text.sentences import CJK_CHARACTER

# A header that says no more than that the cells under it hold values.
_SAYS_NOTHING = re.compile(
    r"(?:values?|amounts?|figures?|details?|data|results?|total|information"
    r"|数值|值|数据|金额|内容|信息|详情)?",
    re.I,
)
_NO_VALUE = re.compile(
    r"\W*(?:n/?a|tb[acd]|unknown|not (?:available|disclosed|known|stated|reported)|undisclosed"
    r"|\(leave this empty\)|未知|不详|暂无|待定|未披露)?\W*",
    re.I,
)
_STATED_SCALE = re.compile(
    r"(?:[$€£¥] ?)?\bin (?:thousands|[mb]illions)\b|(?<=单位[:：])\s?[\u4e00-\u9fff]{1,6}", re.I
)
# A scale that is stated for a whole table is not meant for the first, and may not be for the rest.
_UNSCALED = re.compile(r"\b(?:per (?:\w+ )?share|EPS|founded)\b|每股", re.I)
_MAYBE_SCALED = re.compile(
    r"\b(?:per|ratio|rate|employees|staff|headcount|stores|number of)\b|员工|人数|数量|率", re.I
)
_PRONOUN = re.compile(rf"{PRONOUN}|[其它他她该]")
_ARTICLE_NUMBER = re.compile(r"^第\S{1,8}条 ")
_REMARK = re.compile(r" ?[(（]([^()（）]*)[)）]")


class _Reader(Protocol):
    def answers(self, text: str, words: ColumnWords, setting: Setting) -> Iterator[Answer]: ...

    def leaves_row_meant(self, text: str, setting: Setting) -> bool | None: ...


class Rank(IntEnum):
    """A place of a later rank counts only if there is none of an earlier one."""

    PLAIN = 0
    CARD = 1  # A card pads a year to a whole date, so the document's own words come first.
    LOOSE = 2
    SECTION = 3


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    quote: str
    value: str
    period: Period
    rank: Rank = Rank.PLAIN
    unit: str = ""  # as its table's header or caption gives it
    is_so: bool | None = None  # what a sentence says, for a yes or no


class CandidateFinder:
    def __init__(self, subject: RowSubject, columns: Sequence[Column]) -> None:
        self._subject = subject
        self.columns = [ColumnWords(column) for column in columns]
        self._choices = {
            column.name: [ColumnWords(Column(name=each, type="boolean")) for each in column.choices]
            for column in columns
        }

    def find(self, passage: Passage) -> Iterator[tuple[str, Candidate]]:
        """Yield each candidate with its column's name."""
        subject = self._subject
        in_short = bool(mentions(subject.name, f"{passage.source.title}\n{passage.text}"))
        # The row stays the topic after "The plant opened in 2001", but "it" then means the plant.
        is_topic = is_meant = subject.is_under(passage)
        above, opens_section = ("", ""), passage.text.startswith("#")
        for each in statements(passage, subject.is_name_label):
            if isinstance(each, Field):
                yield from self._in_field(passage, each)
                continue
            is_under = subject.is_under(passage, each.lead_in, each.owner)
            if (each.lead_in, each.owner) != above or (each.opens and is_under):
                is_topic = is_meant = is_under
                above = each.lead_in, each.owner
            text = self._without_remarks(each.text)
            is_meant = is_meant if _PRONOUN.match(text) else is_topic
            setting = Setting(
                subject, self.columns, subject.find(text, in_short=in_short), is_meant
            )
            yield from self._in_sentence(passage, each, text, setting)
            if opens_section and is_under:
                yield from self._under_heading(passage, each)
            opens_section = False
            if not subject.is_everything:
                meant = _reader(text).leaves_row_meant(text, setting)
                is_topic, is_meant = is_topic if meant is None else meant, bool(meant)

    def _without_remarks(self, text: str) -> str:
        """Drop the remarks in brackets that interrupt a clause, and say nothing of a column."""

        def kept(remark: re.Match[str]) -> str:
            if PERIOD.fullmatch(remark[1]):
                return f" {remark[1]}"
            return remark[0] if any(words.find(remark[1]) for words in self.columns) else ""

        return _REMARK.sub(kept, _ARTICLE_NUMBER.sub("", text))

    def _in_sentence(
        self, passage: Passage, said: Sentence, text: str, setting: Setting
    ) -> Iterator[tuple[str, Candidate]]:
        def candidate(answer: Answer, value: str, is_so: bool | None = None) -> Candidate:
            period = period_of(answer.when) or _period_above(passage, said.lead_in)
            rank = Rank.LOOSE if answer.is_loose else Rank.PLAIN
            return Candidate(passage, said.quote, value, period, rank, is_so=is_so)

        def own(words: ColumnWords) -> Iterator[Answer]:
            found = _reader(text).answers(text, words, setting)
            return (a for a in found if a.is_row or self._is_own(passage, a))

        for words in self.columns:
            column = words.column
            for answer in own(words):
                is_so = not answer.is_denied if column.type == "boolean" else None
                yield column.name, candidate(answer, answer.value, is_so)
            # "Acme is a private company" gives a choice without the column's words.
            for choice in self._choices[column.name]:
                for answer in (answer for answer in own(choice) if not answer.is_denied):
                    yield column.name, candidate(answer, choice.column.name)

    def _is_own(self, passage: Passage, answer: Answer) -> bool:
        """Whether a sentence about a named subject is about the row's document or period."""
        if not (answer.owner and self._subject.is_everything):
            return False
        card = f"{passage.source.names} {' '.join(passage.section)}".replace("_", " ")
        return not self._subject.name or bool(mentions(answer.owner.split()[0], card))

    def _under_heading(self, passage: Passage, first: Sentence) -> Iterator[tuple[str, Candidate]]:
        """In a row's own document, a section that has a column's name opens with its gist."""
        if not passage.section or not re.search(r"[.!。]\W*$", first.text):
            return
        for words in self.columns if self._subject.has_source else ():
            is_text = words.column.type == "text" and not words.wants_date
            if is_text and words.is_label(passage.section[-1]):
                period = _period_above(passage, "")
                found = Candidate(passage, first.quote, first.text, period, Rank.SECTION)
                yield words.column.name, found

    def _in_field(self, passage: Passage, field: Field) -> Iterator[tuple[str, Candidate]]:
        """Each of a value's labels must be the row, the column or a period, and nothing else."""
        subject = self._subject
        # A file that states no title has its name for one on its card.
        is_made_up = passage.is_card and field.value == PurePath(passage.source.file_name).stem
        if is_made_up or _NO_VALUE.fullmatch(field.value):
            return
        rests = [subject.without_name(label) for label in field.labels]
        is_named = any(rest is not None for rest in rests)
        labels = [
            own if rest is None else rest for own, rest in zip(field.labels, rests, strict=True)
        ]
        telling = [label for label in labels if not _says_nothing(label)]
        captions = [*filter(None, field.lead_in.split("\n")), *passage.section[-1:]]
        # In a list of names under "Revenue", the caption is what says which column it is.
        asked = telling or (captions if is_named else [])
        if len(telling) > 1 or not asked:
            return
        for words in self.columns:
            on_card = passage.is_card and field.labels[0].lower() in words.on_card
            if not (on_card or any(map(words.is_label, asked))):
                continue
            if is_named or subject.is_under(passage, field.lead_in, field.owner):
                period = period_of("; ".join(labels)) or _period_above(passage, field.lead_in)
                rank = Rank.CARD if passage.is_card else Rank.PLAIN
                own = telling and (measure_of(telling[0]) or last_measure(telling[0]))
                unit = own or _unit([*labels, *captions], passage)
                if telling and not own and scale_in(unit) != 1:
                    if _UNSCALED.search(telling[0]):
                        unit = ""
                    elif _MAYBE_SCALED.search(telling[0]) and not re.search(
                        "[%A-Za-z]", field.value
                    ):
                        rank, unit = Rank.LOOSE, ""
                value = (
                    field.value.rstrip("。；;")
                    if CJK_CHARACTER.search(field.value)
                    else field.value
                )
                yield words.column.name, Candidate(passage, field.quote, value, period, rank, unit)


def _reader(sentence: str) -> _Reader:
    if CJK_CHARACTER.search(sentence):
        return answers_zh
    return answers_en


def _says_nothing(label: str) -> bool:
    return not label_keys(label) or bool(_SAYS_NOTHING.fullmatch(re.sub(r" ?[(（].*", "", label)))


def _period_above(passage: Passage, lead_in: str) -> Period:
    above = (lead_in, *reversed(passage.section), passage.source.title)
    return next(filter(None, map(period_of, above)), frozenset())


def _unit(labels: Sequence[str], passage: Passage) -> str:
    above = "\n".join([*labels, passage.header, passage.text.partition("\n|")[0][-300:]])
    stated = _STATED_SCALE.search(above) if "|" in passage.text else None
    return next(filter(None, map(measure_of, labels)), stated[0].strip() if stated else "")
