"""The pure rules that decide a run's steps. The property tests are seeded."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.models.plan import Angle, PlanDraft
from footnoted.models.request import Effort, Pipeline
from footnoted.models.usage import Allowance, Call
from footnoted.reasoning.planning import make_plan
from tests.support.research import job_for
from workflows.rules.research import enough_passages, queries_for, research_share, turns, untried
from workflows.rules.rounds import affords_a_round, stop_reason
from workflows.runtime.budget import Budget

seeded = settings(derandomize=True, deadline=None, database=None)
SCORES = st.lists(st.floats(0, 100), min_size=1, max_size=50)
QUERIES = st.lists(st.text("abAB ß", max_size=3), max_size=8)


@pytest.fixture(scope="module")
def job(isolate):
    with isolate():
        return job_for()


def changed(job, **fields):
    return job.model_copy(update=fields)


def plan_for(job, complexity="simple", angles=3):
    own = [
        Angle(name=f"A{n}", queries=[], objective="", complexity=complexity) for n in range(angles)
    ]
    return make_plan(PlanDraft(query_type="breadth_first", title="T", angles=own), job)


def spent(tokens):
    return Call(step="write", model="m", input_tokens=tokens)


@pytest.mark.parametrize(
    ("scores", "most", "reason"),
    [
        ([80], 5, "quality_threshold"),
        ([79.9], 5, None),
        ([95, 70], 5, "quality_threshold"),
        ([60], 1, "max_iterations"),
        ([60, 68, 71, 73], 12, None),
        ([60, 68, 71, 73, 74], 12, "diminishing_returns"),
        ([40, 46, 52, 58, 64], 5, "max_iterations"),
    ],
)
def test_when_to_stop(scores, most, reason):
    assert stop_reason(scores, job_for(max_iterations=most)) == reason


@seeded
@given(SCORES, st.integers(1, 50))
def test_no_scores_take_a_run_past_its_last_round(job, scores, fewest):
    assert stop_reason(scores, changed(job, min_iterations=fewest, max_iterations=len(scores)))


@seeded
@given(SCORES, st.integers(1, 50))
def test_a_spent_budget_ends_a_run_and_no_score_is_given_as_the_reason(job, scores, most):
    reason = stop_reason(scores, changed(job, max_iterations=most), is_spent=True)
    assert reason == ("budget" if len(scores) < most else "max_iterations")


@seeded
@given(SCORES)
def test_no_scores_end_a_run_before_its_fewest_rounds(job, scores):
    fewest = len(scores) + 1
    assert not stop_reason(scores, changed(job, min_iterations=fewest, max_iterations=fewest))


@seeded
@given(SCORES, st.floats(0, 100))
def test_the_threshold_is_the_reason_exactly_when_a_draft_reaches_it(job, scores, threshold):
    reason = stop_reason(scores, changed(job, quality_threshold=threshold))
    assert (reason == "quality_threshold") == (0 < threshold <= max(scores))


@seeded
@given(st.lists(st.integers(0, 15), min_size=1, max_size=12), st.integers(1, 4))
def test_only_an_unbroken_row_of_small_gains_is_diminishing_returns(job, gains, row):
    scores = [sum(gains[:count]) for count in range(len(gains) + 1)]
    job = changed(job, quality_threshold=0, max_iterations=50, pipeline=Pipeline(small_gains=row))
    is_flat = len(gains) >= row and all(gain < job.min_gain for gain in gains[-row:])
    assert stop_reason(scores, job) == ("diminishing_returns" if is_flat else None)


@seeded
@given(st.integers(0, 10**6), st.lists(st.integers(1, 10**5), max_size=9), st.integers(1, 50))
def test_another_round_needs_half_of_the_average_rounds_tokens(job, left, calls, rounds):
    paid = list(map(spent, calls))
    affords = affords_a_round(Allowance(tokens=left), paid, rounds, job)
    assert affords == (left * rounds * 2 >= sum(calls))
    assert affords_a_round(Allowance(), paid, rounds, job)


@seeded
@given(
    st.builds(Effort, queries=st.integers(1, 12), cycles=st.integers(1, 5)),
    st.builds(Pipeline, reading_turns=st.integers(0, 3), queries_per_turn=st.integers(1, 5)),
    st.lists(st.integers(0, 20), min_size=9, max_size=9),
)
def test_a_researcher_never_makes_more_queries_than_its_effort_allows(job, effort, limits, wanted):
    job = changed(job, effort={"simple": effort}, pipeline=limits)
    task, used = plan_for(job).subtasks[0], 0
    for turn, wish in enumerate(wanted, 1):
        allowed = queries_for(turn, used, task, job)
        assert allowed >= 0
        assert turn == 1 or allowed <= limits.queries_per_turn
        assert turn <= turns(task, job) or allowed == 0
        # However many it asked for before, each cycle of searching has a query.
        assert allowed or turn > min(effort.cycles, effort.queries)
        used += min(wish, allowed)
    assert used <= effort.queries


@seeded
@given(QUERIES, QUERIES)
def test_a_query_is_tried_once_whatever_its_case(queries, tried):
    fresh = untried(queries, tried)
    assert untried(queries, [query.upper() for query in tried]) == fresh
    assert not set(fresh) & set(tried)
    assert untried(queries, [*tried, *fresh]) == []
    assert untried(queries, []) == queries


def test_research_leaves_more_of_the_budget_the_more_there_is_to_do_after_it(job):
    shares = [
        research_share(changed(job, report_mode=sections, enable_verification=checked))
        for sections, checked in [(False, False), (False, True), (True, False), (True, True)]
    ]
    assert 1 > shares[0] > shares[1] > shares[2] > shares[3] > 0


@seeded
@given(st.integers(1, 5000), st.integers(3, 5), st.sampled_from(["simple", "medium", "complex"]))
def test_only_a_quick_researcher_stops_and_then_with_enough_for_its_words(job, words, angles, kind):
    plan = plan_for(job, kind, angles)
    assert enough_passages(plan.subtasks[0], plan, job) is None
    enough = enough_passages(plan.subtasks[0], plan, changed(job, chase_gaps=False, words=words))
    if kind == "complex":
        assert enough is None
    else:
        assert enough >= job.pipeline.fewest_passages
        assert enough * job.pipeline.words_per_passage >= words // angles


@seeded
@given(st.integers(0, 10**7), st.lists(st.lists(st.integers(1, 999), min_size=1), max_size=4))
def test_shares_that_are_all_spent_never_overdraw_their_budget(tokens, levels):
    whole = Budget(Allowance(tokens=tokens), [])
    shares = [whole]
    for weights in levels:
        shares = [*shares[0].shares(weights), *shares[1:]]
    for share in shares:
        share.charge(spent(int(share.left.tokens)))
    assert 0 <= whole.left.tokens <= sum(map(len, levels))
