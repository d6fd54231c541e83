"""Choose the passages worth reading from what a search brought in."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.evidence.credibility import EXCERPT_WEIGHT
from footnoted.evidence.passages import split
from footnoted.evidence.tokens import tokens
from footnoted.models.evidence import Document, Passage
from footnoted.models.steps import ObserveStep

MAX_PASSAGES = 20
_K1, _B = 1.2, 0.6  # BM25's saturation and length normalisation
_SAME_SOURCE = 0.88  # for each passage ahead from the same source, so no page fills the list
_NAMED = 0.15  # for a page whose title is in a query
_LATER_CYCLE = 0.9  # later queries stand further from the question
_HEADING = re.compile(r"#{1,6} (.*)")


@dataclass(frozen=True)
class Ranked:
    passages: list[Passage]  # best first
    relevance: dict[str, float]  # by url, 0 to 1


def rank(step: ObserveStep, documents: Sequence[Document]) -> Ranked:
    """Score each passage by the query that it matches best, so that every query is served."""
    passages: list[Passage] = []
    bags: list[Counter[str]] = []
    for document in documents:
        cut = split(document)
        passages += cut
        bags += _bags(document, cut)
    index = _Index(bags)
    by_query = [index.scores(query) for query in step.queries]
    on_question = index.scores(step.job.query)

    relevance = {document.source.url: 0.0 for document in documents}
    named = {d.source.url for d in documents if _is_named(d.source.title, step.queries)}
    scored = []
    for passage, overall, *matches in zip(passages, on_question, *by_query, strict=True):
        if not any(matches):
            continue
        source = passage.source
        score = (0.75 * max(matches) + 0.25 * overall) * (
            EXCERPT_WEIGHT if source.form == "excerpt" else 1
        )
        if source.url in named:
            score += _NAMED * (1 - score)
        relevance[source.url] = max(
            relevance[source.url], round(score * _LATER_CYCLE ** (step.cycle - 1), 4)
        )
        scored.append((score * (0.8 + 0.2 * source.credibility), passage))
    return Ranked(_varied(scored, set(step.seen))[:MAX_PASSAGES], relevance)


def _is_named(title: str, queries: list[str]) -> bool:
    subject = re.split(r" [-|(]|（", title)[0]
    return len(subject) > 1 and any(subject in query for query in queries)


def _bags(document: Document, passages: list[Passage]) -> list[Counter[str]]:
    """Each passage's terms, with those of the title and of the heading that it stands under."""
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
        """BM25 as a share of the most that the query could score, so that queries compare."""
        scores, most = [0.0] * len(self._bags), 0.0
        for term in dict.fromkeys(tokens(query)):
            holders = [at for at, bag in enumerate(self._bags) if term in bag]
            # The pool was found by these very terms, so one that is common here still matters.
            rarity = 0.5 + math.log(1 + len(self._bags) / (len(holders) + 1))
            most += rarity if holders else rarity / 2
            for at in holders:
                count = self._bags[at][term]
                scores[at] += rarity * count / (count + self._damping[at])
        return [score / most for score in scores] if most else scores
