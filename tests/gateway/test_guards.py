"""What the gateway refuses, and what it says of fields that it accepts."""

import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from pydantic import SecretStr
from starlette.requests import HTTPConnection
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from footnoted.errors import UsageError
from footnoted.gateway.errors import HttpError
from footnoted.gateway.guard import MAX_BODY_BYTES, RequestLimit
from footnoted.gateway.keys import Keys
from footnoted.gateway.server import Gateway
from footnoted.settings import Settings
from tests.support.gateway import finished, running_gateway, submit
from tests.support.research import TIDAL


def test_with_no_keys_other_sites_are_refused(gateway, api):
    port = gateway.url.rpartition(":")[2]
    for headers in ({"Host": "evil.test"}, {"Origin": "http://evil.test"}, {"Origin": "null"}):
        assert api.get("/tasks", headers=headers).status_code == 403
        assert api.post("/tasks", json={"query": TIDAL}, headers=headers).status_code == 403
    assert api.get("/tasks", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    local = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert api.get("/tasks", headers=local).is_success
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}/api/v1/stream/ws?workflow_id=a", origin="http://evil.test")


def test_with_no_keys_it_listens_only_on_loopback():
    with pytest.raises(UsageError, match="FOOTNOTED_API_KEYS"):
        Gateway(Settings(), "0.0.0.0", 0)


def test_a_port_that_is_taken_is_named(gateway):
    with pytest.raises(UsageError, match="another --host or --port"):
        Gateway(Settings(), "127.0.0.1", int(gateway.url.rpartition(":")[2]))


@pytest.mark.parametrize(
    "setting", [" , ", "ann:", "a b:hush", "hush hush", "a:hush,b:hush", "密hush"]
)
def test_keys_that_cannot_work_are_refused_without_being_shown(setting):
    with pytest.raises(UsageError, match="FOOTNOTED_API_KEYS") as refused:
        Keys(SecretStr(setting))
    assert "hush" not in str(refused.value)


def test_an_owner_is_a_keys_name_or_else_tells_nothing_of_the_key():
    keys = Keys(SecretStr("ann:old, ann:new:er,\r\nfirst-bare,second-bare,"))

    def owner(key):
        scope = {"type": "http", "headers": [(b"authorization", f"bearer {key}".encode())]}
        return keys.owner(HTTPConnection(scope), in_query=False)

    assert owner("old") == owner("new:er") == "ann"
    assert owner("first-bare") != owner("second-bare")
    assert "bare" not in owner("first-bare")


