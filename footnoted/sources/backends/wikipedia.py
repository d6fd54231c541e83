"""Wikipedia in the question's language, through the MediaWiki API."""

import json
import re
from urllib.parse import quote

from pydantic import BaseModel

from footnoted.documents.content import Content, Unreadable, paragraphs, untagged
from footnoted.sources.backends.base import Backend, Hit, Query, Results, SearchFailed, Throttled

_HITS = 4  # after the first few, Wikipedia's hits merely mention the query's words
_OPERATORS = re.compile(r'["*?~:!\\]|(?<!\S)-')
_HEADING = re.compile(r"^(={2,6}) (.+) ={2,6}$", re.MULTILINE)


class _Page(BaseModel):
    title: str = ""
    snippet: str = ""
    extract: str = ""


class _Answer(BaseModel):
    search: list[_Page] = []
    pages: list[_Page] = []


class _Error(BaseModel):
    code: str = "unknown"


class _Reply(BaseModel):
    query: _Answer = _Answer()
    error: _Error | None = None


class Wikipedia(Backend):
    concurrency = 3  # Wikimedia's limit, for searches and articles together
    max_query_characters = 300

    async def search(self, query: Query) -> Results:
        site = self.settings.wikipedia_url.replace("{language}", query.language).rstrip("/")
        script = {"variant": _chinese_script(query.text)} if query.language == "zh" else {}
        words = " ".join(_OPERATORS.sub(" ", query.text).split())
        answer = await self._ask(site, list="search", srsearch=words, srlimit=_HITS)
        return Results(
            [
                Hit(
                    url=f"{site}/wiki/{quote(page.title.replace(' ', '_'), safe='/:,')}",
                    title=page.title,
                    excerpt=untagged(page.snippet),
                    handle=json.dumps([site, page.title, script]),
                )
                for page in answer.search
            ]
        )

    async def read(self, hit: Hit) -> Content:
        site, title, script = json.loads(hit.handle or "")
        answer = await self._ask(
            site, prop="extracts", explaintext=1, redirects=1, titles=title, **script
        )
        if not answer.pages or not answer.pages[0].extract.strip():
            raise Unreadable("the article has no text")
        extract = answer.pages[0].extract
        text = _HEADING.sub(lambda found: f"{'#' * len(found[1])} {found[2]}", extract)
        anchors = {name: name.replace(" ", "_") for _, name in _HEADING.findall(extract)}
        return Content(paragraphs(text), title, anchors=anchors)

    async def _ask(self, site: str, **params: str | int) -> _Answer:
        params |= {"action": "query", "format": "json", "formatversion": 2}
        reply = await self.get(f"{site}/w/api.php", params, _Reply)
        if reply.error:
            fault = Throttled if reply.error.code == "ratelimited" else SearchFailed
            raise fault(f"Wikipedia answered with the error {reply.error.code!r}")
        return reply.query


def _chinese_script(text: str) -> str:
    """Return the Chinese script, simplified or traditional, that the text is written in.

    Articles mix both scripts, and match the question's words only when converted to its script.
    """
    traditional = len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))
    return "zh-hant" if traditional else "zh-hans"
