"""The research that a check starts, and whether its watch can go on from it."""

from datetime import datetime

from footnoted.models.check_steps import Appraisal, Sighting
from footnoted.models.diff import Compared
from footnoted.models.evidence import Skipped
from footnoted.models.report import Status
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.store import Store
from footnoted.store.watches import WatchRecord
from footnoted.watches.jobs import job_of_research, research_name
from footnoted.watches.results import watch_of

# A report with one of these caveats lacks what a fault kept from it, which a diff would call lost.
_FAULTS = ("degraded", "search_failed", "unanswered", "unwritten")


def current_report(store: Store, watch: WatchRecord) -> RunState | None:
    """Return None if the watch has no report yet, or if that has been deleted."""
    return store.runs.state(watch.report.key) if watch.report else None


def prepare(
    store: Store, check: Job, sighting: Sighting, queue: str, started: datetime
) -> RunState:
    """Record the run, hand it the texts that it must have, and return its workflow's input."""
    watch = watch_of(store, check)
    old = current_report(store, watch)
    job = job_of_research(check, sighting.leads, is_compared=bool(old))
    store.runs.create(job, queue)
    # Any reader would start the workflow of a queued run, and this one must be the check's child.
    store.runs.update(job.key, status=Status.RUNNING)
    held = store.evidence.documents(check.key, sighting.held)
    if old:  # A source that could not be read this time stands as it last was.
        unread = [change.url for change in sighting.unread]
        held |= store.evidence.documents(old.job.key, unread)
    store.evidence.add(job.key, [document.with_source(relevance=0) for document in held.values()])
    # No search may lead to a page that is gone, and its claims would then seem only unread.
    gone = [Skipped(url=c.url, reason=c.detail) for c in sighting.sources if c.cause == "not_found"]
    return RunState(job=job, started=started, plan=watch.plan, held=list(held), skipped=gone)


def appraise(store: Store, check: Job, sighting: Sighting) -> Appraisal:
    name = research_name(check)
    report, new = store.runs.report(name.key), store.runs.state(name.key)
    watch, calls = watch_of(store, check), report.metadata.calls
    old = current_report(store, watch)
    if new is None:
        return Appraisal(calls=calls, problem=f"The research {name.id} failed: {report.error}")
    kinds = {caveat.kind for caveat in new.caveats}
    # What the budget has cut short would be cut again.
    faults = ("degraded", "search_failed") if "budget" in kinds else _FAULTS
    if fault := next((caveat for caveat in new.caveats if caveat.kind in faults), None):
        return Appraisal(calls=calls, problem=f"The research {name.id} fell short. {fault.text}")
    is_emptied = bool(old and old.sections and not new.sections)
    if is_emptied and sighting.passages:
        return Appraisal(calls=calls, problem=f"The research {name.id} found no evidence.")
    compared = Compared(old=watch.report, new=name) if old and watch.report else None
    return Appraisal(calls=calls, is_adopted=not is_emptied, compared=compared)