def test_a_body_over_the_limit_is_refused_however_it_is_sent(api):
    body = json.dumps({"query": "x" * MAX_BODY_BYTES}).encode()
    for content in (body, iter([body[:1000], body[1000:]])):
        answer = api.post("/tasks", content=content)
        assert (answer.status_code, "256 KiB" in answer.json()["error"]) == (413, True)


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({"query": " "}, "Query is required"),
        ({"query": "x" * 10_001}, "query: String should have at most 10000"),
        ({"max_iterations": 51}, "max_iterations out of range (1..50)"),
        ({"max_iterations": True}, "Invalid request body: max_iterations"),
        ({"research_strategy": "x"}, "(allowed: quick, standard, deep, academic)"),
        ({"mode": "x"}, "Invalid mode (allowed: simple,"),
        ({"session_id": "a/b"}, "session_id"),
        ({"language": "Klingon"}, "language"),
        ({"docs": ["."]}, "docs: only the operator"),
        ({"context": {"docs": "."}}, "docs: only the operator"),
        ({"context": {"llm_base_url": "http://provider.test"}}, "llm_base_url: only the operator"),
        ({"model_override": "dear"}, "Invalid model_override (allowed: mock)"),
        ({"context": {"model": "dear"}}, "Invalid model_override (allowed: mock)"),
        ({"search": ["docs"]}, "Invalid search (allowed: searxng)"),
        ({"max_cost": 1}, "price"),
        ({"context": {"notes": "x" * 20_000}}, "context holds over 16 KiB"),
        ({"context": [1]}, "context"),
        (b'{"query": "\\ud800"}', "not JSON in UTF-8"),
        (b'{"query": "a", "context": {"a": 1e999}}', "not JSON in UTF-8"),
        (b"[" * 17 + b"]" * 17, "nested over 16"),
        (b"[" * 100_000, "nested over 16"),
        (b"", "Invalid request body"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_request_is_told_its_fault_and_starts_nothing(api, body, error):
    content = body if isinstance(body, bytes) else json.dumps({"query": TIDAL} | body)
    before = api.get("/tasks").json()["total_count"]
    answer = api.post("/tasks", content=content)
    assert answer.status_code == 400
    assert error in answer.json()["error"]
    assert api.get("/tasks").json()["total_count"] == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_is_read_as_a_file_was_saved_and_as_curl_sends_it(api, encoding):
    body = '{\r\n"query": "潮汐发电"\r\n}\r\n'.encode(encoding)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    task = f"/tasks/{api.post('/tasks', content=body, headers=form).json()['task_id']}"
    assert api.get(task).json()["query"] == "潮汐发电"
    api.delete(task)


def test_each_field_takes_effect_or_is_warned_of(api):
    context = {"max_iterations": 3, "max_concurrent_agents": 2, "style": "brief", "ticket": 7}
    fields = {"max_iterations": 1, "mode": "simple", "provider_override": "zai", "skill": "x"}
    report = finished(api, submit(api, context=context, session_id="", warnings=["?"], **fields))
    assert report["context"].items() >= (context | {"max_iterations": 1}).items()
    assert report["metadata"]["warnings"][:3] == [
        "These fields have no effect: skill, warnings, context.ticket.",
        "mode has no effect: the plan decides how the work is split.",
        "provider_override has no effect: the operator sets the provider.",
    ]


def test_the_rate_is_counted_for_each_owner_and_minute(monkeypatch):
    rate = RequestLimit(2)
    monkeypatch.setattr("time.time", lambda: 6015)
    assert [rate.count("ann")["X-RateLimit-Remaining-Minute"] for _ in "12"] == ["1", "0"]
    with pytest.raises(HttpError) as refused:
        rate.count("ann")
    assert (refused.value.status_code, refused.value.headers["Retry-After"]) == (429, "45")
    assert rate.count("bob")
    monkeypatch.setattr("time.time", lambda: 6060)
    assert rate.count("ann")


def test_limits_and_idempotency_hold_across_gateways_with_no_worker(temporal):
    env = os.environ | {
        "FOOTNOTED_TASK_QUEUE": "unserved",
        "FOOTNOTED_RUNS_PER_KEY": "3",
        "FOOTNOTED_REQUESTS_PER_MINUTE": "30",
        "FOOTNOTED_ALLOWED_HOSTS": "research.test",
        "FOOTNOTED_ALLOWED_ORIGINS": "https://app.test/",
    }
    with running_gateway(env) as one, running_gateway(env) as two, one.api() as api:

        def at_once(headers):
            def post(gateway):
                url = f"{gateway.url}/api/v1/tasks"
                return httpx.post(url, json={"query": TIDAL}, headers=headers, timeout=90)

            with ThreadPoolExecutor(8) as threads:
                return list(threads.map(post, [one, two] * 4))

        repeats = at_once({"Idempotency-Key": uuid.uuid4().hex})
        ((task, _),) = {(r.json()["task_id"], r.headers["X-Session-ID"]) for r in repeats}
        assert sum("X-Idempotency-Cached" not in r.headers for r in repeats) == 1
        assert sorted(r.status_code for r in at_once({})) == [200] * 2 + [429] * 6

        assert "No worker is alive" in api.get(f"/tasks/{task}").json()["metadata"]["step"]
        assert httpx.get(f"{one.url}/readiness").json()["checks"]["worker"] == "none alive"
        assert api.post(f"/tasks/{task}/pause", json={"reason": "Lunch"}).status_code == 202
        assert api.get(f"/tasks/{task}/control-state").json()["pause_reason"] == "Lunch"
        assert api.post(f"/tasks/{task}/cancel").status_code == 202
        submit(api)

        allowed = api.get("/tasks", headers={"Host": "research.test", "Origin": "https://app.test"})
        assert allowed.headers["Access-Control-Allow-Origin"] == "https://app.test"
        # Over twice the limit, so that it is met even if a new minute begins.
        assert 429 in {api.get("/profile").status_code for _ in range(62)}
        assert api.get(f"/tasks/{task}").is_success
