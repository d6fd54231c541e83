"""What the gatherer says when no back end answers, and how it recovers."""

import sqlite3
from contextlib import closing

import pytest
from aiohttp import web

from footnoted.errors import NotFound, StoreFault
from footnoted.settings import Settings
from footnoted.sources import choice
from footnoted.sources.folders import index as folder_index
from footnoted.sources.web import retries
from footnoted.sources.web.retries import Health, RetryingCaller


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "notes").mkdir()
    (path / "tides.txt").write_text("Tides follow the moon.")
    return path


def index_of(folder):
    return folder_index.FolderIndex(Settings().home, [str(folder)]).path


@pytest.fixture
def broken_back_end(monkeypatch):
    monkeypatch.setitem(choice.web_backends(), "broken", choice.Entry("no_such_package:Search"))


async def test_each_back_ends_cause_is_named(site, gatherer_with, job_with, dead_url):
    site.serve("/w/api.php", status=503)
    address = dead_url.replace("//", "//user:hunter2@")
    gatherer = gatherer_with(searxng_url=address, search_timeout=2)
    got = await gatherer.gather(job_with(search=["searxng", "wikipedia"]), ["tides", "waves"])
    assert (got.answered, got.needs_person, got.retry_after) == (False, False, None)
    for part in ("searxng: could not connect", "wikipedia: HTTP 503", "FOOTNOTED_SEARXNG_URL"):
        assert got.problem.count(part) == 1
    assert "hunter2" not in got.problem
    assert "127.0.0.1" not in got.problem


@pytest.mark.parametrize(("others", "needs_person"), [([], True), (["searxng"], False)])
async def test_a_person_is_needed_only_if_waiting_helps_no_back_end(
    broken_back_end, site, gatherer_with, job_with, others, needs_person
):
    site.serve("/search", status=500)
    gatherer, job = gatherer_with(search_timeout=2), job_with(search=["broken", *others])
    for query in ("first", "while it is marked down"):
        got = await gatherer.gather(job, [query])
        assert (got.answered, got.needs_person) == (False, needs_person)
        assert "FOOTNOTED_SEARCH" in got.problem


async def test_one_answer_leaves_no_problem(broken_back_end, site, gatherer_with, job_with):
    site.finds([])
    got = await gatherer_with().gather(job_with(search=["broken", "searxng"]), ["tides"])
    assert (got.answered, got.problem, got.needs_person) == (True, "", False)


@pytest.mark.parametrize("ends_by", ["itself", "try_again", "is_up"])
async def test_a_rest_ends(site, gatherer_with, job_with, monkeypatch, ends_by):
    site.hang("/search")
    gatherer, job = gatherer_with(search_timeout=0.5), job_with()
    assert not (await gatherer.gather(job, ["tides"])).answered
    site.finds([])
    assert not (await gatherer.gather(job, ["tides"])).answered
    if ends_by == "itself":
        later = retries.time.monotonic() + 31
        monkeypatch.setattr(retries, "time", type("Clock", (), {"monotonic": lambda: later}))
    elif ends_by == "try_again":
        gatherer.try_again(job)
    else:
        assert await gatherer.is_up(job)
    assert (await gatherer.gather(job, ["tides"])).answered


async def test_a_long_retry_after_is_passed_on_and_obeyed(site, gatherer_with, job_with):
    site.serve("/search", status=429, headers={"Retry-After": "3600"})
    gatherer, job = gatherer_with(), job_with()
    await gatherer.gather(job, ["tides"])
    site.finds([])
    gatherer.try_again(job)
    assert not await gatherer.is_up(job)
    got = await gatherer.gather(job, ["tides"])
    assert (got.answered, got.needs_person, site.count("/search")) == (False, False, 1)
    assert got.retry_after == pytest.approx(3600, abs=600)


async def test_is_up_asks_anew_each_time(site, gatherer_with, job_with, folder):
    gatherer, job = gatherer_with(cache_seconds=60, search_timeout=2), job_with()
    site.finds([site.page("/p/1", "Solar energy.")])
    assert await gatherer.is_up(job)
    site.serve("/search", status=500)
    assert not await gatherer.is_up(job)
    assert not await gatherer.is_up(job_with(key="local", docs=[folder]))
    assert site.count("/p/") == 0


