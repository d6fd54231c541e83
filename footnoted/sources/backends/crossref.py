"""Crossref, which is not searched but knows what publishers have retracted."""

from urllib.parse import quote

from pydantic import BaseModel, Field

from footnoted.sources.backends.base import Service, endpoint

_RETRACTIONS = {"retraction", "withdrawal", "removal"}  # a correction is an update too


class _Update(BaseModel):
    type: str = ""


class _Work(BaseModel):
    updated_by: list[_Update] = Field([], alias="updated-by")


class _Reply(BaseModel):
    message: _Work


class Crossref(Service):
    concurrency = 1  # the limits of its public pool
    rate = 5

    async def is_retracted(self, doi: str) -> bool:
        url = f"{endpoint(self.settings.crossref_url, '/works')}/{quote(doi, safe='')}"
        body = await self.send("GET", url, {"mailto": self.settings.contact_email}, or_404=True)
        updates = self.parsed(body, _Reply).message.updated_by if body else []
        return any(update.type in _RETRACTIONS for update in updates)
