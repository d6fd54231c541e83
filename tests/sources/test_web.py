import asyncio
from datetime import date

import pytest
from aiohttp import web

from footnoted.evidence.passages import split
from footnoted.evidence.works import group_works
from footnoted.settings import Settings
from footnoted.sources.choice import choose
from footnoted.sources.web.gather import Web
from footnoted.sources.web.run import WebRun
from tests.support.waiting import wait_until

TEXT = "Tidal power costs 178 euros per megawatt hour at the northern array."
PARTS = ("rotor", "cable", "survey", "mooring", "substation", "harbour")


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


async def test_reading_ahead_changes_nothing_that_is_read(site, gatherer_with, job_with):
    site.finds(lambda query: [site.page(f"/p/{query}{n}", TEXT) for n in range(10)])
    gatherer, job = gatherer_with(), job_with()
    gatherer.read_ahead(job, ["a", "b", "c"])
    await asyncio.to_thread(wait_until, lambda: site.count("/p/") == 8, "the pages")
    got = await gatherer.gather(job, ["a", "b", "c"])
    assert [url[-2:] for url in urls(got)] == ["a0", "b0", "c0", "a1", "b1", "c1", "a2", "b2"]
    assert (site.count("/p/"), site.count("/search")) == (8, 3)


async def test_a_search_that_fails_ahead_is_reported_by_its_step(world, gatherer_with, job_with):
    world.faults(unauthorized=True, kinds="search")
    gatherer, job = gatherer_with(searxng_url=world.url), job_with()
    gatherer.read_ahead(job, ["tidal"])
    await asyncio.to_thread(wait_until, lambda: world.stats()["errors"], "the refusal")
    got = await gatherer.gather(job, ["tidal"])
    assert (got.answered, got.needs_person) == (False, True)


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
    got = await gatherer_with(search_timeout=1).gather(job_with(), ["tides", "waves"])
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
    for n, works in enumerate([True, False, True]):
        site.finds([]) if works else site.hang("/search")
        answered.append((await gatherer.gather(job, [f"tides {n}"])).answered)
    assert answered == [True, False, True]


async def test_no_warning_holds_the_engines_password(gatherer_with, job_with, dead_url):
    address = dead_url.replace("//", "//user:hunter2@")
    got = await gatherer_with(searxng_url=address).gather(job_with(), ["tides"])
    assert got.warnings == ["Searching with searxng failed: could not connect."]


async def test_a_slow_page_is_not_waited_for_but_serves_a_later_search(
    site, gatherer_with, job_with
):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return web.Response(text=TEXT)

    site.routes["/slow"] = slow
    site.finds([f"{site.url}/slow", site.page("/p/1", TEXT)])
    gatherer, job = gatherer_with(page_timeout=600, page_patience=0.1), job_with()
    got = await gatherer.gather(job, ["tides"])
    assert [document.source.form for document in got.documents] == ["excerpt", "page"]
    assert ["still loading" in skipped.reason for skipped in got.skipped] == [True]
    release.set()
    while got.skipped:
        got = await gatherer.gather(job, ["tides"])
    assert ([document.text for document in got.documents], site.count("/slow")) == ([TEXT] * 2, 1)


async def test_the_only_good_page_is_waited_for_beside_a_dead_link(site, gatherer_with, job_with):
    async def slow(_):
        await asyncio.sleep(0.8)
        return web.Response(text=TEXT)

    site.routes["/slow"] = slow
    site.finds([f"{site.url}/dead", f"{site.url}/slow"])
    got = await gatherer_with(page_patience=0.01).gather(job_with(), ["tides"])
    assert [document.source.form for document in got.documents] == ["excerpt", "page"]
    assert [skipped.url for skipped in got.skipped] == [f"{site.url}/dead"]


@pytest.fixture
async def read_links(store):
    readers = []

    async def read(job, links, **changes):
        settings = Settings(**{"allow_private_urls": True} | changes)
        readers.append(Web(settings))
        return await readers[-1].read(WebRun(job, choose(job.scope, settings), store, 0), links)

    yield read
    for reader in readers:
        await reader.aclose()


async def test_links_are_read_under_the_rules_for_hits(site, read_links, job_with, store):
    site.serve("/robots.txt", b"User-agent: *\nDisallow: /closed")
    dated = '<meta property="article:published_time" content="2001-02-03">'
    good, job = site.page("/p/1", TEXT), job_with(since=date(2020, 1, 1), search=["wikipedia"])
    bad = [site.page("/closed", TEXT), site.page("/old", TEXT, dated), f"{site.url}/dead", "a b"]
    got = await read_links(job, [f"{good}#part", good, *bad])
    assert (urls(got), {skipped.url for skipped in got.skipped}) == ([good], set(bad))
    assert urls(await read_links(job, [good])) == [good]
    assert (site.count("/p/"), site.count("/closed")) == (1, 0)
    assert list(store.evidence.documents(job.key, [good])) == [good]


