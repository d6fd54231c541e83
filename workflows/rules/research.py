"""How far a researcher goes, and how much of the budget research may take."""

from collections.abc import Iterable, Sequence

from footnoted.models.plan import Plan, SubTask
from footnoted.models.request import Job


def research_share(job: Job) -> float:
    """The part of the remaining budget for research. The rest is kept for writing and checking."""
    shares = job.pipeline.shares
    kept = shares.kept_for_sections * job.report_mode
    return shares.research - kept - shares.kept_for_checking * job.enable_verification


def turns(subtask: SubTask, job: Job) -> int:
    return job.effort[subtask.complexity].cycles + job.pipeline.reading_turns


def shared_out(given: Sequence[list[str]], researchers: int) -> list[list[list[str]]]:
    """Deal the turns of given sources to the researchers, so that each source is read once."""
    return [list(given[first::researchers]) for first in range(researchers)]


def queries_for(turn: int, used: int, subtask: SubTask, job: Job) -> int:
    """How many queries a turn may make. One is kept for each later cycle of searching."""
    if turn > turns(subtask, job):
        return 0
    effort = job.effort[subtask.complexity]
    left, later = effort.queries - used, max(effort.cycles - turn, 0)
    most = left if turn == 1 else job.pipeline.queries_per_turn
    return min(left, most, max(1, left - later))


def untried(queries: Iterable[str], tried: Iterable[str]) -> list[str]:
    known = {query.casefold() for query in tried}
    return [query for query in queries if query.casefold() not in known]


def enough_passages(subtask: SubTask, plan: Plan, job: Job) -> int | None:
    """How many passages fill the sub-task's part of the report, so that it can stop searching.

    None means that it should follow up every gap, since the answer itself may lie in one.
    """
    if job.chase_gaps or plan.query_type == "simple" or subtask.complexity == "complex":
        return None
    words = job.words // len(plan.report_structure)
    return max(job.pipeline.fewest_passages, words // job.pipeline.words_per_passage + 1)
