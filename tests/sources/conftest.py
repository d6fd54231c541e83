"""A web server on loopback whose every reply a test scripts, and a gatherer with a real store."""

import asyncio
import inspect
from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from footnoted.jobs.presets import resolve
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings
from footnoted.sources.gather import Gatherer
from footnoted.store import Store
from tests.support.pdfs import make_pdf

UNDER_THEIR_NAMES = ("bocha", "tavily", "brave", "arxiv", "openalex", "crossref")
PACED = (*UNDER_THEIR_NAMES, "ddgs")


class Site:
    def __init__(self):
        self.url = ""
        self.routes = {}
        self.requests = []

    def count(self, prefix):
        return sum(request.path.startswith(prefix) for request in self.requests)

    def serve(self, path, body=None, **options):
        self.routes[path] = lambda _: web.Response(body=body, **options)
        return self.url + path

    def answer(self, path, value):
        self.routes[path] = lambda _: web.json_response(value)

    def page(self, path, text, head=""):
        markup = f"<html><head>{head}</head><body><article><p>{text}</p></article></body></html>"
        return self.serve(path, markup.encode(), content_type="text/html")

    def hang(self, path):
        self.routes[path] = lambda _: asyncio.Event().wait()
        return self.url + path

    def finds(self, urls, excerpt="An excerpt about tides."):
        """Answer as SearXNG, with the same hits for any query or with those of a function."""

        def search(request):
            found = urls(request.query["q"]) if callable(urls) else urls
            results = [{"url": url, "title": "A hit", "content": excerpt} for url in found]
            return web.json_response({"results": results})

        self.routes["/search"] = search

    async def handle(self, request):
        await request.read()  # so that a test can still look at the body later
        self.requests.append(request)
        if request.path not in self.routes:
            raise web.HTTPNotFound
        reply = self.routes[request.path](request)
        return await reply if inspect.iscoroutine(reply) else reply


@pytest.fixture
async def site():
    made = Site()
    runner = web.ServerRunner(
        web.Server(made.handle, handler_cancellation=True), shutdown_timeout=0.1
    )
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    made.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield made
    await runner.cleanup()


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
