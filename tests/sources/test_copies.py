"""A search service's copy of a page. The replies are model-written, in the documented shapes."""

from functools import partial

import pytest
from aiohttp import web

EXCERPT = "An excerpt about tides, long enough to show that a page of two words is only a notice."
TEXT = "## Costs\n\n" + " ".join(f"Array {n} costs {n + 170} euros an hour." for n in range(30))
COPIES = {"tavily": "/tavily/extract", "exa": "/exa/contents"}


@pytest.fixture(params=COPIES)
def name(request):
    return request.param


@pytest.fixture
def gather(site, gatherer_with, job_with, name):
    """Gathers one hit, at `url`. The service's copy has `text`, and says that it is from `at`."""

    async def gathered(url, text=TEXT, at=None, key="run", excluded=(), **settings):
        hit = {"url": url, "title": "Tides", "content": EXCERPT, "highlights": [EXCERPT]}
        site.answer(f"/{name}/search", {"results": [hit]})
        copy = {"url": at or url, "raw_content": text, "text": text}
        site.answer(COPIES[name], {"results": [copy]})
        job = job_with(search=[name], key=key, excluded_domains=list(excluded))
        ours = {"exa_url": f"{site.url}/exa", f"{name}_api_key": "k"}
        return await gatherer_with(**ours | settings).gather(job, ["tides"])

    return gathered


@pytest.mark.parametrize("fault", ["refused", "broken", "silent", "notice", "script", "challenge"])
async def test_a_page_that_cannot_be_fetched_is_read_from_the_copy(site, gather, name, fault):
    url = {
        "refused": lambda: site.serve("/a", status=403),
        "broken": lambda: site.serve("/a", status=500),
        "silent": lambda: site.hang("/a"),
        "notice": lambda: site.page("/a", "Please wait."),
        "script": lambda: site.page("/a", "<script>draw()</script>"),
        "challenge": lambda: site.page("/a", "Checking you.", "<title>Client Challenge</title>"),
    }[fault]()
    got = await gather(url, **{"page_timeout": 1} if fault == "silent" else {})
    (document,) = got.documents
    source = document.source
    assert (document.text, source.url, source.title, source.form) == (TEXT, url, "Tides", "page")
    assert (source.properties, got.skipped) == ({"Read from": f"{name}'s copy of the page"}, [])
    assert (await site.requests[-1].json())["urls"] == [url]


async def test_a_site_that_cannot_be_reached_is_read_from_the_copy(gather, dead_url):
    assert (await gather(f"{dead_url}/a")).documents[0].text == TEXT


async def test_no_credit_is_spent_on_a_page_that_loads(site, gather, name):
    got = await gather(site.page("/a", "The site's own words. " + EXCERPT))
    assert (got.documents[0].text[:20], site.count(COPIES[name])) == ("The site's own words", 0)


async def test_a_copy_is_paid_for_once_and_still_obeys_robots(site, gather, name):
    url = site.serve("/a", status=403)
    gather = partial(gather, cache_seconds=60)
    texts = [(await gather(url, key=key)).documents[0].text for key in ("first", "second")]
    site.serve("/robots.txt", b"User-agent: *\nDisallow: /")
    texts.append((await gather(url, key="third")).documents[0].text)
    assert (texts, site.count(COPIES[name])) == ([TEXT, TEXT, EXCERPT], 1)


@pytest.mark.parametrize("rule", ["robots", "no robots", "private", "excluded", "gone"])
async def test_a_copy_gets_round_no_rule(site, gather, name, rule):
    url, options = site.serve("/a", status=403), {}
    if rule == "robots":
        site.serve("/robots.txt", b"User-agent: *\nDisallow: /a")
    elif rule == "no robots":
        site.serve("/robots.txt", status=503)
    elif rule == "private":
        options = {"allow_private_urls": False}
    elif rule == "excluded":
        site.serve("/a", status=302, headers={"Location": "http://excluded.invalid/"})
        options = {"excluded": ["excluded.invalid"]}
    else:
        site.serve("/a", status=410)
    got = await gather(url, **options)
    assert [d.text for d in got.documents] == ([] if rule == "excluded" else [EXCERPT])
    assert site.count(COPIES[name]) == 0


@pytest.mark.parametrize(
    "copy", [{"text": None}, {"text": "Access denied."}, {"at": "http://elsewhere.invalid/a"}]
)
async def test_a_useless_copy_leaves_the_excerpt(site, gather, copy):
    got = await gather(site.serve("/a", status=403), **copy)
    assert [(d.text, d.source.form) for d in got.documents] == [(EXCERPT, "excerpt")]
    assert got.skipped[0].reason == "HTTP 403; the search engine's excerpt stands in"


async def test_refused_copies_do_not_stop_the_searches(site, gatherer_with, job_with):
    async def search(request):
        urls = [site.serve(f"/{(await request.json())['query']}/{n}", status=403) for n in "abcd"]
        return web.json_response({"results": [{"url": url, "content": EXCERPT} for url in urls]})

    site.routes["/tavily/search"] = search
    site.serve("/tavily/extract", status=403)
    gatherer, job = gatherer_with(tavily_api_key="k"), job_with(search=["tavily"])
    for query in ("tides", "waves"):
        got = await gatherer.gather(job, [query])
        assert (got.answered, len(got.documents), got.warnings) == (True, 4, [])
    assert 1 <= site.count("/tavily/extract") <= 4
