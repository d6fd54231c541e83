"""The claims of a finished report, each with the sentences of the sources that it rests on."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from footnoted.comparison.index import keys_of
from footnoted.comparison.versions import Sentence, sentences_of
from footnoted.models.draft import Section
from footnoted.models.evidence import Passage
from footnoted.models.verification import CandidateClaim, Quote
from footnoted.render.verdicts import quotes_of
from footnoted.text.markdown import cited
from footnoted.verification.claims import find_claims
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.rules import SUPPORT
from footnoted.verification.judges.sentences import ParsedText
from footnoted.verification.kinds import is_signpost, lacking, stated_as_fact


@dataclass(frozen=True, eq=False)
class QuotedClaim:
    text: str
    sentences: Sequence[Sentence]
    context: str = ""
    operands: str = ""  # a calculation's, which its text need not give

    @cached_property
    def said(self) -> ParsedText:
        return ParsedText(self.text)

    @cached_property
    def with_operands(self) -> ParsedText:
        return ParsedText(f"{self.text} ; {self.operands}") if self.operands else self.said

    @cached_property
    def keys(self) -> list[str]:
        return keys_of(self.said.text)


def passage_ids(sections: Sequence[Section]) -> list[str]:
    """Return the passages that the sections' claims can rest on."""
    claims = [claim for s in sections for claim in (s.heading_claim, *(s.claims or ())) if claim]
    quoted = [quote.passage_id for claim in claims for quote in quotes_of(claim.judgement)]
    unchecked = [id for s in sections if s.claims is None for id in cited(s.text)]
    return list(dict.fromkeys([*quoted, *unchecked]))


def claims_of(sections: Sequence[Section], passages: Mapping[str, Passage]) -> list[QuotedClaim]:
    """Return what a report says of the world.

    That leaves out the writer's judgement and background, and claims that failed their check. It
    also leaves out absences, since the fact that ends one is a new claim.
    """
    found = (
        claim
        for section in sections
        for claim in (_unchecked if section.claims is None else _checked)(section, passages)
    )
    once: dict[Hashable, QuotedClaim] = {}
    for claim in found:
        once.setdefault((claim.text, *(sentence.place for sentence in claim.sentences)), claim)
    return [claim for claim in once.values() if claim.sentences]


def quoted_sentences(quotes: Sequence[Quote], passages: Mapping[str, Passage]) -> list[Sentence]:
    found = {}
    for quote in quotes:
        passage = passages[quote.passage_id]
        start = passage.text.find(quote.text)
        for sentence in sentences_of([passage]):
            line = sentence.line
            if start < 0 or (line.start < start + len(quote.text) and start < line.end):
                found[sentence.place] = sentence
    return list(found.values())


def _checked(section: Section, passages: Mapping[str, Passage]) -> Iterator[QuotedClaim]:
    contexts = {claim.start: claim.context for claim in find_claims(section.text)}
    # A heading comes last, so that a fact is told in the words of a whole sentence.
    for claim in filter(None, (*(section.claims or ()), section.heading_claim)):
        judged = claim.judgement
        if judged.verdict == "supported" and judged.kind in ("fact", "calculation"):
            operands = [o for step in judged.working for o in step.operands if o.quote]
            quotes = [*judged.supporting, *(o.quote for o in operands if o.quote)]
            yield QuotedClaim(
                claim.text,
                quoted_sentences(quotes, passages),
                "" if claim is section.heading_claim else contexts.get(claim.start, ""),
                " ; ".join(operand.written for operand in operands),
            )


def _unchecked(section: Section, passages: Mapping[str, Passage]) -> Iterator[QuotedClaim]:
    for claim in find_claims(section.text):
        is_own = is_signpost(claim.text) or lacking(claim.text) is not None
        if not is_own and stated_as_fact(claim.text):
            yield QuotedClaim(claim.text, _backing(claim, passages), claim.context)


def _backing(claim: CandidateClaim, passages: Mapping[str, Passage]) -> list[Sentence]:
    """Find the sentences that an unchecked claim was drawn from, in the passages that it cites."""
    named = [passages[id] for id in claim.cited or claim.nearby if id in passages]
    if not (pool := sentences_of(named)):
        return []
    compared = Comparison(Case(claim.text, named, context=claim.context), pool)
    # A sentence with no citation is the writer's own, unless its neighbours' passages back it.
    if not claim.cited and compared.overlap < SUPPORT:
        return []
    if compared.foreign and not compared.alignment.held:
        return pool
    cover = compared.cover
    return sorted((sentence for sentence in pool if sentence in cover), key=cover.index)
