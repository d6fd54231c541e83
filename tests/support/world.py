"""A test's handle on the mock world, which runs in the test's own process."""

import socket
from contextlib import asynccontextmanager
from dataclasses import replace

from aiohttp import web

from tests.support import CORPUS
from tests.support.mock_world.script import Reply
from tests.support.mock_world.server import World, parse_options


class RunningWorld:
    def __init__(self, port):
        self._argv = [f"--port={port}", f"--corpus={CORPUS}"]
        self._world = World(parse_options(self._argv))
        self.app = self._world.app()
        self.url = f"http://127.0.0.1:{port}"
        self.search_env = {
            "FOOTNOTED_SEARCH": "searxng",
            "FOOTNOTED_SEARXNG_URL": self.url,
            "FOOTNOTED_ALLOW_PRIVATE_URLS": "true",
        }
        self.env = self.search_env | {
            "FOOTNOTED_LLM_MODEL": "mock",
            "FOOTNOTED_LLM_BASE_URL": f"{self.url}/v1",
            "FOOTNOTED_LLM_API_KEY": "sk-mock-key",
        }

    def reset(self):
        self._world.args = parse_options(self._argv)
        self._world.clear()

    def faults(self, **faults):
        """Set fields of `Faults`."""
        self._world.faults = replace(self._world.faults, **faults)
        self._world.rng.seed(self._world.faults.seed)

    def options(self, **options):
        """Set command-line options, such as `ttft` or `page_latency`."""
        assert options.keys() <= vars(self._world.args).keys()
        vars(self._world.args).update(options)

    def reply(self, content=None, **how):
        """Script a `Reply`. A request gets the earliest one that fits it and isn't used up."""
        self._world.script.append(reply := Reply(content, **how))
        return reply

    @property
    def requests(self):
        """The `ChatRequest`s so far, less those that a fault refused."""
        return list(self._world.requests)

    def stats(self):
        """Counters by name, and under "log" an entry for each call."""
        counts = {name: counter.copy() for name, counter in self._world.counts.items()}
        return counts | {"log": [entry.copy() for entry in self._world.log.copy()]}

    def page_url(self, document_id):
        return self._world.url(document_id)


@asynccontextmanager
async def running_world():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        world = RunningWorld(listener.getsockname()[1])
        runner = web.AppRunner(world.app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        try:
            yield world
        finally:
            await runner.cleanup()