async def test_a_back_off_is_reported_once(site, gatherer_with, job_with):
    def search(_):
        refusal = web.Response(status=429, headers={"Retry-After": "2"})
        return refusal if site.count("/search") == 1 else web.json_response({})

    async def on_wait(cause, seconds):
        waits.append((cause, round(seconds)))

    site.routes["/search"], waits = search, []
    assert (await gatherer_with().gather(job_with(), ["a", "b"], on_wait=on_wait)).answered
    assert waits == [("The search back end searxng is limiting requests.", 2)]


@pytest.mark.parametrize("fault", [StoreFault, NotFound])
async def test_a_fault_of_the_store_is_not_a_back_ends(gatherer_with, job_with, folder, fault):
    async def fail(*_):
        raise fault("The store says no.")

    caller = RetryingCaller(Settings())
    with pytest.raises(fault):
        await caller.call("searxng", Health(), fail)
    await caller.aclose()
    with pytest.raises(fault):
        await gatherer_with().gather(job_with(docs=[folder]), ["tides"], on_index=fail)


async def test_a_reply_outlasts_a_fault_of_the_cache(site, gatherer_with, job_with, store):
    site.finds([site.page("/p/1", "Tides follow the moon, twice a day.")])
    gatherer, job = gatherer_with(cache_seconds=60), job_with()

    def full(*_):
        raise StoreFault("The disk is full.")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(StoreFault):  # noqa: PT012
        patch.setattr(store.cache, "put", full)
        await gatherer.gather(job, ["tides"])
    assert len((await gatherer.gather(job, ["tides"])).documents) == 1
    assert site.count("/search") == 1


async def test_an_index_with_damaged_rows_is_built_again(folder, gatherer_with, job_with):
    gatherer, job = gatherer_with(), job_with(docs=[folder])
    await gatherer.gather(job, ["tides"])
    with closing(sqlite3.connect(index_of(folder))) as db, db:
        db.execute("UPDATE files SET source = source || ' '")  # It is then not found in memory.
        db.execute("UPDATE texts SET passages = '[7]'")
    got = await gatherer.gather(job, ["moon"])
    assert (got.answered, len(got.documents)) == (True, 1)


async def test_a_full_disk_can_be_waited_out(folder, gatherer_with, job_with):
    gatherer, job = gatherer_with(), job_with(docs=[folder])
    with pytest.MonkeyPatch.context() as patch:
        schema = "PRAGMA max_page_count = 2;" + folder_index._SCHEMA
        patch.setattr(folder_index, "_SCHEMA", schema)
        got = await gatherer.gather(job, ["tides"])
    assert (got.answered, got.needs_person) == (False, False)
    assert "the disk is full" in got.problem
    assert len((await gatherer.gather(job, ["tides"])).documents) == 1


async def test_an_unwritable_index_is_a_warning_beside_the_web(
    folder, site, gatherer_with, job_with
):
    index_of(folder).parent.write_text("A file stands where the folder should be.")
    site.finds([])
    alone = await gatherer_with().gather(job_with(docs=[folder]), ["tides"])
    assert (alone.answered, alone.needs_person) == (False, True)
    assert "FOOTNOTED_HOME" in alone.problem
    job = job_with(key="both", docs=[folder], search=["searxng"])
    both = await gatherer_with().gather(job, ["tides"])
    assert (both.answered, both.warnings) == (True, [alone.problem])


async def test_a_folder_that_comes_back_is_read(folder, gatherer_with, job_with):
    gatherer, job = gatherer_with(), job_with(docs=[folder])
    away = folder.rename(folder.with_name("away"))
    got = await gatherer.gather(job, ["tides"])
    assert (got.answered, got.needs_person, str(folder) in got.problem) == (False, True, True)
    away.rename(folder)
    assert len((await gatherer.gather(job, ["tides"])).documents) == 1
