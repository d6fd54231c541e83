"""The replies are model-written, in the shapes that the services document."""

import json
import logging
import pkgutil
from contextlib import aclosing
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest

from footnoted.network import http_client
from footnoted.settings import Settings
from footnoted.sources import backend_names
from footnoted.sources.backends.base import (
    Busy,
    NeedsPerson,
    Query,
    SearchFailed,
    Throttled,
    endpoint,
    today,
)
from footnoted.sources.choice import web_backends
from footnoted.sources.web.retries import Health, RetryingCaller

KEY = "k-3cret"
PATHS = {
    "bocha": "/bocha/v1/web-search",
    "tavily": "/tavily/search",
    "brave": "/brave/res/v1/web/search",
    "serper": "/serper/search",
    "exa": "/exa/search",
    "openalex": "/openalex/works",
}
KEYS = {f"{name}_api_key": f" {KEY}\n" for name in PATHS}
NOTHING = {
    "bocha": {"code": 200, "data": {"webPages": None}},
    "tavily": {"results": []},
    "brave": {"type": "search"},
    "serper": {"searchParameters": {"q": "tides"}},
    "exa": {"requestId": "1", "results": []},
    "openalex": {"meta": {"count": 0}, "results": []},
}
# Each function makes a reply from a list of entries, and the name is that of an entry's address.
LISTS = {
    "bocha": ("url", lambda entries: {"code": 200, "data": {"webPages": {"value": entries}}}),
    "tavily": ("url", lambda entries: {"results": entries}),
    "brave": ("url", lambda entries: {"web": {"results": entries}}),
    "serper": ("link", lambda entries: {"organic": entries}),
    "exa": ("url", lambda entries: {"results": entries}),
    "openalex": ("id", lambda entries: {"results": entries}),
    "searxng": ("url", lambda entries: {"results": entries}),
}


async def search_once(name, **settings):
    async with http_client() as http:
        kind = pkgutil.resolve_name(web_backends()[name].target)
        return await kind(Settings(**KEYS, **settings), http).search(Query("tides", "en"))


@pytest.fixture
def gatherer_with(gatherer_with, site):
    ours = {f"{name}_url": f"{site.url}/{name}" for name in ("serper", "exa")}
    return lambda **changes: gatherer_with(**ours | changes)


async def probe(name, settings):
    """The number of hits for one query."""
    async with aclosing(RetryingCaller(settings)) as caller:
        found = await caller.call(name, Health(), lambda own: own.search(Query("solar", "en")))
    return len(found.hits)


@pytest.fixture
def probed(site):
    async def hits(name, body, **options):
        site.serve(PATHS.get(name, f"/{name}/search"), body.encode(), **options)
        return await probe(name, Settings(**KEYS, **{f"{name}_url": f"{site.url}/{name}"}))

    return hits


@pytest.fixture
def ask(site, gatherer_with, job_with):
    """Gives the request that was sent. The hit's page is missing, so its own fields show."""

    async def asked(name, reply, query="tides", **options):
        site.answer(options.pop("path", PATHS[name]), reply)
        job = job_with(search=[name], since="2024-01-01", excluded_domains=["a.example"], **options)
        (document,) = (await gatherer_with(**KEYS).gather(job, [query])).documents
        found = (document.source.title, document.text, document.source.published)
        assert found == ("Tides", "Ebb & flow", date(2024, 5, 6))
        return site.requests[0]

    return asked


async def test_bocha(site, ask):
    page = {"url": f"{site.url}/a", "name": "Tides", "snippet": "Ebb", "summary": "Ebb & flow"}
    page["dateLastCrawled"] = "2024-05-06T23:00:00Z"
    request = await ask("bocha", {"code": 200, "data": {"webPages": {"value": [page]}}})
    sent = await request.json()
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert (sent["query"], sent["exclude"], sent["freshness"][:12]) == (
        "tides",
        "a.example",
        "2024-01-01..",
    )


async def test_tavily(site, ask):
    page = {"url": f"{site.url}/a", "title": "Tides", "content": "Ebb & flow", "raw_content": None}
    page["published_date"] = "Mon, 06 May 2024 10:00:00 GMT"
    request = await ask("tavily", {"results": [page]}, "潮" * 500, search_type="news")
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert await request.json() == {
        "query": "潮" * 400,
        "max_results": 10,
        "topic": "news",
        "start_date": "2024-01-01",
        "exclude_domains": ["a.example"],
    }


async def test_brave(site, ask):
    page = {"url": f"{site.url}/a", "title": "Tides", "description": "Ebb &amp; flow"}
    page["page_age"] = "2024-05-06T10:00:00"
    request = await ask("brave", {"web": {"results": [page]}}, "ebb " * 60)
    assert request.headers["X-Subscription-Token"] == KEY
    assert request.query["q"].split() == ["ebb"] * 50
    assert request.query["freshness"].startswith("2024-01-01to")


