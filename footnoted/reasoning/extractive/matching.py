"""How far a sentence bears on a question, judged by the terms that they share."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property

from footnoted.evidence.quotable import QuotableSentence, quotes
from footnoted.models.evidence import Passage
from footnoted.text.names import capitalised, subject_of
from footnoted.text.tokens import UNSPACED, tokens

_IS_PAIR = re.compile(f"[{UNSPACED}]")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t|[不没未无非]", re.IGNORECASE)
_GRAMMAR = frozenset("是在有了和与及或于为被把对从几个些时候么中上都又还会能一它他她其叫请")
# In "访华时间" the last word means "when", and an answer need not have it.
_KIND_OF_ANSWER = re.compile("(?:时间|日期|地点)(?=[和及？是的]|$)|分别")
# These words shape a question, but are not what it is about.
FRAMING = frozenset(
    tokens(
        """many much name named called known located work use used make get main kind type mean both
        same current latest recent best way happen exactly there one other most more some all vs
        时候 时间 主要 名字 地方 一共 目前 属于 位于 可以 内容 方面 进行
        status situation overview 现状 情况 状况 发展 当前 最新"""
    )
)

_GROUPS = [
    group.split()
    for group in """
        born birth birthplace | die death | spouse married wife husband | child son daughter
        author wrote written | director directed | founder founded established | won winner
        start began | population inhabitants | cost price | buy purchase acquire | big large
        fast quick speed
        delete remove | configure setting | benefit advantage | drawback disadvantage
        去世 逝世 病逝 卒于 | 出生 生于 | 成立 创立 创办 建立 | 价格 售价 | 导演 执导
        发布 推出 发售 发行 | 冠军 金牌 夺冠 | 籍贯 祖籍 | 妻子 配偶 夫人 | 地点 位于
        作用 功能 用途 | 原因 由于
    """.replace("\n", "|").split("|")
]
# These words get no synonyms, since they share their stems with unrelated words.
_ONE_WAY = {"founded", "directed", "setting"}
_OTHERS = {tokens(word)[0]: group for group in _GROUPS for word in group if word not in _ONE_WAY}


@dataclass(frozen=True, eq=False)
class ParsedPassage:
    """A passage with its sentences and terms, which are each worked out once."""

    passage: Passage
    # This is the passage's rank, which reflects the preferred domains and the reranker.
    place: int

    @cached_property
    def quotes(self) -> list[QuotableSentence]:
        return quotes(self.passage)

    @cached_property
    def title(self) -> frozenset[str]:
        return frozenset(tokens(self.passage.source.names))

    @cached_property
    def name(self) -> str:
        """What the page is about, as other pages would mention it."""
        return subject_of(self.passage.source.title).split(", ")[0]

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(tokens(self.name))

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.title | frozenset(tokens(self._words))

    @cached_property
    def inflected(self) -> dict[str, str]:
        """Each term, with its stem in the passage's own language if that is not English."""
        source = self.passage.source
        if source.language == "en":
            return {}
        words = f"{source.names}\n{self._words}"
        return dict(zip(tokens(words), tokens(words, source.language), strict=True))

    @property
    def _words(self) -> str:
        return "\n".join([*self.passage.section[-1:], self.passage.header, self.passage.text])


