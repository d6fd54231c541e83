import string

import pytest

from footnoted.models.evidence import Finding
from footnoted.models.plan import Angle, PlanDraft
from footnoted.reasoning.planning import make_plan
from footnoted.render.phrases import phrasebook
from tests.support.research import TIDAL, job_for
from workflows.legacy.rules.outline import fit, words_for


def sketch(count, query_type="breadth_first", synthesis=("Compared",)):
    angles = [Angle(name=f"A{n}", objective=f"O{n}", queries=[f"q{n}"]) for n in range(count)]
    return PlanDraft(query_type=query_type, title="T", angles=angles, synthesis=list(synthesis))


@pytest.mark.parametrize(
    ("given", "query_type", "strategy", "wanted"),
    [
        (0, "depth_first", "standard", 1),
        (9, "simple", "deep", 2),
        (2, "breadth_first", "standard", 3),
        (12, "depth_first", "standard", 5),
        (12, "breadth_first", "deep", 8),
    ],
)
def test_the_number_of_subtasks_is_bounded(given, query_type, strategy, wanted):
    job = job_for(research_strategy=strategy)
    plan = make_plan(sketch(given, query_type), job)

    assert [task.priority for task in plan.subtasks] == list(range(1, wanted + 1))
    assert plan.worker_count == min(wanted, job.max_concurrent_agents)
    drawn_on = {id for section in plan.report_structure for id in section.subtask_ids}
    assert drawn_on == {task.id for task in plan.subtasks}


def test_two_subjects_get_the_whole_question_as_a_third():
    assert make_plan(sketch(2), job_for()).subtasks[2].search_queries == [TIDAL]


def test_the_outline_follows_the_evidence():
    job = job_for()
    plan = make_plan(sketch(3), job)
    findings = [Finding(subtask_id="t2", text="x", passage_ids=["a", "b"])]

    outline = fit(plan, findings, job)
    assert [section.heading for section in outline] == ["A1"]
    assert words_for(outline[0], outline, findings, job) == 180


def test_every_language_has_every_phrase():
    def shape(phrases):
        parse = string.Formatter().parse
        return {
            key: {field for _, field, _, _ in parse(text) if field} for key, text in phrases.items()
        }

    for phrases in phrasebook().values():
        assert shape(phrases) == shape(phrasebook()["en"])
