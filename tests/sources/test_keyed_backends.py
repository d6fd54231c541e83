"""The replies are model-written, in the shapes that the services document."""

import logging
from datetime import date

import pytest

from footnoted.settings import Settings
from footnoted.sources import backend_names
from footnoted.sources.backends.base import SearchFailed, endpoint
from footnoted.sources.choice import web_backends
from footnoted.sources.web.search import probe

KEY = "k-3cret"
PATHS = {
    "bocha": "/bocha/v1/web-search",
    "tavily": "/tavily/search",
    "brave": "/brave/res/v1/web/search",
    "openalex": "/openalex/works",
}
KEYS = {f"{name}_api_key": f" {KEY}\n" for name in PATHS}
NOTHING = {
    "bocha": {"code": 200, "data": {"webPages": None}},
    "tavily": {"results": []},
    "brave": {"type": "search"},
    "openalex": {"meta": {"count": 0}, "results": []},
}


@pytest.fixture
def ask(site, gatherer_with, job_with):
    """Gives the request that was sent. The hit's page is missing, so its own fields show."""

    async def asked(name, reply, query="tides", **options):
        site.answer(PATHS[name], reply)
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
    ("name", "status", "advice"),
    [
        ("bocha", 401, "FOOTNOTED_BOCHA_API_KEY"),
        ("bocha", 403, "no balance"),
        ("bocha", 200, "code 403"),
        ("tavily", 432, "plan's limit"),
        ("brave", 422, "FOOTNOTED_BRAVE_API_KEY"),
        ("brave", 302, "HTTP 302"),
        ("openalex", 401, "FOOTNOTED_OPENALEX_API_KEY"),
    ],
)
async def test_a_refusal_says_what_to_mend(site, name, status, advice):
    body = f'{{"code": "403", "message": "{KEY} is refused"}}'.encode()
    site.serve(PATHS[name], body, status=status, headers={"Location": "/elsewhere"})
    with pytest.raises(SearchFailed, match=advice) as raised:
        await probe(name, Settings(**KEYS, **{f"{name}_url": f"{site.url}/{name}"}))
    assert (KEY in str(raised.value), len(site.requests)) == (False, 1)


@pytest.mark.parametrize("key", ["a\nb", "密钥"])
async def test_a_mangled_key_is_not_repeated(site, key):
    with pytest.raises(SearchFailed, match=r"^its key holds a character that no key can have$"):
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
