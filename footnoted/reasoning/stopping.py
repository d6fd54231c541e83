"""When another round of research is no longer worth it."""

from collections.abc import Sequence
from itertools import pairwise

from footnoted.models.draft import Section, StopReason
from footnoted.models.request import Job

SMALL_GAINS = 3  # in a row


def stop_reason(scores: Sequence[float], job: Job) -> StopReason | None:
    """`scores` has each finished round's overall score."""
    if len(scores) >= job.min_iterations:
        if job.quality_threshold and max(scores) >= job.quality_threshold:
            return "quality_threshold"
        gains = [later - earlier for earlier, later in pairwise(scores)][-SMALL_GAINS:]
        if len(gains) == SMALL_GAINS and max(gains) < job.min_gain:
            return "diminishing_returns"
    return "max_iterations" if len(scores) >= job.max_iterations else None


def accuracy(sections: Sequence[Section]) -> float | None:
    """The percentage of claims that are supported, or None if some text is unchecked."""
    if any(section.claims is None for section in sections):
        return None
    verdicts = [claim.judgement.verdict for s in sections for claim in s.claims or ()]
    return round(100 * verdicts.count("supported") / max(len(verdicts), 1), 1)
