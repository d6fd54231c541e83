from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from footnoted.documents.content import Unreadable
from footnoted.errors import Conflict, NotFound, TooMany, UsageError
from footnoted.jobs.presets import resolve
from footnoted.models.report import Status
from footnoted.models.request import Fork, ResearchRequest, SearchScope
from footnoted.render.labels import safe_url
from footnoted.settings import Settings
from footnoted.sources.uploads import check_file, is_upload, read_upload
from footnoted.store import schema

TEXT = b"The barrage at Orwick cost 412 million crowns."
MISSING = "upl-" + "0" * 24


@pytest.fixture
def add(store):
    def add(owner="ann", name="notes.txt", data=TEXT, **limits):
        return store.uploads.add(owner, name, data, Settings(**limits))

    return add


@pytest.fixture
def admit(store):
    def admit(key, *sources, owner="ann", **fields):
        job = resolve(ResearchRequest(query="Cost?"), Settings(), id=key, key=key, owner=owner)
        job = job.model_copy(update={"scope": SearchScope(sources=sources), **fields})
        return store.runs.admit(job, "q", once=False, limit=None)

    return admit


def rows(store, table=schema.uploads):
    with store.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def age(store):
    """Puts every upload's expiry in the past."""
    past = schema.now() - timedelta(seconds=1)
    with store.database.write() as connection:
        connection.execute(schema.uploads.update().values(expires_at=past))


def test_an_upload_is_read_as_its_owners_file_under_an_address_that_is_no_link(store, add):
    upload = add(name="潮汐 (1).CSV", data="site,cost\r\nOrwick,412\r\n".encode("utf-16"))
    for source in (upload.source, upload.id, f" {upload.source.upper()} "):
        assert is_upload(source)
        document = read_upload(store, "ann", source, Settings())
        assert "| Orwick | 412 |" in document.text
    card = document.source
    assert (card.form, card.domain, card.file_name) == ("file", "local", "潮汐 (1).CSV")
    assert safe_url(card.url) is None
    assert not any(map(is_upload, ["upl-notes.txt", "https://example.org/upload:1", "uploads"]))


def test_an_upload_that_cannot_be_read_is_named(store, add):
    upload = add(name="costs.pdf", data=b"%PDF-1.4 and no more")
    with pytest.raises(Unreadable, match=r"costs\.pdf: the PDF is damaged"):
        read_upload(store, "ann", upload.source, Settings())


def test_a_long_film_is_refused_for_its_kind_and_not_for_its_length():
    with pytest.raises(UsageError, match="it is not text"):
        check_file("film.mp4", b"\0\0\0 ftypisom" * 2_000_000, Settings())


def test_another_owners_upload_is_like_a_missing_one(store, add, admit):
    upload, uploads = add(), store.uploads
    attempts = [
        (NotFound, lambda id: uploads.get("bob", id)),
        (NotFound, lambda id: uploads.read("bob", id)),
        (NotFound, lambda id: uploads.delete("bob", id)),
        (Unreadable, lambda id: read_upload(store, "bob", id, Settings())),
        (UsageError, lambda id: admit("run", f"upload:{id}", owner="bob")),
    ]
    for kind, attempt in attempts:
        said = []
        for id in (upload.id, MISSING, "a\0"):
            with pytest.raises(kind) as refusal:
                attempt(id)
            said.append(str(refusal.value).replace(id, "ID"))
        assert said[0] == said[1]
    assert uploads.newest("bob") == store.runs.newest("bob") == []
    assert uploads.newest("ann") == [upload]


def test_a_run_that_was_started_from_temporal_is_linked_only_to_its_owners_uploads(
    store, add, admit
):
    anns, bobs = add(), add("bob")
    scope = SearchScope(sources=[anns.source, bobs.source])
    job = admit("first").job.model_copy(update={"id": "own", "key": "own", "scope": scope})
    for _ in range(2):
        store.runs.create(job, "q")
    assert store.uploads.get("ann", anns.id).runs == ["own"]
    assert store.uploads.get("bob", bobs.id).runs == []


def test_an_upload_goes_with_its_last_run_and_no_sooner(store, add, admit):
    upload, spare = add(), add()
    admit("first", upload.source, upload.id)
    admit("second", upload.source)
    held = store.uploads.get("ann", upload.id)
    assert (held.runs, held.expires_at) == (["first", "second"], None)
    store.runs.delete("first")
    assert store.uploads.read("ann", upload.id) == TEXT
    store.runs.delete("second")
    assert store.uploads.newest("ann") == [spare]
    assert (rows(store), rows(store, schema.run_uploads)) == (1, 0)


def test_runs_that_are_deleted_at_once_leave_no_upload(store, add, admit):
    upload = add()
    keys = [admit(f"run-{number}", upload.source).job.key for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(store.runs.delete, keys))
    assert rows(store) == 0


def test_a_run_that_fails_to_start_leaves_its_upload(store, add, admit):
    upload = add()
    admit("run", upload.source)
    store.runs.delete("run", started=False)
    assert store.uploads.newest("ann") == [upload]


def test_an_upload_is_deleted_once_its_runs_have_ended_and_they_can_still_be_built_on(
    store, add, admit
):
    upload = add()
    admit("run", upload.source)
    with pytest.raises(Conflict, match="The run run needs"):
        store.uploads.delete("ann", upload.id)
    store.runs.end("run", Status.CANCELLED, None)
    store.uploads.delete("ann", upload.id)
    assert rows(store) == 0
    assert admit("fork", upload.source, fork=Fork(key="run", step="write")).job.id == "fork"
    assert admit("next", upload.source, follows="run").job.id == "next"
    with pytest.raises(UsageError, match=MISSING):
        admit("other", upload.source, MISSING, follows="run")


def test_only_an_unused_upload_expires(store, add, admit):
    used, unused = add(), add()
    admit("run", used.source)
    assert store.uploads.drop_expired() == 0
    age(store)
    assert [each.id for each in store.uploads.newest("ann")] == [used.id]
    with pytest.raises(UsageError, match="may have expired"):
        admit("late", unused.source)
    add(uploads_per_key=2)
    assert (store.uploads.drop_expired(), rows(store)) == (1, 2)


@pytest.mark.parametrize(
    ("limits", "said"),
    [({"uploads_per_key": 3}, "3 uploads"), ({"upload_bytes_per_key": 3 * len(TEXT)}, "138 bytes")],
)
def test_an_owners_limits_hold_against_uploads_that_arrive_at_once(store, add, limits, said):
    with ThreadPoolExecutor(8) as threads:
        attempts = [threads.submit(add, **limits) for _ in range(8)]
    refusals = [attempt.exception() for attempt in attempts if attempt.exception()]
    assert [(type(each), said in str(each)) for each in refusals] == [(TooMany, True)] * 5
    assert add("bob", **limits).size == len(TEXT)
