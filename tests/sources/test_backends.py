import pytest
from aiohttp import web

from footnoted.errors import UsageError
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources import choose

ADDRESS = "http://127.0.0.1"  # never asked


@pytest.mark.parametrize(
    ("scope", "settings", "web_names", "docs"),
    [
        ({}, {}, ["ddgs", "wikipedia"], []),
        ({}, {"searxng_url": ADDRESS}, ["searxng"], []),
        ({}, {"docs": ["/a"]}, [], ["/a"]),
        ({}, {"search": ["Wikipedia"], "docs": ["/a"]}, ["wikipedia"], []),
        ({"docs": ["/b"]}, {"search": ["ddgs"], "docs": ["/a"]}, [], ["/b"]),
        ({"docs": ["/b"], "search": ["ddgs"]}, {}, ["ddgs"], ["/b"]),
        ({"search": ["docs"]}, {"docs": ["/a"]}, [], ["/a"]),
        ({}, {"tavily_api_key": "k", "brave_api_key": "k"}, ["tavily", "brave"], []),
        (
            {"search_type": "academic"},
            {},
            ["openalex", "arxiv", "europepmc", "ddgs", "wikipedia"],
            [],
        ),
        ({"search_type": "academic"}, {"search": ["ddgs"]}, ["ddgs"], []),
        ({"search_type": "academic"}, {"docs": ["/a"]}, [], ["/a"]),
    ],
)
def test_choice(scope, settings, web_names, docs):
    choice = choose(
        SearchScope(**scope), Settings(**{"search": [], "searxng_url": None} | settings)
    )
    assert (choice.web, choice.docs) == (web_names, docs)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("searxng", "FOOTNOTED_SEARXNG_URL"),
        ("bocha", "FOOTNOTED_BOCHA_API_KEY"),
        ("docs", "--docs"),
        ("altavista", "Choose from"),
    ],
)
def test_a_choice_that_cannot_work_says_why(name, message):
    with pytest.raises(UsageError, match=message):
        choose(SearchScope(search=[name]), Settings(searxng_url=None))


async def test_searxng_gets_the_query_as_text(site, gatherer_with, job_with):
    site.finds([])
    gatherer, job = gatherer_with(searxng_url=f"{site.url}/search/"), job_with()
    await gatherer.gather(job, ["!!g C++ & :fr\n潮汐", " "])
    assert [dict(r.query) for r in site.requests] == [{"q": "g C++ & fr 潮汐", "format": "json"}]
    got = await gatherer.gather(job, ["tide " * 200])
    assert site.requests[-1].query["q"].split() == ["tide"] * 80
    assert got.warnings == ["A query was cut to the length that searxng accepts."]


async def test_wikipedia_is_read_in_the_questions_language(site, gatherer_with, job_with):
    def api(request):
        if request.query.get("list") == "search":
            hits = [
                {"title": t, "snippet": "<span>潮汐</span> &amp; 月亮"} for t in ("潮汐能", "A b?")
            ]
            return web.json_response({"query": {"search": hits}})
        text = {"extract": "潮汐能是一种能源。\n\n\n== 历史 ==\n始于1966年。"}
        page = text if request.query["titles"] == "潮汐能" else {"missing": True}
        return web.json_response({"query": {"pages": [page]}})

    site.routes["/zh/w/api.php"] = api
    job = job_with("潮汐发电的成本是多少？", search=["wikipedia"], language="en")
    got = await gatherer_with(wikipedia_url=site.url + "/{language}").gather(job, ["潮汐发电"])
    article, missing = got.documents
    assert article.text == "潮汐能是一种能源。\n\n## 历史\n\n始于1966年。"
    assert (missing.source.form, missing.text) == ("excerpt", "潮汐 & 月亮")
    assert missing.source.url == f"{site.url}/zh/wiki/A_b%3F"
    assert site.requests[-1].query["variant"] == "zh-hans"


async def test_wikipedias_error_under_status_200_is_a_failure(site, gatherer_with, job_with):
    site.serve("/w/api.php", b'{"error": {"code": "maxlag", "info": "Wait."}}')
    got = await gatherer_with().gather(job_with(search=["wikipedia"]), ["tides"])
    assert not got.answered
    assert "maxlag" in got.warnings[0]
