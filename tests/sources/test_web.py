import asyncio

import pytest
from aiohttp import web

TEXT = "Tidal power costs 178 euros per megawatt hour at the northern array."


def urls(gathered):
    return [document.source.url for document in gathered.documents]


async def test_pages_are_read_in_full_and_stored(world, gatherer_with, job_with, store):
    job = job_with()
    got = await gatherer_with(searxng_url=world.url).gather(job, ["tidal power cost", "wind"])
    assert (got.answered, got.warnings, got.skipped) == (True, [], [])
    assert len(got.documents) == 6
    assert any("178" in document.text for document in got.documents)
    assert not any("cookies" in d.text or "Browse section" in d.text for d in got.documents)
    assert {d.source.form for d in got.documents} == {"page"}
    assert store.evidence.documents(job.key, urls(got)).keys() == set(urls(got))


async def test_each_querys_best_hits_are_read_and_no_more(site, gatherer_with, job_with):
    site.finds(lambda query: [site.page(f"/p/{query}{n}", TEXT) for n in range(10)])
    gatherer, job = gatherer_with(), job_with()
    got = await gatherer.gather(job, ["a", "b", "c"])
    assert [url[-2:] for url in urls(got)] == ["a0", "b0", "c0", "a1", "b1", "c1", "a2", "b2"]
    again = await gatherer.gather(job, ["a", "b", "c"])
    assert (len(again.documents), site.count("/p/")) == (16, 16)


async def test_children_and_a_restarted_worker_share_pages(site, gatherer_with, job_with):
    page = site.page("/p/1", TEXT)
    site.finds(lambda query: [f"{page}?utm_source={query}#top"])
    gatherer, job = gatherer_with(), job_with()
    children = await asyncio.gather(*(gatherer.gather(job, [query]) for query in "abcd"))
    assert [[d.text for d in got.documents] for got in children] == [[TEXT]] * 4
    site.finds(urls(children[0]))
    assert urls(await gatherer_with().gather(job, ["e"])) == urls(children[0])
    assert site.count("/p/") == 1
    await gatherer.gather(job_with(key="another"), ["a"])
    assert site.count("/p/") == 2


async def test_a_cancelled_child_does_not_take_a_shared_page_with_it(site, gatherer_with, job_with):
    asked, release = asyncio.Event(), asyncio.Event()

    async def slow(_):
        asked.set()
        await release.wait()
        return web.Response(text=TEXT)

    site.routes["/slow"] = slow
    site.finds([f"{site.url}/slow"])
    gatherer, job = gatherer_with(), job_with()
    first = asyncio.create_task(gatherer.gather(job, ["a"]))
    await asked.wait()
    second = asyncio.create_task(gatherer.gather(job, ["b"]))
    first.cancel()
    await asyncio.wait([first])
    release.set()
    assert [d.text for d in (await second).documents] == [TEXT]
    assert site.count("/slow") == 1


async def test_the_excerpt_stands_in_with_the_reason(site, gatherer_with, job_with):
    reasons = {
        site.serve("/gone", status=403): "HTTP 403",
        site.hang("/hang"): "not loaded within 1 s",
        site.page("/app", ""): "no readable text",
        site.page("/wall", "Log in."): "almost no text",
        site.serve("/bad.pdf", b"%PDF-1.4 cut"): "the PDF is damaged",
    }
    site.finds(list(reasons))
    gatherer, job = gatherer_with(page_timeout=1), job_with()
    got = await gatherer.gather(job, ["tides"])
    assert [(d.source.form, d.text) for d in got.documents] == [
        ("excerpt", "An excerpt about tides.")
    ] * 5
    assert [skipped.url for skipped in got.skipped] == list(reasons)
    assert all(reasons[s.url] in s.reason and "excerpt" in s.reason for s in got.skipped)
    assert (await gatherer.gather(job, ["again"])).skipped == got.skipped
    assert site.count("/hang") == 1


async def test_a_page_with_no_excerpt_is_only_skipped(site, gatherer_with, job_with):
    site.finds([f"{site.url}/missing"], excerpt=None)
    got = await gatherer_with().gather(job_with(), ["tides"])
    assert (got.documents, [s.reason for s in got.skipped]) == ([], ["HTTP 404"])