@pytest.mark.parametrize(("kind", "section"), [("search", "organic"), ("news", "news")])
async def test_serper(site, ask, kind, section):
    page = {"link": f"{site.url}/a", "title": "Tides", "snippet": "Ebb & flow"}
    reply, search_type = {section: [page | {"date": "May 6, 2024"}]}, kind.replace("search", "web")
    query = 'site:a.example "tides" -ebb 3:1'
    request = await ask("serper", reply, query, path=f"/serper/{kind}", search_type=search_type)
    assert request.headers["X-API-KEY"] == KEY
    assert await request.json() == {"q": "site a.example tides ebb 3:1", "num": 10, "hl": "en"}


async def test_serper_is_told_the_language_and_the_span(site, gatherer_with, job_with):
    site.answer(PATHS["serper"], NOTHING["serper"])
    job = job_with("潮汐发电的成本是多少？", search=["serper"], since=today() - timedelta(3))
    await gatherer_with(**KEYS).gather(job, ["潮汐"])
    assert await site.requests[0].json() == {"q": "潮汐", "num": 10, "hl": "zh-cn", "tbs": "qdr:w"}


async def test_serpers_dates_are_read_only_if_they_are_exact(site):
    shown = ["3 days ago", "3天前", "2024年5月6日", "3 months ago", "03/04/2024", None]
    site.answer("/search", {"organic": [{"link": site.url, "date": text} for text in shown]})
    days = [hit.published for hit in (await search_once("serper", serper_url=site.url)).hits]
    assert days == [*[today() - timedelta(3)] * 2, date(2024, 5, 6), None, None, None]


async def test_exa(site, ask):
    page = {"url": f"{site.url}/a", "title": "Tides", "highlights": ["Ebb & flow"], "author": None}
    page["publishedDate"] = "2024-05-06T00:00:00.000Z"
    request = await ask("exa", {"results": [page]}, search_type="news")
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert await request.json() == {
        "query": "tides",
        "type": "auto",
        "numResults": 10,
        "category": "news",
        "startPublishedDate": "2024-01-01T00:00:00.000Z",
        "excludeDomains": ["a.example"],
        "contents": {"highlights": {"maxCharacters": 1500}},
    }


@pytest.mark.parametrize("name", PATHS)
async def test_no_hits_is_an_answer_and_no_log_has_the_key(
    site, gatherer_with, job_with, name, caplog
):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "aiohttp")  # the service's own log
    caplog.handler.setLevel(logging.DEBUG)
    site.answer(PATHS[name], NOTHING[name])
    got = await gatherer_with(**KEYS).gather(job_with(search=[name]), ["tides"])
    assert (got.answered, got.documents, got.warnings) == (True, [], [])
    assert PATHS[name] in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize(
    ("name", "status", "says", "advice", "needs_person"),
    [
        *((name, 401, "", f"FOOTNOTED_{name.upper()}_API_KEY", True) for name in PATHS),
        *((name, 404, "", f"FOOTNOTED_{name.upper()}_URL", True) for name in LISTS),
        ("bocha", 403, "", "FOOTNOTED_BOCHA_API_KEY has no balance", True),
        ("bocha", 200, "", "FOOTNOTED_BOCHA_API_KEY has no balance", True),
        ("tavily", 432, "", "FOOTNOTED_TAVILY_API_KEY has reached", True),
        ("brave", 422, "SUBSCRIPTION_TOKEN_INVALID", "FOOTNOTED_BRAVE_API_KEY", True),
        ("brave", 422, "VALIDATION", "did not accept the query", False),
        ("brave", 429, "QUOTA_LIMITED", "FOOTNOTED_BRAVE_API_KEY is used up", True),
        ("brave", 302, "", "FOOTNOTED_BRAVE_URL", True),
        ("serper", 403, "Unauthorized.", "FOOTNOTED_SERPER_API_KEY", True),
        ("serper", 400, "Not enough credits", "FOOTNOTED_SERPER_API_KEY has no credit", True),
        ("serper", 400, "Query pattern not allowed for free accounts", "free account", False),
        ("exa", 402, "NO_MORE_CREDITS", "no credit; check FOOTNOTED_EXA_API_KEY", True),
        ("exa", 403, "PROHIBITED_CONTENT", "content policy", False),
        ("openalex", 429, "Insufficient budget.", "FOOTNOTED_OPENALEX_API_KEY", True),
        ("searxng", 403, "", "search.formats .* FOOTNOTED_SEARXNG_URL", True),
        ("europepmc", 403, "", "HTTP 403$", False),
    ],
)
async def test_a_refusal_says_what_to_mend(site, name, status, says, advice, needs_person):
    body = json.dumps({"code": "403", "message": f"{says} {KEY}"}).encode()
    path = PATHS.get(name, f"/{name}/search")
    site.serve(path, body, status=status, headers={"Location": "/elsewhere"})
    with pytest.raises(SearchFailed, match=advice) as raised:
        await search_once(name, **{f"{name}_url": f"{site.url}/{name}"})
    assert (raised.value.needs_person, len(site.requests)) == (needs_person, 1)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("status", "retry_after", "fault", "seconds"),
    [
        (500, "", Busy, None),
        (503, "", Busy, None),
        (503, "7", Throttled, 7),
        (429, "1.5", Throttled, 1.5),
        (429, "soon", Throttled, None),
        (503, timedelta(days=1), Throttled, pytest.approx(86400, rel=0.1)),
        (503, timedelta(days=-1), Busy, None),
    ],
)
async def test_a_passing_fault_needs_no_person(site, status, retry_after, fault, seconds):
    if isinstance(retry_after, timedelta):
        retry_after = format_datetime(datetime.now(UTC) + retry_after, usegmt=True)
    site.serve("/search", status=status, headers={"Retry-After": retry_after})
    with pytest.raises(fault) as raised:
        await search_once("serper", serper_url=site.url)
    assert (raised.value.needs_person, getattr(raised.value, "seconds", None)) == (False, seconds)


