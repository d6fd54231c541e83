"""The store's outbox and the sender, with a receiver on loopback and no Temporal."""

import asyncio
import json
import logging
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta

import pytest
from aiohttp import web

from activities.archive import Archive
from activities.runtime.services import Services
from footnoted.client import queues
from footnoted.client.worker_webhooks import scope_of
from footnoted.models.report import Status
from footnoted.models.watched import Watched
from footnoted.settings import Settings
from footnoted.sources.web import guard
from footnoted.store import Store
from footnoted.store.deliveries import Scope
from footnoted.store.runs import Attached
from footnoted.store.schema import deliveries, now
from footnoted.webhooks import posting, sender
from footnoted.webhooks.posting import Failure
from footnoted.webhooks.sender import AT_ONCE_FOR_A_HOST, LEASE, WAITS, Sender, next_wait
from footnoted.webhooks.signing import as_secret, signing_key
from tests.support.background import in_background
from tests.support.proxies import fake_names, listening, own_certificate, running_proxy
from tests.support.receiver import HANG, TOKEN, running_receiver
from tests.support.research import job_for
from tests.support.waiting import wait_until

OURS = Scope(queue="q")


@pytest.fixture
def record(store):
    def record(key, url, *, queue="q", operator=None, end=Status.FAILED, **fields):
        job = job_for().model_copy(update={"id": key, "key": key, **fields})
        store.runs.create(job, queue, Attached(webhook=url, operator_webhook=operator))
        if end:
            store.runs.end(key, end, "It broke.")
        return job

    return record


@pytest.fixture
def sending(store, monkeypatch):
    monkeypatch.setattr(sender, "WAITS", (0.01, 0.01, 0.01, 60))

    @asynccontextmanager
    async def running(settings):
        task = asyncio.create_task(Sender(store, settings, OURS).run(0.02))
        yield
        task.cancel()
        await asyncio.wait([task])

    return lambda **settings: in_background(running(Settings(**settings)))


def settled(store, key, state, attempts):
    def found():
        (message,) = store.deliveries.newest(run_key=key)
        return (message.state, message.attempts) == (state, attempts) and message

    return wait_until(found, f"{key} to be {state} after {attempts} attempts")


def drain(store, scope=OURS, lease=LEASE):
    return list(iter(lambda: store.deliveries.take(scope, lease), None))


def test_each_ending_is_due_once_and_goes_with_its_run(store, record, dead_url):
    endings = {
        Status.COMPLETED: "run.completed",
        Status.FAILED: "run.failed",
        Status.CANCELLED: "run.cancelled",
        Status.TIMEOUT: "run.timed_out",
    }
    for status, expected in endings.items():
        job = record(expected, dead_url, operator=dead_url, end=None, query="潮汐能的成本？")
        store.deliveries.tell_operator(job, dead_url)
        assert drain(store) == []
        store.runs.finish(job.key, store.runs.report(job.key).model_copy(update={"status": status}))
        store.runs.end(job.key, Status.CANCELLED, "Too late.")
        (attempt,) = drain(store)
        told = json.loads(attempt.message.payload)
        assert (told["type"], told["data"]["status"]) == (expected, status)
        assert told["data"]["query"] == "潮汐能的成本？"
        store.runs.delete(job.key)
    assert store.deliveries.newest() == []


def test_the_operator_hears_of_a_watchs_change_but_not_of_its_runs(store, record, dead_url):
    operator, watch = f"{dead_url}/operator", Watched(id="w", key="w.1", role="check")
    job = record("check", None, operator=operator, end=None, watch=watch, owner="ann")
    store.deliveries.tell_operator(job, operator)
    for number in (1, 2):
        store.deliveries.send(job.key, dead_url, "changed", {"n": number}, operator_url=operator)
    store.runs.end(job.key, Status.FAILED, None)
    taken = drain(store)
    assert sorted((a.signer, a.message.url) for a in taken) == [
        ("ann", dead_url),
        ("local", operator),
    ]
    assert [json.loads(a.message.payload)["data"] for a in taken] == [{"n": 1, "owner": "ann"}] * 2
    assert [each.id for each in store.deliveries.newest(signer="ann")] == [
        a.id for a in taken if a.signer == "ann"
    ]