async def test_a_private_or_excluded_link_is_not_asked_for(site, read_links, job_with):
    page = site.page("/p/1", TEXT)
    private = await read_links(job_with(search=["wikipedia"]), [page], allow_private_urls=False)
    job = job_with(key="another", search=["wikipedia"], excluded_domains=["127.0.0.1"])
    excluded = await read_links(job, [page])
    assert "private" in private.skipped[0].reason
    assert "excluded" in excluded.skipped[0].reason
    assert site.requests == []


async def test_throttling_is_not_mistaken_for_no_results(site, gatherer_with, job_with):
    def search(_):
        return web.json_response({}) if site.count("/search") <= 3 else web.Response(status=429)

    site.routes["/search"] = search
    site.answer("/w/api.php", {"query": {"search": []}})
    gatherer, job = gatherer_with(search_timeout=1), job_with(search=["searxng", "wikipedia"])
    assert (await gatherer.gather(job, ["a", "b", "c"])).warnings == []
    for query in "def":
        got = await gatherer.gather(job, [query])
        assert (got.answered, ["searxng failed: HTTP 429" in w for w in got.warnings]) == (
            True,
            [True],
        )
    assert (site.count("/search"), site.count("/w/")) == (3 + 4, 6)


@pytest.mark.parametrize(("wait", "answered"), [("1", True), ("3600", False)])
async def test_retry_after_is_waited_out_if_short(site, gatherer_with, job_with, wait, answered):
    replies = iter([web.Response(status=429, headers={"Retry-After": wait}), web.json_response({})])
    site.routes["/search"] = lambda _: next(replies)
    assert (await gatherer_with().gather(job_with(), ["tides"])).answered == answered


async def test_a_long_queue_gives_way_to_another_back_end(site, gatherer_with, job_with):
    site.finds([])
    site.answer("/w/api.php", {})
    gatherer = gatherer_with(search_rates={"searxng": 0.001})
    got = await gatherer.gather(job_with(search=["searxng", "wikipedia"]), ["a", "b", "c"])
    assert (got.answered, site.count("/search"), site.count("/w/")) == (True, 1, 3)
    assert "rate limit" in got.warnings[0]


async def test_runs_of_one_owner_share_a_cache(site, gatherer_with, job_with):
    site.finds([page := site.page("/p/1", TEXT)])

    async def requests_after(job, **settings):
        got = await gatherer_with(cache_seconds=60, **settings).gather(job, ["tides"])
        assert urls(got) == [page]
        return site.count("/search"), site.count("/p/"), got.documents[0].source.form

    assert await requests_after(job_with(key="a")) == (1, 1, "page")
    assert await requests_after(job_with(key="b")) == (1, 1, "page")
    assert await requests_after(job_with(key="c"), allow_private_urls=False) == (1, 1, "excerpt")
    assert await requests_after(job_with(key="d", use_cache=False)) == (2, 2, "page")
    other = job_with(key="e").model_copy(update={"owner": "other"})
    assert await requests_after(other) == (3, 3, "page")


async def test_children_share_a_search_with_no_cache(site, gatherer_with, job_with):
    site.finds([])
    gatherer, job = gatherer_with(), job_with(use_cache=False)
    await asyncio.gather(*(gatherer.gather(job, ["tides"]) for _ in range(3)))
    assert site.count("/search") == 1


@pytest.mark.parametrize("cached", [False, True])
async def test_an_excluded_domain_never_appears(site, gatherer_with, job_with, cached):
    barred = site.page("/barred", TEXT).replace("127.0.0.1", "localhost")
    moved = site.serve("/moved", status=302, headers={"Location": barred})
    site.finds([barred, moved, kept := site.page("/p/1", TEXT)])
    gatherer = gatherer_with(cache_seconds=60)
    if cached:
        await gatherer.gather(job_with(key="earlier"), ["tides"])
    before = site.count("/barred")
    got = await gatherer.gather(job_with(excluded_domains=["LocalHost"]), ["tides"])
    assert (urls(got), site.count("/barred")) == ([kept], before)
    assert [(s.url, s.reason) for s in got.skipped] == [(moved, "it leads to an excluded domain")]
    assert "localhost" not in got.model_dump_json()


