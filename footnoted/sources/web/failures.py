"""Say why no web back end answered, and whether waiting can help."""

from collections.abc import Mapping

from footnoted.models.evidence import Gathered
from footnoted.settings import Settings
from footnoted.sources.backends.base import SearchFailed
from footnoted.sources.web.retries import Health


def unanswered(failures: Mapping[str, SearchFailed], health: Mapping[str, Health]) -> Gathered:
    causes = "; ".join(f"{name}: {error}" for name, error in failures.items())
    passing = [name for name, error in failures.items() if not error.needs_person]
    # A cause that names a setting has its own remedy.
    unadvised = [name for name in passing if "FOOTNOTED_" not in str(failures[name])]
    suspects = ["the network", "any proxy in HTTPS_PROXY"] if unadvised else []
    urls = [f"{name}_url" for name in unadvised]
    suspects += [f"FOOTNOTED_{url.upper()}" for url in urls if url in Settings.model_fields]
    remedy = f", so check {_listed(suspects)}" if suspects else ""
    return Gathered(
        answered=False,
        problem=f"No search back end answered ({causes}){remedy}.",
        needs_person=not passing,
        retry_after=soonest([health[name].retry_after for name in passing]),
    )


def soonest(waits: list[float | None]) -> float | None:
    """Return the shortest wait, or None if any back end may be asked at once."""
    return min((wait or 0 for wait in waits), default=0) or None


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
