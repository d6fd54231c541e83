"""Working out a claim's confidence from the sources for and against it."""

import math
from collections.abc import Mapping, Sequence

from footnoted.evidence.identity import work_key
from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement, Quote
from footnoted.text.tokens import tokens

MAX_QUOTES = 4  # on each side
# Two quotes count as copies if they have this share of their words in common.
_COPIED = 0.9
# Even the least credible source is believed this far.
_LEAST_BELIEF = 0.5


def with_confidence(judgement: Judgement, passages: Mapping[str, Passage]) -> Judgement:
    """Scale a supported claim's confidence by the credibility of the sources for and against."""
    if judgement.verdict != "supported":
        return judgement
    works = {work_key(passages[quote.passage_id].source) for quote in judgement.supporting}
    # A work that is quoted on both sides does not count as a conflict between sources.
    against = [
        quote
        for quote in dict.fromkeys(judgement.conflicting)
        if work_key(passages[quote.passage_id].source) not in works
    ]
    pro, contra = _belief(judgement.supporting, passages), _belief(against, passages)
    return judgement.model_copy(
        update={
            "confidence": round(judgement.confidence * pro * pro / (pro + contra), 3),
            "supporting": list(dict.fromkeys(judgement.supporting))[:MAX_QUOTES],
            "conflicting": against[:MAX_QUOTES],
        }
    )


def _belief(quotes: Sequence[Quote], passages: Mapping[str, Passage]) -> float:
    """Return the chance that at least one independent source is right. Copies count once."""
    works: set[str] = set()
    texts: list[set[str]] = []
    doubts = []
    for quote in sorted(quotes, key=lambda quote: -passages[quote.passage_id].source.credibility):
        source, terms = passages[quote.passage_id].source, set(tokens(quote.text))
        copied = any(len(terms & other) >= _COPIED * len(terms | other) for other in texts)
        if not copied and work_key(source) not in works:
            doubts.append((1 - _LEAST_BELIEF) * (1 - source.credibility))
        works.add(work_key(source))
        texts.append(terms)
    return 1 - math.prod(doubts)
