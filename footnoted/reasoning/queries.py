"""What of a query may be sent to a search engine."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from footnoted.models.steps import Step
from footnoted.reasoning.extractive.question import is_only_about_sources
from footnoted.reasoning.given import own_files, sources_of
from footnoted.text.addresses import without_addresses
from footnoted.text.tokens import tokens


def searchable(queries: Iterable[str], step: Step) -> list[str]:
    """Return the queries without addresses and paths, and drop those that then ask for nothing.

    "Summarise this page" means a given source, and would only find other pages by chance.
    """
    names = [name for file in own_files(step) for name in (file, PurePath(file).name)]
    # A file with no extension may be named by an ordinary word.
    files = "|".join(re.escape(name) for name in names if re.search(r"[./\\:]", name))
    has_sources, kept = bool(sources_of(step)), []
    for query in queries:
        bare = without_addresses(query)
        if files:
            bare = " ".join(re.sub(rf"(?:[!-~]*[/\\])?(?:{files})", " ", bare).split())
        if not (is_only_about_sources(bare) if has_sources else bare != query and not tokens(bare)):
            kept.append(bare)
    return kept
