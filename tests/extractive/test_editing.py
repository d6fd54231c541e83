"""Editing a plan directly, and the commands that do so at the terminal."""

import random
from datetime import date

import pytest

from footnoted.cli.plan_commands import subtasks_after
from footnoted.errors import UsageError
from footnoted.models.brief import Brief
from footnoted.models.control import SubTaskEdit
from footnoted.models.plan import Angle, PlanDraft
from footnoted.models.steps import Exchange, Step
from footnoted.reasoning.extractive.editing import edited
from footnoted.reasoning.planning import make_plan
from tests.support.research import job_for

OPEN = "How does tidal power work?"


def planned(question=OPEN):
    angles = [
        Angle(name=name, objective=f"Find the {name}.", queries=[f"orrin {name}"])
        for name in ("Cost", "Wildlife", "Storage")
    ]
    draft = PlanDraft(query_type="depth_first", title="Tides", angles=angles, synthesis=["Verdict"])
    return make_plan(draft, job_for(question)).model_copy(update={"brief": Brief(words=500)})


def edit(*entries, question=OPEN, earlier=()):
    step = Step(job=job_for(question), today=date(2025, 1, 1), earlier=earlier)
    return edited(planned(question), [SubTaskEdit.model_validate(e) for e in entries], step)


def test_the_report_follows_the_edited_list():
    plan = edit({"id": "t3"}, {"name": " Noise\r\n"}, {"id": "t1", "name": "Tidal power costs"})

    assert [(task.id, task.name, task.search_queries) for task in plan.subtasks] == [
        ("t1", "Storage", ["orrin Storage"]),
        ("t2", "Noise", ["tidal power noise"]),
        ("t3", "Tidal power costs", ["orrin Cost"]),
    ]
    assert [(section.heading, section.subtask_ids) for section in plan.report_structure] == [
        ("Storage", ["t1"]),
        ("Noise", ["t2"]),
        ("Tidal power costs", ["t3"]),
        ("Verdict", ["t1", "t2", "t3"]),
    ]
    assert (plan.is_edited, plan.brief) == (True, Brief(words=500))


@pytest.mark.parametrize(
    ("question", "entry", "query"),
    [
        (OPEN, {"id": "t1", "name": "Noise"}, "tidal power noise"),
        (OPEN, {"id": "t1", "name": "Noise", "objective": "Find the Cost."}, "tidal power noise"),
        (OPEN, {"id": "t1", "objective": "Subsidies in 2023"}, "tidal power subsidies in 2023"),
        (OPEN, {"name": "Noise of tidal power"}, "Noise of tidal power"),
        (OPEN, {"name": "Effects on seals"}, "tidal power seals"),
        (OPEN, {"name": "Solar power"}, "Solar power"),
        ("Compare Ada and Lua for speed", {"name": "Rust"}, "Rust speed"),
        ("Compare Ada and Lua", {"name": "Cost of training"}, "Ada and Lua cost of training"),
        ("潮汐发电的现状如何？", {"name": "对鱼类的影响"}, "潮汐发电 对鱼类的影响"),
    ],
)
def test_a_new_topic_gets_queries_that_fit_it(question, entry, query):
    (task,) = edit(entry, question=question).subtasks
    assert task.search_queries[0] == query
    assert "orrin" not in " ".join(task.search_queries)
    assert task.research_objective != "Find the Cost."


def test_a_topic_added_to_a_follow_up_gets_the_earlier_subject():
    earlier = [Exchange(question=OPEN, answer="By turbines.")]
    (task,) = edit({"name": "Noise"}, question="What does it cost?", earlier=earlier).subtasks
    assert task.search_queries == ["tidal power noise"]


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([], "at least one"),
        ([{"id": "t9"}], "no sub-task 't9'. It has t1, t2, t3"),
        ([{"id": "t1"}, {"id": "t1", "name": "Price"}], "t1 is given twice"),
        ([{"id": "t1"}, {"name": "\ufeffCOST "}], 'named "COST"'),
        ([{"id": "t1"}, {"objective": "Anything"}], "Sub-task 2 needs a name"),
        ([{"id": "t1", "name": " "}], "Sub-task 1 needs a name"),
        ([{"name": "x" * 121}], "over 120"),
        ([{"name": "A", "objective": "x" * 401}], "over 400"),
        ([{"name": f"Topic {n}"} for n in range(13)], "at most 12 sub-tasks, not 13"),
    ],
)
def test_a_list_that_cannot_be_a_plan_is_refused(entries, reason):
    with pytest.raises(UsageError, match=reason):
        edit(*entries)


def test_no_edit_loses_a_topic():
    chance = random.Random(16)
    words = [
        "the",
        "it",
        "power",
        "Tides",
        "2",
        "潮汐",
        "Go vs Lua",
        "risk",
        "<b>",
        "and",
        "x" * 99,
    ]
    for _ in range(60):
        names = chance.sample(words, chance.randint(1, 11))
        question = " ".join(chance.choices([*words, "?"], k=chance.randint(1, 4)))
        plan = edit(*({"name": name} for name in names), {"id": "t2"}, question=question)
        assert [task.name for task in plan.subtasks] == [*names, "Wildlife"]
        assert all(task.search_queries for task in plan.subtasks)
        drawn_on = {id for section in plan.report_structure for id in section.subtask_ids}
        assert drawn_on == {f"t{n + 1}" for n in range(len(names) + 1)}


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ('/add "Noise at sea"', ["Cost", "Wildlife", "Storage", "Noise at sea"]),
        ("/REMOVE 1, 3", ["Wildlife"]),
        ("/rename 2 Seals", ["Cost", "Seals", "Storage"]),
        ("/move 3 1", ["Storage", "Cost", "Wildlife"]),
        ("/move 1 to 3", ["Wildlife", "Storage", "Cost"]),
    ],
)
def test_a_command_edits_the_list(command, names):
    assert [task.name for task in edit(*subtasks_after(command, planned())).subtasks] == names


@pytest.mark.parametrize("command", ["/", "/add", "/rename 2", "/remove 0", "/move 1 4", "/drop 1"])
def test_a_wrong_command_says_what_is_right(command):
    with pytest.raises(UsageError, match=r"The commands are /add|from 1 to 3"):
        subtasks_after(command, planned())
