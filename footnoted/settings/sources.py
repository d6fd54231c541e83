"""Searching and reading."""

from pydantic import BaseModel, Field

from footnoted.settings.names import Names


class SourceSettings(BaseModel):
    search: Names = []
    docs: Names = []
    searxng_url: str | None = None
    wikipedia_url: str = "https://{language}.wikipedia.org"
    allow_private_urls: bool = False
    search_timeout: float = Field(10, gt=0)  # seconds for one query, in all
    page_timeout: float = Field(15, gt=0)  # seconds for one download, redirects included
    page_max_bytes: int = Field(25_000_000, gt=0)  # after decompression
