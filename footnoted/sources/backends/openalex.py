"""OpenAlex's catalogue of scholarly works."""

import re
from urllib.parse import quote

from pydantic import BaseModel

from footnoted.documents.content import read_date, untagged
from footnoted.evidence.identity import find_doi
from footnoted.evidence.scope import is_excluded, is_within
from footnoted.sources.backends.base import (
    HITS,
    Backend,
    Hit,
    NeedsPerson,
    Paper,
    Query,
    Results,
    endpoint,
    hits_from,
    revealed,
)

_OPERATORS = re.compile(r'["*?~!|(),\\]')
# OpenAlex can't be asked for a site, so a run that is held to some sifts this many works.
_SIFTED = 100


class _Named(BaseModel):
    display_name: str | None = None


class _Authorship(BaseModel):
    author: _Named = _Named()


class _Location(BaseModel):
    landing_page_url: str | None = None
    pdf_url: str | None = None
    source: _Named | None = None


class _Work(BaseModel):
    id: str = ""
    doi: str | None = None
    title: str | None = None
    publication_date: str | None = None
    authorships: list[_Authorship] = []
    primary_location: _Location | None = None
    best_oa_location: _Location | None = None
    is_retracted: bool | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None


class _Reply(BaseModel):
    results: list[object]


class OpenAlex(Backend):
    rate = 10
    advice = {429: "the day's budget may be spent; FOOTNOTED_OPENALEX_API_KEY raises it"}
    signs = {
        "Insufficient budget": (
            NeedsPerson,
            "the day's budget is spent; FOOTNOTED_OPENALEX_API_KEY raises it",
        )
    }

    async def search(self, query: Query) -> Results:
        params = {
            # In capitals, AND, OR and NOT are operators too.
            "search": " ".join(_OPERATORS.sub(" ", query.text.lower()).split()),
            "per_page": _SIFTED if query.only_domains else HITS,
            "select": ",".join(_Work.model_fields),
            "filter": query.scope.since and f"from_publication_date:{query.scope.since}",
        }
        reply = await self.get(self._works, params | self._identity, _Reply)
        sites = query.only_domains
        hits = hits_from(reply.results, lambda entry: _hit(entry, sites))
        return Results([hit for hit in hits if not is_excluded(hit.url, query.scope)][:HITS])

    async def is_retracted(self, doi: str) -> bool:
        # This form of the lookup is free, whereas one by the DOI's address spends a credit.
        url = f"{self._works}/doi:{quote(doi)}"
        body = await self.send("GET", url, self._identity, or_404=True)
        return bool(body and self.parsed(body, _Work).is_retracted)

    @property
    def _works(self) -> str:
        return endpoint(self.settings.openalex_url, "/works")

    @property
    def _identity(self) -> dict[str, str | None]:
        key = revealed(self.settings.openalex_api_key)
        return {"api_key": key, "mailto": self.settings.contact_email}


def _hit(entry: object, sites: list[str]) -> Hit:
    """Read a work. It is listed under its open copy if only that is on one of `sites`."""
    work = _Work.model_validate(entry)
    home, free = work.primary_location or _Location(), work.best_oa_location or _Location()
    paper = Paper(
        doi=find_doi(work.doi or ""),
        authors=[name for each in work.authorships if (name := each.author.display_name)],
        venue=home.source.display_name if home.source else None,
        retracted=bool(work.is_retracted),
        full_text=list(filter(None, [free.pdf_url, free.landing_page_url])),
    )
    index = work.abstract_inverted_index or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    url = home.landing_page_url or work.doi or work.id
    places = filter(None, [url, free.landing_page_url, free.pdf_url])
    return Hit(
        next((place for place in places if is_within(place, sites)), url),
        untagged(work.title or ""),
        " ".join(word for _, word in placed),
        read_date(work.publication_date),
        paper,
    )
