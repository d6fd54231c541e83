"""Release 1's limits that no saved history reaches. Users' own histories may, so each is pinned."""

from types import SimpleNamespace

import pytest

from footnoted.models.draft import Gap
from footnoted.models.evidence import Finding
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.usage import Allowance, Call
from tests.support.research import job_for
from workflows.legacy import research, review, verify
from workflows.legacy.rules.outline import leading, opening_plan, words_for
from workflows.legacy.rules.rounds import stop_reason, with_gaps
from workflows.runtime import plan_review, steps
from workflows.runtime.budget import Budget

FINDINGS = [Finding(subtask_id="t1", text="x", passage_ids=[f"p{n}"]) for n in range(300)]


def plan_with(sections):
    texts = ["name", "description", "expected_output", "scope_boundaries", "research_objective"]
    task = SubTask(
        **dict.fromkeys(texts, "Cost"),
        id="t1",
        search_queries=["cost"],
        priority=1,
        expected_sources=[],
        complexity="simple",
    )
    outline = [
        SectionPlan(id=f"s{n}", heading=f"H{n}", subtask_ids=["t1"]) for n in range(sections)
    ]
    return Plan(
        query_type="simple", title="T", report_structure=outline, worker_count=1, subtasks=[task]
    )


def job_with(**fields):
    return job_for().model_copy(update=fields)


def test_the_limits_on_steps_are_those_of_release_1():
    assert (plan_review.MAX_ROUNDS, plan_review.MAX_FEEDBACK_BYTES) == (10, 10_240)
    assert research.ROUNDS_PER_HISTORY == 8
    assert verify.REWRITES_PER_CALL == 4
    assert steps.RESTARTS_AFTER_TIMEOUT == 5


@pytest.mark.parametrize(
    ("scores", "most", "reason"),
    [
        ([95], 5, None),
        ([95, 70], 5, "quality_threshold"),
        ([60], 1, "max_iterations"),
        ([60, 68, 71, 73], 12, None),
        ([60, 68, 71, 73, 74], 12, "diminishing_returns"),
        ([40, 46, 52, 58, 64], 5, "max_iterations"),
    ],
)
def test_when_to_stop(scores, most, reason):
    """Release 1's presets asked for at least two rounds."""
    job = job_with(min_iterations=min(2, most), max_iterations=most, quality_threshold=80)

    assert stop_reason(scores, job) == reason


def test_a_run_keeps_200_findings():
    assert leading(FINDINGS) == FINDINGS[-200:]


def test_a_very_short_report_has_sections_of_150_words_and_an_opening_of_80():
    planned, job = plan_with(3), job_with(words=100)
    outline = planned.report_structure

    assert words_for(outline[0], outline, FINDINGS, job) == 150
    assert words_for(opening_plan(planned), outline, FINDINGS, job) == 80


def test_a_long_gap_is_clipped():
    gap = Gap(missing="x" * 1000, queries=[])
    task = with_gaps(plan_with(1), [gap], 2, job_for()).subtasks[-1]

    assert (len(task.name), len(task.research_objective)) == (120, 400)


@pytest.mark.parametrize(
    ("max_subtasks", "words", "sections"), [(9, 1499, 4), (9, 1500, 5), (2, 9000, 4), (3, 9000, 5)]
)
def test_a_gap_gets_a_section_of_its_own_while_there_is_room(max_subtasks, words, sections):
    gap = Gap(missing="Seals", queries=[], heading="Wildlife")
    job = job_with(max_subtasks=max_subtasks, words=words)

    assert len(with_gaps(plan_with(4), [gap], 2, job).report_structure) == sections


@pytest.mark.parametrize(("tokens", "affordable"), [(1499, False), (1500, True)])
def test_another_round_needs_half_of_what_the_last_one_cost(tokens, affordable):
    calls = [Call(step="write", model="m", input_tokens=1000)]
    context = SimpleNamespace(
        state=SimpleNamespace(caveats=[], iterations=[None], calls=calls),
        budget=Budget(Allowance(tokens=tokens), calls),
    )

    assert review._affords_a_round(context) is affordable
