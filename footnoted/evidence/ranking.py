"""Choose the passages worth reading, and fuse several rankings into one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter, mul
from typing import NamedTuple, TypeVar

from footnoted.evidence.credibility import EXCERPT_WEIGHT
from footnoted.evidence.scope import is_preferred
from footnoted.evidence.subjects import subject_factors
from footnoted.evidence.terms import Bm25, passage_terms, spaced
from footnoted.evidence.versions import outdated
from footnoted.models.evidence import Document, Passage, PassageTerms, TermIndex
from footnoted.models.steps import ObserveStep
from footnoted.text.inline import readable
from footnoted.text.tokens import tokens

MAX_PASSAGES, IN_DEPTH = 20, 60
# The reranker scores at most this many passages of one search.
MAX_RERANKED = 12
_RERANKED_PER_SOURCE = 4
# A score is multiplied by this for each better passage of its source, so no page fills the list.
_SAME_SOURCE = 0.88
_LEAST_FOR_SAME_SOURCE = 0.65  # In depth, the product goes no lower than this.
# A page gets this bonus if its title is in a query.
_NAMED = 0.15
_PREFERRED = 1.3
_OUTDATED = 0.6  # for a document's earlier version
# Relevance is multiplied by this for each cycle after the first, and once more after the first
# round, because later queries are further from the question.
_LATER = 0.9

# A reranker scores pairs of a query and a text from 0 to 1, or returns None if it can't.
Rerank = Callable[[list[tuple[str, str]]], list[float] | None]
Key = TypeVar("Key", bound=Hashable)
# Rank fusion usually damps by 60, which lets two poor ranks beat a first place. Here each query
# asks for something different, and its best hit must be among the few that are read.
_DAMPING = 1


@dataclass(frozen=True)
class Ranked:
    passages: list[Passage]  # best first
    relevance: dict[str, float]  # by url, 0 to 1


class _Match(NamedTuple):
    passage: Passage
    score: float
    query: str  # the query that the passage matches best


def rank(
    step: ObserveStep,
    documents: Sequence[Document],
    rerank: Rerank | None = None,
    *,
    in_depth: bool = False,
) -> Ranked:
    """Score each passage by the query that it matches best, so that every query is served.

    `in_depth` ranks for a reader that takes in more: the list is longer, and it stays with the
    documents that are about what a query names.
    """
    relevance = {document.source.url: 0.0 for document in documents}
    named = {d.source.url for d in documents if _is_named(d.source.title, step.queries)}
    preferred = {url for url in relevance if is_preferred(url, step.job.scope)}
    earlier = outdated((d.source for d in documents if in_depth), " ".join(step.queries))
    later = _LATER ** (step.cycle - 1 + (step.subtask.round > 1))
    matches = _matches(step, documents, in_depth)
    scored = []
    for passage, score, _ in _reranked(matches, rerank, set(step.seen)) if rerank else matches:
        source = passage.source
        score += _NAMED * (1 - score) * (source.url in named)
        score *= EXCERPT_WEIGHT if source.form == "excerpt" else 1
        score *= _PREFERRED if source.url in preferred else 1
        score *= _OUTDATED if source.url in earlier else 1
        relevance[source.url] = max(relevance[source.url], round(min(score * later, 1), 4))
        scored.append((score * (0.8 + 0.2 * source.credibility), passage))
    varied = _varied(scored, set(step.seen), _LEAST_FOR_SAME_SOURCE * in_depth)
    return Ranked(varied[: IN_DEPTH if in_depth else MAX_PASSAGES], relevance)


def _matches(step: ObserveStep, documents: Sequence[Document], in_depth: bool) -> list[_Match]:
    """Return the passages of each document that could be among the best."""
    asked = [*step.queries, step.job.query]
    cards = [card for document in documents if (card := _card_if_asked(document, asked))]
    index = Bm25(searched := [*documents, *cards])

    def scores_for(query: str) -> list[float]:
        if not in_depth:
            return index.scores(query)
        by_document = zip(subject_factors(query, searched), searched, strict=True)
        factors = (factor for factor, d in by_document for _ in passage_terms(d).passages)
        return list(map(mul, index.scores(query), factors))

    by_query = [_evened(scores_for(query)) for query in step.queries]
    # A follow-up's own words may not say what it is about.
    question = scores_for(step.subtask.research_objective if step.earlier else step.job.query)
    rows, matches = zip(question, *by_query, strict=True), []
    for document in searched:
        cut = passage_terms(document).passages
        scored = [
            (0.75 * best + 0.25 * overall, part, step.queries[scores.index(best)])
            for part, (overall, *scores) in zip(cut, rows, strict=False)
            if (best := max(scores, default=0))
        ]
        seen = sum(id.startswith(document.snapshot) for id in step.seen)
        for score, part, query in nlargest(
            MAX_PASSAGES * (1 + in_depth) + seen, scored, key=itemgetter(0)
        ):
            matches.append(_Match(_passage(document, part), score, query))
    return matches


def _card_if_asked(document: Document, queries: list[str]) -> Document | None:
    """Return the document's card if a query asks about something that only the card may state."""
    source = document.source
    details = " ".join(f"{label} {value}" for label, value in source.details)
    own = set(tokens(details, source.language)) - set(tokens(source.names, source.language))
    if own.isdisjoint(tokens(" ".join(queries), source.language)):
        return None
    whole = PassageTerms(0, len(source.card), spaced(tokens(details, source.language)))
    return document.card().model_copy(update={"indexed": TermIndex([whole])})


