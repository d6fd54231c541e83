"""A run that is held to some sites. The test site is two sites: localhost and 127.0.0.1."""

import httpx
import pytest
from aiohttp import web

from footnoted.evidence.scope import admits, is_excluded
from footnoted.models.evidence import Source
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.backends.base import Query
from footnoted.sources.backends.wikipedia import Wikipedia
from footnoted.sources.choice import can_find
from tests.support.research import research

TEXT = "Tidal power costs about 190 euros for each megawatt hour, which is more than wind does."
AWAY = "it leads away from the sites that the run is held to"
SERVICES = {
    "searxng": ("/search", {"results": []}),
    "brave": ("/brave/res/v1/web/search", {"type": "search"}),
    "serper": ("/serper/search", {"organic": []}),
    "tavily": ("/tavily/search", {"results": []}),
    "exa": ("/exa/search", {"results": []}),
    "bocha": ("/bocha/v1/web-search", {"code": 200}),
}


def allowed(url):
    return url.replace("127.0.0.1", "localhost")


def urls(gathered):
    return [document.source.url for document in gathered.documents]


@pytest.fixture
def gather(site, gatherer_with, job_with):
    async def gathered(only, queries=("tides",), links=(), settings=None, **options):
        ours = {f"{name}_url": f"{site.url}/{name}" for name in ("serper", "exa", "europepmc")}
        ours |= {f"{name}_api_key": "k" for name in SERVICES if name != "searxng"}
        job = job_with(only_domains=only, **{"search": ["searxng"], **options})
        gatherer = gatherer_with(**ours | (settings or {}))
        return await gatherer.gather(job, list(queries), links=links)

    return gathered


def test_subdomains_count_but_no_look_alike_or_archive_does():
    scope = SearchScope(only_domains=["a.example", "gov", "::1"], excluded_domains=["x.a.example"])
    inside = ["https://WWW.a.example./", "http://b.a.example:81/", "https://x.gov/", "http://[::1]"]
    outside = [
        *("https://nota.example/", "https://a.example.org/", "https://a.example@b.example/"),
        *("https://web.archive.org/web/1/https://a.example/", "https://x.a.example/"),
    ]
    assert [url for url in inside + outside if is_excluded(url, scope)] == outside


def test_held_evidence_stays_if_it_is_on_no_site_or_was_given():
    scope = SearchScope(only_domains=["a.example"], sources=["https://b.example/given#top"])
    kept = ["file:///notes/a.md", "kb://handbook/1", "https://b.example/given"]
    assert [url for url in [*kept, "https://b.example/"] if admits(Source(url=url), scope)] == kept


@pytest.mark.parametrize("cached", [False, True])
async def test_no_hit_redirect_link_or_excerpt_leads_to_another_site(site, gather, cached):
    other, kept = site.page("/other", TEXT), allowed(site.page("/kept", TEXT))
    moved = allowed(site.serve("/moved", status=302, headers={"Location": other}))
    site.finds([other, f"{site.url}/dead", moved, kept])
    settings = {"cache_seconds": 60}
    if cached:
        await gather([], settings=settings, key="earlier")
    before = site.count("/other")
    got = await gather(["localhost"], links=[link := site.page("/link", TEXT)], settings=settings)
    assert (urls(got), site.count("/other"), site.count("/link")) == ([kept], before, 0)
    assert {s.url: s.reason for s in got.skipped} == {moved: AWAY, link: AWAY}
    assert site.count("/search") == 1 + cached


async def test_held_evidence_that_came_through_another_site_goes(site, gather):
    moved = allowed(site.serve("/moved", status=302, headers={"Location": site.page("/a", TEXT)}))
    source = (await gather([], queries=[], links=[moved])).documents[0].source
    assert admits(source, SearchScope(only_domains=["localhost", "127.0.0.1"]))
    assert admits(source, SearchScope(only_domains=["a.example"], sources=[moved]))
    assert not admits(source, SearchScope(only_domains=["localhost"]))
    assert not admits(source, SearchScope(excluded_domains=["127.0.0.1"]))


