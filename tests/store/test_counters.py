from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from footnoted.errors import StoreFault
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store, schema
from footnoted.store.counters import Count


def total(store, name):
    return sum(count.value for count in store.counters.totals() if count.name == name)


def paid(key, model="m"):
    call = {"step": "plan", "model": model, "input_tokens": 7, "output_tokens": 3, "cost": 0.25}
    return NewEvent(key=key, type=EventType.DATA_PROCESSING, payload={"call": call})


def test_a_call_and_an_ending_count_once_and_outlast_their_run(store, create):
    key = create("a")
    for _ in range(2):
        store.events.append(key, [paid("first"), paid("second")])
    for _ in range(2):
        store.runs.end(key, Status.FAILED, "No luck.")
    store.runs.delete(key)
    names = ("model_calls", "tokens", "cost_usd", "runs")
    assert [total(store, name) for name in names] == [2, 20, 0.5, 1]


def test_writers_at_once_lose_no_count_and_take_no_more_than_a_rate(store, create):
    def work(key):
        with Store.open(Settings()) as own:
            for n in range(5):
                models = "xy" if int(key) % 2 else "yx"  # which must not deadlock
                own.events.append(key, [paid(f"{n}{model}", model) for model in models])
                own.counters.note(Count("step_retries", {"step": "plan"}))
                own.counters.flush()
            return [own.limits.take("provider", 25) for _ in range(5)].count(0)

    with ThreadPoolExecutor(8) as threads:
        taken = sum(threads.map(work, [create(str(n)) for n in range(8)]))
    assert (total(store, "model_calls"), total(store, "step_retries"), taken) == (80, 40, 25)


def test_counts_that_could_not_be_stored_are_kept_for_the_next_flush(store):
    store.counters.note(Count("step_retries", {}))
    schema.counters.drop(store.database.engine)
    with pytest.raises(StoreFault, match="counters"):
        store.counters.flush()
    schema.counters.create(store.database.engine)
    store.counters.flush()
    store.counters.flush()
    assert total(store, "step_retries") == 1


def test_pruning_takes_only_runs_that_ended_long_ago_and_their_sessions(store, create):
    create("old", owner="ann", session_id="over")
    create("stuck", owner="ann", session_id="open")
    store.runs.end("old", Status.CANCELLED, None)
    long_ago = schema.now() - timedelta(days=31)
    with store.database.write() as connection:
        for table in (schema.runs, schema.sessions):
            connection.execute(table.update().values(updated_at=long_ago))
    store.runs.end(create("recent", owner="ann"), Status.CANCELLED, None)

    (old,) = store.runs.ended_before(timedelta(days=30))
    store.runs.delete(old.job.key)
    assert [run.job.id for run in store.runs.newest("ann")] == ["recent", "stuck"]
    assert [session.id for session in store.sessions.newest("ann", 9, 0)] == ["open"]
