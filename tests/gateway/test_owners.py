"""One key reaches nothing of another's, by any route."""

import json
import uuid

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.gateway import finished, held, submit

ANN, BOB = "anns-secret", "bobs-secret"
PUBLIC = {"GET /health", "GET /readiness"}

# Each names something of Ann's, in an order that works for her. Values are the bodies.
NAMING = {
    "GET /tasks/{task_id}": None,
    "GET /tasks/{task_id}/events": None,
    "GET /tasks/{task_id}/dependents": None,
    "GET /tasks/{task_id}/timeline": None,
    "GET /tasks/{task_id}/article": None,
    "GET /tasks/{task_id}/request": None,
    "GET /tasks/{task_id}/warnings": None,
    "GET /tasks/{task_id}/skip-reasons": None,
    "GET /tasks/{task_id}/export": None,
    "GET /tasks/{task_id}/webhooks": None,
    "GET /tasks/{task_id}/table": None,
    "GET /tasks/{task_id}/table/records": None,
    "GET /tasks/{task_id}/table/rows/{number}/article": None,
    "GET /watches/{watch_id}": None,
    "GET /watches/{watch_id}/changes": None,
    "POST /watches/{watch_id}/pause": None,
    "POST /watches/{watch_id}/resume": None,
    "POST /watches/{watch_id}/run": None,
    "DELETE /watches/{watch_id}": None,
    "GET /tasks/{task_id}/passages/{passage_id}": None,
    "GET /tasks/{task_id}/stream": None,
    "GET /stream/sse": None,
    "GET /tasks/{task_id}/control-state": None,
    "GET /tasks/{task_id}/review": None,
    "POST /tasks/{task_id}/review": {"action": "feedback", "message": "Shorter."},
    "POST /tasks/{task_id}/pause": None,
    "POST /tasks/{task_id}/resume": None,
    "POST /tasks/{task_id}/cancel": None,
    "POST /tasks/{task_id}/fork": {"words": 100},
    "GET /sessions/{session_id}": None,
    "GET /sessions/{session_id}/history": None,
    "GET /sessions/{session_id}/events": None,
    "PATCH /sessions/{session_id}": {"title": "Mine"},
    "DELETE /sessions/{session_id}": None,
    "DELETE /tasks/{task_id}": None,
    "GET /uploads/{upload_id}": None,
    "DELETE /uploads/{upload_id}": None,
}
LISTING = ["GET /tasks", "GET /sessions", "GET /profile", "GET /profile/history", "GET /setup"]
LISTING += ["GET /uploads", "GET /watches", "GET /webhooks/secret"]
SAME_FOR_ALL = ["GET /presets", "GET /presets/estimates"]
CHANGING = ["POST /tasks", "POST /tasks/stream", "PATCH /profile", "DELETE /profile/history"]
CHANGING += ["POST /uploads", "POST /tables", "POST /diffs", "POST /watches"]


@pytest.fixture
def ann(keyed):
    with keyed.api(ANN) as client:
        yield client


@pytest.fixture
def bob(keyed):
    with keyed.api(BOB) as client:
        yield client


def test_every_route_is_covered_here_and_needs_a_key(keyed):
    paths = httpx.get(f"{keyed.url}/openapi.json").json()["paths"]
    routes = {f"{m.upper()} {path}": paths[path][m] for path in paths for m in paths[path]}
    owned = {route.replace(" /api/v1", " ") for route in routes.keys() - PUBLIC}
    assert owned == {*NAMING, *LISTING, *SAME_FOR_ALL, *CHANGING}
    assert {route for route in routes if "security" not in routes[route]} == PUBLIC
    for key in (None, "wrong", "ann", f"ann:{ANN}"):
        with keyed.api(key) as stranger:
            for route in owned:
                answer = stranger.request(*route.split())
                assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_what_a_route_names_is_not_found_by_another_key(ann, bob):
    session = uuid.uuid4().hex
    report = finished(ann, submit(ann, session_id=session))
    waiting = held(ann, session_id=session)
    passage = report["metadata"]["citations"][0]["passages"][0]["id"]
    upload = ann.post("/uploads", files={"file": ("notes.txt", b"Tides.")}).json()["id"]
    asked = {"topic": "Power stations", "rows": ["Orrin Sound"], "columns": ["Capacity"]}
    table = finished(ann, ann.post("/tables", json=asked).json()["task_id"])["task_id"]
    watch = ann.post("/watches", json={"from_run": report["task_id"]}).json()["id"]
    ids = {"session_id": session, "passage_id": passage, "upload_id": upload, "watch_id": watch}
    assert bob.post("/diffs", json={"old": table, "new": table}).status_code == 404
    for route, body in NAMING.items():
        method, path = route.split()
        steers = path.endswith(("review", "pause", "resume", "cancel"))
        task = waiting if steers else table if "/table" in path else report["task_id"]
        url = path.format(task_id=task, number=1, **ids)
        call = {"json": body, "params": {"workflow_id": task}}
        assert bob.request(method, url, **call).status_code == 404, route
        assert ann.request(method, url, **call).is_success, route


