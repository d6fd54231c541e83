"""Which back ends and folders a run uses. The client checks options here, so it imports little."""

from dataclasses import dataclass

from footnoted.errors import UsageError
from footnoted.models.request import SearchScope
from footnoted.settings import Settings

DOCS = "docs"


@dataclass(frozen=True)
class Entry:
    target: str  # "module:class", imported on first use
    needs: str | None = None  # the setting without which it cannot work


WEB_BACKENDS = {
    "ddgs": Entry("footnoted.sources.backends.ddgs:Ddgs"),
    "wikipedia": Entry("footnoted.sources.backends.wikipedia:Wikipedia"),
    "searxng": Entry("footnoted.sources.backends.searxng:Searxng", needs="searxng_url"),
}
_KEYLESS = ["ddgs", "wikipedia"]


@dataclass(frozen=True)
class Choice:
    web: list[str]
    docs: list[str]


def backend_names() -> list[str]:
    return [*WEB_BACKENDS, DOCS]


def choose(scope: SearchScope, settings: Settings) -> Choice:
    """The request decides, then the settings. Raises `UsageError` if the choice cannot work."""
    named = scope.search or ([DOCS] if scope.docs else settings.search or _configured(settings))
    names = list(dict.fromkeys(name.lower() for name in named))
    docs = scope.docs or (settings.docs if DOCS in names else [])
    if DOCS in names and not docs:
        raise UsageError("The docs back end needs a folder: pass --docs or set FOOTNOTED_DOCS.")
    web = [name for name in names if name != DOCS]
    for name in web:
        if name not in WEB_BACKENDS:
            known = ", ".join(backend_names())
            raise UsageError(f"There is no search back end named {name!r}. Choose from: {known}.")
        if (needs := WEB_BACKENDS[name].needs) and not getattr(settings, needs):
            raise UsageError(f"The {name} back end needs FOOTNOTED_{needs.upper()}.")
    return Choice(web, docs)


def _configured(settings: Settings) -> list[str]:
    needs = {name: entry.needs for name, entry in WEB_BACKENDS.items()} | {DOCS: "docs"}
    return [name for name, field in needs.items() if field and getattr(settings, field)] or _KEYLESS
