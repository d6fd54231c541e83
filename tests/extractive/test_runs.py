"""The keyless reasoner in whole runs: rounds, stock angles and sessions."""

import uuid
from datetime import date

import pytest

from footnoted.models.draft import OPENING, Section
from footnoted.models.plan import Angle, PlanDraft
from footnoted.models.steps import DraftReviewStep
from footnoted.reasoning.measured_review import weakest_point
from footnoted.reasoning.planning import make_plan
from tests.support.research import TIDAL, body_of, job_for, research


async def test_a_later_round_looks_for_other_sources_and_keeps_the_answer_first(keyless_worker):
    report = await research(strategy="standard")

    opening = body_of(report).split("\n\n")[1]
    assert opening.startswith("Electricity from tidal power at Orrin Sound cost 178 euros")
    assert any("178 euros" in query for query in report.metadata.queries)
    assert not any("What the sources say" in query for query in report.metadata.queries)
    assert "Brannock" not in body_of(report)


async def test_a_stock_angle_with_no_evidence_goes_unmentioned(keyless_worker):
    report = await research("How is sourdough bread baked?", strategy="standard")

    assert "Outlook" in [task.name for task in report.metadata.plan.subtasks]
    assert "240 degrees" in report.result
    assert "Outlook" not in report.result


async def test_a_follow_up_is_answered_about_the_earlier_subject(keyless_worker):
    session = uuid.uuid4().hex
    first = await research("How does offshore wind work?", session=session)
    report = await research("And what does it cost?", session=session)

    assert "62 euros" in report.result.split("[1]")[0]
    assert set(report.metadata.queries).isdisjoint(first.metadata.queries)


@pytest.mark.parametrize(
    ("search", "quoted"), [([], True), (["docs"], True), (["docs", "wikipedia"], False)]
)
def test_a_private_sentence_is_never_a_query_for_the_web(tmp_path, search, quoted):
    job = job_for(docs=[str(tmp_path)], search=search)
    angle = Angle(name="Cost", objective=TIDAL, queries=[])
    step = DraftReviewStep(
        job=job,
        today=date(2025, 1, 1),
        plan=make_plan(PlanDraft(query_type="simple", title=TIDAL, angles=[angle]), job),
        sections=[Section(id=OPENING, heading="", text="Our bid is 170 euros.")],
        works=[],
        accuracy=None,
        tried=[],
    )
    assert ("Our bid is 170 euros." in weakest_point(step).queries) == quoted
