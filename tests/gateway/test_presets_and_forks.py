"""Users' presets and forks over HTTP."""

import os
import uuid

from footnoted.settings import Settings
from tests.presets.conftest import save  # noqa: F401 (a fixture)
from tests.support.gateway import finished, held, running_gateway, submit
from tests.support.research import TIDAL, step_is


def test_presets_are_listed_and_chosen_and_no_fault_shows_a_path(api, save):  # noqa: F811
    save("board.yaml")
    save("typo.yaml", "words: 1")
    listed = api.get("/presets").json()
    assert (listed["default"], listed["presets"][0]["extends"]) == ("standard", None)
    assert listed["presets"][-1] == {
        "name": "board",
        "description": "A memo for the board",
        "extends": "quick",
        "instructions": "The reader is the Board.\nGive costs in EUR.",
        "sections": ["Summary", "Risks"],
        "words": 600,
        "style": "analytical",
        "report_mode": True,
        "enable_verification": False,
    }
    (fault,) = listed["broken"]
    assert fault == "typo.yaml: words: Input should be greater than or equal to 20"

    def refusal(answer):
        assert answer.status_code == 400
        return answer.json()["error"]

    assert refusal(api.post("/tasks", json={"query": TIDAL, "strategy": "typo"})) == fault
    assert refusal(api.patch("/profile", json={"research_strategy": "typo"})) == fault
    for name in ("fast", str(Settings().home / "presets" / "board")[-64:]):
        unknown = api.post("/tasks", json={"query": TIDAL, "context": {"research_strategy": name}})
        assert refusal(unknown) == (
            "Invalid research_strategy (allowed: quick, standard, deep, academic, board, typo)"
        )
    report = finished(api, submit(api, research_strategy="Board"))
    assert (report["context"]["research_strategy"], report["error"]) == ("board", None)


def test_the_profiles_instructions_reach_the_model_as_they_were_written(api, world):
    text = "I am a Vet.\nUse SI units."
    try:
        assert api.patch("/profile", json={"instructions": text}).json()["instructions"] == text
        finished(api, submit(api))
    finally:
        assert "instructions" not in api.patch("/profile", json={"instructions": ""}).json()
    assert any(text in request.prompt for request in world.requests)


def test_a_fork_is_answered_like_a_submission_and_names_its_run(api, world):
    first = finished(api, submit(api))
    world.reset()
    url, once = f"/tasks/{first['task_id']}/fork", {"Idempotency-Key": uuid.uuid4().hex}
    body = {"instructions": "For my Board.", "words": 100, "style": "brief", "model": "mock"}
    answer, repeat = (api.post(url, json=body, headers=once) for _ in range(2))
    task = answer.json()["task_id"]
    fork = finished(api, task)

    assert answer.json().keys() == {"task_id", "status", "message", "created_at", "warnings"}
    assert answer.headers["X-Workflow-ID"] == repeat.json()["task_id"] == task
    assert repeat.headers["X-Idempotency-Cached"] == "true"
    assert {call["kind"] for call in world.stats()["log"]} == {"chat"}
    assert "For my Board." in next(filter(step_is("write"), world.requests)).prompt
    assert (first["forked_from"], fork["context"]["style"]) == (None, "brief")
    origin = fork["forked_from"]
    assert (origin["task_id"], origin["step"]) == (first["task_id"], "write")
    assert api.get(f"/tasks/{origin['key']}").json() == first
    assert [each["forked_from"] for each in api.get("/tasks?limit=2").json()["tasks"]] == [
        origin,
        None,
    ]
    checked = finished(api, api.post(url, json={"from": "verify"}).json()["task_id"])
    assert checked["metadata"]["verification"]["claim_details"]


def test_a_bad_fork_is_told_its_fault_and_starts_nothing(api):
    task, waiting = finished(api, submit(api))["task_id"], held(api)
    before = api.get("/tasks").json()["total_count"]
    for body, fault in [
        ({"from": "plan"}, "Invalid from (allowed: write, verify)"),
        ({"step": "verify", "words": 100}, "words: a fork from verify"),
        ({"words": 1}, "words: "),
        ({"sections": ["A", "a"]}, "given twice"),
        ({"model_override": "dear"}, "Invalid model (allowed: mock)"),
        ({"max_cost": 1}, "price"),
        ({"docs": ["."]}, "docs: "),
        ({"new_id": "mine"}, "new_id: "),
    ]:
        answer = api.post(f"/tasks/{task}/fork", json=body)
        assert (answer.status_code, fault in answer.json()["error"]) == (400, True), answer.text
    assert api.post(f"/tasks/{waiting}/fork").status_code == 409
    assert api.get("/tasks").json()["total_count"] == before
    api.delete(f"/tasks/{waiting}")


def test_forks_count_against_the_limits(keyed):
    with keyed.api("anns-secret") as ann:
        task = finished(ann, submit(ann))["task_id"]
        states = ("QUEUED", "RUNNING", "PAUSED")
        open_runs = sum(ann.get(f"/tasks?status={s}").json()["total_count"] for s in states)
    env = os.environ | {
        "FOOTNOTED_API_KEYS": "ann:anns-secret",
        "FOOTNOTED_TASK_QUEUE": "unserved-forks",
        "FOOTNOTED_RUNS_PER_KEY": str(open_runs + 1),
    }
    with running_gateway(env) as gateway, gateway.api("anns-secret") as ann:
        taken, refused = (ann.post(f"/tasks/{task}/fork") for _ in range(2))
        ann.delete(f"/tasks/{taken.json()['task_id']}")
    assert (refused.status_code, "unfinished already" in refused.text) == (429, True)
    assert "X-RateLimit-Remaining-Minute" in taken.headers
