"""Searching and reading."""

from pathlib import Path

from pydantic import BaseModel, Field, PositiveFloat, SecretStr

from footnoted.settings.names import Names


class SourceSettings(BaseModel):
    search: Names = []
    docs: Names = []
    credibility_file: Path | None = None  # unset: credibility.yaml in the home, if it is there

    searxng_url: str | None = None
    wikipedia_url: str = "https://{language}.wikipedia.org"
    bocha_url: str = "https://api.bochaai.com"
    bocha_api_key: SecretStr | None = None
    tavily_url: str = "https://api.tavily.com"
    tavily_api_key: SecretStr | None = None
    brave_url: str = "https://api.search.brave.com"
    brave_api_key: SecretStr | None = None
    arxiv_url: str = "https://export.arxiv.org"
    openalex_url: str = "https://api.openalex.org"
    openalex_api_key: SecretStr | None = None
    crossref_url: str = "https://api.crossref.org"
    contact_email: str | None = None  # told to Wikipedia and the scholarly services
    search_rates: dict[str, PositiveFloat] = {}  # requests a second, for a plan that allows more
    search_timeout: float = Field(10, gt=0)  # seconds for one request, in all

    allow_private_urls: bool = False
    page_timeout: float = Field(15, gt=0)  # seconds for one download, redirects included
    page_patience: float = Field(3, gt=0)  # seconds for the rest, once half of the pages are in
    page_max_bytes: int = Field(25_000_000, gt=0)  # after decompression
    pages_per_host: int = Field(6, ge=1)  # downloads at once
