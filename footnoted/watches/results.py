"""How a check ends: its result, its watch's next baseline, and the message to a webhook."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from footnoted.errors import NotFound
from footnoted.models.check_steps import FailedCheck, FinishedCheck, Seen, Sighting
from footnoted.models.diff import Diff, RunName
from footnoted.models.evidence import locate
from footnoted.models.report import Report, Status
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.verdicts import SourcedQuote
from footnoted.models.watch import Check, CheckOutcome
from footnoted.reasoning.planning import clip
from footnoted.render.diff import assemble_diff, diff_phrase
from footnoted.render.phrases import read_book
from footnoted.render.result import with_lost_calls
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.schema import now
from footnoted.store.watches import LastCheck, WatchRecord
from footnoted.text.inline import readable
from footnoted.text.markdown import escape
from footnoted.watches.jobs import adopted, research_name

_SUMMARY_LINES, _LINE_CHARACTERS = 10, 300


def finish(store: Store, settings: Settings, done: FinishedCheck) -> Report:
    """Store the check's result last, so that whoever sees it end finds its watch up to date."""
    state, key = done.state, done.state.job.key
    if (running := store.runs.report(key)).status.ended:
        return running
    watch, sighting = watch_of(store, state.job), store.artifacts.get(key, done.sighting, Sighting)
    news: dict[str, Any] = {}
    if done.is_adopted and (research := store.runs.state(research_name(state.job).key)):
        news |= adopted(store, research, watch.plan)
    if (current := news.get("report", watch.report)) is None:
        raise NotFound("The check's report has been deleted.")
    compared = store.artifacts.get(key, done.diff, Diff) if done.diff else None
    diff = _with_sighting(
        compared or Diff(old=current, new=current, passages=sighting.passages), sighting
    )
    is_first = done.is_adopted and not compared
    check = _check(state, diff, current, is_first=is_first)
    report = assemble_diff(running, state, diff, store.evidence.passages(key, diff.passage_ids))
    report = _worded(report, check, is_compared=bool(compared), is_again=bool(watch.plan))
    _settle(store, settings, watch, state, check, sighting.seen, news)
    report = with_lost_calls(report, store.calls.lost(key))
    store.runs.finish(key, report, state)
    return report


def fail(store: Store, settings: Settings, failed: FailedCheck) -> None:
    """Count a failure and tell of it. The baseline stays, so the next check meets the same news."""
    job = failed.state.job
    end_research(store, job)
    if failed.is_cancelled:
        return
    with suppress(NotFound):  # The watch has been removed, or the check deleted.
        watch = watch_of(store, job)
        check = Check(
            task_id=job.id,
            watch=watch.job.id,
            outcome="failed",
            checked_at=now(),
            report=watch.report and watch.report.id,
            error=failed.error,
        )
        if watch.checking == job.key:
            _settle(store, settings, watch, failed.state, check, None, {})


def end_research(store: Store, check: Job) -> None:
    """Record the end of research that Temporal has ended together with its check."""
    store.runs.end(research_name(check).key, Status.CANCELLED, "Its check was stopped.")


def watch_of(store: Store, job: Job) -> WatchRecord:
    assert job.watch
    return store.watches.get(job.watch.key)


def _settle(
    store: Store,
    settings: Settings,
    watch: WatchRecord,
    state: RunState,
    check: Check,
    seen: Seen | None,
    news: dict[str, Any],
) -> None:
    """Each of these writes is safe to repeat."""
    key = state.job.key
    if (earlier := watch.latest.get(check.outcome)) and earlier != key:
        _discard(store, earlier, watch)
    last = LastCheck(key=key, outcome=check.outcome, started_at=state.started, error=check.error)
    store.watches.record(watch.job.key, last, check, seen, **news)
    if check.outcome in ("changed", "failed"):
        data = check.model_dump(mode="json") | {"query": watch.job.query}
        type, operator = f"watch.{check.outcome}", settings.operator_webhook
        store.deliveries.send(key, watch.webhook, type, data, operator_url=operator)


