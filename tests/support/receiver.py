"""A receiver of webhooks on loopback, which checks signatures with the manual's own code."""

import asyncio
import json
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web

from tests.docs.manual import DOCS, blocks
from tests.support.site import running_site
from tests.support.waiting import wait_until

TOKEN = "t0ken-of-the-receiver"
HANG = object()


@dataclass
class Received:
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def is_signed_with(self, secret):
        (example,) = (b for b in blocks(DOCS / "webhooks.md") if b.language == "python")
        names = {}
        exec(example.code, names)
        return names["is_genuine"](secret, self.headers, self.body)


class Receiver:
    def __init__(self, site):
        self.site = site
        self.host = site.url.removeprefix("http://")
        self.got = defaultdict(list)

    def hook(self, name, *replies):
        """An address that gives these replies in turn, and then 204. One may have headers."""
        left = list(replies)

        async def answer(request):
            self.got[name].append(Received(dict(request.headers), await request.read()))
            reply = left.pop(0) if left else 204
            if reply is HANG:
                await asyncio.Event().wait()
            status, headers = reply if isinstance(reply, tuple) else (reply, {})
            return web.Response(status=status, headers=headers)

        self.site.routes[f"/{name}/{TOKEN}"] = answer
        return f"{self.site.url}/{name}/{TOKEN}"

    def wait(self, name, number=1):
        wait_until(lambda: len(self.got[name]) >= number, f"{number} messages at {name}")
        return self.got[name]


@asynccontextmanager
async def running_receiver():
    async with running_site() as site:
        yield Receiver(site)
