"""Telling an earlier version of a document, when a later one is at hand."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from footnoted.models.evidence import Source


def outdated(sources: Iterable[Source], asked: str) -> set[str]:
    """Return the URLs of sources whose site has a later one of the same title.

    A thorough revision shares few sentences with what it replaces, so the texts are not compared.
    A source is left out if `asked` names its year, or the year before, which a report would cover.
    """
    versions: dict[tuple[str, str], dict[str, date]] = defaultdict(dict)
    for source in sources:
        if source.title and source.published:
            versions[source.title, source.domain][source.url] = source.published
    years = set(map(int, re.findall(r"(?<!\d)\d{4}(?!\d)", asked)))
    return {
        url
        for dates in versions.values()
        for url, day in dates.items()
        if day < max(dates.values()) and years.isdisjoint({day.year, day.year - 1})
    }
