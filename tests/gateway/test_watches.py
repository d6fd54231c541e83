"""Watches over HTTP."""

from tests.support.gateway import finished
from tests.support.research import TIDAL
from tests.support.waiting import wait_until


def test_a_watch_is_its_owners_alone_and_keeps_its_upload(keyed):
    with keyed.api("anns-secret") as ann, keyed.api("bobs-secret") as bob:
        text = b"Tidal power costs 99 euros per megawatt hour at Orkney."
        upload = ann.post("/uploads", files={"file": ("orkney.txt", text)}).json()
        body = {"query": TIDAL, "id": "tides", "every": "12h", "strategy": "quick"}
        added = ann.post("/watches", json=body | {"sources": [upload["source"]]})
        assert (added.status_code, added.json()["every_seconds"]) == (201, 43_200)
        assert ann.post("/watches", json=body).status_code == 409
        assert ann.delete(f"/uploads/{upload['id']}").status_code == 409

        for method, path in [
            *(("GET", path) for path in ("", "/changes")),
            *(("POST", path) for path in ("/run", "/pause", "/resume")),
            ("DELETE", ""),
        ]:
            assert bob.request(method, f"/watches/tides{path}").status_code == 404
        assert bob.get("/watches").json() == {"watches": []}
        report = wait_until(lambda: ann.get("/watches/tides").json()["report"], "the first report")
        assert bob.post("/watches", json={"from_run": report}).status_code == 404
        assert bob.post("/watches", json=body | {"sources": [upload["id"]]}).status_code == 400

        assert ann.post("/watches/tides/pause").json()["state"] == "paused"
        wait_until(lambda: not ann.get("/watches/tides").json()["checking"], "the check's end")
        check = finished(ann, ann.post("/watches/tides/run").json()["task_id"])
        assert check["metadata"]["check"]["outcome"] == "unchanged"
        assert check["usage"]["total_tokens"] == 0
        assert ann.get("/watches/tides/changes").json() == {"changes": []}
        second = ann.post("/watches", json={"from_run": report, "max_tokens": 9000}).json()
        assert (second["query"], second["report"]) == (TIDAL, report)
        for id in ("tides", second["id"]):
            assert ann.delete(f"/watches/{id}").status_code == 204
        assert ann.get(f"/tasks/{report}").status_code == 200


def test_a_bad_watch_is_refused_with_its_cause(api):
    for fields, cause in [
        ({"query": " "}, "Give a question"),
        ({"every": "10s"}, "from 1m"),
        ({"every": 5}, "every"),
        ({"id": "a/b"}, "id"),
        ({"docs": ["notes"]}, "only the operator"),
        ({"sources": ["notes.txt"]}, "web address"),
        ({"review_plan": True}, "unattended"),
        ({"session_id": "s"}, "stands alone"),
        ({"webhook": "nonsense"}, "webhook"),
    ]:
        response = api.post("/watches", json={"query": TIDAL} | fields)
        assert (response.status_code, cause in response.json()["error"]) == (400, True), fields
    assert api.get("/watches/%00").status_code == 404