def test_a_passage_is_not_reached_through_a_task_that_did_not_read_it(ann, bob):
    passage = finished(ann, submit(ann))["metadata"]["citations"][0]["passages"][0]["id"]
    own = held(bob)
    assert bob.get(f"/tasks/{own}/passages/{passage}").status_code == 404
    bob.delete(f"/tasks/{own}")


def test_lists_and_changes_stay_with_their_key(ann, bob, world):
    secret, session = f"x{uuid.uuid4().hex}", uuid.uuid4().hex
    body = {"query": f"Tidal power {secret}?", "research_strategy": "quick", "session_id": session}
    once = {"Idempotency-Key": secret}
    ann.patch("/profile", json={"preferred_domains": [f"{secret}.example"]})
    ann.post("/uploads", files={"file": (f"{secret}.txt", b"Tides.")})
    anns = finished(ann, ann.post("/tasks", json=body, headers=once).json()["task_id"])["task_id"]
    watch = ann.post("/watches", json={"from_run": anns}).json()["id"]
    marks = {"GET /setup": '"ann"', "GET /webhooks/secret": ann.get("/webhooks/secret").text}

    def shown(client, route):
        return client.request(*route.split()).text

    for route in LISTING:
        mark = marks.get(route, secret)
        assert mark in shown(ann, route), route
        assert mark not in shown(bob, route), route
    ann.delete(f"/watches/{watch}")

    # The same session's name makes another session, which knows nothing of hers.
    before = len(world.requests)
    finished(bob, submit(bob, session_id=session))
    assert world.requests[before:]
    assert not any(secret in request.prompt for request in world.requests[before:])
    for path in ("/tasks", "/tasks/stream"):
        bobs = bob.post(path, json=body, headers=once).json()["task_id"]
        assert bobs != anns
        bob.delete(f"/tasks/{bobs}")
    bob.patch("/profile", json={"preferred_domains": None})
    bob.delete("/profile/history")
    assert ann.get(f"/sessions/{session}").json()["task_count"] == 1
    assert secret in shown(ann, "GET /profile")
    assert secret in shown(ann, "GET /profile/history")


def test_only_streams_take_a_key_in_the_address_and_it_is_never_logged(keyed, ann):
    task = finished(ann, submit(ann))["task_id"]
    socket = f"{keyed.url.replace('http', 'ws')}/api/v1/stream/ws?workflow_id={task}"
    with connect(f"{socket}&token={ANN}") as messages:
        assert [json.loads(message) for message in messages][-1]["type"] == "STREAM_END"
    for suffix, status in ((f"&api_key={BOB}", 404), ("", 401)):
        with pytest.raises(InvalidStatus) as refused:
            connect(socket + suffix)
        assert refused.value.response.status_code == status
    with keyed.api() as browser:
        assert "[DONE]" in browser.get(f"/tasks/{task}/stream?api_key={ANN}").text
        assert browser.get(f"/tasks/{task}/stream?api_key={BOB}").status_code == 404
        assert browser.get(f"/tasks/{task}?api_key={ANN}").status_code == 401
    assert "secret" not in keyed.log()
    assert "Traceback" not in keyed.log()
