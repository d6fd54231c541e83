"""The routes that Shannon's check leaves out, and the states that it does not reach."""

import uuid

from tests.support.gateway import finished, frames, held, submit


def test_questions_are_searched_by_their_words_in_any_case_and_script(api):
    mark = uuid.uuid4().hex
    tasks = [submit(api, f"{words} {mark}") for words in ("ÉNERGIE des marées", "潮汐发电 100%")]

    def found(words):
        answer = api.get("/tasks", params={"q": f"{words} {mark}", "status": ""}).json()
        assert answer["total_count"] == len(answer["tasks"])
        return [task["task_id"] for task in answer["tasks"]]

    assert found("") == tasks[::-1]
    assert found("marées énergie") == tasks[:1]
    assert found("汐发") == found("%") == tasks[1:]
    assert found("_") == found("quick") == []
    for task in tasks:
        api.delete(f"/tasks/{task}")


def test_a_report_leads_to_its_stored_text_its_steps_and_its_exports(api):
    report = finished(api, submit(api))
    task, citation = f"/tasks/{report['task_id']}", report["metadata"]["citations"][0]
    passage = citation["passages"][0]
    shown = api.get(f"{task}/passages/{passage['id']}").json()
    assert (shown["text"], shown["source"]["url"]) == (passage["text"], citation["url"])
    whole, snapshot = shown["before"] + shown["text"] + shown["after"], passage["id"][:16]
    part = api.get(f"{task}/passages/{snapshot}-10-20?around=5").json()
    assert [part["before"], part["text"], part["after"]] == [
        whole[5:10],
        whole[10:20],
        whole[20:25],
    ]
    assert api.get(f"{task}/passages/{snapshot}-0-{shown['length'] + 1}").status_code == 404

    timeline = api.get(f"{task}/timeline").json()
    first, *_, last = (event["type"] for event in timeline["events"])
    assert (first, last) == ("WORKFLOW_STARTED", "WORKFLOW_COMPLETED")
    (run,) = timeline["spans"]
    assert run["input_tokens"] == report["usage"]["input_tokens"]

    exported = api.get(f"{task}/export?format=docx")
    assert exported.content.startswith(b"PK")
    assert exported.headers["Content-Disposition"].startswith("attachment")
    assert api.get(f"{task}/export?format=exe").status_code == 400


def test_the_profile_shapes_the_next_task(keyed):
    with keyed.api("bobs-secret") as api:
        assert api.patch("/profile", json={"style": "loud"}).status_code == 400
        api.patch("/profile", json={"style": "brief"})
        task = f"/tasks/{submit(api)}"
        api.patch("/profile", json={"style": None})
        assert api.get(task).json()["context"]["style"] == "brief"
        api.delete(task)


def test_the_setup_names_the_choices_and_no_secret(api, world):
    answer = api.get("/setup")
    setup = answer.json()
    assert (setup["model"], setup["search"], setup["worker_alive"]) == ("mock", ["searxng"], True)
    assert list(setup["strategies"]) == ["quick", "standard", "deep", "academic"]
    assert "sk-mock-key" not in answer.text
    assert world.url not in answer.text


def test_a_second_question_follows_on_until_the_session_is_deleted(api, world):
    session = uuid.uuid4().hex
    first = finished(api, submit(api, f"Tidal power cost {session}?", session_id=session))

    def remembers():
        before = len(world.requests)
        finished(api, submit(api, "And offshore wind?", session_id=session))
        return any(session in request.prompt for request in world.requests[before:])

    assert remembers()
    turns = api.get(f"/sessions/{session}/events").json()["turns"]
    assert [turn["turn"] for turn in turns] == [1, 2]
    assert turns[0]["final_output"] == first["result"]
    assert api.patch(f"/sessions/{session}", json={"title": "x" * 61}).status_code == 400
    assert api.delete(f"/sessions/{session}").status_code == 204
    assert api.get(f"/tasks/{first['task_id']}").is_success
    assert not remembers()


def test_a_decision_or_a_control_out_of_turn_is_refused(api):
    id = held(api)
    task = f"/tasks/{id}"

    def status(route, **body):
        return api.post(f"{task}/{route}", json=body).status_code

    assert status("review", action="feedback", message=" ") == 400
    assert status("review", action="feedback", message="x" * 10_241) == 400
    assert [status("resume"), status("pause"), status("pause")] == [409, 202, 409]
    assert [status("review", action="approve"), status("resume")] == [200, 202]
    assert finished(api, id)["status"] == "TASK_STATUS_COMPLETED"
    assert status("review", action="approve") == 200
    assert status("review", action="feedback", message="Too late.") == 409
    assert [status("pause"), status("resume"), status("cancel")] == [409] * 3


def test_a_cancellation_keeps_its_reason(api):
    task = held(api)
    api.post(f"/tasks/{task}/cancel", json={"reason": "Wrong question"})
    assert api.get(f"/tasks/{task}/control-state").json()["cancel_reason"] == "Wrong question"


def test_a_review_that_nobody_answers_times_out(api):
    task = submit(api, context={"require_review": True, "review_timeout": 0.2})
    assert list(frames(api, task))[-2]["data"]["message"] == "research plan review timed out"
    assert api.get(f"/tasks/{task}").json()["status"] == "TASK_STATUS_TIMEOUT"
