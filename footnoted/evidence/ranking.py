"""Choose the passages worth reading, and fuse several rankings into one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from footnoted.evidence.credibility import EXCERPT_WEIGHT
from footnoted.evidence.passages import split
from footnoted.evidence.scope import is_preferred
from footnoted.models.evidence import Document, Passage
from footnoted.models.steps import ObserveStep
from footnoted.text.tokens import tokens

MAX_PASSAGES = 20
# The reranker scores at most this many passages of one search.
MAX_RERANKED = 12
_RERANKED_PER_SOURCE = 4
_K1, _B = 1.2, 0.4  # BM25's saturation and length normalisation
# A score is multiplied by this for each better passage of its source, so no page fills the list.
_SAME_SOURCE = 0.88
# A page gets this bonus if its title is in a query.
_NAMED = 0.15
_PREFERRED = 1.3
# Relevance is multiplied by this for each cycle after the first, and once more after the first
# round, because later queries are further from the question.
_LATER = 0.9
_HEADING = re.compile(r"#{1,6} (.*)")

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


def rank(step: ObserveStep, documents: Sequence[Document], rerank: Rerank | None = None) -> Ranked:
    """Score each passage by the query that it matches best, so that every query is served."""
    relevance = {document.source.url: 0.0 for document in documents}
    named = {d.source.url for d in documents if _is_named(d.source.title, step.queries)}
    preferred = {url for url in relevance if is_preferred(url, step.job.scope)}
    later = _LATER ** (step.cycle - 1 + (step.subtask.round > 1))
    matches = _matches(step, documents)
    scored = []
    for passage, score, _ in _reranked(matches, rerank, set(step.seen)) if rerank else matches:
        source = passage.source
        score += _NAMED * (1 - score) * (source.url in named)
        score *= EXCERPT_WEIGHT if source.form == "excerpt" else 1
        score *= _PREFERRED if source.url in preferred else 1
        relevance[source.url] = max(relevance[source.url], round(min(score * later, 1), 4))
        scored.append((score * (0.8 + 0.2 * source.credibility), passage))
    return Ranked(_varied(scored, set(step.seen))[:MAX_PASSAGES], relevance)


def _matches(step: ObserveStep, documents: Sequence[Document]) -> list[_Match]:
    passages: list[Passage] = []
    bags: list[Counter[str]] = []
    for document in documents:
        cut = split(document)
        passages += cut
        bags += _bags(document, cut)
    index = _Index(bags)
    by_query = [_evened(index.scores(query)) for query in step.queries]
    # A follow-up's own words may not say what it is about.
    question = index.scores(step.subtask.research_objective if step.earlier else step.job.query)
    return [
        _Match(passage, 0.75 * best + 0.25 * overall, step.queries[scores.index(best)])
        for passage, overall, *scores in zip(passages, question, *by_query, strict=True)
        if (best := max(scores, default=0))
    ]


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
    title = passage.source.title
    return passage.text if title in passage.text else f"{title}\n{passage.text}"


def _is_named(title: str, queries: list[str]) -> bool:
    subject = re.split(r" [-|(]|（", title)[0]
    return len(subject) > 1 and any(subject in query for query in queries)


def _bags(document: Document, passages: list[Passage]) -> list[Counter[str]]:
    """Count each passage's terms, together with the terms of its title and heading."""
    title = tokens(document.source.title)
    bags, heading = [], ""
    for passage in passages:
        headings = [
            found[1] for line in passage.text.splitlines() if (found := _HEADING.match(line))
        ]
        above = "" if passage.text.startswith("#") else heading
        bags.append(Counter(title + tokens(f"{above}\n{passage.text}")))
        heading = headings[-1] if headings else heading
    return bags


def _varied(scored: list[tuple[float, Passage]], seen: set[str]) -> list[Passage]:
    ahead: Counter[str] = Counter()
    adjusted = []
    for score, passage in sorted(scored, key=lambda pair: -pair[0]):
        if passage.id not in seen:
            seen.add(passage.id)  # two sources can hold the same text
            adjusted.append((score * _SAME_SOURCE ** ahead[passage.source.url], passage))
            ahead[passage.source.url] += 1
    return [passage for _, passage in sorted(adjusted, key=lambda pair: -pair[0])]


class _Index:
    def __init__(self, bags: list[Counter[str]]) -> None:
        self._bags = bags
        lengths = [bag.total() for bag in bags]
        mean = max(1.0, sum(lengths) / max(1, len(bags)))
        self._damping = [_K1 * (1 - _B + _B * length / mean) for length in lengths]

    def scores(self, query: str) -> list[float]:
        """Return BM25 scores as a share of the query's maximum, so that queries can be compared."""
        scores, most = [0.0] * len(self._bags), 0.0
        for term in dict.fromkeys(tokens(query)):
            holders = [at for at, bag in enumerate(self._bags) if term in bag]
            # A search for these very terms found the passages, so a common term still matters.
            rarity = 0.5 + math.log(1 + len(self._bags) / (len(holders) + 1))
            most += rarity if holders else rarity / 2
            for at in holders:
                count = self._bags[at][term]
                scores[at] += rarity * count / (count + self._damping[at])
        return [score / most for score in scores] if most else scores


def fuse(rankings: Iterable[Sequence[Key]]) -> list[Key]:
    """Merge rankings by reciprocal rank fusion. Ties keep the order of first appearance."""
    scores: dict[Key, float] = defaultdict(float)
    for ranking in rankings:
        for rank, key in enumerate(dict.fromkeys(ranking), start=1):
            scores[key] += 1 / (_DAMPING + rank)
    return sorted(scores, key=lambda key: -scores[key])
