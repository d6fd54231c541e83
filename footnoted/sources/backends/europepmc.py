"""Europe PMC's papers and preprints in medicine and the life sciences, which include PubMed's."""

import asyncio
import re
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from footnoted.documents import markup
from footnoted.documents.content import Content, Unreadable, one_line, read_date, untagged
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
from footnoted.sources.backends.jats import read_jats

_OPERATORS = {"and", "or", "not"}
_FREE = {"OA", "F"}  # open access, and free to read
_RETRACTED = {"retracted publication", "retraction in", "preprint-withdrawal", "preprint-removal"}
_HEADING = re.compile(r"<(h\d|title)>([^<]*?):?</\1>")
_SHIFTED = re.compile(r"<(sup|sub)>([^<]*)</\1>")


class _Link(BaseModel):
    url: str = ""
    availabilityCode: str = ""
    documentStyle: str = ""


class _Notice(BaseModel):
    type: str = ""


class _Record(BaseModel):
    id: str
    source: str
    pmcid: str | None = None
    doi: str | None = None
    title: str | None = None
    authorString: str | None = None
    abstractText: str | None = None
    firstPublicationDate: str | None = None
    pubYear: str | None = None
    isOpenAccess: str | None = None
    journal: str | None = Field(None, validation_alias=AliasPath("journalInfo", "journal", "title"))
    publisher: str | None = Field(
        None, validation_alias=AliasPath("bookOrReportDetails", "publisher")
    )
    kinds: list[str | None] = Field([], validation_alias=AliasPath("pubTypeList", "pubType"))
    links: list[_Link] = Field([], validation_alias=AliasPath("fullTextUrlList", "fullTextUrl"))
    notices: list[_Notice] = Field(
        [], validation_alias=AliasPath("commentCorrectionList", "commentCorrection")
    )


class _Reply(BaseModel):
    errCode: object = None
    hitCount: int | None = None
    records: list[object] = Field([], validation_alias=AliasPath("resultList", "result"))


class EuropePmc(Backend):
    concurrency = 4
    rate = 10

    async def search(self, query: Query) -> Results:
        # Every word must match, but it may do so anywhere in a paper's full text.
        if not (asked := " ".join(w for w in query.english_words if w not in _OPERATORS)):
            return Results([], "Europe PMC was not asked the queries that have no English words.")
        if since := query.scope.since:
            asked = f"({asked}) AND FIRST_PDATE:[{since} TO {max(since, today())}]"
        params = {
            "query": asked,
            "format": "json",
            "resultType": "core",
            "pageSize": HITS,
            "email": self.settings.contact_email,
        }
        reply = await self.get(f"{self._root}/search", params, _Reply)
        if reply.errCode:
            raise SearchFailed("it did not accept the query")
        if not reply.records and reply.hitCount != 0:
            raise Busy("it sent an empty page of results")
        return Results(hits_from(reply.records, _hit))

    async def read(self, hit: Hit) -> Content:
        url = f"{self._root}/{quote(hit.handle or '', safe='')}/fullTextXML"
        if not (body := await self.send("GET", url, {}, or_404=True)):
            raise Unreadable("no open full text")
        return await asyncio.to_thread(read_jats, body)

    @property
    def _root(self) -> str:
        return endpoint(self.settings.europepmc_url, "/search").removesuffix("/search")


def _hit(entry: object) -> Hit:
    record = _Record.model_validate(entry)
    marks = [*filter(None, record.kinds), *(notice.type for notice in record.notices)]
    free = [link for link in record.links if link.url and link.availabilityCode in _FREE]
    paper = Paper(
        doi=find_doi(record.doi or ""),
        authors=list(filter(None, (record.authorString or "").removesuffix(".").split(", "))),
        venue=record.journal or record.publisher,
        retracted=any(mark.lower() in _RETRACTED for mark in marks),
        full_text=[link.url for link in sorted(free, key=lambda it: it.documentStyle != "pdf")],
    )
    return Hit(
        f"https://europepmc.org/article/{quote(record.source)}/{quote(record.id)}",
        # A title's tags are sometimes escaped, so that they show only after the first pass.
        _plain(_plain(record.title or "")).removesuffix("."),
        _plain(record.abstractText or ""),
        read_date(record.firstPublicationDate or record.pubYear),
        paper,
        handle=record.pmcid if record.isOpenAccess == "Y" else None,
    )


def _plain(text: str) -> str:
    """Remove the tags, without letting a heading or an exponent run into its neighbours."""
    shift = {"sup": markup.superscript, "sub": markup.subscript}
    text = _SHIFTED.sub(lambda found: shift[found[1]](found[2]), text)
    return one_line(untagged(_HEADING.sub(r" \2: ", text)))
