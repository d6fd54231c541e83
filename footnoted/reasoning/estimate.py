"""Estimate a run's tokens and cost from the numbers of its job.

The constants are fitted to runs of a strong model on long documents: see docs/benchmarks.md.
"""

from dataclasses import dataclass
from math import ceil

from footnoted.llm.choice import model_for
from footnoted.llm.prices import price_of
from footnoted.models.columns import COLUMNS_PER_READING, TableSpec
from footnoted.models.estimate import Estimate
from footnoted.models.event import EventType, NewEvent
from footnoted.models.request import Job
from footnoted.reasoning.reading import reading_tokens
from footnoted.settings import Settings

# The ends of the range, as multiples of such a run. Short pages fill little of a reading, and a
# row that lacks a value reads again.
_REPORT_RANGE, _TABLE_RANGE = (0.25, 1.25), (0.15, 1.5)
# A smaller report starts without an estimate, and so without waiting for the price list to load.
_LARGE_TOKENS = 280_000
_TAKEN = 0.65  # the part of its most sub-tasks that a run takes, and a sub-task of its most turns
_INSTRUCTIONS = 1_000  # tokens of a prompt beside its reading
_CALL_TOKENS = 10_000  # the size of a usual prompt


@dataclass(frozen=True)
class _Work:
    read: float
    written: float
    writes: bool = False  # as in `model_for`


def estimate(job: Job, settings: Settings, rows: int = 0) -> Estimate | None:
    """Return None if no model is set. `rows` is the number of a table's. This may block."""
    if not model_for(job, settings, writes=False):
        return None
    reading = reading_tokens(job, settings.llm_context_tokens)
    work = _table(job, job.table, rows, settings) if job.table else _report(job, reading)
    tokens, costs = _tokens(work), [_cost(each, job, settings) for each in work]
    cost = None if None in costs else sum(filter(None, costs))
    low, high = _TABLE_RANGE if job.table else _REPORT_RANGE
    affordable = min(
        job.max_tokens / tokens if job.max_tokens else high,
        job.max_cost / cost if job.max_cost and cost else high,
    )
    ends = min(low, affordable), min(high, affordable)
    low_tokens, high_tokens = (round(_rounded(tokens * end, job.max_tokens)) for end in ends)
    low_cost, high_cost = (cost and _rounded(cost * end, job.max_cost) for end in ends)
    return Estimate(
        low_tokens=low_tokens,
        high_tokens=high_tokens,
        low_cost=low_cost,
        high_cost=high_cost,
        rows=rows if job.table else None,
        max_tokens=job.max_tokens,
        max_cost=None if cost is None else job.max_cost,
        capped=affordable < high,
    )


def estimate_events(job: Job, settings: Settings, rows: int = 0) -> list[NewEvent]:
    """Return the event that tells a table's or a large report's estimate, or else none."""
    is_due = (
        rows if job.table else _tokens(_report(job, job.pipeline.reading_tokens)) > _LARGE_TOKENS
    )
    if not (is_due and (found := estimate(job, settings, rows))):
        return []
    payload = {"estimate": found.model_dump()}
    return [NewEvent(key="estimate", type=EventType.PROGRESS, message=str(found), payload=payload)]


def _report(job: Job, reading: int) -> list[_Work]:
    pipeline, words = job.pipeline, job.words
    subtasks = _TAKEN * (job.max_subtasks + pipeline.follow_ups * job.chase_gaps)
    turns = subtasks * _TAKEN * (job.effort["medium"].cycles + pipeline.reading_turns)
    work = [
        _Work(reading, 1_200),  # the plan and the review
        _Work(turns * (reading + _INSTRUCTIONS), turns * 400),
    ]
    if job.report_mode and job.opening_last:  # It is outlined and edited too.
        work.append(_Work(1.5 * reading + 22 * words, 2_500 + 3.2 * words, writes=True))
    else:
        work.append(_Work(reading + 10 * words, 1.5 * words, writes=True))
    if job.enable_verification:
        work.append(_Work(20 * words, 1_000 + 2 * words))
    rounds = 1 + (job.min_iterations - 1) * pipeline.later_round_cost
    return [_Work(each.read * rounds, each.written * rounds, each.writes) for each in work]


def _table(job: Job, table: TableSpec, rows: int, settings: Settings) -> list[_Work]:
    columns = len(table.columns)
    reading = reading_tokens(job, settings.llm_context_tokens)
    row = reading * max(1, columns / COLUMNS_PER_READING) + _INSTRUCTIONS
    finding = [_Work(reading + _INSTRUCTIONS, 40 * rows)] if table.finds_rows else []
    return [*finding, _Work(rows * row, rows * 140 * columns)]


def _tokens(work: list[_Work]) -> float:
    return sum(each.read + each.written for each in work)


def _cost(work: _Work, job: Job, settings: Settings) -> float | None:
    model = model_for(job, settings, writes=work.writes)
    if not (model and (price := price_of(model, settings))):
        return None
    # Some models cost more for a very long prompt, so the work is priced call by call.
    calls = ceil(work.read / _CALL_TOKENS)
    return calls * price(round(work.read / calls), round(work.written / calls), 0)


def _rounded(value: float, limit: float | None) -> float:
    """Keep two digits, since more would claim a precision that an estimate lacks."""
    if limit and value > limit * 0.999:
        return limit
    return min(float(f"{value:.2g}"), limit or float("inf"))
