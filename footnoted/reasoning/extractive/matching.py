"""How far a sentence bears on a question, judged by the terms that they share."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from footnoted.evidence.quotable import QuotableSentence, quotes
from footnoted.models.evidence import Passage
from footnoted.reasoning.extractive.question import card_labels, without_measure
from footnoted.text.names import capitalised, subject_of
from footnoted.text.tokens import UNSPACED, tokens

_IS_PAIR = re.compile(f"[{UNSPACED}]")
_NUMBERED_FILE = re.compile(r"\d+[-_](\S+)")  # A file with no title has its name for one.
_YEAR = re.compile(r"(?:19|20)\d\d")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t|[不没未无非]", re.IGNORECASE)
_GRAMMAR = frozenset("是在有了和与及或于为被把对从几个些时候么中上都又还会能一它他她其叫请")
# These words shape a question, but are not what it is about.
FRAMING = frozenset(
    tokens(
        """many much name named called known located work use used make get main kind type mean both
        same current latest recent best way happen exactly there one other most more some all vs
        时候 时间 主要 名字 地方 一共 目前 属于 位于 可以 内容 方面 进行
        status situation overview 现状 情况 状况 发展 当前 最新"""
    )
)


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
        title = self.passage.source.title
        if numbered := _NUMBERED_FILE.fullmatch(title):
            title = re.sub("[-_]", " ", numbered[1])
        return subject_of(title).split(", ")[0]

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
        return "\n".join([*self.passage.section, self.passage.header, self.passage.text])


class Terms:
    """A question's terms, weighted by how well each tells the passages at hand apart."""

    def __init__(self, text: str, parsed_passages: list[ParsedPassage]) -> None:
        self.text = text
        self.named = frozenset(tokens(" ".join(capitalised(text))))
        asked = dict.fromkeys(tokens(without_measure(text)))
        self._stands_for = {
            **{form: [term] for form, term in _inflections(text, parsed_passages).items()},
            **{term: tokens(name) for name in capitalised(text) for term in _joined(name)},
            **{
                own[0]: own + by
                for label, by in card_labels(text).items()
                for own in [tokens(label)]
            },
        }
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
        self._phrases = set(pairwise(tokens(text)))
        in_titles = self.found_in({term for parsed in parsed_passages for term in parsed.title})
        self._years_named = {term for term in in_titles if _YEAR.fullmatch(term)}
        self._sources_named = (in_titles & self.named) - self._years_named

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
        is_marked = parsed.subject & self.named or opens or self.spells(parsed)
        return bool(is_marked) or self.share(parsed.subject) >= 0.33

    def spells(self, parsed: ParsedPassage) -> bool:
        """Whether the question has the page's name of several words, word for word."""
        name = tokens(parsed.name)
        return len(name) > 1 and self._phrases.issuperset(pairwise(name))

    def found_in(self, terms: Set[str]) -> frozenset[str]:
        """Return the question's terms that occur in `terms`, in any of their forms."""
        return frozenset(self.weights.keys() & self._as_asked(terms))

    def names_any(self, terms: Set[str]) -> bool:
        """Whether `terms` hold one of the question's names.

        A name such as "FY2022" is in too many texts to count, unless there is no other.
        """
        telling = {t for t in self.named if _IS_PAIR.match(t) or (len(t) > 2 and not t.isdigit())}
        return not (telling or self.named).isdisjoint(self._as_asked(terms))

    def source_fit(self, parsed: ParsedPassage) -> float:
        """Return a factor for the source that the question names, and against its look-alikes.

        Reports of several companies and years say the same things, and only their names differ.
        """
        own = self.found_in(parsed.title)
        years = {term for term in parsed.title if _YEAR.fullmatch(term)}
        other_subject = self._sources_named and own.isdisjoint(self._sources_named)
        other_year = self._years_named and years and years.isdisjoint(self._years_named)
        fit = 1.25 if self.spells(parsed) else 0.8 if other_subject else 1
        return fit * (0.85 if other_year else 1)

    def _as_asked(self, terms: Iterable[str]) -> set[str]:
        return {asked for term in terms for asked in self._stands_for.get(term, (term,))}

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


def _joined(name: str) -> list[str]:
    """Return a name of two words as one term, as a file's name may have it."""
    return tokens(name.replace(" ", "")) if name.count(" ") == 1 and name.isascii() else []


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
