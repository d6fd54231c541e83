"""Which sources a person has given to a step, and what the planner is shown of them."""

from collections.abc import Sequence
from html import escape

from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import Document
from footnoted.models.research import is_web_address
from footnoted.models.steps import Exchange, Step
from footnoted.text.inline import without_targets
from footnoted.text.reading_requests import compares, points_back

_OPENING_CHARACTERS = 2_000


def meant_exchange(step: Step) -> Exchange | None:
    """Return the session's last exchange with given sources, if a follow-up may mean those."""
    question = step.job.query
    # Where a follow-up brings its own source, "this page" means that one.
    if not points_back(question) or (step.job.scope.sources and not compares(question)):
        return None
    return next((each for each in reversed(step.earlier) if each.sources), None)


def sources_of(step: Step) -> list[str]:
    meant = meant_exchange(step)
    return list(dict.fromkeys([*step.job.scope.sources, *(meant.sources if meant else [])]))


def own_files(step: Step) -> list[str]:
    """Return the files and uploads given in this run, or earlier in its session."""
    given = [*step.job.scope.sources, *(s for each in step.earlier for s in each.sources)]
    return [source for source in given if not is_web_address(source)]


def openings(documents: Sequence[Document], room: int) -> list[str]:
    """Show how each document begins, in about `room` tokens for all of them."""
    shown = []
    for document in documents:
        source, text = document.source, without_targets(document.text[:_OPENING_CHARACTERS])
        part = room / len(documents) / max(estimate_tokens(text), 1)
        opening = escape(" ".join(text[: round(len(text) * part)].split()), quote=False)
        title = escape((source.title or source.file_name or source.url)[:80])
        shown.append(f'<source title="{title}">{opening}</source>')
    return shown
