"""Public search engines, with no key. They take the queries in turn, and one that fails rests."""

import asyncio
import logging
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import httpx

from footnoted.settings import Settings
from footnoted.sources.backends.base import (
    HITS,
    SITE_OPERATORS,
    Backend,
    Hit,
    NeedsPerson,
    Query,
    Results,
    SearchFailed,
    Unavailable,
)
from footnoted.sources.backends.ddgs_engine import ask, engines

# A small engine may find little where another finds much, so fewer hits get a second opinion.
_ENOUGH_HITS, _ENOUGH_ANSWERS = 3, 2
_SLOW_SECONDS = 1.5  # An engine that takes longer is joined by the next one.
_REST_SECONDS, _LONGEST_REST = 60, 900  # The rest doubles with each failure in a row.
# A call that is no longer waited for still occupies its thread, so the engines have a pool of their
# own and cannot use up the threads that the store needs.
_THREADS = ThreadPoolExecutor(24, thread_name_prefix="ddgs")

log = logging.getLogger(__name__)

_Request = asyncio.Task[list[Hit] | None]  # Its result is None if the engine failed.


@dataclass(eq=False)
class _Engine:
    name: str
    kind: Any
    is_working: bool = False
    in_flight: int = 0
    asked_at: float = 0
    failures: int = 0
    failed_at: float = 0
    rests_until: float = 0
    error: SearchFailed | None = None

    @property
    def is_resting(self) -> bool:
        return self.rests_until > time.monotonic()

    @property
    def is_ready(self) -> bool:
        """Until it has answered, an engine gets one request at a time, so a refusal costs one."""
        return not self.is_resting and (self.is_working or not self.in_flight)

    def rest(self, error: SearchFailed) -> None:
        if not self.is_resting:
            seconds = min(_REST_SECONDS * 2**self.failures, _LONGEST_REST)
            log.info("The search engine %s rests for %d s: %s", self.name, seconds, error)
            self.is_working, self.failures, self.error = False, self.failures + 1, error
            self.failed_at = time.monotonic()
            self.rests_until = self.failed_at + seconds


class Ddgs(Backend):
    concurrency = 4
    rate = 3
    max_sites = SITE_OPERATORS
    sites_in_query = True

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        super().__init__(settings, http)
        self._engine_seconds = settings.search_timeout / 2
        self._slow_seconds = min(_SLOW_SECONDS, settings.search_timeout / 6)
        self._requests: set[_Request] = set()
        self._engines = {
            category: [_Engine(name, kind) for name, kind in engines(category).items()]
            for category in ("text", "news")
        }
        for group in self._engines.values():
            random.shuffle(group)  # or every command's first query would go to the same engine

    async def search(self, query: Query) -> Results:
        group = self._engines["news" if query.is_news else "text"]
        self._wake_one_if_all_rest(group)
        if not (answers := await self._answers(group, query)):
            raise _failure(group)
        in_turn = filter(None, chain.from_iterable(zip_longest(*answers)))
        return Results(list({hit.url: hit for hit in in_turn}.values())[:HITS])

    def _wake_one_if_all_rest(self, group: list[_Engine]) -> None:
        """Try one engine now and then, so that the end of an outage is noticed."""
        since = time.monotonic() - self._engine_seconds
        if all(engine.is_resting and engine.failed_at < since for engine in group):
            min(group, key=lambda engine: (engine.failures, engine.failed_at)).rests_until = 0

    async def _answers(self, group: list[_Engine], query: Query) -> list[list[Hit]]:
        """Ask one engine, and another whenever those asked fail, find little or are slow."""
        unasked, next_start = list(group), 0.0
        own: set[_Request] = set()
        answers: list[list[Hit]] = []
        while len(answers) < _ENOUGH_ANSWERS and sum(map(len, answers)) < _ENOUGH_HITS:
            now = time.monotonic()
            is_due = now >= next_start
            ready = [engine for engine in unasked if engine.is_ready]
            if ready and (is_due or not own):
                engine = min(ready, key=lambda engine: (engine.in_flight, engine.asked_at))
                unasked.remove(engine)
                own.add(self._start(engine, query))
                next_start = now + self._slow_seconds
            elif answers and (is_due or not own):
                break  # A second opinion is not worth a long wait.
            elif not own and all(engine.is_resting for engine in unasked):
                break
            # Another query's request can also end the wait, by showing that an engine works.
            await asyncio.wait(
                self._requests | own,
                timeout=next_start - now if next_start > now else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            done = {request for request in own if request.done()}
            answers += [hits for request in done if (hits := request.result()) is not None]
            own -= done
        return answers

    def _start(self, engine: _Engine, query: Query) -> _Request:
        """Start a request. It outlives its search, so that an engine that hangs is found out."""
        engine.in_flight, engine.asked_at = engine.in_flight + 1, time.monotonic()
        request = asyncio.create_task(self._ask(engine, query))
        self._requests.add(request)
        request.add_done_callback(self._requests.discard)
        return request

    async def _ask(self, engine: _Engine, query: Query) -> list[Hit] | None:
        loop = asyncio.get_running_loop()
        try:
            hits = await loop.run_in_executor(
                _THREADS, ask, engine.kind, query, self._engine_seconds
            )
        except SearchFailed as error:
            engine.rest(error)
            return None
        finally:
            engine.in_flight -= 1
        if not engine.is_resting:
            engine.is_working, engine.failures = True, 0
        return hits


def _failure(group: list[_Engine]) -> SearchFailed:
    """Give every engine's own cause."""
    names: dict[str, list[str]] = {}
    for engine in sorted(group, key=lambda engine: engine.name):
        names.setdefault(str(engine.error), []).append(engine.name)
    causes = "; ".join(f"{cause} at {', '.join(names[cause])}" for cause in names)
    message = next(iter(names)) if len(names) == 1 else causes
    needs_person = all(engine.error and engine.error.needs_person for engine in group)
    return (NeedsPerson if needs_person else Unavailable)(f"all its engines failed: {message}")