def _passage(document: Document, part: PassageTerms) -> Passage:
    """Make a passage without its page and section, which the store adds for the few that win."""
    return Passage(
        snapshot=document.snapshot,
        start=part.start,
        end=part.end,
        text=document.text[part.start : part.end],
        source=document.source,
    )


def _evened(scores: list[float]) -> list[float]:
    """Rescale a query's scores so that its best passages can compete with another query's.

    A long query matches nothing in full, so it would otherwise lose to a short one.
    """
    best = math.sqrt(max(scores, default=0)) or 1
    return [score / best for score in scores]


def _reranked(matches: list[_Match], rerank: Rerank, seen: set[str]) -> list[_Match]:
    """Average each match's score with the reranker's, which is 0 for a match it wasn't shown."""
    shown: list[_Match] = []
    taken: Counter[str] = Counter()
    fresh = (match for match in matches if match.passage.id not in seen)
    for match in sorted(fresh, key=lambda match: -match.score):
        taken[url := match.passage.source.url] += 1
        if taken[url] <= _RERANKED_PER_SOURCE and len(shown) < MAX_RERANKED:
            shown.append(match)
    scores = rerank([(match.query, _titled(match.passage)) for match in shown])
    if scores is None:
        return matches
    by_id = {match.passage.id: score for match, score in zip(shown, scores, strict=True)}
    return [m._replace(score=(m.score + by_id.get(m.passage.id, 0)) / 2) for m in matches]


def _titled(passage: Passage) -> str:
    title, text = passage.source.title, readable(passage.text)
    return text if title in text else f"{title}\n{text}"


def _is_named(title: str, queries: list[str]) -> bool:
    subject = re.split(r" [-|(]|（", title)[0]
    return len(subject) > 1 and any(subject in query for query in queries)


def _varied(scored: list[tuple[float, Passage]], seen: set[str], least: float) -> list[Passage]:
    ahead: Counter[str] = Counter()
    adjusted = []
    for score, passage in sorted(scored, key=lambda pair: -pair[0]):
        if passage.id not in seen:
            seen.add(passage.id)  # two sources can hold the same text
            adjusted.append(
                (score * max(_SAME_SOURCE ** ahead[passage.source.url], least), passage)
            )
            ahead[passage.source.url] += 1
    return [passage for _, passage in sorted(adjusted, key=lambda pair: -pair[0])]


def fuse(rankings: Iterable[Sequence[Key]]) -> list[Key]:
    """Merge rankings by reciprocal rank fusion. Ties keep the order of first appearance."""
    scores: dict[Key, float] = defaultdict(float)
    for ranking in rankings:
        for rank, key in enumerate(dict.fromkeys(ranking), start=1):
            scores[key] += 1 / (_DAMPING + rank)
    return sorted(scores, key=lambda key: -scores[key])
