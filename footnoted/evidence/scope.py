"""What a request's preferred and excluded domains, and its earliest date, mean for a source."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from footnoted.evidence.identity import domain_of, original_of
from footnoted.models.evidence import Source
from footnoted.models.request import SearchScope


def bare_domain(typed: str) -> str:
    """Return the bare domain of input such as "*.Example.com" or "https://www.example.com/news"."""
    address = typed.strip() if "//" in typed else f"//{typed.strip().lstrip('*.')}"
    try:
        host = domain_of(address)
    except ValueError:
        return ""
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return host


def is_preferred(url: str, scope: SearchScope) -> bool:
    return _is_on(url, scope.preferred_domains)


def is_excluded(url: str, scope: SearchScope) -> bool:
    return _is_on(url, scope.excluded_domains)


def too_old(published: date | None, scope: SearchScope) -> str | None:
    """Return the reason to leave out a source of this date, if any. An undated source is kept."""
    if published and scope.since and published < scope.since:
        return f"published on {published}, before {scope.since}"
    return None


def admits(source: Source, scope: SearchScope) -> bool:
    return not is_excluded(source.url, scope) and not too_old(source.published, scope)


def _is_on(url: str, domains: Iterable[str]) -> bool:
    """Whether the URL is on one of the domains. Subdomains and archived copies count too."""
    return any(
        f".{bare_domain(address)}".endswith(f".{domain}")
        for domain in filter(None, map(bare_domain, domains))
        for address in (url, original_of(url))
    )
