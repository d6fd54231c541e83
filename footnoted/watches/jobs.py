"""The job that a watch keeps, and those of its checks and their research."""

import secrets
from collections.abc import Mapping
from typing import Any

from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.jobs.options import check_name, request_from
from footnoted.jobs.presets import resolve
from footnoted.jobs.services import with_services
from footnoted.llm.choice import check_job
from footnoted.models.diff import RunName
from footnoted.models.event import EventType
from footnoted.models.plan import Plan
from footnoted.models.report import Status
from footnoted.models.request import KIND_NAMES, Job, ResearchRequest
from footnoted.models.state import RunState
from footnoted.models.watched import Watched
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.schema import digest, now
from footnoted.store.uploads import upload_id
from footnoted.store.watches import WatchRecord
from footnoted.webhooks.addresses import checked_webhook

_UNATTENDED = "a watch runs unattended. Review the plan of one run, and make the watch from that."
_ALONE = "a watch's question stands alone. Ask the follow-up, and make the watch from its run."
_REFUSED = {
    "review_plan": _UNATTENDED,
    "session_id": _ALONE,
    "follows": _ALONE,
    "selection": _ALONE,
}
# A watch that is made from a run takes everything else from that run.
_OF_THE_WATCH = {"max_cost", "max_tokens", "on_fault"}
_BESIDE_A_RUN = {*_OF_THE_WATCH, "query", "webhook", "use_cache", "review_plan", "warnings"}
_NAME_CHARACTERS = 60  # of a watch's id, in the ids of its runs


def new_watch(
    store: Store,
    settings: Settings,
    question: str | ResearchRequest | None,
    options: dict[str, Any],
    *,
    id: str | None,
    owner: str,
    every: int,
    from_run: str | None,
    pins_services: bool,
) -> WatchRecord:
    """Resolve and check all that a watch is asked to do. Nothing is stored."""
    check_name("id", id)
    name = id or f"watch-{secrets.token_hex(4)}"
    key = f"{name[:_NAME_CHARACTERS]}.{secrets.token_hex(8)}"
    old = None if from_run is None else _finished(store, from_run, owner)
    if not (asked := question or (old and old.job.query)):
        raise UsageError("Give a question, or the run whose report is to be kept up to date.")
    request = request_from(asked, options)
    for option, why in _REFUSED.items():
        if getattr(request, option):
            raise UsageError(f"{option}: {why}", code="not_for_a_watch", field=option)
    if old:
        job = _taken_over(old.job, request)
    else:
        profile = store.profiles.get(owner).model_dump()
        job = resolve(request, settings, id=name, key=key, owner=owner, profile=profile)
    fixed = {"use_cache": False, "review_plan": False, "on_fault": request.on_fault or "finish"}
    job = job.model_copy(update=fixed | {"id": name, "key": key})
    check_job(job, settings)
    _check_uploads(store, job)
    moment = now().replace(microsecond=0)  # A Schedule's times are whole seconds.
    return WatchRecord(
        job=with_services(job, settings) if pins_services else job,
        every=every,
        task_queue=settings.task_queue,
        created_at=moment,
        state_since=moment,
        webhook=checked_webhook(request.webhook, settings) if request.webhook else None,
        **(adopted(store, old, None) if old else {}),
    )


def adopted(store: Store, research: RunState, plan: Plan | None) -> Mapping[str, Any]:
    """Return the fields of a watch that goes on from this research. A `plan` it has is kept."""
    job = research.job
    return {
        "report": RunName(id=job.id, key=job.key),
        "plan": plan or _first_plan(store, research),
        "searches": searches_of(store, research),
    }


def searches_of(store: Store, research: RunState) -> list[list[str]]:
    """Return a run's queries, each once, in the groups in which it sent them."""
    logged = store.events.of_types(research.job.key, [EventType.TOOL_INVOKED])
    # A fork and a cache hit have the queries of another run, but not its events.
    groups = [*(e.payload.get("queries", []) for e in logged), *([q] for q in research.queries)]
    known: set[str] = set()
    searches = []
    for group in groups:
        if not known.issuperset(group):
            searches.append(list(group))
            known.update(group)
    return searches


