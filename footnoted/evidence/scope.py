"""What a request's lists of domains, and its earliest date, mean for a source."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from footnoted.evidence.identity import domain_of, is_web, original_of
from footnoted.models.evidence import Source
from footnoted.models.request import SearchScope

_IPV6 = re.compile(r"[\da-f]*(?::[\da-f]*){2,}", re.IGNORECASE)


def bare_domain(typed: str) -> str:
    """Return the bare domain of input such as "*.Example.com" or "https://www.example.com/news"."""
    if _IPV6.fullmatch(typed):
        return typed.lower()
    address = typed.strip() if "//" in typed else f"//{typed.strip().lstrip('*.')}"
    try:
        host = domain_of(address)
    except ValueError:
        return ""
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return host


def is_within(name: str, domains: Iterable[str]) -> bool:
    """Whether a domain or a URL is on one of the domains, or on a subdomain of one."""
    host = f".{bare_domain(name)}"
    return any(host.endswith(f".{domain}") for domain in filter(None, map(bare_domain, domains)))


def is_preferred(url: str, scope: SearchScope) -> bool:
    return _is_on(url, scope.preferred_domains)


def is_excluded(url: str, scope: SearchScope) -> bool:
    return why_excluded(url, scope) is not None


def why_excluded(url: str, scope: SearchScope) -> str | None:
    """Return the reason why the run may not use an address, if there is one."""
    if _is_on(url, scope.excluded_domains):
        return "it leads to an excluded domain"
    # An archive is another site, even where it shows an allowed site's page.
    allowed = scope.only_domains
    if allowed and is_web(url) and not is_within(url, allowed) and not _is_given(url, scope):
        return "it leads away from the sites that the run is held to"
    return None


def too_old(published: date | None, scope: SearchScope) -> str | None:
    """Return the reason to leave out a source of this date, if any. An undated source is kept."""
    if published and scope.since and published < scope.since:
        return f"published on {published}, before {scope.since}"
    return None


def admits(source: Source, scope: SearchScope) -> bool:
    """Whether a source that is held already may be used. A given one may lead to any site."""
    via = [] if _is_given(source.url, scope) else [f"https://{host}" for host in source.via]
    is_barred = any(is_excluded(url, scope) for url in [source.url, *via])
    return not is_barred and not too_old(source.published, scope)


def _is_given(url: str, scope: SearchScope) -> bool:
    return url.partition("#")[0] in (source.partition("#")[0] for source in scope.sources)


def _is_on(url: str, domains: list[str]) -> bool:
    """Whether the URL is on one of the domains. Subdomains and archived copies count too."""
    return bool(domains) and (is_within(url, domains) or is_within(original_of(url), domains))
