"""A plan that a model amends and a person edits, and a follow-up that says "it", over HTTP.

The model's plans, notes and prose are scripted. They are model-written.
"""

import pytest

from tests.research.script import label_of, passages
from tests.support.gateway import finished, held, submit
from tests.support.research import step_is

QUESTION = "Is the Orrin Sound tidal array a good investment?"
WISH = "Never mind the seals. I'd rather know how often it breaks down."
# These are each angle's question and query, the words of its evidence, and what is said of it.
ANGLES = {
    "Cost of electricity": (
        "What does electricity from the Orrin Sound array cost?",
        "Orrin Sound tidal cost per megawatt-hour",
        "178 euros",
        "Electricity from Orrin Sound cost 178 euros per megawatt-hour in 2023.",
    ),
    "Effects on wildlife": (
        "Do the turbines at Orrin Sound harm seals or porpoises?",
        "Orrin Sound turbines seal collision study",
        "no collision",
        "A three-year study recorded no collision between a seal and a turbine.",
    ),
    "Reliability": (
        "How often is the Orrin Sound array out of service?",
        "Orrin Sound tidal array outage maintenance",
        "94 percent",
        "The array was available for 94 percent of the time in 2023.",
    ),
    "Installed capacity": (
        "What is the capacity of the Orrin Sound tidal array?",
        "Orrin Sound turbines combined capacity megawatts",
        "18 megawatts",
        "Its twelve seabed turbines have a combined capacity of 18 megawatts.",
    ),
}


def plan(*names):
    angles = [
        {"name": n, "question": ANGLES[n][0], "queries": [ANGLES[n][1]], "complexity": "simple"}
        for n in names
    ]
    return {"query_type": "simple", "title": "The Orrin Sound tidal array", "angles": angles}


def shown(request):
    """The facts whose evidence the prompt shows, each with its question and its label."""
    evidence = " ".join(passages(request.prompt).values())
    return [
        (question, said, label_of(request.prompt, words))
        for question, _, words, said in ANGLES.values()
        if words in evidence
    ]


def notes(request):
    part = request.prompt.split("Your part of it:")[1].split("<passage")[0]
    own = [(said, label) for question, said, label in shown(request) if question in part]
    return {"notes": [{"text": said, "passages": [label]} for said, label in own]}


def prose(request):
    return " ".join(f"{said} [{label}]" for _, said, label in shown(request))


@pytest.fixture
def scripted(api, world):
    world.reply(plan("Cost of electricity", "Reliability"), when=step_is("plan", "Never mind"))
    world.reply(plan("Installed capacity"), when=step_is("plan", "Question: How big is it"))
    world.reply(plan("Cost of electricity", "Effects on wildlife"), when=step_is("plan", "Orrin"))
    world.reply(notes, when=step_is("orient", "Orrin Sound (tidal )?array"), times=None)
    world.reply(prose, when=step_is("write", "good investment"), times=None)


def test_a_model_amends_the_plan_and_then_knows_what_it_is(api, world, scripted):
    task = held(api, query=QUESTION, report_mode=False)

    def decide(version, **body):
        return api.post(f"/tasks/{task}/review", json=body, headers={"If-Match": str(version)})

    amended = decide(1, action="feedback", message=WISH).json()
    assert [one["name"] for one in amended["plan"]["subtasks"]][1:] == ["Reliability"]
    assert "2. Effects on wildlife" in world.requests[-1].prompt
    swapped = [{"id": "t2"}, {"id": "t1"}]
    assert decide(1, action="edit", subtasks=swapped).status_code == 409
    assert decide(2, action="approve", subtasks=swapped).status_code == 400
    assert "at least one" in decide(2, action="edit").json()["error"]
    edited = decide(2, action="edit", subtasks=swapped)
    assert (edited.headers["ETag"], edited.json()["plan"]["is_edited"]) == ("3", True)
    assert decide(3, action="approve").is_success
    assert decide(3, action="edit", subtasks=swapped).status_code == 409

    first = finished(api, task)
    assert first["metadata"]["queries"] == [
        ANGLES[n][1] for n in ("Reliability", "Cost of electricity")
    ]
    assert "94 percent" in first["result"]
    assert "seal" not in first["result"]

    finished(api, submit(api, "What does offshore wind cost?", session_id=first["session_id"]))
    before = len(world.requests)
    options = api.get(f"/tasks/{task}/article").json()["follow_up"]
    passage = ANGLES["Reliability"][3]
    second = finished(api, submit(api, "How big is it?", selection=passage, **options))

    planning = world.requests[before].prompt
    assert f"Asked: {QUESTION}" in planning
    assert f"no evidence: {passage}" in planning
    assert "What does offshore wind cost?" not in planning
    assert second["session_id"] == first["session_id"]
    assert "capacity of 18 megawatts" in second["result"]
    assert world.page_url("tidal-overview") in [c["url"] for c in second["metadata"]["citations"]]
    assert api.post("/tasks", json={"query": "Why?", "follows": "nothing"}).status_code == 404
