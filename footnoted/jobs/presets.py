"""Turn a request into a job: an explicit option beats `context`, the profile and the preset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ConfigDict, PositiveFloat, ValidationError

from footnoted.errors import UsageError
from footnoted.evidence.scope import is_within
from footnoted.jobs.brief import with_brief
from footnoted.jobs.options import with_context_options
from footnoted.jobs.profile import domains, language_code, listed_domains, only_domains
from footnoted.jobs.sources import given_sources
from footnoted.models.base import Model, explain
from footnoted.models.brief import Brief
from footnoted.models.request import (
    LOCAL_OWNER,
    Complexity,
    Effort,
    Job,
    Pipeline,
    ResearchRequest,
    SearchScope,
    SearchType,
    Strategy,
    Style,
)
from footnoted.paths import CONFIG
from footnoted.settings import Settings
from footnoted.sources import backend_names, choose
from footnoted.text.language import detect, same_script

PRESETS_FILE = CONFIG / "research_strategies.yaml"
_OF_THE_BRIEF = ("words", "sections", "report_mode")


class Preset(Model):
    model_config = ConfigDict(extra="forbid")

    max_concurrent_agents: int
    max_subtasks: int
    min_iterations: int
    max_iterations: int
    quality_threshold: float
    min_gain: float
    report_words: int
    enable_verification: bool
    report_mode: bool
    chase_gaps: bool = True
    opening_last: bool = True
    pipeline: Pipeline = Pipeline()
    search_type: SearchType = "auto"
    style: Style = "analytical"


class Presets(Model):
    model_config = ConfigDict(extra="forbid")

    default: Strategy
    effort: dict[Complexity, Effort]
    answer_words: int
    style_length: dict[Style, PositiveFloat] = {}
    strategies: dict[Strategy, Preset]


def load() -> Presets:
    try:
        return Presets.model_validate(yaml.safe_load(PRESETS_FILE.read_bytes()))
    except ValidationError as error:
        raise UsageError(f"{PRESETS_FILE}: {explain(error)}") from None
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"Can't read the presets in {PRESETS_FILE}: {error}") from None


def resolve(
    request: ResearchRequest,
    settings: Settings,
    *,
    id: str,
    key: str,
    owner: str = LOCAL_OWNER,
    profile: Mapping[str, Any] | None = None,
) -> Job:
    """Build the job that the workflow takes. `profile` uses the same option names as a request."""
    presets, request = load(), with_context_options(request)
    preferred = {name: value for name, value in (profile or {}).items() if value is not None}
    chosen = preferred | request.model_dump(exclude_none=True)
    strategy = chosen.setdefault("research_strategy", presets.default)
    if strategy not in presets.strategies:
        raise UsageError(f"research_strategy: {PRESETS_FILE} has no preset {strategy!r}")
    preset = presets.strategies[strategy]
    options = preset.model_dump() | chosen
    options |= _places(request, settings) | _domains(request, preferred)
    options |= given_sources(request)
    if settings.reading_tokens:
        options["pipeline"]["reading_tokens"] = settings.reading_tokens
    try:
        derived = {
            "id": id,
            "key": key,
            "owner": owner,
            **_language(options.get("language"), request.query),
            "scope": SearchScope.model_validate(options),
            "effort": presets.effort,
            "min_iterations": min(options["min_iterations"], options["max_iterations"]),
            "words": _words(presets, preset, options),
            "usual_words": {
                "report": _words(presets, preset, options | {"report_mode": True}),
                "answer": _words(presets, preset, options | {"report_mode": False}),
            },
            "instructions": request.instructions or "",
            "standing_instructions": _standing_instructions(request, preferred),
            "explicit": [name for name in _OF_THE_BRIEF if getattr(request, name) is not None],
        }
        job = Job.model_validate(options | derived)
    except ValidationError as error:
        raise UsageError(explain(error)) from None
    return with_brief(job, _brief(request))


def _standing_instructions(request: ResearchRequest, profile: Mapping[str, Any]) -> str:
    """The profile's instructions hold beside the request's. Empty instructions lift them."""
    return "" if request.instructions == "" else profile.get("instructions", "")


def _brief(request: ResearchRequest) -> Brief:
    sections = request.sections or []
    if sections and request.report_mode is False:
        raise UsageError("sections: a short answer has none. Leave out either that or report_mode.")
    folded = [heading.casefold() for heading in sections]
    if twice := next((name for name in sections if folded.count(name.casefold()) > 1), None):
        raise UsageError(f"sections: {twice!r} is given twice.")
    return Brief(words=request.words, sections=sections)


def _language(asked: str | None, query: str) -> dict[str, object]:
    if asked and asked.strip():
        return {"language": language_code(asked)}
    return {"language": (guess := detect(query)), "language_is_guess": bool(same_script(guess))}


def _words(presets: Presets, preset: Preset, options: Mapping[str, Any]) -> int:
    """Return the target length in words.

    A preset's `report_words` is meant for the preset's own style, and is scaled for any other.
    """
    own, chosen = (presets.style_length.get(s, 1) for s in (preset.style, options["style"]))
    if options["report_mode"]:
        return round(preset.report_words * chosen / own)
    return round(presets.answer_words * min(chosen, 1))


def _domains(request: ResearchRequest, profile: Mapping[str, Any]) -> dict[str, list[str]]:
    """Combine the request's preferred and excluded domains with the profile's.

    Exclusions add up, so that excluding one more site does not let the profile's back in. An
    explicit empty list lifts all the profile's exclusions. Preferring a site, or holding the run to
    it, lifts its own.
    """
    wanted, unwanted = request.preferred_domains, request.excluded_domains
    known = listed_domains(profile)
    preferred = domains(profile.get("preferred_domains", []) if wanted is None else wanted, known)
    from_profile = [] if unwanted == [] else domains(profile.get("excluded_domains", []), known)
    from_request = domains(unwanted or [], known)
    only = only_domains(request.only_domains, from_request)
    kept = [
        name
        for name in from_profile
        if not (wanted and name in preferred) and not any(is_within(site, [name]) for site in only)
    ]
    excluded = list(dict.fromkeys([*kept, *from_request]))
    return {
        "preferred_domains": [name for name in preferred if name not in excluded],
        "excluded_domains": excluded,
        "only_domains": only,
    }


def _places(request: ResearchRequest, settings: Settings) -> dict[str, list[str]]:
    """Return the folders and back ends to search. If none is named anywhere, the worker chooses."""
    docs, search = request.docs, request.search
    if not docs and not search:
        search = settings.search
        if not search and settings.docs:
            search = [*choose(SearchScope(), settings).web, "docs"]
    # An entry may hold several names separated by commas, as FOOTNOTED_SEARCH does.
    parts = (part.strip().lower() for entry in search for part in entry.split(","))
    names = list(dict.fromkeys(filter(None, parts)))
    known = backend_names()
    if unknown := [name for name in names if name not in known]:
        choices = ", ".join(sorted(known))
        raise UsageError(f"search: there is no back end {unknown[0]!r}. Choose from {choices}.")
    if "docs" in names and not docs:
        docs = settings.docs
        if not docs:
            raise UsageError("search: 'docs' needs a folder. Give --docs, or set FOOTNOTED_DOCS.")
    return {"docs": list(dict.fromkeys(map(_existing, docs))), "search": names}


def _existing(path: str) -> str:
    # An unset shell variable gives an empty path, which must not be taken for the current folder.
    if not path.strip():
        raise UsageError("docs: the path is empty.")
    try:
        return str(Path(path).expanduser().resolve(strict=True))
    except FileNotFoundError:
        raise UsageError(f"docs: {path} does not exist.") from None
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"docs: can't open {path}: {error}") from None
