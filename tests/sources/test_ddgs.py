"""The default search, with the ddgs library's real engines. Their pages here are model-written."""

import asyncio
import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial
from html import escape
from urllib.parse import quote, urlsplit

import httpx
import primp
import pytest
from aiohttp import web
from ddgs.engines import ENGINES

from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.backends.base import Query, SearchFailed
from footnoted.sources.backends.ddgs import Ddgs
from tests.support.proxies import listening, own_certificate, running_proxy

LAYOUTS = {
    "brave": '<div data-type="web"><a href="{url}"><div class="title">Tides</div></a></div>',
    "duckduckgo": '<div class="result__body"><h2>Tides</h2><a href="{url}">On tides</a></div>',
    "mojeek": '<ul class="results"><li><h2><a href="{url}">Tides</a></h2></li></ul>',
    "startpage": '<div class="result css-1"><a href="{url}"><h2>Tides</h2></a></div>',
    "yahoo": '<div class="relsrch"><div class="compTitle"><a href="{via}"><h3>Tides</h3></a></div>'
    "</div>",
}
NEWS_LAYOUTS = {
    "bing": '<div class="newsitem" url="{url}" data-title="Tides"><span aria-label="{age}"></span>'
    "</div>",
    "yahoo": '<div id="web"><li><a></a><h4><a href="{via}">Tides</a></h4>'
    '<span class="s-time">{age}</span></li></div>',
}
QUERIES = [f"tides {n}" for n in range(8)]
NEWS = SearchScope(search_type="news")


def page(layout, urls, age=""):
    rows = [
        layout.format(url=escape(url), via=f"/r/RU={quote(url, safe='')}/RK=2/RS=a", age=age)
        for url in urls
    ]
    return web.Response(text=f"<html><body>{''.join(rows)}</body></html>", content_type="text/html")


class Engines:
    """Plays every engine on one loopback site. `behave` says how each treats a request."""

    def __init__(self, site):
        self.address = site.url
        self.urls = [site.page(f"/p/{n}", "Tidal power costs 178 euros.") for n in range(3)]
        self.behave = dict.fromkeys(LAYOUTS, self.finds)
        self.asked = Counter()
        self.released = asyncio.Event()
        for name in {*LAYOUTS, *NEWS_LAYOUTS}:
            site.routes[f"/{name}"] = partial(self._handle, name)

    def all(self, behaviour):
        self.behave = dict.fromkeys(self.behave, behaviour)

    async def _handle(self, name, request):
        fields = {**request.query, **await request.post()}
        query = fields.get("q") or fields.get("p") or fields.get("query")
        if not query:
            return web.Response(text="<html></html>")  # Startpage's home page is fetched first.
        self.asked[name] += 1
        return await self.behave[name](name, query, request)

    async def finds(self, name, query, request):
        return page(LAYOUTS[name], self.urls)

    async def finds_nothing(self, name, query, request):
        return page(LAYOUTS[name], self.urls * (query == "weather"))

    async def refuses(self, name, query, request):
        return web.Response(status=202 if name == "duckduckgo" else 429)

    async def challenges(self, name, query, request):
        return web.Response(text="<html><body>Are you a robot?</body></html>")

    async def hangs(self, name, query, request):
        await self.released.wait()
        return web.Response(status=504)

    async def resets(self, name, query, request):
        request.transport.abort()
        return web.Response()


@pytest.fixture
async def engines(site, monkeypatch):
    """Sends every request of the library's HTTP client to loopback, whatever its address."""
    played, real = Engines(site), primp.Client

    class LoopbackClient:
        def __init__(self, **options):
            client = real(**options)
            self.headers_update, self.set_cookies = client.headers_update, client.set_cookies
            self._send = client.request

        def request(self, method, url, **options):
            name = urlsplit(url).hostname.split(".")[-2]
            return self._send(method, f"{played.address}/{name}", **options)

    assert not [name for name in os.environ if name.upper().endswith("_PROXY")]
    monkeypatch.setattr(primp, "Client", LoopbackClient)
    monkeypatch.setitem(ENGINES, "text", {name: ENGINES["text"][name] for name in LAYOUTS})
    yield played
    played.released.set()


