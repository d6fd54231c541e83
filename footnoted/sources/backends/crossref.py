"""Crossref, which is used only to check whether a paper has been retracted."""

from urllib.parse import quote

from pydantic import BaseModel, Field

from footnoted.sources.backends.base import Service, endpoint

# Crossref also lists corrections as updates, so only these types count as a retraction.
_RETRACTIONS = {"retraction", "withdrawal", "removal"}


class _Update(BaseModel):
    type: str = ""


class _Work(BaseModel):
    updated_by: list[_Update] = Field([], alias="updated-by")


class _Reply(BaseModel):
    message: _Work


class Crossref(Service):
    # The concurrency and the rate are the limits of Crossref's public pool.
    concurrency = 1
    rate = 5

    async def is_retracted(self, doi: str) -> bool:
        url = f"{endpoint(self.settings.crossref_url, '/works')}/{quote(doi, safe='')}"
        body = await self.send("GET", url, {"mailto": self.settings.contact_email}, or_404=True)
        updates = self.parsed(body, _Reply).message.updated_by if body else []
        return any(update.type in _RETRACTIONS for update in updates)
