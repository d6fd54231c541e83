"""A web server on loopback whose every reply a test scripts."""

import asyncio
import inspect
from contextlib import asynccontextmanager

from aiohttp import web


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


@asynccontextmanager
async def running_site():
    made = Site()
    runner = web.ServerRunner(
        web.Server(made.handle, handler_cancellation=True), shutdown_timeout=0.1
    )
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    made.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield made
    await runner.cleanup()
