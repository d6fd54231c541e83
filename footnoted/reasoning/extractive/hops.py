"""Follow a chained question from the pages that it names to the pages that they name in turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.evidence.quotable import QuotableSentence
from footnoted.models.evidence import Finding, locate
from footnoted.reasoning.extractive.findings import Pick, scored
from footnoted.reasoning.extractive.matching import FRAMING, ParsedPassage, Terms
from footnoted.text.names import names
from footnoted.text.sentences import CJK
from footnoted.text.tokens import tokens

_LINKS_PER_CYCLE = 3
_QUERIES_PER_CYCLE = 4
_MIN_LINK = 0.25
# A page that is reached by a weaker link than this gives only its best and its opening sentence.
_DOUBTFUL = 0.45
# Once the chain covers this share of the question, a further page must cover some of the rest.
_SETTLED = 0.9


@dataclass(frozen=True)
class _Lead:
    """A name that a sentence mentions and the question does not."""

    name: str
    terms: frozenset[str]
    strength: float
    answered: frozenset[str]  # the question's terms that the chain so far accounts for
    snapshot: str
    quote: QuotableSentence | None  # None if the sentence is among the findings already


class Chain:
    """One cycle's walk over the passages, starting from the findings of earlier cycles."""

    def __init__(
        self, parsed_passages: list[ParsedPassage], terms: Terms, known: Sequence[Finding]
    ) -> None:
        self._weights: dict[QuotableSentence, float] = {}
        self._pages = [parsed.name for parsed in parsed_passages if len(parsed.name) > 1]
        self._terms = terms
        self._leads: list[_Lead] = []
        self._visited: list[ParsedPassage] = []
        # This holds the question's terms that any path has accounted for.
        self._covered: frozenset[str] = frozenset()
        self._recall(known)
        parsed_passages = [parsed for parsed in parsed_passages if parsed.quotes]
        if not known:
            for parsed, strength in self._starts(parsed_passages):
                self._visit(parsed, strength, frozenset())
        for _ in range(_LINKS_PER_CYCLE):
            self._follow(parsed_passages)

    def picks(self) -> list[Pick]:
        """Return the sentences that were picked from the visited pages."""
        return [Pick(quote, weight) for quote, weight in self._weights.items()]

    def queries(self, tried: Sequence[str], limit: int) -> list[str]:
        """Make a query of each promising name and the part of the question that is still open."""
        reached = {parsed.subject for parsed in self._visited}
        found: list[str] = []
        for lead in sorted(self._leads, key=lambda lead: -lead.strength):
            asked = any(query.startswith(lead.name) for query in [*tried, *found])
            if not asked and not any(subject and subject <= lead.terms for subject in reached):
                found.append(f"{lead.name} {self._open(lead.answered)}".strip())
        return found[: min(limit, _QUERIES_PER_CYCLE)]

    def _open(self, answered: frozenset[str]) -> str:
        def unanswered(run: re.Match[str]) -> str:
            text = run[0]
            pairs = [at for at in range(len(text)) if text[at : at + 2] in answered]
            gone = {*pairs, *(at + 1 for at in pairs)}
            return "".join(" " if at in gone else letter for at, letter in enumerate(text))

        text = re.sub(f"[{CJK}]+", unanswered, self._terms.text)
        words = re.findall(rf"[{CJK}]+|[^\W{CJK}]+(?:['’]\w+)?", text)
        return " ".join(word for word in words if set(tokens(word)) - answered - FRAMING)

    def _recall(self, known: Sequence[Finding]) -> None:
        pages: dict[str, list[Finding]] = {}
        for finding in known:
            if finding.passage_ids:
                pages.setdefault(locate(finding.passage_ids[0])[0], []).append(finding)
        for snapshot, findings in pages.items():
            answered = self._terms.found_in(set(tokens(" ".join(f.text for f in findings))))
            self._covered |= answered
            for finding in findings:
                self._note(finding.text, min(finding.weight, 1), answered, snapshot, None)

    def _starts(self, parsed_passages: list[ParsedPassage]) -> list[tuple[ParsedPassage, float]]:
        """Choose up to three starting pages: the best match, then pages that cover the rest.

        Each is returned with its strength, which is relative to the first page's.
        """
        terms = self._terms
        starts: list[tuple[ParsedPassage, float]] = []
        covered: frozenset[str] = frozenset()
        met: frozenset[str] = frozenset()  # the subjects of the starts so far

        def fit(parsed: ParsedPassage) -> float:
            best = max(terms.share(quote.terms | parsed.title) for quote in parsed.quotes)
            named = terms.share((parsed.subject & terms.named) - met) * terms.names(parsed)
            whole = 0.3 * terms.share(parsed.terms) + 0.4 * terms.share(
                terms.found_in(parsed.terms) - covered
            )
            return (whole + 0.3 * best + 0.8 * named) * (0.8 + 0.2 * 0.8**parsed.place)

        left = [parsed for parsed in parsed_passages if self._may_start(parsed)]
        while left and len(starts) < 3:
            best = max(left, key=fit)
            # A page that the question names leaves little doubt about where to begin.
            rival = 0.6 if starts and terms.names(starts[0][0]) else 0.5
            another_name = terms.named & best.terms - covered or terms.names(best)
            if starts and fit(best) < (0.4 if another_name else rival) * starts[0][1]:
                break
            starts.append((best, fit(best)))
            left.remove(best)
            covered |= terms.found_in(best.terms)
            met |= best.subject
        return [(parsed, 0.95 * (strength / starts[0][1]) ** 0.7) for parsed, strength in starts]

    def _may_start(self, parsed: ParsedPassage) -> bool:
        terms = self._terms
        if mentioned := [name for name in names(terms.text) if name.isascii() or name.istitle()]:
            if any(set(tokens(name)) <= parsed.terms for name in mentioned):
                return terms.names(parsed) or terms.share(parsed.terms) >= terms.enough * 0.6
            return terms.share(parsed.terms) >= terms.enough * 1.15
        return terms.share(parsed.terms) >= terms.enough * (0.6 if terms.names(parsed) else 1)

    def _visit(self, parsed: ParsedPassage, strength: float, answered: frozenset[str]) -> None:
        self._visited.append(parsed)
        answered |= self._terms.found_in(parsed.terms)
        self._covered |= answered
        picks = scored(parsed, self._terms)
        for place, pick in enumerate(picks):
            weight = strength * 0.85 ** min(place, 4)
            speaks = self._terms.share(pick.quote.terms - parsed.title) > 0
            if place < (1 if strength < _DOUBTFUL else 4 if speaks else 2) or pick.quote.opens_page:
                self._weights[pick.quote] = weight
            # A page's opening sentence names what the subject belongs to, or who made it.
            if pick.quote.opens_page:
                weight = max(weight, strength * 0.95)
            self._note(pick.quote.text, weight, answered, parsed.passage.snapshot, pick.quote)

    def _note(
        self,
        text: str,
        weight: float,
        answered: frozenset[str],
        snapshot: str,
        quote: QuotableSentence | None,
    ) -> None:
        own = set(tokens(quote.subject)) if quote else set()
        # A page's title counts as a name too. In Chinese, names often can't be told otherwise.
        titles = [name for name in self._pages if name in text]
        for name in dict.fromkeys(names(text) + titles):
            terms = frozenset(tokens(name))
            if terms - self._terms.weights.keys() - own:
                # A name that stands near the question's words is likelier to be the one meant.
                at = text.find(name)
                near = tokens(text[max(0, at - 40) : at + len(name) + 20])
                beside = self._terms.share(set(near) - own - terms)
                strength = weight * (0.8 + min(0.2, beside)) * (1 if len(terms) > 1 else 0.9)
                self._leads.append(_Lead(name, terms, strength, answered, snapshot, quote))

    def _follow(self, parsed_passages: list[ParsedPassage]) -> None:
        links = [
            (self._link(lead, parsed, parsed_passages), lead, parsed)
            for parsed in parsed_passages
            if parsed not in self._visited
            for lead in self._leads
            if lead.terms <= parsed.terms and lead.snapshot != parsed.passage.snapshot
        ]
        if not links:
            return
        strength, lead, parsed = max(links, key=lambda link: link[0])
        if strength < _MIN_LINK:
            return
        strength = min(strength, 0.95)
        # The reader needs the sentence that links the two pages, and needs it first.
        if lead.quote:
            self._weights[lead.quote] = max(self._weights.get(lead.quote, 0), strength + 0.1)
        self._visit(parsed, strength, lead.answered)

    def _link(
        self, lead: _Lead, parsed: ParsedPassage, parsed_passages: list[ParsedPassage]
    ) -> float:
        """Estimate how likely it is that `parsed` is the page that the lead's name refers to."""
        open_share = max(1 - self._terms.share(lead.answered), 0.15)
        adds = self._terms.share(self._terms.found_in(parsed.terms) - lead.answered) / open_share
        if not adds and self._terms.share(lead.answered) > _SETTLED:
            return 0
        if parsed.subject == lead.terms:
            tie = 0.55
        elif parsed.subject and (parsed.subject <= lead.terms or lead.terms <= parsed.subject):
            tie = 0.25
        elif lead.name in parsed.passage.text:
            tie = 0.45 / sum(lead.terms <= other.terms for other in parsed_passages) ** 0.5
        else:
            return 0
        settled = parsed.subject != lead.terms and self._terms.share(self._covered) > _SETTLED
        fit = tie + 0.6 * adds + 0.15 * self._terms.share(parsed.terms)
        return lead.strength * fit * (0.7 if settled else 1)
