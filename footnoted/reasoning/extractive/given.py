"""Take notes from a source that a person gave, though the question may share no word with it."""

import math
from collections import Counter
from dataclasses import replace
from typing import TypeVar

from footnoted.models.steps import Step
from footnoted.reasoning.extractive.findings import Pick, distinct, select
from footnoted.reasoning.extractive.matching import ParsedPassage, Terms
from footnoted.reasoning.extractive.planning import Aim
from footnoted.reasoning.extractive.question import topic, wants_fact
from footnoted.reasoning.given import sources_of
from footnoted.text.addresses import without_addresses
from footnoted.text.reading_requests import lacks_subject, subject_words

AnyStep = TypeVar("AnyStep", bound=Step)

_WORDS_EACH = 15  # in a sentence
_FEWEST, _CANDIDATES = 3, 200  # sentences
# If a question has a subject, a source's leading sentences weigh less than any that address it.
_BESIDE_THE_POINT = 0.3


def with_given(step: AnyStep) -> AnyStep:
    """Return the step with the sources that its question may mean, and what is safe to recall.

    A follow-up's subject is taken from the earlier exchanges, and then searched for. A request to
    read a source has no subject, and an answer from someone's file must not be searched for.
    """
    earlier = [
        each.model_copy(update={"answer": ""}) if each.sources else each
        for each in step.earlier
        if not (each.sources and lacks_subject(each.question))
    ]
    scope = step.job.scope.model_copy(update={"sources": sources_of(step)})
    job = step.job.model_copy(update={"scope": scope})
    is_plain = scope.sources and lacks_subject(job.query)
    return step.model_copy(update={"job": job, "earlier": [] if is_plain else earlier})


def select_given(step: Step, parsed_passages: list[ParsedPassage]) -> list[Pick]:
    """Choose from each source what addresses the question, or else what sums the source up."""
    by_source: dict[str, list[ParsedPassage]] = {}
    for parsed in parsed_passages:
        by_source.setdefault(parsed.passage.source.url, []).append(parsed)
    limit = max(_FEWEST, step.job.words // _WORDS_EACH // max(len(by_source), 1))
    question = without_addresses(step.job.query)
    subject, is_fact = subject_words(question), wants_fact(question)
    picks = []
    for own in by_source.values():
        if not subject:
            picks += _central(own, limit)
            continue
        # Words such as "read this page" are in no sentence, and would count against all of them.
        aims = (Aim(asked, asked, fact=is_fact) for asked in (topic(question), subject))
        found = next(filter(None, (select(aim, own, limit) for aim in aims)), [])
        if not (found or is_fact):
            found = [replace(p, score=p.score * _BESIDE_THE_POINT) for p in _central(own, limit)]
        picks += found
    return picks


def _central(parsed_passages: list[ParsedPassage], limit: int) -> list[Pick]:
    """Choose the sentences that open the source and its passages, or use its commonest words."""
    quotes = [
        quote
        for parsed in sorted(parsed_passages, key=lambda parsed: parsed.passage.start)
        if not parsed.passage.is_card
        for quote in parsed.quotes
    ]
    counts = Counter(term for quote in quotes for term in quote.terms)
    shared = [
        math.fsum(math.log(counts[term]) for term in quote.terms) / math.sqrt(len(quote.terms) + 5)
        for quote in quotes
    ]
    most = max(shared, default=0) or 1
    picks = [
        Pick(
            quote,
            (0.3 + 0.3 * common / most + 0.4 / (1 + place) + 0.1 * (not quote.follows))
            * (1 if quote.whole else 0.6)
            * (0.8 if quote.leans_back else 1),
        )
        for place, (quote, common) in enumerate(zip(quotes, shared, strict=True))
    ]
    picks.sort(key=lambda pick: -pick.score)
    return distinct(picks[:_CANDIDATES], Terms("", parsed_passages), limit)
