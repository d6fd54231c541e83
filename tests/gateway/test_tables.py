"""Tables over HTTP."""

import pytest

from tests.gateway.test_uploads import upload
from tests.support.gateway import finished
from tests.support.waiting import wait_until

SCHEMA = {
    "type": "object",
    "properties": {
        "site": {"type": "string"},
        "capacity": {"type": ["number", "null"], "description": "in megawatts"},
    },
}
ASKED = {"topic": "Power stations", "columns": SCHEMA, "row_field": "site"}


@pytest.fixture
def ann(keyed):
    with keyed.api("anns-secret") as client:
        yield client


@pytest.fixture
def bob(keyed):
    with keyed.api("bobs-secret") as client:
        yield client


def started(api, headers=None, **fields):
    response = api.post("/tables", json=ASKED | fields, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()


def test_an_uploaded_list_is_filled_in_and_read_as_it_changes(ann, bob, world):
    note = upload(ann, "orwick.txt", b"The Orwick barrage has a capacity of 41 megawatts.").json()
    page = world.page_url("wind-overview")
    listed = upload(ann, "rows.csv", f"id,name\n1,{note['source']}\n2,{page}\n".encode()).json()
    once = {"Idempotency-Key": listed["id"]}

    first = started(ann, once, rows=listed["source"], colour="red")
    task, url = first["task_id"], f"/tasks/{first['task_id']}/table"
    rows, state = {}, {"seq": 0}

    def has_ended():
        state.update(ann.get(url, params={"after": state["seq"]}).json())
        rows.update({row["number"]: row for row in state["rows"]})
        return state["status"] == "TASK_STATUS_COMPLETED"

    wait_until(has_ended, "the table")

    assert first["warnings"] == ["These fields have no effect: colour."]
    assert (first["counts"]["total"], "names are in 'name'" in first["rows_read_as"]) == (2, True)
    assert started(ann, once, rows=listed["source"], colour="red")["task_id"] == task
    assert list(rows.values()) == ann.get(url).json()["rows"]
    assert state["counts"] == {"total": 2, "waiting": 0, "running": 0, "done": 2, "failed": 0}
    assert ann.get(url, params={"after": state["seq"]}).json()["rows"] == []
    records = ann.get(f"{url}/records").json()["records"]
    assert records[0] == {"site": "orwick.txt", "capacity": 41}
    assert records[1]["site"] == rows[2]["source"] == page
    assert ann.get(f"/uploads/{note['id']}").json()["runs"] == [task]

    assert {bob.get(each).status_code for each in (url, f"{url}/records")} == {404}
    for theirs in (listed["source"], [note["source"]]):
        assert bob.post("/tables", json=ASKED | {"rows": theirs}).json()["code"] == "upload_gone"


def test_only_the_rows_that_changed_are_sent_while_it_runs(ann, world):
    world.reply(hang=True)
    task = started(ann, rows="Orrin Sound\nBrannock Bank\n", max_concurrent_agents=1)["task_id"]
    url = f"/tasks/{task}/table"
    wait_until(lambda: ann.get(url).json()["counts"]["running"], "the first row")

    whole = ann.get(url).json()
    assert ann.get(f"/tasks/{task}").json()["kind"] == "table"
    assert [row["status"] for row in whole["rows"]] == ["running", "waiting"]
    assert ann.get(url, params={"after": whole["seq"]}).json()["rows"] == []

    ann.post(f"/tasks/{task}/cancel")
    finished(ann, task)
    last = ann.get(url, params={"after": whole["seq"]}).json()
    assert (len(last["rows"]), last["counts"]["running"]) == (2, 0)


def test_no_request_names_a_path_or_what_only_the_operator_sets(ann, tmp_path):
    (own := tmp_path / "own.txt").write_text("Orrin Sound\n")
    listed = upload(ann, "rows.csv", f"name,sea\n{own.as_uri()},North\n".encode()).json()
    before = ann.get("/tasks").json()["total_count"]

    for place in (str(own), own.as_uri(), str(tmp_path), f"~/{own.name}"):
        for rows in (place, [place], [{"name": "a", "source": place}], f"{place}\n"):
            refused = ann.post("/tables", json=ASKED | {"rows": rows})
            assert (refused.status_code, refused.json()["code"]) == (400, "not_an_address"), rows
    for fields, cause in [
        ({"rows": listed["source"]}, "A path is not read"),
        ({"rows": [{"source": "own.txt"}]}, "web address"),
        ({"rows": {"name": "a"}}, "rows: give a list"),
        ({"sources": [str(own)]}, "web address"),
        ({"docs": [str(tmp_path)]}, "only the operator"),
        ({"model": "other"}, "Invalid model"),
        ({"search": ["docs"]}, "Invalid search"),
        ({"words": 500}, "words: a table can't take it"),
        ({"context": {"review_plan": True}}, "review_plan: a table can't take it"),
        ({"topic": None}, "topic"),
        ({"columns": None}, "columns"),
        ({"rows": [f"Firm {n}" for n in range(1001)]}, "at most 1,000"),
    ]:
        refused = ann.post("/tables", json=ASKED | {"rows": ["a"]} | fields)
        assert (refused.status_code, cause in refused.text) == (400, True), refused.text
    assert ann.get("/tasks").json()["total_count"] == before
