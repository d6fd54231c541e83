"""How far a source is trusted, and how good it is for a question."""

from datetime import date
from functools import cache

import yaml

from footnoted.models.base import Model
from footnoted.models.evidence import Source
from footnoted.paths import CONFIG

EXCERPT_WEIGHT = 0.7  # a search engine's excerpt is stitched together and lacks its context
_HALF_LIFE_DAYS = 730
_UNDATED = 0.3


class Tier(Model):
    score: float
    domains: list[str]


class Ratings(Model):
    default: float
    local: float
    tiers: dict[str, Tier]
    forum_score: float
    forum_labels: list[str]


@cache
def _ratings() -> tuple[Ratings, dict[str, float]]:
    ratings = Ratings.model_validate(yaml.safe_load((CONFIG / "credibility.yaml").read_bytes()))
    scores = {name: tier.score for tier in ratings.tiers.values() for name in tier.domains}
    return ratings, scores | {"local": ratings.local}


def credibility_of(domain: str) -> float:
    """The rating of the longest listed suffix. Whole labels match, so a look-alike gets none."""
    ratings, scores = _ratings()
    if domain.endswith(".local"):
        return ratings.default
    labels = domain.split(".")
    suffixes = (".".join(labels[start:]) for start in range(len(labels)))
    score = next((scores[suffix] for suffix in suffixes if suffix in scores), ratings.default)
    if len(labels) > 2 and labels[0] in ratings.forum_labels:
        return min(score, ratings.forum_score)
    return score


def quality_score(source: Source, today: date) -> float:
    """From 0 to 1: mostly relevance, then recency and how completely the source is known."""
    recency = _UNDATED
    if source.published:
        recency = 0.5 ** (max(0, (today - source.published).days) / _HALF_LIFE_DAYS)
    known = (source.title, source.published, source.authors or source.doi)
    completeness = sum(map(bool, known)) / len(known)
    score = 0.7 * source.relevance + 0.2 * recency + 0.1 * completeness
    return round(score * (EXCERPT_WEIGHT if source.form == "excerpt" else 1), 3)