def test_senders_never_share_a_message_and_agree_on_the_generated_key(store, record, dead_url):
    for number in range(30):
        record(f"run-{number}", dead_url)

    def work(_):
        with Store.open(Settings()) as own:
            return own.deliveries.generated_key(), drain(own)

    with ThreadPoolExecutor(4) as threads:
        keys, taken = zip(*threads.map(work, range(4)), strict=True)
    ids = [attempt.id for each in taken for attempt in each]
    assert len(ids) == len(set(ids)) == 30
    assert len(set(keys)) == 1


def test_a_killed_senders_message_goes_again_and_its_late_news_is_ignored(store, record, dead_url):
    record("run", dead_url)
    lost = store.deliveries.take(OURS, timedelta(0))
    (again,) = drain(store)
    assert (again.id, again.number) == (lost.id, 2)
    store.deliveries.settle(again, None)
    store.deliveries.settle(lost, "No answer.", 0)
    assert settled(store, "run", "delivered", 2).last_error is None


def test_only_a_shared_worker_takes_over_and_only_what_a_command_left(store, record, dead_url):
    gone, other = queues.new_private(), queues.new_private()
    record("left", dead_url, queue=gone)
    record("served", dead_url, queue="another-shared-queue")
    assert drain(store, scope_of("q")) == []
    with store.database.write() as connection:
        connection.execute(deliveries.update().values(due_at=now() - timedelta(minutes=1)))
    assert drain(store, scope_of(other)) == []
    assert [attempt.task_id for attempt in drain(store, scope_of("q"))] == ["left"]


def test_what_is_retried_and_what_is_given_up(store, record, receiver, sending, dead_url, caplog):
    async def endless(request):
        reply = web.StreamResponse()
        await reply.prepare(request)
        await asyncio.Event().wait()

    for name in ("footnoted", "httpx", "httpcore"):
        caplog.set_level(logging.INFO, name)
    receiver.site.routes["/endless"] = endless
    record("flaky", receiver.hook("flaky", 500, 408, 429))
    record("refused", receiver.hook("refused", 404))
    record("moved", receiver.hook("moved", (307, {"Location": receiver.hook("elsewhere")})))
    record("busy", receiver.hook("busy", (429, {"Retry-After": "50"})))
    record("dead", f"{dead_url}/{TOKEN}")
    record("endless", f"{receiver.site.url}/endless")
    began = now()
    with sending(allow_private_urls=True):
        assert settled(store, "flaky", "delivered", 4).last_error is None
        assert settled(store, "refused", "failed", 1).last_error == "HTTP 404."
        assert "Redirects" in settled(store, "moved", "failed", 1).last_error
        assert settled(store, "busy", "pending", 1).next_attempt_at > began + timedelta(seconds=50)
        assert settled(store, "dead", "pending", 4).last_error == "Could not connect."
        settled(store, "endless", "delivered", 1)
        for key in ("dead", "refused", "flaky"):
            store.deliveries.retry(key, "local")
        settled(store, "dead", "failed", 5)
        settled(store, "refused", "delivered", 2)

    secret, tries = as_secret(signing_key(store, Settings(), "local")), receiver.got["flaky"]
    assert len(tries) == 4
    assert len({(each.headers["webhook-id"], each.body) for each in tries}) == 1
    assert all(each.is_signed_with(secret) for each in tries)
    tries[0].body += b" "
    assert not tries[0].is_signed_with(secret)
    assert not receiver.got["elsewhere"]
    assert receiver.host in caplog.text
    assert TOKEN not in caplog.text + repr(store.deliveries.newest())