async def test_private_pages_are_refused_but_the_users_engine_is_not(site, gatherer_with, job_with):
    site.finds([site.page("/p/1", TEXT)])
    got = await gatherer_with(allow_private_urls=False).gather(job_with(), ["tides"])
    assert "FOOTNOTED_ALLOW_PRIVATE_URLS" in got.skipped[0].reason
    assert site.count("/p/") == 0


async def test_hits_that_are_no_web_address_are_dropped(site, gatherer_with, job_with, tmp_path):
    (own := tmp_path / "own.txt").write_text(TEXT)
    site.finds([own.as_uri(), "javascript:void(0)", "http://[", "http://127.0.0.1:port/", None])
    got = await gatherer_with().gather(job_with(), ["tides"])
    assert (got.documents, got.answered) == ([], True)


async def test_finding_nothing_is_an_answer(site, gatherer_with, job_with):
    site.finds([])
    got = await gatherer_with().gather(job_with(), ["tides"])
    assert (got.answered, got.documents, got.warnings) == (True, [], [])


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (403, b"", "search.formats"),
        (429, b"", "limiter"),
        (500, b"", "HTTP 500"),
        (200, b"<html>", "not the JSON"),
        (200, b'{"results": [], "unresponsive_engines": [["a", "timeout"]]}', "did not respond"),
    ],
)
async def test_a_failure_is_no_answer(site, gatherer_with, job_with, status, body, reason):
    site.serve("/search", body, status=status)
    got = await gatherer_with(search_timeout=3).gather(job_with(), ["tides", "waves"])
    assert not got.answered
    assert [reason in warning for warning in got.warnings] == [True]


async def test_a_passing_fault_is_tried_again(site, gatherer_with, job_with):
    replies = iter([web.Response(status=503), web.json_response({})])
    site.routes["/search"] = lambda _: next(replies)
    got = await gatherer_with(search_timeout=3).gather(job_with(), ["tides"])
    assert (got.answered, got.warnings) == (True, [])


async def test_a_silent_back_end_costs_one_timeout_a_run(site, gatherer_with, job_with):
    site.hang("/w/api.php")
    site.finds([site.page("/p/1", TEXT)])
    gatherer, job = gatherer_with(search_timeout=1), job_with(search=["wikipedia", "searxng"])
    children = await asyncio.gather(*(gatherer.gather(job, [f"{c} 1", f"{c} 2"]) for c in "abcd"))
    for got in [*children, await gatherer.gather(job, ["later"])]:
        assert (got.answered, len(got.documents)) == (True, 1)
        assert got.warnings == ["Searching with wikipedia failed: no answer within 1 s."]
    assert site.count("/w/") == 3  # those that were in flight together
    await gatherer.gather(job_with(key="next", search=["wikipedia"]), ["a"])
    assert site.count("/w/") == 4


async def test_a_query_in_flight_ends_when_its_back_end_is_found_down(
    site, gatherer_with, job_with
):
    async def search(request):
        if request.query["q"] == "hangs":
            await asyncio.Event().wait()
        return web.Response(status=403)

    site.routes["/search"] = search
    gathering = gatherer_with(search_timeout=600).gather(job_with(), ["hangs", "refused"])
    assert not (await asyncio.wait_for(gathering, 60)).answered


async def test_one_timeout_does_not_put_down_a_working_back_end(site, gatherer_with, job_with):
    gatherer, job = gatherer_with(search_timeout=1), job_with()
    answered = []
    for works in (True, False, True):
        site.finds([]) if works else site.hang("/search")
        answered.append((await gatherer.gather(job, ["tides"])).answered)
    assert answered == [True, False, True]


async def test_no_warning_holds_the_engines_password(gatherer_with, job_with, dead_url):
    address = dead_url.replace("//", "//user:hunter2@")
    got = await gatherer_with(searxng_url=address).gather(job_with(), ["tides"])
    assert got.warnings == ["Searching with searxng failed: could not connect."]
