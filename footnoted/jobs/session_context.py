"""What a follow-up takes over from earlier runs: their questions, answers and evidence."""

from pathlib import Path

from footnoted.errors import NotFound
from footnoted.evidence.scope import admits
from footnoted.models.evidence import Source
from footnoted.models.report import Status
from footnoted.models.request import Job, SearchScope
from footnoted.models.state import RunState, SessionContext
from footnoted.models.steps import Exchange
from footnoted.sources.choice import DOCS
from footnoted.store import Store
from footnoted.text.markdown import unmarked

REMEMBERED_RUNS = 3
# Each earlier question and answer is cut to this length, because every prompt carries them.
QUESTION_CHARACTERS, ANSWER_CHARACTERS = 300, 700


def load_session_context(store: Store, job: Job) -> SessionContext:
    """Summarise the runs that this one follows, and copy their evidence to it where allowed."""
    if job.fork:
        return SessionContext()
    states = _chain(store, job.follows, job.owner) if job.follows else _latest(store, job)
    urls: list[str] = []
    for old in reversed(states):
        urls += store.evidence.copy(old.job.key, job.key, _reusable(store, old, job.scope))
    # Under another scope the same query finds other sources, so it is worth making again.
    searched = (old for old in states if old.works and _searches_alike(old.job.scope, job.scope))
    return SessionContext(
        earlier=[_exchange(old) for old in states],
        run_keys=[old.job.key for old in states],
        queries=[query for old in searched for query in old.queries],
        urls=list(dict.fromkeys(urls)),
    )


def remembers(state: RunState, earlier: RunState) -> bool:
    """Tell whether a follow-up was given the earlier run's question."""
    if state.memory.run_keys:
        return earlier.job.key in state.memory.run_keys
    return _exchange(earlier).question in (each.question for each in state.memory.earlier)


def _latest(store: Store, job: Job, limit: int | None = REMEMBERED_RUNS) -> list[RunState]:
    """Return the latest finished runs of the job's session, oldest first."""
    if not job.session_id:
        return []
    runs = store.runs.newest(
        job.owner, status=Status.COMPLETED, session_id=job.session_id, limit=limit
    )
    return [found for run in reversed(runs) if (found := store.runs.state(run.job.key))]


def _chain(store: Store, key: str, owner: str) -> list[RunState]:
    """Return a run after those that it followed, less any that have been deleted."""
    last = store.runs.state(key)
    if last is None or last.job.owner != owner:
        raise NotFound("The run that this one follows has been deleted.")
    asked = last
    # A fork answers its source's question, which may refer to the questions before that.
    while asked.job.fork and (source := store.runs.state(asked.job.fork.key)):
        asked = source
    if asked.memory.run_keys or not asked.memory.earlier:
        before = [found for key in asked.memory.run_keys if (found := store.runs.state(key))]
    else:
        session = _latest(store, asked.job, None)
        before = [old for old in session if old.started < asked.started and remembers(asked, old)]
    return [*before, last][-REMEMBERED_RUNS:]


def _reusable(store: Store, old: RunState, scope: SearchScope) -> set[str]:
    """Return the texts that the run drew on or was given, and that today's scope admits."""
    noted = {snapshot for work in old.works for snapshot in work.snapshots}
    wanted, barred = set(), set()
    for source, snapshot in store.evidence.sources(old.job.key):
        if is_given := _was_given(source, old.job.scope):
            # Dates and allowed sites narrow a search, and this source came from none.
            is_admitted = admits(source, SearchScope(excluded_domains=scope.excluded_domains))
        else:
            is_admitted = admits(source, scope) and _is_in_reach(source, old.job.scope, scope)
        if not is_admitted:
            barred.add(snapshot)  # A text is copied under all of its addresses, or not at all.
        elif is_given or snapshot in noted:
            wanted.add(snapshot)
    return wanted - barred


def _was_given(source: Source, scope: SearchScope) -> bool:
    """Whether a person named the source. A file that no folder holds can have come no other way."""
    named = (Path(one).as_uri() if Path(one).is_absolute() else one for one in scope.sources)
    return source.url in named or (source.form == "file" and not _is_in_folders(source, scope))


def _is_in_reach(source: Source, old: SearchScope, new: SearchScope) -> bool:
    """Whether a search under the new scope could find what one under the old scope found."""
    if source.form == "file":
        return _is_in_folders(source, new)
    # A source does not say which back end found it, so all of them must still be in use.
    before, now = set(old.search) - {DOCS}, set(new.search) - {DOCS}
    return bool(now) and before <= now and new.search_type in ("auto", old.search_type)


def _is_in_folders(source: Source, scope: SearchScope) -> bool:
    roots = (Path(folder).expanduser().resolve().as_uri().rstrip("/") for folder in scope.docs)
    return any(f"{source.url}/".startswith(f"{root}/") for root in roots)


def _searches_alike(old: SearchScope, new: SearchScope) -> bool:
    return old.model_copy(update={"sources": new.sources}) == new


def _exchange(state: RunState) -> Exchange:
    headings = "; ".join(section.heading for section in state.sections[1:])
    opening = unmarked(state.sections[0].text) if state.sections else "Nothing was found."
    answer = " ".join(opening.split())[:ANSWER_CHARACTERS]
    return Exchange(
        question=" ".join(state.job.query.split())[:QUESTION_CHARACTERS],
        sources=state.job.scope.sources,
        key=state.job.key,
        answer=answer + (f" (Sections: {headings[:QUESTION_CHARACTERS]})" if headings else ""),
    )
