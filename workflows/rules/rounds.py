"""Whether a run has another round."""

from collections.abc import Sequence
from itertools import pairwise

from footnoted.models.draft import StopReason
from footnoted.models.request import Job
from footnoted.models.usage import Allowance, Call


def stop_reason(scores: Sequence[float], job: Job, *, is_spent: bool = False) -> StopReason | None:
    """`scores` has each finished round's overall score.

    Once the budget `is_spent`, no model reviews the draft, so its score is no reason to stop.
    """
    if is_spent:
        return "max_iterations" if len(scores) >= job.max_iterations else "budget"
    if len(scores) >= job.min_iterations:
        if job.quality_threshold and max(scores) >= job.quality_threshold:
            return "quality_threshold"
        count = job.pipeline.small_gains
        gains = [later - earlier for earlier, later in pairwise(scores)][-count:]
        if len(gains) == count and max(gains) < job.min_gain:
            return "diminishing_returns"
    return "max_iterations" if len(scores) >= job.max_iterations else None


def affords_a_round(left: Allowance, calls: Sequence[Call], rounds: int, job: Job) -> bool:
    """A later round changes only some of the text, so it costs less than the average so far."""
    return not left.times(rounds / job.pipeline.later_round_cost).less(calls).overdrawn
