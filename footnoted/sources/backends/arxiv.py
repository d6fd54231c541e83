"""arXiv's preprints, through its Atom API."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, fromstring

from footnoted.documents.content import one_line, read_date
from footnoted.evidence.identity import find_doi
from footnoted.sources.backends.base import (
    HITS,
    Backend,
    Busy,
    Hit,
    Paper,
    Query,
    Results,
    SearchFailed,
    endpoint,
    hits_from,
    today,
)

# XML forbids these characters, so one of them in an abstract would cost the whole feed.
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_WITHDRAWN = re.compile(r"^withdrawn|\b(?:has been|is|was) withdrawn", re.IGNORECASE)
# A query of up to this many words must match them all. A longer query may match any of its words,
# since few abstracts would hold every one.
_ALL_REQUIRED = 3


class Arxiv(Backend):
    concurrency = 1
    rate = 1 / 3
    throttling = (406, 429)

    async def search(self, query: Query) -> Results:
        if not (words := [f"all:{word}" for word in query.english_words]):
            return Results([], "arXiv was not asked the queries that have no English words.")
        asked = (" AND " if len(words) <= _ALL_REQUIRED else " OR ").join(words)
        if since := query.scope.since:
            asked = f"({asked}) AND submittedDate:[{since:%Y%m%d}0000 TO {today():%Y%m%d}2359]"
        params = {"search_query": asked, "max_results": HITS, "sortBy": "relevance"}
        body = await self.send("GET", endpoint(self.settings.arxiv_url, "/api/query"), params)
        return Results(_hits(self._feed(body)))

    def _feed(self, body: bytes) -> Element:
        with suppress(ParseError):
            if (feed := fromstring(_CONTROL.sub(b" ", body))).tag.endswith("}feed"):
                return feed
        raise self.unexpected(body, "feed")


def _hits(feed: Element) -> list[Hit]:
    entries = feed.findall("{*}entry")
    if any("/api/errors" in _text(entry, "id") for entry in entries):
        raise SearchFailed("it did not accept the query")
    if not entries and _text(feed, "totalResults") not in ("", "0"):
        raise Busy("it sent an empty page of results")
    return hits_from(entries, _hit)


def _hit(entry: Element) -> Hit:
    links = {
        link.get("title") or link.get("rel"): link.get("href", "")
        for link in entry.findall("{*}link")
    }
    paper = Paper(
        doi=find_doi(_text(entry, "doi")),
        authors=[_text(author, "name") for author in entry.findall("{*}author")],
        venue=_text(entry, "journal_ref") or "arXiv",
        retracted=bool(_WITHDRAWN.search(_text(entry, "comment"))),
        full_text=[links["pdf"]] if "pdf" in links else [],
    )
    url = links.get("alternate") or _text(entry, "id")
    published = read_date(_text(entry, "published"))
    return Hit(url, _text(entry, "title"), _text(entry, "summary"), published, paper)


def _text(element: Element, name: str) -> str:
    return one_line(element.findtext(f"{{*}}{name}", ""))
