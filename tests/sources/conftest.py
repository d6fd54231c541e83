"""A scripted web site, and a gatherer with a real store."""

from contextlib import AsyncExitStack

import pytest

from footnoted.jobs.presets import resolve
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings
from footnoted.sources.gather import Gatherer
from footnoted.store import Store
from tests.support.pdfs import make_pdf
from tests.support.site import running_site

UNDER_THEIR_NAMES = ("bocha", "tavily", "brave", "arxiv", "openalex", "crossref")
PACED = (*UNDER_THEIR_NAMES, "ddgs")


@pytest.fixture
async def site():
    async with running_site() as running:
        yield running


@pytest.fixture
def store():
    opened = Store.open(Settings())
    yield opened
    opened.close()


@pytest.fixture
async def gatherer_with(site, store):
    def make(**changes):
        ours = {f"{name}_url": site.url for name in ("searxng", "wikipedia")}
        ours |= {f"{name}_url": f"{site.url}/{name}" for name in UNDER_THEIR_NAMES}
        ours |= {"allow_private_urls": True, "search_rates": dict.fromkeys(PACED, 1000)}
        gatherer = Gatherer(Settings(**ours | changes), store)
        stack.push_async_callback(gatherer.aclose)
        return gatherer

    async with AsyncExitStack() as stack:
        yield make


@pytest.fixture
def job_with(store):
    def make(query="What does tidal power cost?", key="run", docs=(), **options):
        request = ResearchRequest(query=query, docs=[str(path) for path in docs], **options)
        job = resolve(request, Settings(), id=key, key=key)
        store.runs.create(job, "tests")
        return job

    return make


@pytest.fixture
def pdf():
    return make_pdf