class Terms:
    """A question's terms, weighted by how well each tells the passages at hand apart."""

    def __init__(self, text: str, parsed_passages: list[ParsedPassage]) -> None:
        self.text = text
        self.named = frozenset(tokens(" ".join(capitalised(text))))
        asked = dict.fromkeys(tokens(_KIND_OF_ANSWER.sub(" ", text)))
        self._stands_for = {
            other: term
            for term in asked
            for other in tokens(" ".join(synonyms(term)))
            if term not in self.named and other not in asked
        } | _inflections(text, parsed_passages)
        held = Counter(
            term for r in parsed_passages for term in self._as_asked(r.terms) if term in asked
        )
        holders = {term: held[term] for term in asked}
        explained = _GRAMMAR.union(*(term for term in holders if holders[term] or term in FRAMING))
        self.weights: dict[str, float] = {}
        self._size = 0.0
        for term, count in holders.items():
            pair = bool(_IS_PAIR.match(term))
            # Skip a pair of characters that straddles two words. No passage has it, and that should
            # not count against them.
            if pair and not count and set(term) <= explained:
                continue
            framing = term in FRAMING or (pair and not _GRAMMAR.isdisjoint(term))
            size = (0.6 if pair else 1) * (0.3 if framing else 1)
            rarity = 1 - math.log(max(count, 1)) / math.log(len(parsed_passages) + 8)
            if not count and term not in self.named and not term.isdigit():
                # The passages may say this term in other words, so it weighs less.
                rarity = 0.2 if pair and explained.intersection(term) else 0.6
            self.weights[term] = size * (0.35 + 0.65 * rarity) * (1.4 if term in self.named else 1)
            self._size += size
        self._total = sum(self.weights.values()) or 1

    def share(self, terms: Iterable[str]) -> float:
        """How much of the question these terms cover, from 0 to 1."""
        return math.fsum(self.weights.get(term, 0) for term in self._as_asked(terms)) / self._total

    @property
    def enough(self) -> float:
        """The share of the question that a text must cover to be on the subject.

        It falls as the question grows: two terms of three are enough, and so are six of twenty.
        """
        return min(0.72, 0.86 * float(max(self._size, 1) ** -0.36))

    def names(self, parsed: ParsedPassage) -> bool:
        """Whether the question mentions what the page is about."""
        if not parsed.subject or not parsed.subject <= self.weights.keys():
            return False
        # If no capitals mark the subject as a name, it must open the question or be much of it.
        opens = re.match(rf"(?:.*，)?\W?{re.escape(parsed.name)}", self.text)
        return bool(parsed.subject & self.named or opens) or self.share(parsed.subject) >= 0.33

    def found_in(self, terms: Set[str]) -> frozenset[str]:
        """Return the question's terms that occur in `terms`, directly or by a synonym."""
        return frozenset(self.weights.keys() & self._as_asked(terms))

    def names_any(self, terms: Set[str]) -> bool:
        """Whether `terms` hold one of the question's names.

        A name such as "FY2022" is in too many texts to count, unless there is no other.
        """
        telling = {t for t in self.named if _IS_PAIR.match(t) or (len(t) > 2 and not t.isdigit())}
        return not (telling or self.named).isdisjoint(self._as_asked(terms))

    def _as_asked(self, terms: Iterable[str]) -> set[str]:
        return {self._stands_for.get(term, term) for term in terms}

    def near_miss(self, text: str, terms: Set[str]) -> float:
        """Score the question's character pairs that are not in `terms` but are partly in `text`.

        For example, a text with 逝世 has one character of the question's 去世.
        """
        loose = (
            self.share([term]) * sum(c in text and c not in _GRAMMAR for c in term) / len(term)
            for term in self.weights
            if term not in terms and _IS_PAIR.match(term)
        )
        return math.fsum(loose)


def _inflections(question: str, parsed_passages: list[ParsedPassage]) -> dict[str, str]:
    """Map the passages' terms to the question's terms that they are other forms of."""
    asked = tokens(question)
    languages = {parsed.passage.source.language for parsed in parsed_passages} - {"en"}
    stems = {code: dict(zip(tokens(question, code), asked, strict=True)) for code in languages}
    return {
        term: stems[parsed.passage.source.language][stem]
        for parsed in parsed_passages
        for term, stem in parsed.inflected.items()
        if stem in stems[parsed.passage.source.language] and term not in asked
    }


def repeats(quote: QuotableSentence, other: QuotableSentence) -> bool:
    """Whether `quote` adds nothing to `other`. A new figure, name or negation adds something."""
    new = quote.terms - other.terms
    if len(new) > 0.3 * len(quote.terms):
        return False
    if any(term.isdigit() for term in new):
        return False
    if other.terms <= quote.terms and len(new) < 0.15 * len(quote.terms):
        new = frozenset()  # `quote` is a copy of `other` that spells a name out.
    if quote.leans_back and quote.subject != other.subject:
        # "It is free." means one thing on one product's page, and another on the next.
        return False
    renamed = not new.isdisjoint(tokens(" ".join(re.findall(r"[A-Z]\w+", quote.text))))
    negations = [len(_NEGATION.findall(one.text)) for one in (quote, other)]
    return not renamed and negations[0] == negations[1]


def synonyms(term: str) -> list[str]:
    """Return the words that can stand for a term."""
    return [word for word in _OTHERS.get(term, []) if tokens(word) != [term]]


def widened(query: str) -> str:
    """Return the query followed by its words' synonyms, or "" if they have none."""
    others = dict.fromkeys(word for term in tokens(query) for word in synonyms(term))
    return " ".join([re.sub(r"[?？.。]+$", "", query), *others]) if others else ""
