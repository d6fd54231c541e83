"""What a follow-up's job takes from the run that it is asked from."""

import re
from collections.abc import Mapping
from typing import Any

from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.jobs.presets import resolve
from footnoted.jobs.profile import domains
from footnoted.models.report import Status
from footnoted.models.request import KIND_NAMES, LOCAL_OWNER, Job, ResearchRequest
from footnoted.settings import Settings
from footnoted.sources.choice import DOCS
from footnoted.store import Store
from footnoted.text.language import FUNCTION_WORDS, detect, same_script
from footnoted.text.sentences import count_words

# A shorter question may be only a name or a term, which says nothing of the reader's language.
_PLAIN_WORDS, _PLAIN_WORDS_IN_SAME_SCRIPT = 3, 6
_CITATION = re.compile(r" ?\[\d{1,3}\]")


def resolve_following(
    store: Store,
    request: ResearchRequest,
    settings: Settings,
    *,
    id: str,
    key: str,
    owner: str = LOCAL_OWNER,
    profile: Mapping[str, Any] | None = None,
) -> Job:
    """Build the job as `resolve` does, with what carries over if the request follows a run."""
    selection = " ".join(_CITATION.sub("", request.selection or "").split())
    if selection and request.follows is None and not request.session_id:
        raise UsageError("selection: name the run whose report it is from, with follows.")
    old = None if request.follows is None else _followed(store, request.follows, owner)
    if old:
        request = request.model_copy(update=_carried_over(request, old))
    job = resolve(request, settings, id=id, key=key, owner=owner, profile=profile)
    own = {
        "follows": old.key if old else None,
        "selection": selection,
        "own_exclusions": domains(request.excluded_domains or []),
    }
    return job.model_copy(update=own)


def _followed(store: Store, id: str, owner: str) -> Job:
    """Return the job as the run finished with it: with its back ends, and its report's language."""
    if not (runs := store.runs.named(id, owner)):
        raise NotFound(f"follows: there is no run {id[:200]!r}.", code="nothing_to_follow")
    if (kind := runs[0].job.kind) != "research":
        raise Conflict(f"follows: {id} is {KIND_NAMES[kind]}. Only research can be followed up.")
    state = store.runs.state(runs[0].job.key) if runs[0].status is Status.COMPLETED else None
    if state is None:
        raise Conflict(
            f"follows: the run {id} has no finished report to follow up.", code="nothing_to_follow"
        )
    return state.job


def _carried_over(request: ResearchRequest, old: Job) -> dict[str, Any]:
    """Return the options that the request leaves to the earlier run."""
    if old.session_id and request.session_id not in (None, old.session_id):
        raise UsageError(
            f"session_id: a follow-up of {old.id} is in its session, {old.session_id}. "
            "Leave the session out."
        )
    scope = old.scope
    earlier: dict[str, Any] = {
        "session_id": old.session_id,
        "language": None if _changes_language(request.query, old) else old.language,
        "search_type": None if scope.search_type == "auto" else scope.search_type,
        "since": scope.since,
        "only_domains": scope.only_domains,
    }
    if not request.docs and not request.search:
        earlier |= {"docs": scope.docs, "search": scope.search}
    elif DOCS in re.split(r"[,\s]+", ",".join(request.search).lower()):
        earlier["docs"] = scope.docs
    if request.excluded_domains is None:
        # Those that came from the profile are left to today's profile.
        own = scope.excluded_domains if old.own_exclusions is None else old.own_exclusions
        wanted = domains([*(request.preferred_domains or []), *request.only_domains])
        earlier["excluded_domains"] = [name for name in own if name not in wanted]
    return {name: value for name, value in earlier.items() if value and not getattr(request, name)}


def _changes_language(question: str, old: Job) -> bool:
    """Whether the reader, who was answered in the language they wrote, plainly writes another."""
    typed, before = detect(question), old.language
    if typed == before or (detect(old.query) != before and not old.language_is_guess):
        return False
    if typed in FUNCTION_WORDS:
        words = re.findall(r"[^\W\d_]+", question.lower())
        new, same = (
            sum(w in FUNCTION_WORDS.get(code, ()) for w in words) for code in (typed, before)
        )
        return len(words) >= _PLAIN_WORDS and new > 2 * same
    looks_alike = before in same_script(typed) or {typed, before} == {"zh", "ja"}
    return not looks_alike or count_words(question) >= _PLAIN_WORDS_IN_SAME_SCRIPT