async def test_a_web_page_means_a_wrong_address(site):
    site.page("/search", "Welcome")
    for url in (site.url, "exa.example"):
        with pytest.raises(NeedsPerson, match="FOOTNOTED_EXA_URL"):
            await search_once("exa", exa_url=url)


async def test_a_proxy_that_refuses_needs_a_person(site, monkeypatch):
    site.serve("", status=407)  # a CONNECT request has no path
    monkeypatch.setenv("https_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(NeedsPerson, match=r"(?i)https_proxy"):
        await search_once("exa", exa_url="https://search.invalid")


async def test_a_service_that_is_not_listening_may_come_back(dead_url):
    with pytest.raises(SearchFailed, match="could not connect") as raised:
        await search_once("exa", exa_url=dead_url)
    assert not raised.value.needs_person


@pytest.mark.parametrize("name", LISTS)
async def test_a_malformed_hit_costs_only_itself(site, probed, name):
    field, reply = LISTS[name]
    good = {field: f"{site.url}/a", "title": "Cut inside an emoji \ud83d"}
    bad = [None, "text", {}, {field: 7}, {field: f"{site.url}/b", "title": [], "name": []}]
    assert await probed(name, json.dumps(reply([*bad, good]))) == 1
    with pytest.raises(SearchFailed, match="none of its hits"):
        await probed(name, json.dumps(reply(bad)))


@pytest.mark.parametrize("name", LISTS)
async def test_the_json_of_some_other_service_is_no_answer(probed, name):
    with pytest.raises(SearchFailed, match="its reply was not"):
        await probed(name, '{"status": "ok"}')


@pytest.mark.parametrize("key", ["a\nb", "密钥"])
async def test_a_mangled_key_is_not_repeated(site, key):
    with pytest.raises(
        SearchFailed, match=r"^its key holds a character that no key can have .*TAVILY_API_KEY"
    ):
        await probe("tavily", Settings(tavily_url=site.url, tavily_api_key=key))


@pytest.mark.parametrize("given", ["", "/", "/v1", "/v1/web-search/"])
def test_an_address_may_have_some_of_the_path(given):
    assert endpoint(f"http://v1{given}", "/v1/web-search") == "http://v1/v1/web-search"


PLUGIN = """
from footnoted.sources.backends.base import Backend, Hit, Results

class Library(Backend):
    async def search(self, query):
        if query.text == "bug":
            raise KeyError(query.language + "-secret")
        return Results([Hit(self.settings.searxng_url + "/shelf", "A book")])
"""


async def test_another_package_adds_a_back_end(
    site, gatherer_with, job_with, tmp_path, monkeypatch, caplog, request
):
    (tmp_path / "our_library.py").write_text(PLUGIN)
    (info := tmp_path / "our_library-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: our-library\nVersion: 1\n")
    points = "[footnoted.backends]\nlibrary = our_library:Library\nbroken = our_library:Missing\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    web_backends.cache_clear()
    request.addfinalizer(web_backends.cache_clear)
    site.page("/shelf", "Tides are regular.")
    assert "library" in backend_names()
    got = await gatherer_with().gather(job_with(search=["library", "broken"]), ["tides", "bug"])
    assert [document.text for document in got.documents] == ["Tides are regular."]
    assert got.warnings == [
        "Searching with broken failed: loading it raised an unexpected AttributeError "
        "(install its package again, or take it out of FOOTNOTED_SEARCH).",
        "Searching with library failed: an unexpected KeyError.",
    ]
    assert "en-secret" not in caplog.text