async def test_a_preferred_domain_is_read_first(site, gatherer_with, job_with):
    liked = site.page("/liked", TEXT).replace("127.0.0.1", "localhost")
    site.finds([*(site.page(f"/p/{n}", TEXT) for n in range(9)), liked])
    got = await gatherer_with().gather(job_with(preferred_domains=["localhost"]), ["tides"])
    assert urls(got)[0] == liked


async def test_since_goes_by_the_hits_date_and_by_the_pages(site, gatherer_with, job_with):
    def dated(path, day):
        return site.page(path, TEXT, f'<meta property="article:published_time" content="{day}">')

    pages = [dated("/old", "2019-05-04"), dated("/new", "2024-06-01"), site.page("/undated", TEXT)]
    results = [{"url": f"{site.url}/known", "publishedDate": "2020-01-02T00:00:00"}]
    site.answer(
        "/search", {"results": results + [{"url": url, "content": "Tides."} for url in pages]}
    )
    got = await gatherer_with().gather(job_with(since="2024-06-01"), ["tides"])
    assert (urls(got), site.count("/known")) == (pages[1:], 0)
    assert [s.reason for s in got.skipped] == [
        f"published on {day}, before 2024-06-01" for day in ("2020-01-02", "2019-05-04")
    ]
    assert "no date were kept" in got.warnings[0]


@pytest.mark.parametrize(("kind", "sent"), [("news", "news"), ("web", None), ("nonsense", None)])
async def test_the_search_type_reaches_the_engine(site, gatherer_with, job_with, kind, sent):
    site.finds([])
    await gatherer_with().gather(job_with(search_type=kind), ["tides"])
    assert site.requests[0].query.get("categories") == sent


async def test_a_gbk_page_is_quoted_as_it_reads(site, gatherer_with, job_with):
    text = "青屿潮汐电站的总装机容量是二十四兆瓦，每年可以为两万户居民供电。"
    markup = f'<html><head><meta charset="gbk"></head><body><p>{text}</p></body></html>'
    site.finds([site.serve("/a", markup.encode("gbk"), content_type="text/html")])
    assert (await gatherer_with().gather(job_with(), ["潮汐"])).documents[0].text == text


async def test_a_large_slow_pdf_is_skipped_with_its_reason(site, gatherer_with, job_with):
    async def drip(request):
        response = web.StreamResponse(headers={"Content-Length": "20000000"})
        await response.prepare(request)
        while True:
            await response.write(b"%PDF-")
            await asyncio.sleep(0.02)

    site.routes["/big.pdf"] = drip
    site.finds([f"{site.url}/big.pdf"], excerpt=None)
    cases = {
        "not loaded within 0.5 s": {"page_timeout": 0.5},
        "larger than 1 MB": {"page_max_bytes": 10**6},
    }
    for n, (reason, limit) in enumerate(cases.items()):
        got = await gatherer_with(**limit).gather(job_with(key=f"run{n}"), ["tides"])
        assert (got.documents, [skipped.reason for skipped in got.skipped]) == ([], [reason])


async def test_a_fact_on_page_seven_is_placed_there(site, gatherer_with, job_with, store, pdf):
    pages = [[TEXT if n == 7 else f"Chapter {n} is about gulls."] for n in range(1, 11)]
    site.finds([site.serve("/report", pdf(*pages), content_type="text/html")])
    job = job_with()
    (document,) = (await gatherer_with().gather(job, ["tides"])).documents
    (found,) = [passage for passage in split(document) if "178" in passage.text]
    (stored,) = store.evidence.passages(job.key, [found.id])
    assert (stored.page, stored.text, document.text[stored.start : stored.end]) == (7, TEXT, TEXT)


async def test_syndicated_copies_are_one_work(site, gatherer_with, job_with, store):
    story = [f"The {part} of the northern array cost 12 million euros." for part in PARTS]
    copy = ["From our partners at the wire service, with thanks.", *story[:-1]]
    site.finds([site.page("/wire", " ".join(story)), site.page("/paper", " ".join(copy))])
    gatherer, job = gatherer_with(), job_with()
    await gatherer.gather(job, ["tides"])
    (work,) = group_works(store.evidence.sources(job.key), date(2026, 1, 1))
    assert (len(work.snapshots), work.source.sketch) == (2, "")


async def test_a_lower_hit_with_the_title_of_one_that_is_read_is_read_too(
    site, gatherer_with, job_with
):
    hits = [
        {"url": site.page(f"/p/{n}", TEXT), "title": "Mooring Act" if n in (0, 7) else f"Note {n}"}
        for n in range(9)
    ]
    site.routes["/search"] = lambda _: web.json_response({"results": hits})
    got = await gatherer_with().gather(job_with(), ["mooring"])
    assert [url[-1] for url in urls(got)] == list("012347")