def test_a_slow_receiver_holds_up_no_other(store, record, receiver, sending, monkeypatch):
    monkeypatch.setattr(sender, "AT_ONCE", AT_ONCE_FOR_A_HOST + 1)
    monkeypatch.setattr(posting, "ATTEMPT_SECONDS", 3600)
    slow = receiver.hook("slow", *[HANG] * 12)
    for number in range(12):
        record(f"slow-{number}", slow)
    with in_background(running_receiver()) as other, sending(allow_private_urls=True):
        receiver.wait("slow", AT_ONCE_FOR_A_HOST)
        record("quick", other.hook("quick"))
        settled(store, "quick", "delivered", 1)
        assert len(receiver.got["slow"]) == AT_ONCE_FOR_A_HOST


def test_an_attempt_that_times_out_is_made_again(store, record, receiver, sending, monkeypatch):
    monkeypatch.setattr(posting, "ATTEMPT_SECONDS", 0.05)
    record("run", receiver.hook("slow", *[HANG] * 4))
    with sending(allow_private_urls=True):
        assert settled(store, "run", "pending", 4).last_error == "No answer within 0.05 s."


def test_each_connection_is_guarded(store, record, receiver, sending, monkeypatch):
    """The name passes for public when it is checked, and then leads to our own receiver."""

    async def unresolved(host, seconds):
        return []

    port, lookup = receiver.host.split(":")[1], socket.getaddrinfo
    record("plain", receiver.hook("hook"))
    with sending():
        refused = settled(store, "plain", "pending", 4)
        assert "FOOTNOTED_ALLOWED_PRIVATE_HOSTS" in refused.last_error
        monkeypatch.setattr(guard, "_resolve", unresolved)
        monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: lookup("127.0.0.1", *a, **k))
        record("rebound", f"http://hooks.test:{port}/hook/{TOKEN}")
        assert "private address" in settled(store, "rebound", "pending", 4).last_error
    assert not receiver.site.requests

    store.deliveries.retry("rebound", "local")
    with sending(allowed_private_hosts=[f"hooks.test:{port}"]):
        settled(store, "rebound", "delivered", 5)


def test_the_proxy_and_the_certificates_are_the_readers(
    store, record, sending, monkeypatch, tmp_path
):
    async def accept(reader, writer):
        await reader.readuntil(b"}}")
        writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")
        writer.close()

    fake_names(monkeypatch)
    context, trusted = own_certificate(tmp_path, "hooks.test")
    with in_background(running_proxy()) as proxy, in_background(listening(accept, context)) as port:
        monkeypatch.setenv("HTTPS_PROXY", proxy.address)
        record("run", f"https://hooks.test:{port}/{TOKEN}")
        with sending():
            assert "SSL_CERT_FILE" in settled(store, "run", "pending", 4).last_error
            monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
            store.deliveries.retry("run", "local")
            settled(store, "run", "delivered", 5)
    assert proxy.asked == [("http", "hooks.test")] * 5


async def test_a_worker_adds_its_operators_address_as_it_opens_a_run(store, record, dead_url):
    job = record("run", None, end=None)
    async with aclosing(Services(Settings(webhook_url=dead_url), store)) as services:
        Archive(services).open(job)
    store.runs.end(job.key, Status.FAILED, None)
    assert [attempt.message.url for attempt in drain(store)] == [dead_url]


def test_waits_grow_for_about_a_day_and_respect_the_receiver():
    chance = random.Random(1)
    for _ in range(100):
        waits = [next_wait(number, Failure("")) for number in range(1, len(WAITS) + 2)]
        assert waits.pop() is None
        assert waits[:-1] == sorted(waits[:-1])
        assert 18 < sum(waits) / 3600 < 30
        asked = 10 ** chance.uniform(0, 12)
        wait = next_wait(chance.randint(1, len(WAITS)), Failure("", retry_after=asked))
        assert min(asked, 8 * 3600) <= wait < 10 * 3600
