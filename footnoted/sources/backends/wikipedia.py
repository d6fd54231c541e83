"""Wikipedia in the question's language, through the MediaWiki API."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, Field, ValidationError

from footnoted.documents.content import Content, Unreadable, paragraphs, untagged
from footnoted.evidence.scope import is_within
from footnoted.settings import Settings
from footnoted.sources.backends.allowance import Allowance, NoRoom
from footnoted.sources.backends.base import (
    Backend,
    Hit,
    Query,
    Results,
    SearchFailed,
    Throttled,
    hits_from,
)

_HITS = 4  # after the first few, Wikipedia's hits merely mention the query's words
# Wikimedia serves this many requests a minute, by whether the User-Agent gives a contact.
_ANONYMOUS, _WITH_CONTACT = 10, 200
# A search brings its best article with it, so it is worth more than the reading of a lower hit.
_KEPT_FOR_SEARCHES = 7
_ARTICLES_HELD = 32
_PLAIN_TEXT: dict[str, str | int] = {"prop": "extracts", "explaintext": 1, "redirects": 1}
_OPERATORS = re.compile(r'["*?~:!\\]|(?<!\S)-')
_HEADING = re.compile(r"^(={2,6}) (.+) ={2,6}$", re.MULTILINE)


class _Found(BaseModel):
    title: str = Field(min_length=1)
    snippet: str | None = None


class _Article(BaseModel):
    title: str = ""
    extract: str = ""


class _Answer(BaseModel):
    # Each entry is validated by itself, so that a malformed one costs no other.
    search: list[Any] = []
    pages: list[Any] = []

    @property
    def article(self) -> _Article:
        with suppress(IndexError, ValidationError):
            return _Article.model_validate(self.pages[0])
        return _Article()


class _Error(BaseModel):
    code: str = "unknown"


class _Reply(BaseModel):
    query: _Answer = _Answer()
    error: _Error | None = None


class Wikipedia(Backend):
    concurrency = 3  # Wikimedia's limit, for searches and articles together
    max_query_characters = 300

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        super().__init__(settings, http)
        per_minute = _WITH_CONTACT if settings.contact_email else _ANONYMOUS
        # A rate that the user has set, as for a mirror, replaces Wikimedia's.
        self._allowance = None if "wikipedia" in settings.search_rates else Allowance(per_minute)
        self._spent = f"its {per_minute} requests a minute are spent"
        self._advice = (
            "" if settings.contact_email else " (set FOOTNOTED_CONTACT_EMAIL to be allowed more)"
        )
        self._articles: dict[str, str] = {}  # those that came with a search, by their handle

    async def search(self, query: Query) -> Results:
        language = self._edition(query)
        site = self._site(language)
        script = {"variant": _chinese_script(query.text)} if language == "zh" else {}
        if not (words := " ".join(_OPERATORS.sub(" ", query.text).split())):
            return Results([])
        if self._allowance and (wait := self._allowance.take()):
            raise NoRoom(self._spent + self._advice, wait)
        # The API gives only one whole article in a reply, so it is asked for the best hit's.
        hits: dict[str, str | int] = {"list": "search", "srsearch": words, "srlimit": _HITS}
        best: dict[str, str | int] = {"generator": "search", "gsrsearch": words, "gsrlimit": 1}
        answer = await self._ask(site, **hits, **best, **_PLAIN_TEXT, **script)
        if (article := answer.article).extract:
            self._hold(json.dumps([site, article.title, script]), article.extract)

        def hit(entry: Any) -> Hit:
            page = _Found.model_validate(entry)
            return Hit(
                url=f"{site}/wiki/{quote(page.title.replace(' ', '_'), safe='/:,')}",
                title=page.title,
                excerpt=untagged(page.snippet or ""),
                handle=json.dumps([site, page.title, script]),
            )

        return Results(hits_from(answer.search, hit))

    async def read(self, hit: Hit) -> Content:
        site, title, script = json.loads(hit.handle or "")
        if not (extract := self._articles.get(hit.handle or "")):
            if self._allowance and self._allowance.take(leaving=_KEPT_FOR_SEARCHES):
                raise Unreadable(f"Wikipedia's rate limit left no room for it{self._advice}")
            extract = (await self._ask(site, titles=title, **_PLAIN_TEXT, **script)).article.extract
        if not extract.strip():
            raise Unreadable("the article has no text")
        text = _HEADING.sub(lambda found: f"{'#' * len(found[1])} {found[2]}", extract)
        anchors = {name: name.replace(" ", "_") for _, name in _HEADING.findall(extract)}
        return Content(paragraphs(text), title, anchors=anchors)

    def _site(self, language: str) -> str:
        return self.settings.wikipedia_url.replace("{language}", language).rstrip("/")

    def _edition(self, query: Query) -> str:
        """Return the question's language, unless the run is held to another language's edition."""
        sites = query.only_domains
        languages = [query.language, *(name.partition(".")[0] for name in sites)]
        return next((it for it in languages if is_within(self._site(it), sites)), query.language)

    def _hold(self, handle: str, extract: str) -> None:
        self._articles.pop(handle, None)
        self._articles[handle] = extract
        if len(self._articles) > _ARTICLES_HELD:
            del self._articles[next(iter(self._articles))]

    async def _ask(self, site: str, **params: str | int) -> _Answer:
        params |= {"action": "query", "format": "json", "formatversion": 2}
        try:
            reply = await self.get(f"{site}/w/api.php", params, _Reply)
        except Throttled as error:
            raise Throttled(f"{error}{self._advice}", error.seconds) from None
        if reply.error:
            problem = f"Wikipedia answered with the error {reply.error.code!r}"
            is_throttled = reply.error.code == "ratelimited"
            raise Throttled(problem + self._advice) if is_throttled else SearchFailed(problem)
        return reply.query


def _chinese_script(text: str) -> str:
    """Return the Chinese script, simplified or traditional, that the text is written in.

    Articles mix both scripts, and match the question's words only when converted to its script.
    """
    traditional = len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))
    return "zh-hant" if traditional else "zh-hans"