async def test_a_refused_link_does_not_hide_the_same_paper_on_an_allowed_site(
    site, gatherer_with, job_with
):
    paper = site.page("/doi/10.1234/tides", TEXT)
    site.finds([allowed(paper)])
    gatherer, job = gatherer_with(), job_with(search=["searxng"], only_domains=["localhost"])
    await gatherer.gather(job, [], links=[paper])
    assert urls(await gatherer.gather(job, ["tides"])) == [allowed(paper)]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        *((name, "q", "tides ( site:a.org OR site:b.org )") for name in list(SERVICES)[:3]),
        ("tavily", "include_domains", ["a.org", "b.org"]),
        ("exa", "includeDomains", ["a.org", "b.org"]),
        ("bocha", "include", "a.org,b.org"),
    ],
)
async def test_each_service_is_asked_in_its_own_way(site, gather, name, field, value):
    site.answer(*SERVICES[name])
    got = await gather(["a.org", "b.org"], search=[name])
    (request,) = site.requests
    sent = request.query if request.method == "GET" else await request.json()
    assert (sent[field], got.answered, got.warnings) == (value, True, [])


async def test_a_long_query_leaves_room_for_the_sites(site, gather):
    site.answer(*SERVICES["brave"])
    await gather(["a.org", "b.org"], queries=["seawater " * 60], search=["brave"])
    sent = site.requests[0].query["q"]
    assert sent.endswith("site:b.org )")
    assert (len(sent) <= 400, len(sent.split()) <= 50) == (True, True)


@pytest.mark.parametrize(("count", "asked"), [(1, [1]), (12, [5, 5, 2]), (21, [0])])
async def test_many_sites_are_divided_among_a_few_requests(site, gather, count, asked):
    site.finds([])
    got = await gather([f"{n}.example" for n in range(count)])
    assert [request.query["q"].count("site:") for request in site.requests] == asked
    assert any("so many sites" in warning for warning in got.warnings) == (asked == [0])


async def test_a_free_serper_account_is_asked_without_operators(site, gather):
    page = allowed(site.page("/a", TEXT))

    async def search(request):
        if (await request.json())["q"] != "tides localhost":
            refusal = {"message": "Query pattern not allowed for free accounts"}
            return web.json_response(refusal, status=400)
        return web.json_response({"organic": [{"link": page}]})

    site.routes["/serper/search"] = search
    got = await gather(["localhost"], search=["serper"])
    assert (urls(got), "free account" in got.warnings[0]) == ([page], True)


async def test_a_paper_is_read_from_its_copy_on_an_allowed_site(site, gather):
    copy = allowed(site.page("/copy", TEXT))
    free = {"pdf_url": site.page("/pdf", TEXT), "landing_page_url": copy}
    others = [{"id": f"{site.url}/w{n}"} for n in range(20)]
    works = [*others, {"id": f"{site.url}/w", "best_oa_location": free}]
    site.answer("/openalex/works", {"results": works})
    got = await gather(["localhost"], search=["openalex"])
    assert (urls(got), got.documents[0].text, site.count("/pdf")) == ([copy], TEXT, 0)


async def test_a_back_end_of_another_site_is_not_asked(site, gather):
    got = await gather(["a.org"], search=["wikipedia", "arxiv", "europepmc"])
    assert (site.requests, got.answered) == ([], True)
    assert "wikipedia and arxiv and europepmc can't search" in got.warnings[0]


async def test_a_back_end_that_is_not_asked_hides_no_outage(site, gather):
    site.serve("/search", status=403)
    assert not (await gather(["a.org"], search=["wikipedia", "searxng"])).answered


@pytest.mark.parametrize(("only", "host"), [("localhost", "en"), ("de.localhost", "de")])
async def test_wikipedia_is_asked_in_an_allowed_edition(only, host):
    async with httpx.AsyncClient(transport=httpx.MockTransport(one_article)) as http:
        settings = Settings(wikipedia_url="http://{language}.localhost")
        scope = SearchScope(only_domains=[only])
        found = await Wikipedia(settings, http).search(Query("tides", "en", scope))
    assert can_find("wikipedia", scope, settings)
    assert [hit.url for hit in found.hits] == [f"http://{host}.localhost/wiki/Tide"]


def one_article(_):
    return httpx.Response(200, json={"query": {"search": [{"title": "Tide"}]}})


async def test_a_run_keeps_its_folders_and_says_where_it_was_held(keyless_worker, world, docs):
    assert world.url in (await research(only_domains="127.0.0.1")).result
    nothing = await research(only_domains="a.example")
    assert nothing.metadata.outcome == "no_evidence"
    assert "held to these sites, and used no others: a.example." in nothing.result
    report = await research(only_domains="a.example", docs=[docs], search=["searxng"])
    read = [*report.metadata.citations, *report.metadata.consulted]
    assert {source.url[:5] for source in read} == {"file:"}


async def test_a_follow_up_does_not_reuse_another_sites_evidence(keyless_worker, world):
    assert world.url in (await research(session="held")).result
    assert world.url not in (await research(session="held", only_domains="a.example")).result
