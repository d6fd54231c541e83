"""Forks: runs that write or verify again from a finished run's evidence."""

from collections.abc import Mapping
from typing import Any

from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.jobs.brief import units_per_word, with_brief
from footnoted.jobs.options import request_from
from footnoted.jobs.presets import resolve
from footnoted.models.brief import Brief
from footnoted.models.report import Status
from footnoted.models.request import KIND_NAMES, Fork, Job
from footnoted.models.state import RunState
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store

_OF_THE_FORM = ("style", "language", "report_mode", "enable_verification")
_OF_THE_BRIEF = ("instructions", "words", "sections")
_OF_THE_TEXT = (*_OF_THE_BRIEF, *_OF_THE_FORM)
_OF_THE_SPENDING = ("model", "model_tier", "max_cost", "max_tokens", "on_fault")
_VERIFYING = ("enable_verification", True)


def as_finished(store: Store, run: RunRecord) -> RunRecord:
    """Return the run with its job as it ended: with the language and the brief of its plan."""
    state = store.runs.state(run.job.key)
    return run.model_copy(update={"job": state.job}) if state else run


def fork_job(
    old: RunRecord, step: str, options: Mapping[str, Any], settings: Settings, *, id: str, key: str
) -> Job:
    """Build a fork's job. Options for the text default to the old run's.

    The model and the budget are not inherited.
    """
    given = {name: value for name, value in options.items() if value is not None}
    _check(step, given)
    if (kind := old.job.kind) != "research":
        raise Conflict(f"{old.job.id} is {KIND_NAMES[kind]}. Only research can be forked.")
    if old.status is not Status.COMPLETED or old.outcome == "no_evidence":
        lack = "found no evidence" if old.outcome else "has no finished report"
        raise Conflict(f"The run {old.job.id} {lack}, so it can't be forked.")
    kept = old.job.model_dump(include={"research_strategy", *_OF_THE_FORM})
    kept |= {"report_mode": True} if given.get("sections") else {}
    fixed = {"max_iterations": 1} | ({"enable_verification": True} if step == "verify" else {})
    request = request_from(old.job.query, kept | given | fixed)
    nowhere = settings.model_copy(update={"search": [], "docs": []})
    job = resolve(request, nowhere, id=id, key=key, owner=old.job.owner, preset=old.job.preset)
    is_new = bool(request.instructions) and request.instructions != old.job.instructions
    fork = Fork.model_validate(
        {"key": old.job.key, "step": step, "id": old.job.id, "has_new_instructions": is_new}
    )
    # The report keeps its form, unless a new brief may call for another.
    is_rebriefed = not given.keys().isdisjoint(_OF_THE_BRIEF)
    changes = {
        "fork": fork,
        "scope": old.job.scope,
        "selection": old.job.selection,
        "instructions": job.instructions if "instructions" in given else old.job.instructions,
        "standing_instructions": old.job.standing_instructions * (request.instructions != ""),
        "explicit": [name for name in job.explicit if name in given or not is_rebriefed],
    }
    job = job.model_copy(update=changes)
    return with_brief(job, _brief(old.job, job))


def _brief(old: Job, new: Job) -> Brief:
    """Return the old run's brief, without whatever the fork's options replace."""
    brief, changes = old.brief, dict[str, object]()
    if "words" in new.explicit:
        changes |= {"words": new.brief.words, "is_limit": False}
    elif brief.words:
        ratio = units_per_word(new.language) / units_per_word(old.language)
        changes["words"] = round(brief.words * ratio)
    if "sections" in new.explicit or not new.report_mode:
        changes["sections"] = new.brief.sections
    if new.instructions != old.instructions:
        # What the reader has settled about the subject still holds, whoever the report is for.
        asked = [each for each in brief.requirements if each.quote not in old.instructions]
        changes["requirements"] = [each for each in asked if each.kind in ("period", "scope")]
        changes["is_one_piece"] = False
    return brief.model_copy(update=changes)


def _check(step: str, given: Mapping[str, Any]) -> None:
    if step not in ("write", "verify"):
        raise UsageError(f"from: choose write or verify, not {step!r}.")
    for name, value in given.items():
        if name not in _OF_THE_TEXT + _OF_THE_SPENDING:
            known = ", ".join(_OF_THE_TEXT + _OF_THE_SPENDING)
            raise UsageError(f"{name}: a fork searches nothing, and takes only {known}.")
        if step == "verify" and name in _OF_THE_TEXT and (name, value) != _VERIFYING:
            raise UsageError(f"{name}: a fork from verify checks the same text. Fork from write.")


def inherit(store: Store, job: Job, fork: Fork) -> RunState:
    """Return the state of the run being forked, and copy all of its evidence to the new run."""
    old = store.runs.state(fork.key)
    if old is None or old.job.owner != job.owner:
        raise NotFound("The run to fork has no stored evidence. It may have been deleted.")
    store.evidence.copy(fork.key, job.key)
    return old
