import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from footnoted.errors import NotFound
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store


def note(key, message=""):
    return NewEvent(key=key, type=EventType.PROGRESS, message=message)


def completed(store, key, text):
    return store.runs.report(key).model_copy(update={"status": Status.COMPLETED, "result": text})


def test_creating_a_run_again_changes_nothing(store, create):
    create("a")
    store.runs.update("a", status=Status.RUNNING, step="plan", progress=0.5)
    create("a", query="Another question")
    report = store.runs.report("a")
    assert (report.status, report.metadata.step, report.progress) == (Status.RUNNING, "plan", 0.5)
    assert report.query == "What does tidal power cost?"
    assert report.created_at.utcoffset() is not None


def test_late_news_of_a_stage_leaves_a_paused_run_its_reason(store, create):
    create("a")
    store.runs.update("a", status=Status.PAUSED, step="No credit.")
    store.runs.update("a", step="write", progress=0.5)
    assert (store.runs.get("a").step, store.runs.report("a").progress) == ("No credit.", 0.5)
    store.runs.update("a", status=Status.RUNNING)
    store.runs.update("a", step="edit")
    assert store.runs.get("a").step == "edit"


def test_repeats_are_dropped_and_leave_no_gap(store, create):
    create("a")
    store.events.append("a", [note("1", "first\0"), note("1", "again")])
    store.events.append("a", [note("1", "retried"), note("2", "second")])
    assert [(e.seq, e.message) for e in store.events.after("a")] == [(1, "first\0"), (2, "second")]
    assert [e.seq for e in store.events.after("a", 1)] == [2]
    assert [e.seq for e in store.events.after("a", limit=1)] == [1]


def test_writers_on_separate_connections_number_events_in_order(store, create):
    create("a")

    def write(writer):
        with Store.open(Settings()) as own:
            for n in range(25):
                own.events.append("a", [note(f"{writer}/{n}"), note(f"shared/{n}")])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))
    assert [e.seq for e in store.events.after("a")] == list(range(1, 126))


def test_the_first_finish_wins_and_closes_the_log(store, create):
    report = completed(store, create("a"), "The report")
    store.runs.finish("a", report)
    store.runs.finish("a", completed(store, "a", "A retry's report"))
    store.runs.end("a", Status.CANCELLED, "too late")
    store.runs.update("a", status=Status.RUNNING)
    store.events.append("a", [note("late")])
    assert store.runs.report("a") == report
    assert store.runs.get("a").status is Status.COMPLETED
    log = store.events.after("a")
    assert [e.type for e in log] == ["LLM_OUTPUT", "WORKFLOW_COMPLETED", "STREAM_END"]
    assert log[0].message == "The report"


def test_a_finish_that_breaks_off_leaves_no_closing_event(store, create):
    report = completed(store, create("a"), "The report")

    @event.listens_for(store.database.engine, "before_cursor_execute")
    def break_off(connection, cursor, statement, *rest):
        if "report=" in statement:
            raise OSError("The disk is full")

    with pytest.raises(OSError, match="full"):
        store.runs.finish("a", report)
    assert store.events.after("a") == []
    assert store.runs.heads(["a"]) == {"a": (Status.QUEUED, 0)}


@pytest.mark.parametrize(
    ("status", "closing"),
    [(Status.FAILED, "ERROR_OCCURRED"), (Status.CANCELLED, "WORKFLOW_CANCELLED")],
)
def test_a_run_with_no_report_keeps_its_cause_and_its_cost(store, create, status, closing):
    call = {"call": {"step": "plan", "model": "m", "input_tokens": 7, "output_tokens": 3}}
    paid = [NewEvent(key=k, type=EventType.DATA_PROCESSING, payload=call) for k in "12"]
    store.events.append(create("a"), paid)
    assert store.runs.get("a").usage.total_tokens == 20
    store.runs.end("a", status, "the cause")
    report = store.runs.report("a")
    assert (report.status, report.error, report.usage.total_tokens) == (status, "the cause", 20)
    assert len(store.events.calls("a")) == 2
    assert [e.type for e in store.events.after("a", 2)] == [closing, "STREAM_END"]


def test_an_id_used_again_is_another_run(store, create):
    store.events.append(create("old", id="same"), [note("1", "old news")])
    store.runs.end("old", Status.FAILED, "failed")
    store.events.append(create("new", id="same"), [note("1", "new news")])
    assert [run.job.key for run in store.runs.named("same")] == ["new", "old"]
    assert [run.job.key for run in store.runs.named("old")] == ["old"]
    assert [(e.seq, e.message) for e in store.events.after("new")] == [(1, "new news")]


def test_an_owner_finds_only_their_own(store, create):
    for key in "abc":
        create(key, owner="ann", session_id=None if key == "a" else "trip")
    create("d", owner="bob", session_id="trip")
    store.runs.end("b", Status.FAILED, "failed")

    def keys(**filters):
        return "".join(run.job.key for run in store.runs.newest("ann", **filters))

    assert (keys(), keys(session_id="trip"), keys(status=Status.FAILED)) == ("cba", "cb", "b")
    assert keys(limit=1, offset=1) == "b"
    assert store.runs.count("ann") == 3
    assert store.runs.named("d", "ann") == []


def test_a_deleted_run_takes_no_more_events(store, create):
    store.events.append(create("a"), [note("1")])
    store.runs.delete("a")
    assert store.events.after("a") == []
    with pytest.raises(NotFound):
        store.events.append("a", [note("2")])


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_no_query_reads_a_whole_table(store, create):
    create("a", session_id="s")
    plans = []

    @event.listens_for(store.database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, parameters, context, many):
        if not many:
            rows = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            plans.extend(row[3] for row in rows)

    store.events.append("a", [note("1")])
    store.events.after("a")
    store.runs.update("a", step="plan")
    store.runs.heads(["a", "b"])
    store.runs.named("missing")
    by_name = len(plans)
    for filters in ({}, {"status": Status.QUEUED}, {"session_id": "s"}):
        store.runs.newest(**filters)
        store.runs.count(**filters)
    store.evidence.sources("a")
    store.evidence.documents("a", ["https://example.org/"])
    store.cache.put("kind", "name", "value", 1)
    store.runs.end("a", Status.FAILED, "failed")
    store.runs.delete("a")
    assert len(plans) > 20
    assert [plan for plan in plans if re.search(r"SCAN [a-z]|TEMP B-TREE", plan)] == []
    assert [plan for plan in plans[:by_name] if "(owner=?)" in plan] == []
