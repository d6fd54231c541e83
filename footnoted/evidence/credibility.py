"""How far a source is trusted, and how good it is for a question."""

from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import ConfigDict, Field, ValidationError

from footnoted.errors import UsageError
from footnoted.evidence.identity import LOCAL_DOMAIN
from footnoted.evidence.scope import bare_domain
from footnoted.models.base import Model, explain
from footnoted.models.evidence import Source
from footnoted.paths import CONFIG

# A search engine's excerpt counts for less, because it is stitched together and lacks its context.
EXCERPT_WEIGHT = 0.7
_HALF_LIFE_DAYS = 730
_UNDATED = 0.3

Score = Annotated[float, Field(ge=0, le=1)]


class Tier(Model):
    score: Score
    domains: list[str]


class Ratings(Model):
    model_config = ConfigDict(extra="forbid")

    default: Score
    local: Score
    tiers: dict[str, Tier]
    domains: dict[str, Score] = {}
    forum_score: Score
    forum_labels: list[str]

    @cached_property
    def _scores(self) -> dict[str, float]:
        listed = {name: tier.score for tier in self.tiers.values() for name in tier.domains}
        return {bare_domain(name): score for name, score in (listed | self.domains).items()}

    def of(self, domain: str) -> float:
        """Return a domain's score, which its longest listed suffix decides.

        Only whole labels match, so a look-alike domain gets the default score.
        """
        if domain == LOCAL_DOMAIN:
            return self.local
        labels = bare_domain(domain).split(".")
        suffixes = [".".join(labels[start:]) for start in range(len(labels))]
        score = next((self._scores[s] for s in suffixes if s in self._scores), self.default)
        if len(labels) > 2 and labels[0] in self.forum_labels and suffixes[0] not in self._scores:
            return min(score, self.forum_score)
        return score


@cache
def _shipped() -> Ratings:
    return Ratings.model_validate(yaml.safe_load((CONFIG / "credibility.yaml").read_bytes()))


def load_ratings(extension: Path | None = None) -> Ratings:
    """Load the shipped ratings, overridden by a user's file. Raises `UsageError` for a bad file."""
    if extension is None:
        return _shipped()
    shipped = _shipped().model_dump()
    try:
        own: Any = yaml.safe_load(extension.read_bytes()) or {}
        if not isinstance(own, dict):
            raise UsageError(f"{extension} should have a `domains:` line, then `name: score`s.")
        laid = Ratings.model_validate(shipped | {"tiers": {}, "domains": {}} | own)
    except OSError as error:
        raise UsageError(f"{extension} can't be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise UsageError(f"{extension} is not valid YAML: {error}") from None
    except ValidationError as error:
        raise UsageError(f"{extension}: {explain(error)}") from None
    scores = {"domains": _shipped()._scores | laid._scores}
    return Ratings.model_validate(laid.model_dump() | {"tiers": {}} | scores)


def quality_score(source: Source, today: date) -> float:
    """Score a source from 0 to 1: mostly by relevance, then by recency and complete metadata."""
    recency = _UNDATED
    if source.published:
        recency = 0.5 ** (max(0, (today - source.published).days) / _HALF_LIFE_DAYS)
    known = (source.title, source.published, source.authors or source.doi)
    completeness = sum(map(bool, known)) / len(known)
    score = 0.7 * source.relevance + 0.2 * recency + 0.1 * completeness
    return round(score * (EXCERPT_WEIGHT if source.form == "excerpt" else 1), 3)
