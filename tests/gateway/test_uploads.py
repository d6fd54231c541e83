"""Uploading over HTTP: what is kept, what is refused, and who can use it."""

import http.client
import io
import uuid
import zipfile
from contextlib import closing

import pytest

from footnoted.gateway.guard import FORM_BYTES, MAX_BODY_BYTES
from tests.support.gateway import finished, held, submit
from tests.support.research import TIDAL

TEXT = b"Tidal power at the Orwick barrage costs 412 crowns a megawatt-hour."
LIMIT = 2 * MAX_BODY_BYTES
FORM = {"Content-Type": "multipart/form-data; boundary=edge"}
END = b"\r\n--edge--\r\n"


@pytest.fixture
def limited(gateway_with):
    keys, sizes = "cy:cys-secret", {"upload_max_bytes": str(LIMIT), "uploads_per_key": "2"}
    return gateway_with(requests_per_minute="0", api_keys=keys, **sizes)


@pytest.fixture
def cy(limited):
    with limited.api("cys-secret") as client:
        yield client
        for each in client.get("/uploads").json()["uploads"]:
            client.delete(f"/uploads/{each['id']}")
    assert "Traceback" not in limited.log()


def upload(api, name="notes.txt", data=TEXT, **options):
    return api.post("/uploads", files={"file": (name, data)}, **options)


def opening(name="notes.txt"):
    return (
        f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
    )


def archive():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as files:
        files.writestr(zipfile.ZipInfo("notes.txt"), TEXT)
    return data.getvalue()


def test_an_upload_is_listed_until_it_is_deleted(cy):
    answer = upload(cy)
    kept = answer.json()
    assert (answer.status_code, kept["name"], kept["size"]) == (201, "notes.txt", len(TEXT))
    assert kept["expires_at"] > kept["created_at"]
    assert cy.get(f"/uploads/{kept['source']}").json() == kept
    listed = {"uploads": [kept], "total_count": 1, "total_bytes": len(TEXT)}
    assert cy.get("/uploads").json() == listed
    assert [cy.delete(f"/uploads/{kept['id']}").status_code for _ in "12"] == [204, 404]
    assert cy.get("/uploads").json()["uploads"] == []


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("潮汐 报告.TXT", "潮汐 报告.TXT"),
        ("../../etc/notes.txt", "notes.txt"),
        ("C:\\Users\\ann\\notes.txt", "notes.txt"),
        ("%22100%25%22; <b>'s%0D%0A.txt", '"100%25"; <b>\'s .txt'),
        ("a\x00\x1b[31m\u202eb.txt", "ab.txt"),
        ("..", "upload"),
        ("x" * 900 + ".csv", f"{'x' * 179}…{'x' * 16}.csv"),
    ],
    ids=lambda name: ascii(name[:12]),
)
def test_a_name_stays_one_line_of_text(cy, sent, kept):
    answer = cy.post("/uploads", content=opening(sent) + TEXT + END, headers=FORM)
    assert answer.json()["name"] == kept


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"files": {"file": ("a.txt", b"")}}, "a.txt: it is empty"),
        ({"files": {"file": ("a.txt", " \r\n".encode("utf-16"))}}, "it is empty"),
        ({"files": {"file": ("a.pdf", b"\x89PNG\r\n\x1a\n" + bytes(99))}}, "it is not text"),
        ({"files": {"file": ("a.docx", archive())}}, "archive"),
        ({"files": {"other": ("a.txt", TEXT)}}, "curl -F file=@"),
        ({"files": [("file", ("a.txt", TEXT))] * 2}, "Too many files"),
        ({"json": {"file": "notes.txt"}}, "curl -F file=@"),
        ({"content": opening() + TEXT, "headers": FORM}, "No whole file"),
        ({"content": TEXT, "headers": FORM}, "Invalid multipart"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_told_its_fault_and_is_not_kept(cy, request_, cause):
    answer = cy.post("/uploads", **request_)
    assert answer.status_code == 400
    assert cause in answer.json()["error"]
    assert cy.get("/uploads").json()["total_count"] == 0


def test_the_limits_are_exact_and_other_routes_keep_their_own(cy):
    over = upload(cy, data=b"x" * (LIMIT + 1))
    assert (over.status_code, "524,288 bytes" in over.json()["error"]) == (413, True)
    assert cy.post("/tasks", files={"file": ("a.txt", b"x" * LIMIT)}).status_code == 413
    assert [upload(cy, data=b"x" * LIMIT).status_code for _ in "123"] == [201, 201, 429]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_it_has_ended(limited, cy, chunked):
    size = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": str(10**12)}
    address = limited.url.removeprefix("http://")
    with closing(http.client.HTTPConnection(address, timeout=20)) as connection:
        connection.request("POST", "/api/v1/uploads", headers={**FORM, **size, **cy.headers})
        if chunked:
            part = opening() + b"x" * (LIMIT + FORM_BYTES)
            connection.send(b"%x\r\n%s\r\n" % (len(part), part))
        assert connection.getresponse().status == 413


def test_a_form_from_another_site_is_refused(api):
    before = api.get("/uploads").json()
    for headers in ({"Origin": "http://evil.test"}, {"Origin": "null"}, {"Host": "evil.test"}):
        assert upload(api, headers=headers).status_code == 403
    assert api.get("/uploads").json() == before


def test_another_keys_upload_is_refused_as_a_missing_one_is(keyed):
    missing = "upl-" + uuid.uuid4().hex[:24]
    with keyed.api("anns-secret") as ann, keyed.api("bobs-secret") as bob:
        id = upload(ann).json()["id"]
        before = bob.get("/tasks").json()["total_count"]

        def answers(id):
            found = [bob.get(f"/uploads/{id}"), bob.delete(f"/uploads/{id}")]
            for path in ("/tasks", "/tasks/stream"):
                for source in (id, f"upload:{id}"):
                    body = {"query": TIDAL, "sources": [source], "owner": "ann"}
                    found.append(bob.post(path, json=body))
            return [(each.status_code, each.text.replace(id, "ID")) for each in found]

        assert answers(id) == answers(missing)
        assert [status for status, _ in answers(id)] == [404] * 2 + [400] * 4
        assert bob.get("/tasks").json()["total_count"] == before
        assert ann.get(f"/uploads/{id}").json()["runs"] == []


def test_an_upload_stays_while_a_task_needs_it_and_goes_with_its_last(cy):
    source = upload(cy).json()["source"]
    first, second = (held(cy, sources=[source]) for _ in "12")
    refused = cy.delete(f"/uploads/{source}")
    assert (refused.status_code, first in refused.text or second in refused.text) == (409, True)
    cy.delete(f"/tasks/{first}")
    assert cy.get(f"/uploads/{source}").json()["runs"] == [second]
    cy.delete(f"/tasks/{second}")
    assert cy.get(f"/uploads/{source}").status_code == 404


def test_a_task_cites_an_upload_as_a_file_of_ones_own_with_no_link(cy):
    source = upload(cy, "潮汐 <b>costs.txt").json()["source"]
    report = finished(cy, submit(cy, sources=[source]))
    (cited,) = (each for each in report["metadata"]["citations"] if each["source"] == "local")
    assert cited["title"] == "潮汐 <b>costs"
    assert "412 crowns" in cited["passages"][0]["text"]
    html = cy.get(f"/tasks/{report['task_id']}/article").json()["html"]
    assert "潮汐 &lt;b&gt;costs" in html
    assert 'href="file:' not in html
