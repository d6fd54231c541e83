"""When two addresses are one work."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from footnoted.models.evidence import Source

LOCAL_DOMAIN = "local"

_DOI = re.compile(r"(?<![\w.])10\.\d{4,9}/[^\s\"?#]+")
# What publishers put after the DOI to name one view of the work.
_VIEW = re.compile(r"(?:[/.](?:full|fulltext|abstract|meta|html|e?pdf)|[/.,;])+$")
_ARXIV = re.compile(r"/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?$")
_ARXIV_DOI = "10.48550/arxiv."
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid|igshid|mc_[ce]id|spm|ref|ref_src|source")
_MAX_DOI_CHARACTERS = 300


def domain_of(url: str) -> str:
    """The host without "www.", or "local" for a file."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        return LOCAL_DOMAIN
    return (parts.hostname or "").rstrip(".").removeprefix("www.")


def find_doi(text: str) -> str | None:
    """The first DOI in a path or a metadata field, in lower case."""
    found = _DOI.search(text.lower())
    return _VIEW.sub("", found[0][:_MAX_DOI_CHARACTERS]) if found else None


def doi_of(url: str) -> str | None:
    """The DOI that a web address names. Every form of an arXiv address gives the same one."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        return None
    if domain_of(url) in ("arxiv.org", "export.arxiv.org") and (
        paper := _ARXIV.match(parts.path.rstrip("/"))
    ):
        return _ARXIV_DOI + paper[1].lower()
    return find_doi(unquote(parts.path)) or find_doi(dict(parse_qsl(parts.query)).get("doi", ""))


def url_key(url: str) -> str:
    """The address less what doesn't change the page: scheme, "www.", tracking and fragment."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        return url
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    path = quote(unquote(parts.path, errors="surrogateescape"), errors="surrogateescape")
    fields = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    kept = sorted(field for field in fields if not _TRACKING.fullmatch(field[0].lower()))
    query = f"?{urlencode(kept, errors='surrogateescape')}" if kept else ""
    return f"{domain_of(url)}{port}{path.rstrip('/')}{query}"


def work_key(source: Source) -> str:
    """Equal for two sources that are one work."""
    doi = find_doi(source.doi or "") or doi_of(source.url)
    return f"doi:{doi}" if doi else url_key(source.url)