@pytest.fixture
async def ddgs_with(engines):
    async with httpx.AsyncClient() as unused:
        yield lambda **settings: Ddgs(Settings(**settings), unused)


@pytest.fixture
def gather(engines, gatherer_with, job_with):
    gatherer, job = gatherer_with(search_timeout=600), job_with(search=["ddgs"])
    return partial(gatherer.gather, job)


async def test_queries_are_spread_and_hits_are_read(engines, gather):
    for query in QUERIES[:5]:
        got = await gather([query])
        assert [(d.source.url, d.source.title) for d in got.documents] == [
            (url, "Tides") for url in engines.urls
        ]
        assert "178" in got.documents[0].text
    assert engines.asked == dict.fromkeys(LAYOUTS, 1)


@pytest.mark.parametrize("working", LAYOUTS)
async def test_one_working_engine_serves_every_query(engines, gather, working):
    faults = [engines.refuses, engines.hangs, engines.resets, engines.refuses]
    others = [name for name in LAYOUTS if name != working]
    engines.behave |= dict(zip(others, faults, strict=True))
    # The engine that hangs has 300 s to answer, so this ends only if nothing waits for it.
    got = await asyncio.wait_for(gather(QUERIES), 60)
    assert (got.answered, got.warnings, len(got.documents)) == (True, [], 3)
    assert engines.asked[working] == len(QUERIES)
    assert max(engines.asked[name] for name in others) == 1


@pytest.mark.parametrize(
    ("fault", "each", "cause"),
    [
        ("refuses", 1, "HTTP 429 at brave, mojeek, startpage, yahoo; HTTP 202 at duckduckgo"),
        ("challenges", 2, "refusing requests"),
        ("resets", 1, "could not connect"),
    ],
)
async def test_refusals_do_not_multiply_requests(engines, gather, fault, each, cause):
    engines.all(getattr(engines, fault))
    got = await gather(QUERIES)
    assert (got.answered, got.needs_person) == (False, False)
    assert cause in got.problem
    assert engines.asked == dict.fromkeys(LAYOUTS, each)


async def test_no_hits_is_an_answer_whatever_the_other_engines_do(engines, gather):
    faults = [engines.refuses, engines.hangs, engines.resets, engines.challenges]
    engines.behave = dict(zip(LAYOUTS, [*faults, engines.finds_nothing], strict=True))
    got = await asyncio.wait_for(gather(["xqzzy"]), 60)
    assert (got.answered, got.documents, got.warnings) == (True, [], [])
    engines.behave["yahoo"] = engines.finds
    assert len((await gather(["tides"])).documents) == 3


async def test_an_engine_that_finds_nothing_gets_a_second_opinion(engines, ddgs_with):
    async def only_the_second_finds(*asked):
        return await (engines.finds if len(engines.asked) == 2 else engines.finds_nothing)(*asked)

    engines.all(only_the_second_finds)
    results = await ddgs_with().search(Query("tides", "en"))
    assert ([hit.url for hit in results.hits], len(engines.asked)) == (engines.urls, 2)


async def test_the_end_of_an_outage_is_noticed(engines, ddgs_with):
    engines.all(engines.hangs)
    ddgs = ddgs_with(search_timeout=2)
    with pytest.raises(SearchFailed, match="no answer in time"):
        await ddgs.search(Query("tides", "en"))
    engines.all(engines.finds)
    engines.asked.clear()
    await asyncio.sleep(1.1)
    assert (await ddgs.search(Query("tides", "en"))).hits
    assert engines.asked.total() == 1


ADDRESSES = [
    "https://example.org/C%23%20guide?q=a%26b+c&rate=5%25",
    "https://example.org/%E6%BD%AE%E6%B1%90/a%2Fb",
    "https://example.org/C++",
]


async def test_every_engines_addresses_are_kept_as_given(engines, ddgs_with):
    engines.urls, ddgs = [ADDRESSES[0], "", "javascript:void(0)", *ADDRESSES[1:]], ddgs_with()
    for _ in LAYOUTS:
        assert [hit.url for hit in (await ddgs.search(Query("tides", "en"))).hits] == ADDRESSES
    assert engines.asked.keys() == LAYOUTS.keys()