def _discard(store: Store, key: str, watch: WatchRecord) -> None:
    """Delete a check that a later one repeats. Its history is left to Temporal's retention."""
    with suppress(NotFound):
        check = store.runs.get(key)
        research = research_name(check.job)
        if check.status is Status.FAILED and research != watch.report:
            with suppress(NotFound):
                if not store.runs.get(research.key).usage.total_tokens:
                    store.runs.delete(research.key, started=False)
        # Deleting it as a started run would empty its owner's cache.
        store.runs.delete(key, started=False)


def _with_sighting(diff: Diff, sighting: Sighting) -> Diff:
    """The check asked for each cited source by name, so it knows more than the research does."""
    sources = {change.url: change for change in (*diff.sources, *sighting.sources)}
    unseen = {c.url: c for c in (*diff.unseen, *sighting.unread) if c.url not in sources}
    found = {"sources": list(sources.values()), "unseen": list(unseen.values())}
    passages = [
        passage
        for passage in sighting.passages
        if any(_overlap(passage, untold) for untold in diff.passages)
    ]
    return diff.model_copy(update=found | {"passages": passages})


def _overlap(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Each is a run of sentences, but a check and a diff may end a sentence at different places."""
    ours, theirs = ("".join(filter(str.isalnum, readable(quote.text))) for quote in (one, other))
    is_near = locate(one.passage_id)[0] == locate(other.passage_id)[0]
    return is_near and (ours in theirs or theirs in ours)


def _check(state: RunState, diff: Diff, current: RunName, *, is_first: bool) -> Check:
    assert state.job.watch
    outcome: CheckOutcome = "changed" if diff.has_changes else "first" if is_first else "unchanged"
    counts = Counter[str](change.kind for change in diff.changes)
    counts.update(f"sources_{source.kind}" for source in diff.sources)
    counts.update("passages" for _ in diff.passages)
    lines = list(_lines(diff, state.job.language))[:_SUMMARY_LINES]
    return Check(
        task_id=state.job.id,
        watch=state.job.watch.id,
        outcome=outcome,
        checked_at=now(),
        report=current.id,
        previous_report=diff.old.id if diff.old != current else None,
        counts=counts,
        summary=[clip(line, _LINE_CHARACTERS) for line in lines],
    )


def _lines(diff: Diff, language: str) -> Iterator[str]:
    say = partial(_phrase, language=language)
    for change in sorted(diff.changes, key=lambda change: change.kind):
        old, new = change.old, change.new
        if told := new or old:
            yield say(change.kind, claim=told.claim, old=old and old.value, new=told.value)
    for source in diff.sources:
        if source.kind != "changed":
            what = diff_phrase(source.cause, language, detail=source.detail)
            yield say("source", title=source.title or source.url, what=what)
    for quote in diff.passages:
        yield say("passage", title=quote.title or quote.url, text=readable(quote.text))


def _worded(report: Report, check: Check, *, is_compared: bool, is_again: bool) -> Report:
    """Where no two reports were compared, say what happened in place of the diff's heading."""
    metadata, text = report.metadata.model_copy(update={"check": check}), report.result or ""
    if not is_compared:
        say = partial(_phrase, language=metadata.language, report=escape(check.report or ""))
        made = "again" if is_again else "first"
        blocks = [f"# {say('title', watch=escape(check.watch))}"]
        blocks.append(say("unchanged" if check.outcome == "unchanged" else made))
        if check.outcome == "changed":
            blocks.append(text.partition("\n\n")[2].rstrip())
        elif metadata.diff and metadata.diff.unseen:
            blocks.append(say("unread", count=len(metadata.diff.unseen)))
        text = "\n\n".join(blocks) + "\n"
    return report.model_copy(update={"result": text, "metadata": metadata})


def _book() -> dict[str, dict[str, str]]:
    return read_book("footnoted.watches", "phrases.yaml")


def _phrase(name: str, language: str | None, **values: object) -> str:
    return _book().get(language or "en", _book()["en"])[name].format(**values)
