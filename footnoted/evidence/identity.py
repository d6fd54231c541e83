"""Deciding whether two addresses lead to the same work."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from footnoted.models.evidence import Source

LOCAL_DOMAIN = "local"
ARXIV_DOI = "10.48550/arxiv."

_DOI = re.compile(r"(?<![\w.])10\.\d{4,9}/[^\s\"?#]+")
# What publishers put after the DOI to name one view of the work.
_VIEW = re.compile(r"(?:[/.](?:full(?:-?text)?|abstract|meta|html|e?pdf)|[/.,;])+$")
_VERSIONED = re.compile(r"^(10\.(?:1101|48550)/.*\d)v\d+$")  # bioRxiv, medRxiv and arXiv
_ARXIV_HOST = re.compile(r"(?:.+\.)?(?:arxiv|ar5iv|alphaxiv)\.org|xxx\.(?:lanl\.gov|itp\.ac\.cn)")
_ARXIV = re.compile(r"/(?:abs|pdf|html|format|overview)/(.+?)(?:v\d+)?(?:\.pdf)?$")
_NATURE = re.compile(r"/articles/([\w.-]+?)(?:\.pdf)?$")
# The address of an archived or cached copy ends in the address of the original page.
_COPY = re.compile(
    r"https?://(?:web\.archive\.org/web/[^/]+|archive\.(?:ph|is|today)/(?:\d{8,}|newest)"
    r"|[^/]+\.cdn\.ampproject\.org/[cv](?:/s)?|www\.google\.com/amp(?:/s)?)/(?:https?:/+)?(\w.*)"
)
_EDITION_HOST = re.compile(r"(?<![^.])(?:m|mobile|wap|amp|www\d)\.(?=[^.]+\.)")
_EDITION_PATH = re.compile(r"(?:/amp|\.amp|/index\.(?:html?|php))?/?$")
_TRACKING = re.compile(
    r"(?:utm|pk|mtm|hsa)_.*|(?:fb|g|d|y|ms|tt|tw)cl(?:k?id)|[gw]braid|igshid|mc_[ce]id|_ga|_gl"
    r"|_hs(?:enc|mi)|mkt_tok|srsltid|cmpid|smid|ocid|spm|share_(?:source|token)|ref|ref_src"
    r"|source|amp"
)
_MAX_DOI_CHARACTERS = 300


def is_web(url: str) -> bool:
    """Whether the address is on a site, unlike that of a file or of a plug-in's own document."""
    return url.lstrip().lower().startswith(("http:", "https:"))


def domain_of(url: str) -> str:
    """Return the host without "www.", "local" for a file, or the scheme if there is no host."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        return LOCAL_DOMAIN
    return (parts.hostname or parts.scheme * (not is_web(url))).rstrip(".").removeprefix("www.")


def original_of(url: str) -> str:
    """Return the original address of an archived or cached page, and any other URL unchanged."""
    if copied := _COPY.match(url):
        with suppress(ValueError):
            urlsplit(original := f"https://{copied[1]}").port  # noqa: B018 (raises if malformed)
            return original
    return url


def find_doi(text: str) -> str | None:
    """Return the first DOI in a path or a metadata field, in lower case."""
    found = _DOI.search(text.lower())
    if not found:
        return None
    doi = found[0][:_MAX_DOI_CHARACTERS]
    if doi.count(")") > doi.count("("):  # the DOI stood in brackets
        doi = doi[: doi.rindex(")")]
    return _VERSIONED.sub(r"\1", _VIEW.sub("", doi))


def doi_of(url: str) -> str | None:
    """Return the DOI that a URL names. Every form of an arXiv address gives the same one."""
    url = original_of(url)
    parts, domain = urlsplit(url), domain_of(url)
    if not is_web(url):
        return None
    if _ARXIV_HOST.fullmatch(domain) and (paper := _ARXIV.match(parts.path.rstrip("/"))):
        return ARXIV_DOI + paper[1].lower()
    if domain == "nature.com" and (paper := _NATURE.match(parts.path)):
        return f"10.1038/{paper[1].lower()}"
    fields = dict(parse_qsl(parts.query))
    return find_doi(unquote(parts.path)) or find_doi(fields.get("doi") or fields.get("id", ""))


def url_key(url: str) -> str:
    """Strip the parts of a URL that don't change the page: scheme, edition, tracking, fragment."""
    url = original_of(url)
    if not is_web(url):  # In any other address, each of those parts may name another document.
        return url
    parts = urlsplit(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    path = quote(unquote(parts.path, errors="surrogateescape"), errors="surrogateescape")
    fields = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    kept = sorted(field for field in fields if not _TRACKING.fullmatch(field[0].lower()))
    query = f"?{urlencode(kept, errors='surrogateescape')}" if kept else ""
    return f"{_EDITION_HOST.sub('', domain_of(url))}{port}{_EDITION_PATH.sub('', path)}{query}"


def work_key(source: Source) -> str:
    """Return a key that is equal for two sources that are the same work."""
    doi = find_doi(source.doi or "") or doi_of(source.url)
    return f"doi:{doi}" if doi else url_key(source.url)
