"""Turn a request into a job: an explicit option beats `context`, the profile and the preset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ConfigDict, PositiveFloat, ValidationError

from footnoted.errors import UsageError
from footnoted.evidence.scope import is_within
from footnoted.jobs import preset_files
from footnoted.jobs.brief import with_brief
from footnoted.jobs.options import with_context_options
from footnoted.jobs.preset_files import OwnPreset, UnknownPreset
from footnoted.jobs.profile import domains, language_code, listed_domains, only_domains
from footnoted.jobs.sources import given_sources
from footnoted.models.base import Model, explain
from footnoted.models.brief import Brief
from footnoted.models.request import (
    LOCAL_OWNER,
    Complexity,
    Effort,
    Job,
    Preset,
    ResearchRequest,
    SearchScope,
    Strategy,
    Style,
)
from footnoted.paths import CONFIG
from footnoted.settings import Settings
from footnoted.sources import backend_names, choose
from footnoted.text.language import detect, same_script

PRESETS_FILE = CONFIG / "research_strategies.yaml"
_OF_THE_BRIEF = ("words", "sections", "report_mode")


class Presets(Model):
    model_config = ConfigDict(extra="forbid")

    default: Strategy
    descriptions: dict[Strategy, str] = {}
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
    preset: Preset | None = None,
) -> Job:
    """Build the job that the workflow takes. `profile` uses the same option names as a request.

    A fork gives the `preset` that its run kept, and then no file of the user's is read.
    """
    presets, request = load(), with_context_options(request, settings.home)
    preferred = {name: value for name, value in (profile or {}).items() if value is not None}
    strategy = request.research_strategy or preferred.get("research_strategy", presets.default)
    own = OwnPreset() if preset else _own_preset(strategy, request, settings.home)
    preset, preferred = preset or _extended(presets, own), _over_preset(preferred, own)
    filled = {
        "research_strategy": strategy,
        "only_domains": request.only_domains or _presets_sites(own, request, preferred),
        "warnings": [*request.warnings, *preset_files.warnings_for(strategy, settings.home)],
    }
    request = request.model_copy(update=filled)
    chosen = preferred | request.model_dump(exclude_none=True)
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
            "preset": None if strategy in preset_files.BUILT_IN else preset,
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
    return with_brief(job, _brief(request, own))


def _own_preset(name: str, request: ResearchRequest, home: Path) -> OwnPreset:
    """Read the user's preset. A built-in one is the same as a user's that changes nothing."""
    try:
        return preset_files.find(name, home) or OwnPreset.model_validate({"extends": name})
    except UnknownPreset as error:
        if request.research_strategy:
            raise
        raise UsageError(
            f"The profile's depth can't be used: {error.fault} "
            "Change it in the profile, or name a preset for this run.",
            code="no_preset",
            name=name,
        ) from None


def _extended(presets: Presets, own: OwnPreset) -> Preset:
    """Return the built-in preset with the user's changes."""
    if (base := presets.strategies.get(own.extends)) is None:
        raise UsageError(f"research_strategy: {PRESETS_FILE} has no preset {own.extends!r}")
    changes = own.model_dump(include={*Preset.model_fields}, exclude_none=True)
    changes["pipeline"] = base.pipeline.model_copy(update=changes["pipeline"])
    if own.style and not own.report_words:
        changes["report_words"] = _words(presets, base, {"style": own.style, "report_mode": True})
    if own.min_iterations and not own.max_iterations:
        changes["max_iterations"] = max(own.min_iterations, base.max_iterations)
    return base.model_copy(update=changes)


def _over_preset(profile: Mapping[str, Any], own: OwnPreset) -> dict[str, Any]:
    """Fill the profile from the preset. Their instructions add up, and so do their exclusions."""
    wanted = profile.get("preferred_domains", [])
    unwanted = [name for name in own.excluded_domains if name not in wanted]
    return {
        **profile,
        "language": profile.get("language") or own.language,
        "instructions": "\n\n".join(filter(None, [own.instructions, profile.get("instructions")])),
        "preferred_domains": wanted or own.preferred_domains,
        "excluded_domains": [*profile.get("excluded_domains", []), *unwanted],
    }


def _presets_sites(
    own: OwnPreset, request: ResearchRequest, profile: Mapping[str, Any]
) -> list[str]:
    """Return the sites that the preset holds a run to, without those that are excluded."""
    excluded = _domains(request, profile)["excluded_domains"]
    allowed = [name for name in own.only_domains if not is_within(name, excluded)]
    # An empty list would open the whole web to the run.
    if own.only_domains and not allowed:
        raise UsageError(
            f"only_domains: the preset allows only {', '.join(own.only_domains)}, "
            "which the request or the profile excludes.",
            code="presets_sites_excluded",
            sites=", ".join(own.only_domains),
        )
    return allowed


def _standing_instructions(request: ResearchRequest, profile: Mapping[str, Any]) -> str:
    """The preset's and the profile's hold beside the request's. Empty instructions lift them."""
    return "" if request.instructions == "" else profile.get("instructions", "")


def _brief(request: ResearchRequest, own: OwnPreset) -> Brief:
    sections = request.sections or []
    if sections and request.report_mode is False:
        raise UsageError(
            "sections: a short answer has none. Leave out either that or report_mode.",
            code="sections_in_answer",
        )
    if twice := preset_files.repeated(sections):
        raise UsageError(f"sections: {twice!r} is given twice.", code="section_twice", name=twice)
    if request.sections is None and request.report_mode is not False:
        sections = own.sections
    # Otherwise the preset's own length would undo its `report_mode: false`.
    is_one_piece = bool(own.words) and own.report_mode is False and not request.report_mode
    return Brief(
        words=request.words or own.words,
        sections=sections,
        is_one_piece=is_one_piece and not sections,
    )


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