def check_id(watch: WatchRecord) -> str:
    return f"{watch.job.id[:_NAME_CHARACTERS]}-check-{secrets.token_hex(4)}"


def job_of_check(watch: WatchRecord, id: str, key: str) -> Job:
    job, tie = watch.job, Watched(id=watch.job.id, key=watch.job.key, role="check")
    language = (watch.plan and watch.plan.language) or job.language
    changes = {"id": id, "key": key, "watch": tie, "language": language, "warnings": []}
    return job.model_copy(update=changes)


def research_name(check: Job) -> RunName:
    """Name a check's research after the check, so that a retried step makes no second run."""
    assert check.watch
    unique = digest(check.key)
    id = f"{check.watch.id[:_NAME_CHARACTERS]}-{unique[:8]}"
    return RunName(id=id, key=f"{id}.{unique[8:20]}")


def job_of_research(check: Job, leads: dict[str, list[str]], *, is_compared: bool) -> Job:
    assert check.watch
    share = check.watch.research_share if is_compared else 1
    changes = {
        "watch": check.watch.model_copy(update={"role": "research", "leads": leads}),
        "max_cost": check.max_cost and check.max_cost * share,
        "max_tokens": check.max_tokens and max(int(check.max_tokens * share), 1),
    }
    return check.model_copy(update=research_name(check).model_dump() | changes)


def _finished(store: Store, id: str, owner: str) -> RunState:
    if not (runs := store.runs.named(id, owner)):
        raise NotFound(f"from_run: there is no run {id[:200]!r}.", code="nothing_to_watch")
    if (kind := runs[0].job.kind) != "research":
        raise Conflict(
            f"from_run: {id} is {KIND_NAMES[kind]}. Only a report can be kept up to date.",
            code="nothing_to_watch",
        )
    state = store.runs.state(runs[0].job.key) if runs[0].status is Status.COMPLETED else None
    if not (state and state.plan):
        raise Conflict(f"from_run: the run {id} has no finished report.", code="nothing_to_watch")
    return state


def _taken_over(old: Job, request: ResearchRequest) -> Job:
    given = request.model_dump(exclude_defaults=True)
    extra = sorted(given.keys() - _BESIDE_A_RUN) + ["query"] * (request.query != old.query)
    if extra:
        raise UsageError(
            f"{extra[0]}: a watch that is made from a run keeps that run's question and options. "
            "Only the budget, on_fault and the webhook can be set.",
            code="not_for_a_watch",
            field=extra[0],
        )
    unrelated = {"fork": None, "watch": None, "session_id": None, "follows": None, "selection": ""}
    own = {name: given[name] for name in _OF_THE_WATCH & given.keys()}
    return old.model_copy(update=unrelated | own | {"needs": [], "warnings": request.warnings})


def _check_uploads(store: Store, job: Job) -> None:
    for source in job.scope.sources:
        if upload_id(source) is not None:
            try:
                store.uploads.get(job.owner, source)
            except NotFound as error:
                raise UsageError(f"sources: {error}", code="upload_gone") from None


def _first_plan(store: Store, research: RunState) -> Plan:
    """Return the plan as it was approved, without the sub-tasks that later rounds added."""
    told = store.events.of_types(research.job.key, [EventType.DELEGATION], limit=1)
    plan = Plan.model_validate(told[0].payload["plan"]) if told else research.plan
    assert plan
    subtasks = [task for task in plan.subtasks if task.round == 1]
    ids = {task.id for task in subtasks}
    sections = [
        section.model_copy(update={"subtask_ids": [i for i in section.subtask_ids if i in ids]})
        for section in plan.report_structure
    ]
    return plan.model_copy(update={"subtasks": subtasks, "report_structure": sections})
