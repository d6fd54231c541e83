"""Finished runs that are put straight into the store, so that their every claim is known."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from footnoted.evidence.passages import split
from footnoted.jobs.options import run_key
from footnoted.jobs.presets import resolve
from footnoted.models.columns import TableSpec
from footnoted.models.diff import Diff
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Document, Passage, Skipped, Source
from footnoted.models.request import LOCAL_OWNER, Job, ResearchRequest
from footnoted.models.state import RunState
from footnoted.models.verification import Claim, Judgement, Quote
from footnoted.render.result import assemble, evidence_ids
from footnoted.settings import Settings
from footnoted.sources.folders.files import read_file
from footnoted.store import Store
from footnoted.text.markdown import escape, mark

# A claim is a sentence of a source, or else the report's own words followed by its quotes. The
# quotes may be followed by a dictionary of changes to its judgement.
Told = str | tuple


def documents_in(folder: Path) -> list[Document]:
    return [read_file(path, path.name) for path in sorted(folder.iterdir())]


def open_run(
    store: Store,
    id: str,
    documents: Sequence[Document],
    owner: str = LOCAL_OWNER,
    table: TableSpec | None = None,
    **options,
) -> Job:
    request = ResearchRequest(**{"query": "What do the notes say?", **options})
    job = resolve(request, Settings(), id=id, key=run_key(id), owner=owner)
    job = job.model_copy(update={"table": table})
    store.runs.create(job, "stored")
    store.evidence.add(job.key, documents)
    return job


def store_report(
    store: Store,
    id: str,
    documents: Sequence[Document],
    claims: Sequence[Told],
    *,
    skipped: Sequence[Skipped] = (),
    **options,
) -> Job:
    """Store a report with a paragraph for each claim. `options` are those of a request."""
    job = open_run(store, id, documents, **options)
    passages = [passage for document in documents for passage in split(document)]
    text, judged = "", []
    for told in claims:
        words, *quoted = (told, told) if isinstance(told, str) else told
        changes = quoted.pop() if quoted and isinstance(quoted[-1], dict) else {}
        quotes = [quote_in(passages, each) for each in quoted]
        sentence = f"{escape(words)} {mark(quote.passage_id for quote in quotes)}".strip()
        backed = {"verdict": "supported", "confidence": 0.9, "judge": "llm", "supporting": quotes}
        span = {"start": len(text), "end": len(text) + len(sentence)}
        judged.append(Claim(**span, text=words, judgement=Judgement(**backed | changes)))
        text += f"{sentence}\n\n"
    checked = judged if job.enable_verification else None
    sections = [Section(id=OPENING, heading="", text=text.strip(), claims=checked)] * bool(text)
    state = RunState(job=job, started=datetime.now(UTC), sections=sections, skipped=[*skipped])
    used = store.evidence.passages(job.key, evidence_ids(state))
    report = assemble(store.runs.report(job.key), state, store.evidence.sources(job.key), used)
    store.runs.finish(job.key, report, state)
    return job


def quote_in(passages: Sequence[Passage], words: str) -> Quote:
    return next(Quote(passage_id=p.id, text=words) for p in passages if words in p.text)


def page(text: str, name: str = "page", **source) -> Document:
    url = f"https://example.org/{name}"
    return Document(source=Source(url=url, domain="example.org", **source), text=text)


def changes_in(diff: Diff) -> list[tuple[str, ...]]:
    """Each change as its kind, with both values or else with its claim."""
    return [
        (c.kind, c.old.value, c.new.value)
        if c.kind == "changed"
        else (c.kind, (c.old or c.new).claim)
        for c in diff.changes
    ]
