"""Choose the search back ends and folders that a run uses.

The client also checks options with this module, so it keeps its imports light.
"""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from footnoted.errors import UsageError
from footnoted.evidence.credibility import Ratings, load_ratings
from footnoted.evidence.scope import bare_domain, is_within
from footnoted.models.request import SearchScope
from footnoted.settings import Settings

DOCS = "docs"
ENTRY_POINTS = "footnoted.backends"


@dataclass(frozen=True)
class Entry:
    target: str  # "module:class", imported on first use
    needs: str | None = None  # the setting that the back end requires


_BUILT_IN = {
    "ddgs": Entry("footnoted.sources.backends.ddgs:Ddgs"),
    "wikipedia": Entry("footnoted.sources.backends.wikipedia:Wikipedia"),
    "searxng": Entry("footnoted.sources.backends.searxng:Searxng", needs="searxng_url"),
    "bocha": Entry("footnoted.sources.backends.bocha:Bocha", needs="bocha_api_key"),
    "tavily": Entry("footnoted.sources.backends.tavily:Tavily", needs="tavily_api_key"),
    "brave": Entry("footnoted.sources.backends.brave:Brave", needs="brave_api_key"),
    "serper": Entry("footnoted.sources.backends.serper:Serper", needs="serper_api_key"),
    "exa": Entry("footnoted.sources.backends.exa:Exa", needs="exa_api_key"),
    "europepmc": Entry("footnoted.sources.backends.europepmc:EuropePmc"),
    "arxiv": Entry("footnoted.sources.backends.arxiv:Arxiv"),
    "openalex": Entry("footnoted.sources.backends.openalex:OpenAlex"),
}
_KEYLESS = ["ddgs", "wikipedia"]
SCHOLARLY = ["openalex", "arxiv", "europepmc"]


@dataclass(frozen=True)
class Choice:
    web: list[str]
    docs: list[str]
    ratings: Ratings


@cache
def web_backends() -> dict[str, Entry]:
    """Return the built-in back ends, and any that installed packages add under a new name."""
    added = {point.name.lower(): Entry(point.value) for point in entry_points(group=ENTRY_POINTS)}
    return _BUILT_IN | {name: added[name] for name in sorted(added.keys() - {*_BUILT_IN, DOCS})}


def backend_names() -> list[str]:
    return [*web_backends(), DOCS]


def ratings_of(settings: Settings) -> Ratings:
    own = settings.home / "credibility.yaml"
    named = settings.credibility_file and settings.credibility_file.expanduser()
    return load_ratings(named or (own if own.exists() else None))


def choose(scope: SearchScope, settings: Settings) -> Choice:
    """Choose the back ends and folders from the request, or failing that from the settings.

    Raises `UsageError` if the choice cannot work.
    """
    named = scope.search or ([DOCS] if scope.docs else settings.search or _usual(scope, settings))
    names = list(dict.fromkeys(name.lower() for name in named))
    docs = scope.docs or (settings.docs if DOCS in names else [])
    if DOCS in names and not docs:
        raise UsageError("The docs back end needs a folder: pass --docs or set FOOTNOTED_DOCS.")
    web = [name for name in names if name != DOCS]
    for name in web:
        if name not in web_backends():
            known = ", ".join(backend_names())
            raise UsageError(f"There is no search back end named {name!r}. Choose from: {known}.")
        if (needs := web_backends()[name].needs) and not getattr(settings, needs):
            raise UsageError(f"The {name} back end needs FOOTNOTED_{needs.upper()}.")
    return Choice(web, docs, ratings_of(settings))


def can_find(name: str, scope: SearchScope, settings: Settings) -> bool:
    """Whether a back end can have hits on a site that the run may use."""
    own_sites = {
        "wikipedia": [settings.wikipedia_url.replace("{language}.", "")],
        "arxiv": ["arxiv.org", settings.arxiv_url],
        "europepmc": ["europepmc.org"],
    }
    if not scope.only_domains or name not in own_sites:
        return True
    own, allowed = list(map(bare_domain, own_sites[name])), scope.only_domains
    return any(is_within(site, allowed) for site in own) or any(
        is_within(site, own) for site in allowed
    )


def _usual(scope: SearchScope, settings: Settings) -> list[str]:
    needs = {name: entry.needs for name, entry in _BUILT_IN.items()} | {DOCS: "docs"}
    names = [name for name, field in needs.items() if field and getattr(settings, field)]
    if names == [DOCS]:
        return names
    return [*(SCHOLARLY if scope.search_type == "academic" else []), *(names or _KEYLESS)]
