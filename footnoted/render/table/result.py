"""Turning a table's rows, and the passages that they quote, into the result that users get."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from footnoted.evidence.works import group_works
from footnoted.models.evidence import Passage, Skipped
from footnoted.models.report import Citation, Metadata, Outcome, Report, Status
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.table import Cell, Table
from footnoted.models.usage import Usage
from footnoted.models.verdicts import CitedQuote, CitedWorking
from footnoted.render.numbering import Numbering
from footnoted.render.table.cells import entries
from footnoted.render.table.text import table_text
from footnoted.text.markdown import mark

Q = TypeVar("Q", bound=CitedQuote)
MAX_WARNINGS = 50
# These are kinds of caveat, and causes of an empty cell.
_INCOMPLETE = {"budget", "finished_early", "search_failed", "unanswered", "failed", "unfinished"}


def quoted_ids(table: Table) -> list[str]:
    """Return the ids of the passages that the cells quote, in the order that they are cited."""
    supporting = (quote for entry in entries(table) for quote in entry.quotes)
    conflicting = (quote for entry in entries(table) for quote in entry.cell.conflicting)
    return list(dict.fromkeys(quote.passage_id for quote in (*supporting, *conflicting)))


def assemble_table(
    running: Report, state: RunState, table: Table, passages: Iterable[Passage]
) -> Report:
    """Build the finished report from `running`, the report that is stored so far.

    `passages` are the ones that `quoted_ids` names.
    """
    table, citations = _numbered(table, passages, state)
    queries = [*state.queries, *(query for row in table.rows for query in row.queries)]
    skipped = list(dict.fromkeys([*state.skipped, *(s for r in table.rows for s in r.skipped)]))
    files_used = sum(source.url.startswith("file:") for source in citations)
    metadata = Metadata(
        outcome=_outcome(state, table),
        warnings=_warnings(state, table, skipped),
        language=state.job.language,
        queries=list(dict.fromkeys(queries)),
        stop_reason=state.stop_reason,
        table=table,
        timings=state.timings,
        citations=citations,
        skipped=skipped,
        files=state.files and state.files.model_copy(update={"used": files_used}),
        calls=state.calls,
        agent_count=len(table.rows),
    )
    models = Counter((call.model, call.provider) for call in state.calls)
    model, provider = max(models, key=models.__getitem__, default=("extractive", "footnoted"))
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": table_text(state, table, citations, Status.COMPLETED),
            "progress": 1.0,
            "model_used": model,
            "provider": provider,
            "usage": Usage.of(state.calls),
            "metadata": metadata,
        }
    )


def unfinished_table(report: Report, job: Job, table: Table, passages: Iterable[Passage]) -> Report:
    """Give a run that has no result the rows that it has. Its status and its error stay."""
    state = RunState(job=job, started=report.created_at)
    table, citations = _numbered(table, passages, state)
    changes = {"language": job.language, "table": table, "citations": citations}
    return report.model_copy(
        update={
            "result": table_text(state, table, citations, report.status),
            "metadata": report.metadata.model_copy(update=changes),
        }
    )


def _numbered(
    table: Table, passages: Iterable[Passage], state: RunState
) -> tuple[Table, list[Citation]]:
    given, ids = {passage.id: passage for passage in passages}, quoted_ids(table)
    quoted = {id: given[id] for id in ids}
    sources = {passage.snapshot: passage.source for passage in quoted.values()}
    works = group_works([(s, snapshot) for snapshot, s in sources.items()], state.started.date())
    numbering = Numbering(mark(ids), works)
    rows = [
        row.model_copy(
            update={"cells": {name: _cited(c, numbering, quoted) for name, c in row.cells.items()}}
        )
        for row in table.rows
    ]
    return table.model_copy(update={"rows": rows}), numbering.citations(list(quoted.values()))


def _cited(cell: Cell, numbering: Numbering, passages: Mapping[str, Passage]) -> Cell:
    def cited(quote: Q) -> Q:
        passage = passages[quote.passage_id]
        place = {"page": passage.page, "section": passage.section}
        return quote.model_copy(update={"citation": numbering.of(passage.id), **place})

    def with_figures(step: CitedWorking) -> CitedWorking:
        operands = [
            each.model_copy(update={"quote": each.quote and cited(each.quote)})
            for each in step.operands
        ]
        return step.model_copy(update={"operands": operands})

    return cell.model_copy(
        update={
            "quotes": list(map(cited, cell.quotes)),
            "conflicting": list(map(cited, cell.conflicting)),
            "working": list(map(with_figures, cell.working)),
        }
    )


def _outcome(state: RunState, table: Table) -> Outcome:
    kinds = {caveat.kind for caveat in state.caveats} | {e.verdict for e in entries(table)}
    if "degraded" in kinds:
        return "degraded"
    if kinds & _INCOMPLETE:
        return "partial"
    return "complete" if table.has_values else "no_evidence"


def _warnings(state: RunState, table: Table, skipped: Iterable[Skipped]) -> list[str]:
    # Those that affect the answer come first, so that they are not the ones left out.
    caveats = sorted(
        state.caveats, key=lambda caveat: (caveat.kind == "other", bool(caveat.subject))
    )
    failed = (f"The row “{row.name}” failed: {row.error}" for row in table.rows if row.error)
    said = [*state.job.warnings, *(c.text for c in caveats), *failed, *(s.warning for s in skipped)]
    warnings = list(dict.fromkeys(said))
    if (rest := len(warnings) - MAX_WARNINGS) > 0:
        warnings[MAX_WARNINGS:] = [
            f"Further warnings: {rest:,}. See `metadata.skipped` and each row's `error`."
        ]
    return warnings
