"""What a run takes over from its session: the earlier questions, answers and evidence."""

from footnoted.models.report import Status
from footnoted.models.request import Job
from footnoted.models.state import RunState, SessionContext
from footnoted.models.steps import Exchange
from footnoted.store import Store
from footnoted.text.markdown import unmarked

REMEMBERED_RUNS = 3
# Each earlier question and answer is cut to this length, because every prompt carries them.
QUESTION_CHARACTERS, ANSWER_CHARACTERS = 300, 700


def load_session_context(store: Store, job: Job) -> SessionContext:
    """Summarise the session's latest runs, and copy their evidence to this run where allowed."""
    if not job.session_id or job.fork:
        return SessionContext()
    runs = store.runs.newest(
        job.owner, status=Status.COMPLETED, session_id=job.session_id, limit=REMEMBERED_RUNS
    )
    states = [found for run in reversed(runs) if (found := store.runs.state(run.job.key))]
    urls: list[str] = []
    for old in reversed(states):
        if _may_reuse(old.job, job):
            snapshots = [snapshot for work in old.works for snapshot in work.snapshots]
            urls += store.evidence.copy(old.job.key, job.key, snapshots)
    reused = (old for old in states if _may_reuse(old.job, job) and old.works)
    return SessionContext(
        earlier=[_exchange(old) for old in states],
        queries=[query for old in reused for query in old.queries],
        urls=list(dict.fromkeys(urls)),
    )


def remembers(state: RunState, earlier: RunState) -> bool:
    """Tell whether a follow-up was given the earlier run's question."""
    return _exchange(earlier).question in (each.question for each in state.memory.earlier)


def _may_reuse(old: Job, new: Job) -> bool:
    """Tell whether two runs have the same search scope, so that evidence may be reused.

    Evidence from other sources, or from a domain that has since been excluded, must not come back.
    """
    return old.scope == new.scope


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