@pytest.mark.parametrize("name", NEWS_LAYOUTS)
@pytest.mark.parametrize(
    ("age", "days"),
    [("3 days ago", 3), ("2 years ago", None), ("5 Stunden", None), ("3/4/2025", None)],
)
async def test_a_news_date_is_used_only_if_it_is_sure(
    engines, ddgs_with, monkeypatch, name, age, days
):
    async def news(*_):
        return page(NEWS_LAYOUTS[name], ADDRESSES, age)

    monkeypatch.setitem(ENGINES, "news", {name: ENGINES["news"][name]})
    engines.behave[name] = news
    hits = (await ddgs_with().search(Query("tides", "en", NEWS))).hits
    day = days and (datetime.now(UTC) - timedelta(days)).date()
    assert [(hit.url, hit.published) for hit in hits] == [(url, day) for url in ADDRESSES]


async def test_a_malformed_news_item_costs_only_itself(engines, ddgs_with, monkeypatch):
    async def news(name, query, request):
        if "vqd" not in request.query:
            return web.Response(text='vqd="4-1"')
        good = {"url": ADDRESSES[0], "title": "Tides", "excerpt": None, "date": 1717243200}
        bad = [None, {"url": 7}, {"title": "No address"}, good | {"title": 7}]
        return web.json_response({"results": [*bad, good | {"date": 10**18}, good]})

    monkeypatch.setitem(ENGINES, "news", {"duckduckgo": ENGINES["news"]["duckduckgo"]})
    engines.behave["duckduckgo"] = news
    (hit,) = (await ddgs_with().search(Query("tides", "en", NEWS))).hits
    assert (hit.url, str(hit.published)) == (ADDRESSES[0], "2024-06-01")


async def test_the_users_proxy_carries_the_searches(engines, site, gather, dead_url, monkeypatch):
    engines.address = dead_url  # The site is the proxy, and the only way to the engines.
    monkeypatch.setenv("HTTPS_PROXY", site.url)
    assert len((await gather(["tides"])).documents) == 3


@pytest.mark.parametrize("scheme", ["http", "socks", "ftp"])
async def test_a_proxy_that_cannot_be_used_is_named(engines, gather, dead_url, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", dead_url.replace("http://", f"{scheme}://user:hunter2@"))
    got = await gather(["tides"])
    assert (got.answered, got.needs_person, engines.asked) == (False, True, {})
    assert "ALL_PROXY" in got.problem
    assert "hunter2" not in got.problem


@pytest.mark.parametrize("scheme", ["http", "socks"])
async def test_a_proxys_password_and_an_own_authority(
    engines, gatherer_with, job_with, monkeypatch, tmp_path, scheme
):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        body = page(LAYOUTS["mojeek"], engines.urls).body
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async def gather_as(login):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{login}@{proxy.address}")
        return await gatherer_with().gather(job, ["tides"])

    monkeypatch.setitem(ENGINES, "text", {"mojeek": ENGINES["text"]["mojeek"]})
    (context, file), job = own_certificate(tmp_path, "localhost"), job_with(search=["ddgs"])
    async with listening(answer, context) as port, running_proxy("ann:right") as proxy:
        engines.address = f"https://localhost:{port}"
        for login, remedy in [("ann:wrong", "wants a password"), ("ann:right", "SSL_CERT_FILE")]:
            got = await gather_as(login)
            assert got.needs_person
            assert remedy in got.problem
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert len((await gather_as("ann:right")).documents) == 3
    assert set(proxy.asked) == {(scheme, "localhost")}


async def test_an_engine_that_ignores_the_sites_gets_a_second_opinion(engines, ddgs_with):
    queries = []

    async def first_ignores(name, query, request):
        queries.append(query)
        return page(LAYOUTS[name], ADDRESSES if queries[1:] else engines.urls)

    engines.all(first_ignores)
    scope = SearchScope(only_domains=["example.org"])
    found = await ddgs_with().search(Query("tides", "en", scope))
    assert [hit.url for hit in found.hits] == ADDRESSES
    assert set(queries) == {"tides site:example.org"}
