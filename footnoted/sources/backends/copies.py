"""Read a search service's own copy of a page."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from footnoted.documents.content import Content, Unreadable
from footnoted.documents.parse import parse
from footnoted.evidence.identity import domain_of
from footnoted.sources.backends.base import Hit

# The service may have been turned away too, and then its copy is a short notice.
_NOTICE_CHARACTERS = 500


async def read_copy(hit: Hit, texts: Mapping[str, str | None]) -> Content:
    """Read the hit's Markdown from `texts`, which is keyed by address. Raises `Unreadable`."""
    # If the service was redirected to another site, that site may be excluded or forbid robots.
    own = (text for url, text in texts.items() if text and domain_of(url) == domain_of(hit.url))
    text = next(own, "").strip()
    if len(text) < max(_NOTICE_CHARACTERS, len(hit.excerpt)):
        raise Unreadable("the search service has no copy of it")
    content = await asyncio.to_thread(parse, text.encode(), "text/markdown; charset=utf-8", hit.url)
    return as_listed(content, hit)


def as_listed(content: Content, hit: Hit) -> Content:
    """Prefer the hit's title and date, since the text's own may be guesses from its first lines."""
    return replace(
        content, title=hit.title or content.title, published=hit.published or content.published
    )
