"""Real runs tell a receiver on loopback of their ends."""

import asyncio
import json
import os
from datetime import timedelta

import pytest

from footnoted import ResearchClient
from footnoted.client import worker_webhooks
from footnoted.errors import UsageError
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.temporal.connection import connect
from tests.docs.manual import DOCS, blocks
from tests.support.gateway import finished, held, running_gateway, submit
from tests.support.receiver import TOKEN
from tests.support.research import TIDAL
from tests.support.waiting import wait_until


async def test_python_and_temporals_input(worker, temporal_client, receiver):
    async with ResearchClient.connect() as client:
        with pytest.raises(UsageError, match="webhook: give an address"):
            await client.submit(TIDAL, id="never-told", webhook="file:///tmp/hook")
        assert not client.backend.store.runs.named("never-told")

        run = await client.submit(TIDAL, strategy="quick", webhook=receiver.hook("ask", 503))
        report = await run.result()
        fork = await client.fork(run.id, "verify", webhook=receiver.hook("fork"))
        bare = {"query": TIDAL, "research_strategy": "quick", "webhook": receiver.hook("bare")}
        await temporal_client.start_workflow(
            "ResearchWorkflow", bare, id="told/潮", task_queue=worker.task_queue
        )
        _, told = await asyncio.to_thread(receiver.wait, "ask", 2)
        (forked,) = await asyncio.to_thread(receiver.wait, "fork")
        (typed,) = await asyncio.to_thread(receiver.wait, "bare")

        secret = await client.webhooks.secret()
        assert all(each.is_signed_with(secret) for each in (told, forked, typed))
        assert told.json["type"] == "run.completed"
        assert told.json["data"]["usage"] == report.usage.model_dump()
        assert told.json["data"]["outcome"] == report.metadata.outcome
        assert forked.json["data"]["task_id"] == fork.id
        assert typed.json["data"]["route"] == "/api/v1/tasks/told%2F%E6%BD%AE"
        (shown,) = (
            json.loads(b.code) for b in blocks(DOCS / "webhooks.md") if b.language == "json"
        )
        assert (shown.keys(), shown["data"].keys()) == (told.json.keys(), told.json["data"].keys())

        history = await temporal_client.get_workflow_handle(run.id).fetch_history()
        kept = b"".join(event.SerializeToString() for event in history.events)
        kept += repr([run.job, report, await run.past_events()]).encode()
        assert TIDAL.encode() in kept
        assert TOKEN.encode() not in kept
        assert secret.encode() not in kept


async def test_endings_that_no_workflow_records(temporal, temporal_client, receiver, monkeypatch):
    monkeypatch.setattr(worker_webhooks, "QUIET", timedelta(seconds=0.1))
    settings = Settings(allow_private_urls=True, task_queue="nobody-serves-this")
    async with ResearchClient.connect(settings) as client:
        cancelled = await client.submit(TIDAL, webhook=receiver.hook("cancelled", 500))
        terminated = await client.submit(TIDAL, webhook=receiver.hook("terminated"))
        await cancelled.cancel("Not needed.")
    _, told = receiver.got["cancelled"]
    assert (told.json["type"], told.json["data"]["error"]) == ("run.cancelled", "Not needed.")

    await temporal_client.get_workflow_handle(terminated.id).terminate(reason="By hand")
    with Store.open(settings) as store:
        async with (
            connect(settings) as service,
            worker_webhooks.sending_webhooks(settings, store, service, settings.task_queue),
        ):
            (told,) = await asyncio.to_thread(receiver.wait, "terminated")
    assert told.json["data"]["status"] == Status.FAILED
    assert "Terminated in Temporal" in told.json["data"]["error"]


def test_each_owner_and_the_operator_have_their_own_messages(worker, receiver, dead_url):
    env = {
        "FOOTNOTED_API_KEYS": "ann:anns-secret, bob:bobs-secret",
        "FOOTNOTED_WEBHOOK_URL": receiver.hook("operator"),
        "FOOTNOTED_ALLOW_PRIVATE_URLS": "false",
        "FOOTNOTED_ALLOWED_PRIVATE_HOSTS": receiver.host,
    }
    with (
        running_gateway(os.environ | env) as gateway,
        gateway.api("anns-secret") as ann,
        gateway.api("bobs-secret") as bob,
    ):
        refused = ann.post("/tasks", json={"query": TIDAL, "webhook": f"{dead_url}/{TOKEN}"})
        assert (refused.status_code, refused.json()["code"]) == (400, "webhook_private")

        task = submit(ann, webhook=receiver.hook("ann", 410))
        finished(ann, task)
        (hers,), (operators,) = receiver.wait("ann"), receiver.wait("operator")
        secrets = [api.get("/webhooks/secret").json()["secret"] for api in (ann, bob)]
        assert [hers.is_signed_with(secret) for secret in secrets] == [True, False]
        assert not any(operators.is_signed_with(secret) for secret in secrets)
        assert operators.json["data"] == hers.json["data"]
        assert ann.get(hers.json["data"]["route"].removeprefix("/api/v1")).json()["result"]

        route = f"/tasks/{task}/webhooks"
        wait_until(lambda: "HTTP 410" in ann.get(route).text, "the attempt's record")
        (message,) = ann.get(route).json()["webhooks"]
        assert (message["id"], message["state"]) == (hers.headers["webhook-id"], "failed")
        assert bob.get(route).status_code == 404

        ann.post(f"/tasks/{task}/fork", json={"from": "verify", "webhook": receiver.hook("fork")})
        assert receiver.wait("fork")[0].is_signed_with(secrets[0])
        waiting = held(ann, webhook=receiver.hook("cancelled"))
        assert ann.get(f"/tasks/{waiting}/webhooks").json()["webhooks"][0]["state"] == "waiting"
        ann.post(f"/tasks/{waiting}/cancel")
        assert receiver.wait("cancelled")[0].json["type"] == "run.cancelled"
        receiver.wait("operator", 3)
        assert TOKEN not in gateway.log() + refused.text + ann.get(route).text


def test_a_command_tries_before_it_exits_and_says_what_is_left(cli, temporal, docs, receiver):
    env = {
        "FOOTNOTED_ALLOWED_PRIVATE_HOSTS": receiver.host,
        "FOOTNOTED_WEBHOOK_SECRET": "open sesame",
        "FOOTNOTED_WEBHOOK_URL": receiver.hook("operator", 500),
    }
    hook = receiver.hook("own", (503, {"Retry-After": "600"}))
    ask = ("ask", TIDAL, "--docs", docs, "--strategy=quick", "--id=told", "--worker")
    done = cli(*ask, "--webhook", hook, env=env)
    assert done.returncode == 0, done.stderr
    assert f"webhook on {receiver.host} was not delivered: HTTP 503." in done.stderr
    assert "footnoted webhook retry told" in done.stderr
    assert TOKEN not in done.stdout + done.stderr
    assert (len(receiver.got["own"]), len(receiver.got["operator"])) == (1, 2)

    again = cli("webhook", "retry", "told", env=env)
    assert again.returncode == 0, again.stderr
    assert again.stdout == f"told\trun.completed\t{receiver.host}\tdelivered\t2 attempts\n" * 2
    secret = cli("webhook", "secret", env=env).stdout.strip()
    assert secret == "whsec_b3BlbiBzZXNhbWU="
    assert all(each.is_signed_with(secret) for got in receiver.got.values() for each in got)
