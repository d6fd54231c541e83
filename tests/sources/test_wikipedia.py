"""Wikipedia within Wikimedia's limits."""

import pytest
from aiohttp import web

from footnoted import __version__
from footnoted.sources.backends import allowance

QUERIES = [f"tides {n}" for n in range(12)]


@pytest.fixture
def wikipedia(site):
    """Each query has four hits of its own."""

    def api(request):
        asked, answer = request.query, {}
        if words := asked.get("srsearch"):
            answer["search"] = [{"title": f"{words} {n}", "snippet": "A snippet."} for n in "abcd"]
        title = f"{asked['gsrsearch']} a" if "generator" in asked else asked["titles"]
        answer["pages"] = [{"title": title, "extract": f"The whole article on {title}."}]
        return web.json_response({"query": answer})

    site.routes["/w/api.php"] = api
    site.finds([])
    return site


@pytest.mark.parametrize(("email", "contact"), [(None, ""), ("a@b.test", "; mailto:a@b.test")])
async def test_the_user_agent_is_honest(wikipedia, gatherer_with, job_with, email, contact):
    await gatherer_with(contact_email=email).gather(job_with(search=["wikipedia"]), ["tides"])
    assert {request.headers["User-Agent"] for request in wikipedia.requests} == {
        f"footnoted/{__version__} (research assistant that cites its sources{contact})"
    }


async def test_the_allowance_goes_to_searches_and_their_best_articles(
    wikipedia, gatherer_with, job_with
):
    gatherer, job = gatherer_with(), job_with(search=["wikipedia", "searxng"])
    gathered = [await gatherer.gather(job, [query]) for query in QUERIES[:9]]
    assert wikipedia.count("/w/") == 10
    for query, got in zip(QUERIES, gathered[:8], strict=False):
        assert got.documents[0].text == f"The whole article on {query} a."
    assert [d.source.form for d in gathered[7].documents] == ["page", *["excerpt"] * 3]
    assert all("FOOTNOTED_CONTACT_EMAIL" in skipped.reason for skipped in gathered[7].skipped)
    assert ["FOOTNOTED_CONTACT_EMAIL" in warning for warning in gathered[8].warnings] == [True]


@pytest.mark.parametrize(
    "settings", [{"contact_email": "a@b.test"}, {"search_rates": {"wikipedia": 1000}}]
)
async def test_a_contact_or_a_rate_allows_more(wikipedia, gatherer_with, job_with, settings):
    got = await gatherer_with(**settings).gather(job_with(search=["wikipedia", "searxng"]), QUERIES)
    assert (got.warnings, got.skipped) == ([], [])
    assert wikipedia.count("/w/") == len(QUERIES)


async def test_the_only_back_end_waits_for_room(wikipedia, gatherer_with, job_with, monkeypatch):
    async def on_wait(cause, _):
        causes.add(cause)

    causes = set()
    monkeypatch.setattr(allowance, "_MINUTE", 4)
    got = await gatherer_with().gather(job_with(search=["wikipedia"]), QUERIES, on_wait=on_wait)
    assert (got.warnings, wikipedia.count("/w/")) == ([], len(QUERIES))
    assert causes == {"The search back end wikipedia is limiting requests."}


@pytest.mark.parametrize("email", [None, "a@b.test"])
async def test_throttling_names_the_missing_contact(site, gatherer_with, job_with, email):
    site.serve("/w/api.php", status=429, headers={"Retry-After": "600"})
    got = await gatherer_with(contact_email=email).gather(job_with(search=["wikipedia"]), ["a"])
    assert "HTTP 429" in got.problem
    assert ("FOOTNOTED_CONTACT_EMAIL" in got.problem) == (email is None)
    assert ("check the network" in got.problem) == (email is not None)


async def test_a_malformed_hit_costs_only_itself(site, gatherer_with, job_with):
    hits = [None, {"title": 7}, {"snippet": "No title."}, {"title": "Tide", "snippet": "The sea."}]
    site.answer("/w/api.php", {"query": {"search": hits, "pages": [{"extract": 7}]}})
    got = await gatherer_with().gather(job_with(search=["wikipedia"]), ["tides"])
    assert [(d.source.title, d.text) for d in got.documents] == [("Tide", "The sea.")]
